import { constants } from 'node:fs';
import { cp, lstat } from 'node:fs/promises';
import { relative } from 'node:path';
import { openFolder } from '../languages/registry.ts';
import { ignoreMatcher } from '../platform/ignore.ts';
import type { Workspace } from '../platform/workspace.ts';
import { holdsPackages, isDispensable } from './ignored-folders.ts';
import type { CopySource } from './scratch.ts';

/** The files as they are on disk, to be copied where there is no checkpoint of them. */
export function diskTree({ project: { root }, home, env }: Workspace): CopySource {
  const ignored = ignoreMatcher(openFolder(root, env).read('.gitignore'));
  const skipped: string[] = [];
  async function filter(from: string): Promise<boolean> {
    const path = relative(root, from);
    const stats = await lstat(from);
    if (!path || stats.isFile()) return true;
    if (from === home || holdsPackages(from) || isDispensable(from) || ignored(`${path}/`)) {
      skipped.push(path);
      return false;
    }
    return stats.isDirectory() || stats.isSymbolicLink();
  }
  const options = { recursive: true, verbatimSymlinks: true, mode: constants.COPYFILE_FICLONE, filter };
  return { copyTo: (_tree, directory) => cp(root, directory, options), skipped: async () => skipped };
}
