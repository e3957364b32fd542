import type { Syntax } from '../language.ts';
import type { Reference } from '../references.ts';
import { distinctMatches, withoutProse } from '../references.ts';

function references(imports: readonly string[], source: string): Reference[] {
  const types = distinctMatches(withoutProse(source), /(?<![.\w])[A-Z]\w*/g);
  const stated = imports.map((text): Reference => {
    const [, path = '', name = ''] = /import\s+(?:static\s+)?((?:[a-z_]\w*\.)*)(\w+|\*)/.exec(text) ?? [];
    return [path.slice(0, -1).replaceAll('.', '/'), ...(name === '*' ? types : [name])];
  });
  return [...stated, ['.', ...types]];
}

export const syntax: Syntax = {
  grammars: { java: { extensions: ['java'], pack: '@ast-grep/lang-java' } },
  roles: {
    wrapper: 'enum_body_declarations',
    container: 'class_declaration interface_declaration enum_declaration record_declaration',
    definition: 'method_declaration constructor_declaration annotation_type_declaration',
    import: 'import_declaration',
  },
  contexts(pattern) {
    // In a class, these keywords would be read as the name of a method.
    if (/^(if|for|while|switch|catch|finally)\b/.test(pattern)) return ['%', 'try {} %'];
    const member = 'class C { % }';
    const others = ['class C { Object o = %; }', '%', member, '% class C {}'];
    return /^(public|private|protected|static)\b/.test(pattern) ? [member, ...others] : others;
  },
  references,
  modules: { folderIsPackage: true },
};
