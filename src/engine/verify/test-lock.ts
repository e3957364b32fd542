import { statSync, utimes } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { tryLock } from '../platform/lock.ts';

const RETRY_MS = 50;
const HEARTBEAT_MS = 2000;
/** A holder that shows no life for this long is suspended, as by Ctrl+Z, and may stay so for days. */
const SUSPENDED_MS = 10_000;

/** Lets one suite of a project run at a time, in any process, worktree or copy, since they may share a database. */
export class TestLock {
  /** Settles when this process's own suites so far have ended. */
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly path: string,
    private readonly suspendedMs = SUSPENDED_MS,
  ) {}

  holding<T>(signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    let started = false;
    const done = this.queue.then(async () => {
      started = true;
      const release = await this.take(signal);
      return work().finally(release);
    });
    this.queue = done.catch(() => {});
    return new Promise((resolve, reject) => {
      const leaveQueue = (): void => void (started || reject(signal.reason));
      signal.addEventListener('abort', leaveQueue);
      done.then(resolve, reject).finally(() => signal.removeEventListener('abort', leaveQueue));
    });
  }

  /** It counts retries and not time, so that a machine which slept does not take the holder for suspended. */
  private async take(signal: AbortSignal): Promise<() => void> {
    signal.throwIfAborted();
    let lastBeat = 0;
    for (let silent = 0; silent < this.suspendedMs; silent += RETRY_MS) {
      const unlock = tryLock(this.path);
      if (unlock) return this.beating(unlock);
      const beat = statSync(this.path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (beat !== lastBeat) silent = 0;
      lastBeat = beat;
      await delay(RETRY_MS, undefined, { signal });
    }
    return () => {};
  }

  private beating(unlock: () => void): () => void {
    const beat = (): void => utimes(this.path, new Date(), new Date(), () => {});
    const heartbeat = setInterval(beat, HEARTBEAT_MS).unref();
    beat();
    return () => {
      clearInterval(heartbeat);
      unlock();
    };
  }
}
