import { commitOf, GitFailure, gitAt } from '../../platform/git.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { isAncestor } from '../merge.ts';
import { changeWorktree, type WorktreeRecord, worktreeFile } from '../record.ts';
import { operationIn } from '../status.ts';
import type { Journal } from './journal.ts';
import { rewrittenSetback, type Setback } from './setbacks.ts';

/**
 * The user may have amended, rebased or dropped commits that a worktree was built on. A merge would bring those back,
 * with whatever they were rewritten to remove. So the work's own commits are first put on top of the base as it is now.
 */
export async function followRewrittenBase(
  { home, env, project }: Workspace,
  given: WorktreeRecord,
  journal: Journal,
): Promise<Setback | undefined> {
  const record = worktreeFile(home, given.root).read() ?? given;
  const { root, base = '', builtOn } = record;
  const git = gitAt(root, env);
  const tip = await commitOf(git, `refs/heads/${base}`);
  if (!tip || !builtOn) return undefined;
  const hasOld = Boolean(await commitOf(git, builtOn)) && (await isAncestor(git, builtOn, 'HEAD'));
  if (hasOld && !(await isAncestor(git, builtOn, tip))) {
    const rebase = [
      'rebase',
      '--quiet',
      '--no-autostash',
      '--no-autosquash',
      '--no-update-refs',
      '--onto',
      tip,
      builtOn,
    ];
    const conflicts = await journal.during({ root }, (writing) =>
      writing(rebase).then(
        () => false,
        async (error) => {
          if (!(error instanceof GitFailure) || !operationIn(project.gitDir ?? '')) throw error;
          await writing(['rebase', '--abort']);
          return true;
        },
      ),
    );
    if (conflicts) return rewrittenSetback(base, builtOn);
    changeWorktree(home, record, { builtOn: tip });
    return undefined;
  }
  // A commit of the work's own that has landed is never taken for the base's, so that it can land again after a reset.
  const newest = await git(['merge-base', tip, 'HEAD']);
  const own = hasOld ? await git(['rev-list', '--first-parent', `${builtOn}..HEAD`]) : '';
  if (!own.includes(newest)) changeWorktree(home, record, { builtOn: newest });
  return undefined;
}
