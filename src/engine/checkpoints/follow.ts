import { realpathSync, type Stats } from 'node:fs';
import { dirname } from 'node:path';
import { statOf } from '../platform/files.ts';

/**
 * Where the folder that was at `root` is now, or else `root` if another has taken its place. `undefined` while it is
 * where it was, and if it is gone. A process that works inside a folder goes along when that is renamed.
 */
export function findRenamed(root: string, was: Stats): string | undefined {
  const isIt = (path: string): boolean => statOf(path)?.ino === was.ino && statOf(path)?.dev === was.dev;
  if (isIt(root)) return undefined;
  try {
    // Node remembers the answer of `process.cwd()`.
    for (let path = realpathSync.native('.'); path !== dirname(path); path = dirname(path)) if (isIt(path)) return path;
  } catch {
    // The folder that it worked in has been deleted.
  }
  return statOf(root)?.isDirectory() ? root : undefined;
}
