import { parseObject } from '../../platform/json.ts';
import type { Syntax } from '../language.ts';
import type { Reference } from '../references.ts';
import { allMatches, distinctMatches } from '../references.ts';

function references(imports: readonly string[], source: string): Reference[] {
  const stated = imports.flatMap((text): Reference[] => {
    const module = /(?:from|import|require\()\s*['"]([^'"]+)['"]/.exec(text)?.[1];
    return module ? [[module, ...distinctMatches(/\{([^}]*)/.exec(text)?.[1]?.replace(/\bas\s+\S+/g, '') ?? '')]] : [];
  });
  const called = allMatches(source, /\b(?:require|import)\(\s*['"]([^'"\n]{1,300})['"]/g);
  return [...stated, ...called.map(([, module = '']): Reference => [module])];
}

export const syntax: Syntax = {
  grammars: {
    typescript: { extensions: ['ts', 'mts', 'cts'], builtIn: 'TypeScript' },
    // A grammar of its own, since `<T>x` is a cast in one and an element in the other.
    tsx: { extensions: ['tsx'], builtIn: 'Tsx', variantOf: 'typescript' },
    javascript: { extensions: ['js', 'mjs', 'cjs', 'jsx'], builtIn: 'JavaScript' },
  },
  roles: {
    wrapper: 'export_statement ambient_declaration lexical_declaration variable_declaration expression_statement',
    container: 'class_declaration abstract_class_declaration class interface_declaration internal_module module',
    definition: `function_declaration generator_function_declaration function_signature function_expression
      arrow_function type_alias_declaration enum_declaration variable_declarator assignment_expression
      method_definition method_signature abstract_method_signature public_field_definition field_definition`,
    import: 'import_statement',
  },
  contexts(pattern) {
    // In a class, these keywords would be read as the name of a method.
    if (/^(if|for|while|switch|function|catch|finally)\b/.test(pattern)) return ['%', 'try {} %'];
    return ['%', 'class C { % }', 'class C { %\nm() {} }', '({ % })'];
  },
  references,
  modules: {
    packageName: { manifest: 'package.json', read: (text) => parseObject<{ name?: string }>(text.trim())?.name },
    index: /(^|\/)index$/,
    writesExtensions: true,
    bareNamesAreForeign: true,
  },
};
