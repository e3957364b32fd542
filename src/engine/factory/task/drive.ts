import { messageOf, SetupError } from '../../platform/errors.ts';
import { commitOf } from '../../platform/git.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { bareGit } from '../repos/git.ts';
import { adoptPushed } from './catch-up.ts';
import { removeWorktree } from './clean-up.ts';
import { commitUnfinished } from './commits.ts';
import { openWorktree } from './provision.ts';
import { takeSlot } from './queue.ts';
import { runStages, type TaskWork } from './stages.ts';
import { type Ending, TaskRun } from './task-run.ts';

const CANCEL_POLL_MS = 200;

/** Runs `work` on the same task, with a signal that `reckoner cancel` aborts as well. */
export async function untilCancelled<T>(
  { database, id, options, host, observer }: TaskRun,
  work: (run: TaskRun) => Promise<T>,
): Promise<T> {
  const cancelled = new AbortController();
  const signal = AbortSignal.any([observer.signal, cancelled.signal]);
  const run = new TaskRun(database, id, options, host, { ...observer, signal });
  const poll = setInterval(() => run.stored('cancel') && cancelled.abort(new Error('Cancelled.')), CANCEL_POLL_MS);
  try {
    return await work(run);
  } finally {
    clearInterval(poll);
  }
}

/** Runs a task until it ends or stops, and records how. The caller holds its lock. */
export function drive(idle: TaskRun, begin: (run: TaskRun) => TaskWork): Promise<void> {
  return untilCancelled(idle, async (run) => {
    const { id, observer, signal } = run;
    let began = Date.now();
    let leaveSlot: (() => void) | undefined;
    let workspace: Workspace | undefined;
    let ending: Ending | undefined;
    try {
      run.store('queued', observer.queues ? began : undefined);
      observer.emit({ type: 'begun', id, repo: run.repo.name, label: run.task.label });
      let job = begin(run);
      observer.emit({ type: 'under-way', id });
      if (observer.queues) leaveSlot = await takeSlot(run);
      began = Date.now();
      if (run.stored('round') && (run.task.prUrl || run.stored('pushed'))) await adoptPushed(run);
      while (!ending) {
        workspace = await openWorktree(run);
        ending = await runStages(run, workspace, job);
        job = { pipeline: job.pipeline, caughtUp: true };
      }
    } catch (error) {
      ending = signal.aborted
        ? { state: 'cancelled', detail: messageOf(signal.reason) }
        : { state: 'failed', detail: messageOf(error) };
    }
    await windDown(run, workspace, ending, began).finally(leaveSlot);
  });
}

/** Puts unfinished work on the branch, records the ending, and removes a worktree that is of no more use. */
export async function windDown(
  run: TaskRun,
  workspace: Workspace | undefined,
  { state, detail }: Ending,
  began = Date.now(),
): Promise<void> {
  const { worktree, options } = run;
  // An agent that waits for a human goes on from its uncommitted changes.
  if (workspace && run.stored('start') && run.stored('worktree') && (state === 'failed' || state === 'cancelled')) {
    await commitUnfinished(run, workspace).catch((error) =>
      run.notice(`The work is not committed yet, and stays in ${worktree.root}: ${messageOf(error)}`),
    );
  }
  try {
    run.move(state, detail);
    if (state === 'done') for (const name of ['typed', 'guidance'] as const) run.store(name, undefined);
  } catch (error) {
    const next = `Its work is in ${worktree.root}. Free some space, then: reckoner resume ${run.id}`;
    throw new SetupError(`Cannot record that the task is ${state} (${messageOf(error)}). ${next}`);
  }
  const { costUsd, fixRounds, steps, schedule, baseCommit, branch } = run.task;
  const summary = { type: 'summary', state, costUsd, fixRounds, steps, schedule, durationMs: Date.now() - began };
  run.log.row('events', state === 'failed' ? 'error' : 'info', `task ${state}`, summary);
  if (state === 'failed') run.log.text('stderr.log', `${detail}\n`);

  if (options.keepWorktree || state === 'waiting') return;
  // A stopped task keeps its worktree to be mended or resumed in, unless it did nothing there.
  const tip = () => commitOf(bareGit(run.repo.path, run.host.env), `refs/heads/${branch}`).catch(() => undefined);
  const untouched = (run.stored('result') && run.stored('pushed')) || baseCommit;
  if (state !== 'done' && run.stored('start') && (await tip()) !== untouched) return;
  const reason = await removeWorktree(run, workspace);
  if (reason) run.notice(`The worktree ${worktree.root} is kept: ${reason}.`);
}
