import { posix } from 'node:path';
import { parseToml, valueAt } from '../../platform/documents.ts';
import type { Syntax } from '../language.ts';
import type { Reference } from '../references.ts';
import { allMatches, distinctMatches, withoutProse } from '../references.ts';

function references(imports: readonly string[], source: string): Reference[] {
  const inline = distinctMatches(withoutProse(source), /(?<![\w:])[a-z_]\w*(?:::\w+)+/g);
  const trees = imports.map((text) => text.replace(/^[\s\S]*?\buse\s|\/\/.*|\bas\s+\w+|[\s;]/g, ''));
  return [...new Set([...trees.flatMap(expandUse), ...inline])].flatMap((path): Reference[] => {
    const segments = path.split('::').filter(Boolean);
    const item = segments.findIndex((segment, index) => /^[A-Z*]/.test(segment) || index === segments.length - 1);
    return item > 0 ? [[segments.slice(0, item).join('/'), segments[item] as string]] : [];
  });
}

/** `a::{b, c::{d}}` gives `a::b` and `a::c::d`. */
function expandUse(tree: string): string[] {
  const [prefixes, paths] = [[] as string[], [] as string[]];
  for (const [, text = '', mark] of allMatches(tree, /([^{},]*)([{},]|$)/g)) {
    if (mark === '{') prefixes.push(text);
    else if (text) paths.push((prefixes.join('') + text).replace(/::self$/, ''));
    if (mark === '}') prefixes.pop();
  }
  return paths;
}

/** A path starts at the crate, or else at the module that it is written in. */
function candidates(segments: readonly string[], importer: string): string[] {
  const folder = posix.dirname(importer);
  const stem = importer.replace(/\.rs$/, '');
  const self = /(^|\/)(mod|lib|main)$/.test(stem) ? folder : stem;
  const crate = /^(.*\/)?src(?=\/)/.exec(importer)?.[0] ?? folder;
  if (segments[0] === 'crate') return [posix.join(crate, ...segments.slice(1))];
  const steps = segments.map((segment) => (segment === 'super' ? '..' : segment === 'self' ? '.' : segment));
  return [posix.join(self, ...steps), posix.join(crate, ...steps)];
}

function crateName(manifest: string): string | undefined {
  const name = valueAt(parseToml(manifest), 'package', 'name');
  return typeof name === 'string' ? name.replaceAll('-', '_') : undefined;
}

export const syntax: Syntax = {
  grammars: { rust: { extensions: ['rs'], pack: '@ast-grep/lang-rust' } },
  roles: {
    wrapper: '',
    container: 'impl_item trait_item mod_item',
    definition: `function_item function_signature_item struct_item enum_item union_item type_item const_item
      static_item macro_definition`,
    import: 'use_declaration',
  },
  contexts: () => ['fn f() { % }', '%', 'fn f() { match x { % } }'],
  references,
  modules: { packageName: { manifest: 'Cargo.toml', read: crateName }, index: /(^|\/)(mod|lib)$/, candidates },
};
