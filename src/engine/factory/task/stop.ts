import { setTimeout as delay } from 'node:timers/promises';
import { isLocked, tryLock, whileLocked } from '../../platform/lock.ts';
import { TETHER_MS } from '../../platform/tether.ts';
import type { Workspace } from '../../platform/workspace.ts';
import type { Database } from '../state/database.ts';
import { isActive, type Task, type TaskOptions } from '../state/records.ts';
import { removeWorktree } from './clean-up.ts';
import { commitUnfinished } from './commits.ts';
import { windDown } from './drive.ts';
import type { TaskObserver } from './events.ts';
import { enterTask } from './sandbox.ts';
import { TaskRun } from './task-run.ts';

/** `status` holds a task's lock for an instant to see whether it is free. */
export const LOCK_WAIT_MS = 500;

export function optionsOf(database: Database, id: string): TaskOptions {
  return database.stored(id, 'options') as TaskOptions;
}

/** Lets the commands of a process that was killed notice it and end. */
export async function outliveCommands({ state }: Task): Promise<void> {
  if (isActive(state)) await delay(TETHER_MS);
}

async function reopen(database: Database, id: string, host: Workspace, observer: TaskObserver) {
  const run = new TaskRun(database, id, optionsOf(database, id), host, observer);
  if (!run.worktree.exists || !run.stored('worktree')) return { run };
  run.worktree.reclaim();
  return { run, workspace: await enterTask(run) };
}

/** Stops a task or its watch, here or in the process that runs it, and returns once its work is on its branch. */
export async function cancelTask(
  database: Database,
  id: string,
  host: Workspace,
  observer: TaskObserver,
): Promise<void> {
  database.store(id, 'cancel', true);
  const stop = async (): Promise<void> => {
    const task = database.record(id);
    if (task.state === 'done' || task.state === 'cancelled') return;
    await outliveCommands(task);
    const { run, workspace } = await reopen(database, id, host, observer);
    await windDown(run, workspace, { state: 'cancelled', detail: 'Cancelled.' });
  };
  await whileLocked(database.taskLock(id), stop, observer.signal);
  if (isLocked(database.watchLock(id))) await whileLocked(database.watchLock(id), async () => {}, observer.signal);
}

/** Commits what is in a stopped task's worktree, and removes that. Says why, if it has to stay. */
export async function pruneTask(
  database: Database,
  id: string,
  host: Workspace,
  observer: TaskObserver,
): Promise<string | undefined> {
  const release = tryLock(database.taskLock(id), LOCK_WAIT_MS);
  if (!release) return 'its task is running';
  try {
    const { run, workspace } = await reopen(database, id, host, observer);
    const done = run.task.state === 'done';
    if (workspace && !done && run.stored('start')) await commitUnfinished(run, workspace);
    return await removeWorktree(run, workspace);
  } finally {
    release();
  }
}
