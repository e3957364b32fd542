import { type Dirent, readdirSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import picomatch from 'picomatch';
import { isRebuilt } from '../coverage.ts';

const GLOB = /[*?[]/;

/** Directories read for one word. A wider glob is judged by what these gave. */
const MAX_DIRECTORIES = 2000;

/**
 * The absolute paths that a word names, not normalised. As in the shell, a glob that matches nothing stands for itself.
 * Only with `deep` does `**` look into directories, since that takes time.
 */
export function locate(word: string, cwd: string, deep = false): string[] {
  const [start, rest] = isAbsolute(word) ? ['', word.slice(1)] : [cwd, word];
  // A final `**` is all that find would list. Like `grep -r`, it names no file in particular.
  if (!GLOB.test(rest) || rest.endsWith('**') || rest.length > 4096) return [`${start}/${rest}`];
  let paths = [start];
  for (const segment of rest.split('/')) {
    if (segment === '**') {
      if (deep) paths = withSubdirectories(paths);
      continue;
    }
    const matches = GLOB.test(segment)
      ? picomatch(segment, { nobrace: true, noextglob: true, nonegate: true })
      : undefined;
    paths = paths.slice(0, matches ? MAX_DIRECTORIES : undefined).flatMap((parent) =>
      (matches
        ? list(parent)
            .map(({ name }) => name)
            .filter((name) => matches(name))
        : [segment]
      ).map((name) => `${parent}/${name}`),
    );
  }
  return paths.length > 0 ? paths : [`${start}/${rest}`];
}

/** Nearest first. Unless `skips` says otherwise, without what a build makes again. */
export function withSubdirectories(roots: readonly string[], limit = MAX_DIRECTORIES, skips = isRebuilt): string[] {
  const found = [...roots];
  for (const parent of found) {
    if (found.length >= limit) break;
    for (const entry of list(parent)) {
      if (entry.isDirectory() && entry.name !== '.git' && !skips(entry.name)) found.push(`${parent}/${entry.name}`);
    }
  }
  return found;
}

export function list(directory: string): Dirent[] {
  try {
    return readdirSync(directory || '/', { withFileTypes: true });
  } catch {
    return [];
  }
}
