import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { tryLock } from '../../platform/lock.ts';
import { count } from '../../platform/text.ts';
import type { TaskRun } from './task-run.ts';

// There is no daemon. Each queued task is a process that waits for one of a few locks, which die with their holders.

const POLL_MS = 500;

function freeSlot({ database, host }: TaskRun): (() => void) | undefined {
  for (let slot = 1; slot <= host.settings.task.max_detached; slot++) {
    const release = tryLock(join(database.places.locks, `slot-${slot}`));
    if (release) return release;
  }
  return undefined;
}

/** Waits until the tasks that were queued earlier have started, and a slot is free. Returns what frees it. */
export async function takeSlot(run: TaskRun): Promise<() => void> {
  for (;;) {
    const release = run.database.firstInQueue() === run.id ? freeSlot(run) : undefined;
    if (release) {
      // The base is fetched anew, however recently another task fetched it before this moment.
      run.move('pending', 'its turn has come');
      run.store('queued', undefined);
      return release;
    }
    run.setDoing(`Queued, since ${count(run.host.settings.task.max_detached, 'detached task')} may run at once`);
    await delay(POLL_MS, undefined, { signal: run.signal });
  }
}
