import { posix } from 'node:path';
import type { Env } from '../platform/process.ts';
import { literalPattern } from '../platform/text.ts';
import { dotnet } from './dotnet/dotnet.ts';
import { Folder } from './folder.ts';
import { go } from './go/go.ts';
import { java } from './java/java.ts';
import { javascript } from './javascript/javascript.ts';
import type { Checking, FolderKind, Language } from './language.ts';
import { c } from './make/c.ts';
import { php } from './php/php.ts';
import { python } from './python/python.ts';
import { ruby } from './ruby/ruby.ts';
import { rust } from './rust/rust.ts';

export const LANGUAGES: readonly Language[] = [javascript, python, rust, go, java, ruby, php, dotnet, c];

export const CHECKED_LANGUAGES = LANGUAGES.filter(
  (language): language is Language & { readonly checking: Checking } => language.checking !== undefined,
);

/** The folders that belong to no language in particular. */
const COMMON_FOLDERS: Language['folders'] = {
  vendored: ['vendor', 'Pods'],
  toolState: ['.cache', '.tmp'],
  byProducts: ['coverage', 'test-results'],
  output: ['dist'],
  rebuilt: ['build', '_build', 'out', 'obj', 'tmp', 'temp', '.terraform'],
};

/** Samples, whose manifests are not the project's own. */
const FIXTURES = ['fixtures', '__fixtures__', 'testdata'];

/** The names that folders of these kinds have, in any language. */
export function foldersOf(...kinds: readonly FolderKind[]): string[] {
  const tables = [COMMON_FOLDERS, ...LANGUAGES.map(({ folders }) => folders)];
  return [...new Set(tables.flatMap((table) => kinds.flatMap((kind) => table?.[kind] ?? [])))];
}

/** Matches any of these whole names, in which `*` stands for anything. */
export function namePattern(names: readonly string[]): RegExp {
  return new RegExp(`^(?:${names.map((name) => name.split('*').map(literalPattern).join('.*')).join('|')})$`);
}

/** Matches what any language's pattern does. */
export function anyLanguage(patternOf: (checking: Checking) => RegExp | undefined, flags = ''): RegExp {
  const patterns = CHECKED_LANGUAGES.flatMap(({ checking }) => patternOf(checking) ?? []);
  return new RegExp(patterns.map(({ source }) => source).join('|') || '(?!)', flags);
}

/** Files that checks write as they run. */
export const BY_PRODUCT_FILE = anyLanguage(({ byProductFile }) => byProductFile);

/** Whether this file is a check's cache or report, which its next run writes again. */
export const isToolCache = (path: string): boolean => BY_PRODUCT_FILE.test(path) && !path.endsWith('.lock');

/** A folder of the project at `root`, in which to look for checks. */
export function openFolder(root: string, env: Env, directory = ''): Folder {
  const skipped = namePattern(['.*', ...foldersOf('packages', 'caches', 'vendored', 'output'), ...FIXTURES]);
  const programFolders = LANGUAGES.flatMap((language) => language.programFolders ?? []);
  return new Folder({ root, env, skipped, programFolders, known: new Map() }, directory);
}

/** The folders that the project's declared builds write, from its root. No folder counts for its name alone. */
export function builtFolders(root: string, env: Env): string[] {
  const top = openFolder(root, env);
  const folders = [top, ...top.below(2)];
  return CHECKED_LANGUAGES.flatMap(({ checking: { manifest, detection } }) =>
    folders.flatMap((folder) =>
      (folder.has(manifest) ? (detection.built?.(folder) ?? []) : []).map((name) => posix.join(folder.directory, name)),
    ),
  );
}
