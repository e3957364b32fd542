import type { Session } from '../../session/session.ts';
import { listSubmodules } from '../../worktrees/checkout.ts';
import { findConflictMarkers } from '../../worktrees/markers.ts';
import { NOT_PUBLIC } from '../repos/git.ts';
import { nestedRepositories, type Saved } from '../repos/save.ts';
import type { Checked, Documents } from '../state/documents.ts';
import { followBase } from './catch-up.ts';
import { checkTask } from './checks.ts';
import { commitFinished, commitUnfinished } from './commits.ts';
import { ignoredFolderOf, nameIgnored, setIgnoredAside } from './ignored-work.ts';
import type { Meter } from './meter.ts';
import { startTreeOf } from './start-tree.ts';
import type { TaskRun } from './task-run.ts';

/** Hooks and fix rounds that keep changing what the other settled would never end. */
const MAX_PASSES = 3;

export interface Finishing {
  readonly session: Session;
  readonly meter: Meter;
  readonly start: Documents['start'];
  /** What the fix rounds are told that the task was. */
  readonly intent: string;
}

/** Git records a repository inside another as a bare pointer, so a pull request would lack its files. */
async function refuseNested({ git, host, task, worktree }: TaskRun, tree: string): Promise<void> {
  const modules = (await listSubmodules(worktree.root, host.env)).map(({ path }) => path);
  const stray = (await nestedRepositories(git, task.baseCommit ?? '', tree)).find((path) => !modules.includes(path));
  if (!stray) return;
  const remedy = `In the worktree, run git rm --cached on it and delete its .git or all of it, then resume.`;
  throw new Error(`${stray} is a nested repository, whose files cannot be committed. ${remedy}`);
}

/** The first file that a merge which is not public yet left its conflict markers in. */
export async function leftInConflict(run: TaskRun, commit: string): Promise<string | undefined> {
  const { git } = run;
  if (!(await git(['rev-list', '--merges', '-1', commit, ...NOT_PUBLIC]))) return undefined;
  await followBase(run, commit);
  return (await findConflictMarkers(git, run.task.baseCommit ?? '', commit))[0];
}

function noteOnIgnored(run: TaskRun): string {
  const paths = run.stored('ignored');
  if (!paths) return '';
  return (
    `\n\nGit ignores these files, so no commit has them and they were moved to ${ignoredFolderOf(run)}: ` +
    `${nameIgnored(paths)}. If the work needs one, put it back and add it with git add --force.`
  );
}

/**
 * Checks and commits the work, until the tree that was checked is the tree that is committed. Gives `undefined` if
 * nothing is left of it, and throws if it may not be published.
 */
export async function checkAndCommit(
  run: TaskRun,
  { session, meter, start, intent }: Finishing,
): Promise<(Saved & { checked: Checked }) | undefined> {
  const { workspace } = session;
  const { tree: asWritten, commit } = await commitUnfinished(run, workspace);
  await followBase(run, commit);
  const marked = await leftInConflict(run, commit);
  if (marked) throw new Error(`${marked} still holds conflict markers. Resolve them in the worktree, and resume.`);
  // Work that a round has taken back altogether still has to reach the pull request.
  const baseTree = run.stored('pushed') ? '' : await run.git(['rev-parse', `${run.task.baseCommit}^{tree}`]);
  const earlierFixes = run.stored('checked')?.fixes;
  const later = run.stored('round')?.prompt;
  const asked = later ? `${intent}\n\n# What was asked since, and is done\n\n${later}` : intent;
  let tree = asWritten;
  let checked = run.stored('checked');
  if (checked?.tree !== tree) await setIgnoredAside(run, workspace);
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    if (tree === baseTree) return undefined;
    await refuseNested(run, tree);
    if (checked?.tree !== tree) {
      run.move('linting');
      const { fixRounds } = run.task;
      const written = tree;
      const against = {
        ...start,
        tree: await session.history.buildTree((store) => startTreeOf(run, workspace, store, written)),
      };
      const findings = await checkTask(run, session, meter, against, asked + noteOnIgnored(run));
      ({ tree } = await commitUnfinished(run, workspace));
      // A fix may lean on an ignored file as well.
      if (run.task.fixRounds > fixRounds && (await setIgnoredAside(run, workspace)).length > 0) continue;
      if (tree === baseTree) return undefined;
      const fixes =
        tree === asWritten ? undefined : await run.git(['diff-tree', '-r', '--stat=100,70,50', asWritten, tree]);
      const changedChecks = JSON.stringify(session.checking.checks()) !== JSON.stringify(start.checks);
      checked = { ...findings, tree, changedChecks, fixes: [earlierFixes, fixes].filter(Boolean).join('\n') };
      run.store('checked', checked);
    }
    const saved = await commitFinished(run, workspace);
    if (saved.tree === checked.tree) return { ...saved, checked };
    ({ tree } = saved);
  }
  throw new Error(
    'The checks pass only with files that git ignores, or the commit hooks keep changing the work. Mend it in the worktree, and resume.',
  );
}
