import { join } from 'node:path';
import { linesOfKind, parseDiff } from '../../platform/diff.ts';
import { holdsCredential } from '../../platform/redact.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { Secrets } from '../../policy/secrets.ts';
import type { TaskRun } from './task-run.ts';

/** Whatever the repository's attributes and the user's settings say. */
const PATCHES = [
  '-c',
  'core.quotePath=false',
  'log',
  '--format=',
  '--patch',
  '--unified=0',
  '--find-renames',
  '--diff-merges=first-parent',
  '--no-ext-diff',
  '--no-textconv',
  '--no-color',
  '--src-prefix=a/',
  '--dst-prefix=b/',
  '--no-show-signature',
];

/** A push cannot be taken back, so this throws if any commit of the task adds a secret file or a credential. */
export async function refuseLeaks({ git, task }: TaskRun, workspace: Workspace, commit: string): Promise<void> {
  const secrets = new Secrets(workspace);
  for (const diff of parseDiff(`${await git([...PATCHES, `${task.baseCommit}..${commit}`])}\n`)) {
    const file = diff.newPath;
    const path = join(workspace.project.root, file ?? '');
    if (!file || secrets.exempt(path)) continue;
    const added = linesOfKind(diff, 'added').map(({ text }) => text);
    if (!holdsCredential(added.join('\n')) && (secrets.mayRead(path) || diff.oldPath)) continue;
    throw new Error(
      `${file} seems to hold a secret, so nothing was pushed. In the worktree, run git reset ${task.baseCommit?.slice(0, 12)}, ` +
        'take it out, and resume. If it is harmless, list the file in guardrails.unprotect, and resume.',
    );
  }
}
