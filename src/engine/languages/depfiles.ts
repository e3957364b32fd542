import { readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readText } from '../platform/files.ts';

/** The files in which compilers list what they read, as rules for make. The newest come first. */
export function depfilesIn(directory: string, recursive: boolean): { path: string; time: number }[] {
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory()) return [];
  const paths = readdirSync(directory, { recursive, encoding: 'utf8' }).filter((name) => name.endsWith('.d'));
  return paths
    .flatMap((name) => {
      const stats = statSync(join(directory, name), { throwIfNoEntry: false });
      return stats?.isFile() ? { path: join(directory, name), time: stats.mtimeMs } : [];
    })
    .sort((a, b) => b.time - a.time);
}

/** The full paths that a depfile names. Relative ones start at `base`. */
function namedIn(depfile: string, base: string): Set<string> {
  const words = readText(depfile)?.match(/(?:\\ |[^\s:])+/g) ?? [];
  return new Set(words.map((word) => resolve(base, word.replaceAll('\\ ', ' '))));
}

/**
 * Those of the files, given by full path, that no compiler has read since they last changed. None if there are no
 * depfiles, since then nothing is known.
 */
export function notCompiled(files: readonly string[], depfiles: ReturnType<typeof depfilesIn>, base: string): string[] {
  let left = depfiles.length > 0 ? files.map((file) => ({ file, changed: statSync(file).mtimeMs })) : [];
  for (const { path, time } of depfiles) {
    if (left.every(({ changed }) => changed > time)) break;
    const named = namedIn(path, base);
    left = left.filter(({ file, changed }) => changed > time || !named.has(file));
  }
  return left.map(({ file }) => file);
}
