import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../platform/files.ts';
import { fieldsOf, gitAt } from '../platform/git.ts';
import type { Env } from '../platform/process.ts';
import { locateProject } from '../platform/project.ts';
import { rewriteFile, withRootMoved } from './move-folder.ts';

/**
 * All worktrees of a clone share its settings and hooks. An install in one, such as husky's or pre-commit's, may write
 * that worktree's path into them, and the user's own hooks would stop once it is removed. This points them back.
 */
export async function pointHooksBack(root: string, origin: string, env: Env): Promise<void> {
  const { commonDir } = locateProject(origin);
  if (!commonDir) return;
  const moved = withRootMoved(root, origin);
  const git = gitAt(origin, env);
  for (const entry of fieldsOf(await git(['config', '--local', '--null', '--list']))) {
    const [key = '', value = ''] = entry.split(/\n(.*)/s);
    const now = moved(Buffer.from(value)).toString();
    if (now !== value) await git(['config', '--local', '--fixed-value', '--', key, now, value]);
  }
  for (const name of namesIn(join(commonDir, 'hooks'))) {
    const path = join(commonDir, 'hooks', name);
    if (lstatSync(path).isFile()) rewriteFile(path, moved);
  }
}
