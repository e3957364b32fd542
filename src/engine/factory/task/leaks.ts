import { join } from 'node:path';
import { linesOfKind, parseDiff } from '../../platform/diff.ts';
import { holdsCredential } from '../../platform/redact.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { Secrets } from '../../policy/secrets.ts';
import { findUnfiltered } from '../repos/filters.ts';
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

const WRITTEN_FILES = [
  'log',
  '--format=',
  '-z',
  '--name-only',
  '--no-renames',
  '--diff-filter=d',
  '--diff-merges=first-parent',
  '--no-show-signature',
];

/** A push cannot be taken back, so this throws if any commit of the task adds a secret, or skips a content filter. */
export async function refuseLeaks({ git, task, repo }: TaskRun, workspace: Workspace, commit: string): Promise<void> {
  const base = task.baseCommit ?? '';
  const range = `${base}..${commit}`;
  const undo = `In the worktree, run git reset ${base.slice(0, 12)}`;
  const [patches, messages, names] = await Promise.all([
    git([...PATCHES, range]),
    git(['log', '--format=%B', '--no-show-signature', range]),
    git([...WRITTEN_FILES, range]),
  ]);
  const unfiltered = await findUnfiltered(repo, git, [base, commit], [...new Set(names.split('\0'))].filter(Boolean));
  if (unfiltered) {
    throw new Error(
      `${unfiltered.path} has to go through the filter "${unfiltered.filter}", which tasks lack, so nothing was pushed. ` +
        `${undo}, then take the file out or set the filter up in your global git config, and resume.`,
    );
  }
  if (holdsCredential(messages))
    throw new Error(`A commit's message seems to hold a secret, so nothing was pushed. ${undo}, and resume.`);
  const secrets = new Secrets(workspace);
  for (const diff of parseDiff(`${patches}\n`)) {
    const file = diff.newPath;
    const path = join(workspace.project.root, file ?? '');
    if (!file || secrets.exempt(path)) continue;
    const added = linesOfKind(diff, 'added').map(({ text }) => text);
    if (!holdsCredential(added.join('\n')) && (secrets.mayRead(path) || diff.oldPath)) continue;
    throw new Error(
      `${file} seems to hold a secret, so nothing was pushed. ${undo}, ` +
        'take it out, and resume. If it is harmless, list the file in guardrails.unprotect, and resume.',
    );
  }
}
