import { messageOf } from '../../platform/errors.ts';
import { commitOf } from '../../platform/git.ts';
import { upstreamOf, withRepoLock } from '../repos/clone.ts';
import { fetchFrom } from '../repos/git.ts';
import type { Checked } from '../state/documents.ts';
import type { Caveat } from './description.ts';
import type { TaskRun } from './task-run.ts';

/** Says so if the base branch has moved on, and gives the files in which the work now conflicts with it. */
async function conflictsWithBase(run: TaskRun, commit: string): Promise<string[]> {
  const { git, database, repo, signal } = run;
  const { baseBranch, baseCommit } = run.task;
  try {
    const fetch = () => fetchFrom(git, 'origin', `+refs/heads/${baseBranch}:${upstreamOf(baseBranch)}`);
    await withRepoLock(database, repo.name, fetch, signal);
    const tip = await commitOf(git, upstreamOf(baseBranch));
    const gained = tip === baseCommit ? 0 : Number(await git(['rev-list', '--count', tip, '--not', commit]));
    if (gained === 0) return [];
    run.notice(`${baseBranch} has moved on since the task began. The checks ran without its new commits.`, 'info');
    const merge = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', tip, commit];
    return (await git(merge, { accept: [0, 1] })).split('\0').slice(1).filter(Boolean);
  } catch (error) {
    signal.throwIfAborted();
    run.notice(`Whether the work conflicts with ${baseBranch} is not known: ${messageOf(error)}`);
    return [];
  }
}

/** All that makes the pull request a draft. `gaveUp` says why the work stopped short. */
export async function caveatsOf(run: TaskRun, commit: string, { review }: Checked, gaveUp?: string): Promise<Caveat[]> {
  const idle = (run.stored('steps') ?? []).filter(({ status }) => status === 'unchanged');
  const caveats = [
    { says: 'This is only part of the work, since a step gave up:', details: gaveUp ? [gaveUp] : [] },
    { says: 'These steps changed nothing:', details: idle.map(({ label }) => label) },
    { says: 'This passes only with the checks as the agent changed them:', details: review ?? [] },
    {
      says: 'The base branch has moved on, and these files conflict with it:',
      details: await conflictsWithBase(run, commit),
    },
  ];
  return caveats.filter(({ details }) => details.length > 0);
}
