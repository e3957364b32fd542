import { existsSync, lstatSync, readdirSync, realpathSync, type Stats } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { builtFolders, foldersOf, isToolCache, namePattern } from '../languages/registry.ts';
import type { Env } from '../platform/process.ts';
import { isWithin } from '../platform/real-path.ts';

const NOT_WORK = namePattern([...foldersOf('packages', 'caches', 'toolState', 'byProducts'), '*.pyc']);

/**
 * The files at or under these ignored paths that `isNew` picks, without those that an install or a declared build
 * would make again. Links are not followed.
 */
export function findIgnoredData(
  root: string,
  env: Env,
  paths: readonly string[],
  isNew: (stats: Stats) => boolean,
): string[] {
  const built = new Set(builtFolders(root, env).map((folder) => join(root, folder)));
  const find = (path: string): string[] => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats || NOT_WORK.test(basename(path)) || built.has(path)) return [];
    if (!stats.isDirectory()) return stats.isFile() && !isToolCache(path) && isNew(stats) ? [path] : [];
    if (['CACHEDIR.TAG', 'pyvenv.cfg'].some((mark) => existsSync(join(path, mark)))) return [];
    return readdirSync(path).flatMap((name) => find(join(path, name)));
  };
  const tops = paths
    .map((path) => join(root, path.replace(/\/$/, '')))
    .filter((path) => existsSync(dirname(path)) && isWithin(realpathSync(dirname(path)), root))
    .filter((path) => ![...built].some((folder) => isWithin(path, folder)));
  return [...new Set(tops.flatMap(find))].map((path) => relative(root, path));
}
