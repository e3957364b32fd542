import { join } from 'node:path';
import { linesOfKind, parseDiff } from '../../platform/diff.ts';
import type { Git } from '../../platform/git.ts';
import { holdsCredential } from '../../platform/redact.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { Secrets } from '../../policy/secrets.ts';
import { NOT_PUBLIC } from '../repos/git.ts';
import { findUnfiltered, newCommits, pairsOf } from './unfiltered.ts';

/** Whatever the repository's attributes and the user's settings say. */
const PATCHES = [
  ...['-c', 'core.quotePath=false', 'diff-tree', '--stdin', '--root', '--no-commit-id', '--patch', '--unified=0'],
  ...['--find-renames', '--no-ext-diff', '--no-textconv', '--no-color', '--src-prefix=a/', '--dst-prefix=b/'],
];

/**
 * A push cannot be taken back, so this throws if any commit that it would send adds a secret, or skips a content
 * filter. `filters` are those that the commits were made with.
 */
export async function refuseLeaks(
  git: Git,
  workspace: Workspace,
  tip: string,
  filters: readonly string[],
  base: string,
): Promise<void> {
  const commits = await newCommits(git, tip);
  if (commits.length === 0) return;
  const undo = `In the worktree, run git reset ${commits.at(-1)?.first?.slice(0, 12) ?? ''}`;
  const [patches, messages, unfiltered] = await Promise.all([
    git(PATCHES, { input: pairsOf(commits) }),
    git(['log', '--format=%B', '--no-show-signature', tip, ...NOT_PUBLIC]),
    findUnfiltered(git, commits, filters, base),
  ]);
  if (unfiltered) {
    throw new Error(
      `${unfiltered.path} has to go through the filter "${unfiltered.filter}" and did not, so nothing was pushed. ` +
        `${undo}, then take the file out or set the filter up in your clone, and try again.`,
    );
  }
  if (holdsCredential(messages))
    throw new Error(`A commit's message seems to hold a secret, so nothing was pushed. ${undo}, and try again.`);
  const secrets = new Secrets(workspace);
  for (const diff of parseDiff(`${patches}\n`)) {
    const file = diff.newPath;
    const path = join(workspace.project.root, file ?? '');
    if (!file || secrets.exempt(path)) continue;
    const added = linesOfKind(diff, 'added').map(({ text }) => text);
    if (!holdsCredential(added.join('\n')) && (secrets.mayRead(path) || diff.oldPath)) continue;
    throw new Error(
      `${file} seems to hold a secret, so nothing was pushed. ${undo}, ` +
        'take it out, and try again. If it is harmless, list the file in guardrails.unprotect, and try again.',
    );
  }
}
