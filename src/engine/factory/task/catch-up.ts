import { messageOf } from '../../platform/errors.ts';
import { commitOf } from '../../platform/git.ts';
import { count } from '../../platform/text.ts';
import { isAncestor, mergeTrees } from '../../worktrees/merge.ts';
import { FORGE_WAITS } from '../forge/gh.ts';
import { findUnfiltered, newCommits } from '../forge/unfiltered.ts';
import { outwaitThrown } from '../passing-errors.ts';
import { authorOf, fill, remoteRef, withRepoLock } from '../repos/clone.ts';
import { filtersOf } from '../repos/filters.ts';
import { authorVariables, fetchFrom } from '../repos/git.ts';
import type { TaskRun } from './task-run.ts';

// While a task works, its base branch moves on, and people push to its own branch. All of this is done among git's
// objects, outside the sandbox. The worktree is then made anew, so that its packages and submodules follow.

/** Where the task's base branch is tracked. */
export const baseRefOf = ({ task, baseRemote }: TaskRun): string => remoteRef(task.baseBranch, baseRemote);

async function fetchBranch(run: TaskRun, remote: string, branch: string): Promise<string> {
  const { git, database, repo, signal } = run;
  const fetch = async (): Promise<string> => {
    await fetchFrom(git, remote, `+refs/heads/${branch}:${remoteRef(branch, remote)}`);
    return commitOf(git, remoteRef(branch, remote));
  };
  return withRepoLock(database, repo.name, fetch, signal);
}

async function wasPushed({ git, task }: TaskRun): Promise<boolean> {
  return Boolean(task.prUrl || (await commitOf(git, remoteRef(task.branch))));
}

/** The tips of the base branch, and of the task's own as the origin has it. Either is empty if it cannot be fetched. */
export interface Tips {
  readonly base: string;
  readonly pushed: string;
}

export async function fetchTips(run: TaskRun): Promise<Tips> {
  const { branch, baseBranch, baseCommit } = run.task;
  const attempt = (remote: string, name: string): Promise<string> =>
    outwaitThrown(run, FORGE_WAITS, () => fetchBranch(run, remote, name)).catch((error) => {
      run.signal.throwIfAborted();
      const gone = /couldn't find remote ref/.test(messageOf(error));
      run.notice(
        gone
          ? `The ${remote} has no branch ${name} any more.`
          : `What is new on ${name} is not known: ${messageOf(error)}`,
      );
      return '';
    });
  const base = await attempt(run.baseRemote, baseBranch);
  // Git in the sandbox cannot fetch the files that it misses.
  if (base && base !== baseCommit) await fill(run.git, base, run.baseRemote);
  return { base, pushed: (await wasPushed(run)) ? await attempt('origin', branch) : '' };
}

/** Where the branch has come to hold more of its base, or was rebased, that is no part of the task's work. */
export async function followBase(run: TaskRun, commit: string): Promise<void> {
  const { git } = run;
  const baseCommit = run.task.baseCommit ?? '';
  const shared = await git(['merge-base', baseRefOf(run), commit], { accept: [0, 1, 128] });
  if (!shared || shared === baseCommit) return;
  const isFurtherOn = await isAncestor(git, baseCommit, shared);
  if (!isFurtherOn && (await isAncestor(git, baseCommit, commit))) return;
  await fill(git, shared, run.baseRemote);
  run.update({ baseCommit: shared });
}

/** Moves the branch of a task that has no worktree to a commit that brings in others' work. */
export async function advanceTo(run: TaskRun, commit: string): Promise<void> {
  const start = run.stored('start');
  // Others may have changed the project's checks, and theirs then hold. The task's own changes to them never do.
  if (start && !run.stored('checked')?.changedChecks) run.store('start', { ...start, outdated: true });
  await run.worktree.moveBranch(run.git, commit);
  await followBase(run, commit);
}

/** Before another round: takes the branch as the origin has it, even if someone has rebased it. */
export async function adoptPushed(run: TaskRun): Promise<void> {
  const { git, worktree, task } = run;
  const own = await commitOf(git, `refs/heads/${task.branch}`);
  const { pushed } = await fetchTips(run);
  if (!pushed || pushed === own || worktree.exists) return;
  if (own !== run.stored('pushed') && !(await isAncestor(git, own, pushed))) return;
  run.notice(`Going on from what others have pushed to ${task.branch}.`, 'info');
  await advanceTo(run, pushed);
  run.store('pushed', pushed);
}

async function commitTree(run: TaskRun, tree: string, parents: readonly string[], message: string): Promise<string> {
  const env = authorVariables(authorOf(run.host, await run.usersConfig()));
  return run.git(['commit-tree', ...parents.flatMap((parent) => ['-p', parent]), tree], { input: `${message}\n`, env });
}

const messageOfCommit = ({ git }: TaskRun, commit: string): Promise<string> =>
  git(['log', '-1', '--no-show-signature', '--format=%B', commit]);

/** The work on top of what others have pushed to the branch. What they took out of it never comes back. */
async function withPushed(run: TaskRun, commit: string, pushed: string): Promise<string> {
  const { git } = run;
  const { branch } = run.task;
  if (!pushed) return commit;
  const known = run.stored('pushed');
  // The agent may have put its work on top of the rewritten branch already.
  const rewritten =
    known !== undefined && !(await isAncestor(git, known, pushed)) && (await isAncestor(git, known, commit));
  if (!rewritten && (await isAncestor(git, pushed, commit))) return commit;
  run.notice(`Others have ${rewritten ? 'rewritten' : 'pushed to'} ${branch}. The work goes on top of theirs.`, 'info');
  if (commit === known || (!rewritten && (await isAncestor(git, commit, pushed)))) return pushed;
  await fill(git, pushed);
  // Told as one change to what the task had pushed, a rewrite merges like any other.
  const theirs = rewritten ? await commitTree(run, `${pushed}^{tree}`, [known], 'theirs') : pushed;
  const { tree, conflicts } = await mergeTrees(git, commit, theirs);
  if (conflicts.length > 0) {
    const remedy = rewritten
      ? `git rebase --onto origin/${branch} ${known.slice(0, 12)}`
      : `git merge origin/${branch}`;
    throw conflictError(run, 'Others have changed the branch', conflicts, remedy);
  }
  const isOneCommit = (await git(['rev-list', '--count', commit, '--not', pushed])) === '1';
  if (rewritten || isOneCommit) return commitTree(run, tree, [pushed], await messageOfCommit(run, commit));
  return commitTree(run, tree, [commit, pushed], `Merge branch 'origin/${branch}'`);
}

function conflictError(run: TaskRun, cause: string, conflicts: readonly string[], remedy: string): Error {
  return new Error(
    `${cause}, and ${conflicts.join(', ')} now conflicts, so nothing was pushed. ` +
      `To have the agent settle that: reckoner resume ${run.task.id} --prompt "run ${remedy}"`,
  );
}

/** Moves work that was never pushed off a base that was rewritten, since it would bring back what was taken out. */
async function offRewrittenBase(run: TaskRun, commit: string, base: string): Promise<string> {
  const { git, options } = run;
  const { baseBranch, baseCommit } = run.task;
  // Unpushed commits of the user's are not on the base either.
  const mayBeOwn = options.base !== undefined;
  if (!baseCommit || mayBeOwn || (await isAncestor(git, baseCommit, base)) || (await wasPushed(run))) return commit;
  run.notice(`${baseBranch} was rewritten. The work goes on top of it as one commit, and is checked again.`, 'info');
  const { tree, conflicts } = await mergeTrees(
    git,
    commit,
    await commitTree(run, `${base}^{tree}`, [baseCommit], 'theirs'),
  );
  if (conflicts.length === 0) return commitTree(run, tree, [base], await messageOfCommit(run, commit));
  const remedy = `git rebase --onto ${run.baseRemote}/${baseBranch} ${baseCommit.slice(0, 12)}`;
  throw conflictError(run, `${baseBranch} was rewritten`, conflicts, remedy);
}

/** Once merged, a file that the base has come to filter would look as if it had gone through that filter. */
async function refuseNewlyFiltered(run: TaskRun, commit: string, base: string): Promise<void> {
  const commits = await newCommits(run.git, commit);
  const filters = (await filtersOf(run.repo, run.host)).map(({ name }) => name);
  const found = await findUnfiltered(run.git, commits, filters, base);
  if (!found) return;
  const redo = `run git reset ${commits.at(-1)?.first?.slice(0, 12)}, then git merge ${run.baseRemote}/${run.task.baseBranch}`;
  throw new Error(
    `${found.path} has to go through the filter "${found.filter}" and did not, so nothing was pushed. ` +
      `To commit it again: reckoner resume ${run.id} --prompt "${redo}"`,
  );
}

/** The files in which a commit conflicts with the base branch. */
export async function conflictsWith(run: TaskRun, commit: string, base: string): Promise<readonly string[]> {
  return !base || (await isAncestor(run.git, base, commit)) ? [] : (await mergeTrees(run.git, commit, base)).conflicts;
}

export interface CaughtUp {
  /** The work with all that others have added and that merges cleanly. No branch has it yet. */
  readonly commit: string;
  readonly conflicts: readonly string[];
}

async function withBase(run: TaskRun, commit: string, base: string, merges: boolean): Promise<CaughtUp> {
  const { git, options } = run;
  const { baseBranch, baseCommit } = run.task;
  const gained = base && base !== baseCommit ? Number(await git(['rev-list', '--count', base, '--not', commit])) : 0;
  if (gained === 0) return { commit, conflicts: [] };
  const { tree, conflicts } = await mergeTrees(git, commit, base);
  // A task that was told to start from a tag, or from unpushed commits, stays on them.
  const follows =
    (options.base?.replace(/^(?:origin|upstream)\//, '') ?? baseBranch) === baseBranch &&
    (await isAncestor(git, baseCommit ?? '', base));
  const news = `${baseBranch} has gained ${count(gained, 'commit')}`;
  if (conflicts.length > 0 || !follows || !merges) {
    run.notice(`${news}, which the checks ran without.`, 'info');
    return { commit, conflicts };
  }
  run.notice(`${news}. Merging, and checking again.`, 'info');
  // One commit that nobody has seen needs no merge commit.
  if (!(await wasPushed(run)) && (await git(['rev-parse', `${commit}^@`])) === baseCommit)
    return { commit: await commitTree(run, tree, [base], await messageOfCommit(run, commit)), conflicts };
  return { commit: await commitTree(run, tree, [commit, base], `Merge branch '${baseBranch}'`), conflicts };
}

/**
 * Fetches what others have added. Unless it `mergesBase`, it only finds the conflicts with that. `onTopOf` is the
 * origin's branch, or empty, where the work may not be pushed as it was.
 */
export async function catchUp(
  run: TaskRun,
  commit: string,
  mergesBase: boolean,
): Promise<CaughtUp & { onTopOf?: string }> {
  const { base, pushed } = await fetchTips(run);
  const moved = base !== '' && base !== run.task.baseCommit;
  if (moved) await refuseNewlyFiltered(run, commit, base);
  const own = await withPushed(run, moved ? await offRewrittenBase(run, commit, base) : commit, pushed);
  const onTopOf = own === commit ? undefined : pushed;
  try {
    return { ...(await withBase(run, own, base, mergesBase)), onTopOf };
  } catch (error) {
    run.signal.throwIfAborted();
    run.notice(`Whether the work conflicts with ${run.task.baseBranch} is not known: ${messageOf(error)}`);
    return { commit: own, conflicts: [], onTopOf };
  }
}
