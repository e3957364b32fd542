import type { Syntax } from '../language.ts';
import type { Reference } from '../references.ts';
import { distinctMatches } from '../references.ts';

/** A whole import statement. */
export const IMPORT = /^[ \t]*(?:from \S+ import (?:\([^)]*\)|.*)|import .*)/;

function references(imports: readonly string[]): Reference[] {
  return imports.flatMap((statement): Reference[] => {
    const text = statement.replace(/#.*|\bas\s+\w+/g, '').replace(/\s+/g, ' ');
    const [, dots = '', module, names = ''] = /^from\s+(\.*)(?!\.) ?([\w.]*)\s+import\b([\s\S]*)/.exec(text) ?? [];
    if (module === undefined)
      return distinctMatches(text.slice(6), /[\w.]+/g).map((name) => [name.replaceAll('.', '/')]);
    const up = dots ? `./${'../'.repeat(dots.length - 1)}` : '';
    return [[up + module.replaceAll('.', '/'), ...distinctMatches(names)]];
  });
}

export const syntax: Syntax = {
  grammars: { python: { extensions: ['py', 'pyi'], pack: '@ast-grep/lang-python' } },
  roles: {
    wrapper: 'decorated_definition expression_statement if_statement else_clause try_statement except_clause block',
    container: 'class_definition',
    definition: 'function_definition assignment type_alias_statement',
    import: 'import_statement import_from_statement',
  },
  contexts: () => ['%', '%\ndef f(): pass', 'try: pass\n%'],
  references,
  modules: { index: /(^|\/)__init__$/, rootsAreNoPackages: true },
};
