import type { Syntax } from '../language.ts';
import type { Reference } from '../references.ts';
import { allMatches, distinctMatches, withoutProse } from '../references.ts';

function references(imports: readonly string[], source: string): Reference[] {
  const used = new Map<string, Set<string>>();
  for (const [, owner = '', name = ''] of allMatches(source, /\b(\w+)\.([A-Z]\w*)/g)) {
    used.set(owner, (used.get(owner) ?? new Set()).add(name));
  }
  const packages = allMatches(imports.join('\n'), /(?:\b(?!import\b)(\w+)[ \t]+)?"([^"]+)"/g).map(
    ([, alias, path = '']): Reference => {
      const name = alias ?? /([^/]*?)(?:\/v\d+)?$/.exec(path)?.[1] ?? '';
      return [path, ...(used.get(name) ?? [])];
    },
  );
  return [...packages, ['.', ...distinctMatches(withoutProse(source), /(?<![.\w])[A-Za-z_]\w{2,}/g)]];
}

export const syntax: Syntax = {
  grammars: { go: { extensions: ['go'], pack: '@ast-grep/lang-go', aliases: ['golang'] } },
  roles: {
    wrapper: 'type_declaration const_declaration var_declaration var_spec_list',
    container: 'type_spec',
    definition: 'function_declaration method_declaration type_alias const_spec var_spec method_elem',
    import: 'import_declaration',
  },
  // Outside a function, `fmt.Println(x)` is read as a type conversion.
  contexts: (pattern) => (/^func\b/.test(pattern) ? ['%'] : ['func _() {\n%\n}', '%']),
  references,
  modules: {
    packageName: { manifest: 'go.mod', read: (text) => /^module\s+(\S+)/m.exec(text)?.[1] },
    folderIsPackage: true,
    importsFoldersOnly: true,
    bareNamesAreForeign: true,
  },
};
