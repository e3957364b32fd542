import { readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';

/** As many links as Linux follows. */
const MAX_LINKS = 40;

/**
 * Where a write to an absolute path would land. It need not exist yet, and a dangling link is followed. Pass the path
 * as it was written: `..` after a link leaves the link's target, not the directory that holds the link.
 */
export function realPath(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    if (dirname(path) === path) return path;
  }
  const parent = realPath(dirname(path), links);
  const resolved = join(parent, basename(path));
  try {
    const target = readlinkSync(resolved);
    return links < MAX_LINKS ? realPath(isAbsolute(target) ? target : `${parent}/${target}`, links + 1) : resolved;
  } catch {
    return resolved;
  }
}

/** Whether `path` is `directory` or lies beneath it. Both are normal: absolute, or relative to a root that is `''`. */
export function isWithin(path: string, directory: string): boolean {
  if (!path.startsWith(directory)) return false;
  return directory === '' || directory === '/' || path.length === directory.length || path[directory.length] === '/';
}

/** The folder of a path that is relative to a root, which is itself `''`. */
export const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf('/')));
