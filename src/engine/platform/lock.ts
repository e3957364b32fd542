import { existsSync, renameSync, rmSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { messageOf } from './errors.ts';
import { isBusy, Sqlite } from './sqlite.ts';

// These are SQLite's file locks, which hold between processes and between threads. The kernel frees one the moment its
// holder dies, so none is ever stale, and none expires under a holder that is only slow or asleep. A lock's file stays
// behind, empty, so it belongs under Reckoner's home and never in a project.

const POLL_MS = 15;
const PATIENCE_MS = 60_000;

/** Takes the lock and returns what releases it, or `undefined` if it is still held after `waitMs`. */
export function tryLock(path: string, waitMs = 0): (() => void) | undefined {
  const file = new Sqlite(path, waitMs);
  try {
    file.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
    return () => file.dispose();
  } catch (error) {
    file.dispose();
    if (isBusy(error)) return undefined;
    throw new Error(`Cannot lock ${path}: ${messageOf(error)}. Remove the file, or free some space.`, { cause: error });
  }
}

/**
 * Creates a lock that stands for this process being alive, and returns what removes it. Others ask with `isLocked`. A
 * process id could not say as much, since ids repeat. The file is locked before it has its name, so that nobody can
 * find it free in between.
 */
export function createOwnerLock(path: string): () => void {
  const release = tryLock(`${path}.new`);
  if (!release) throw new Error(`Another process holds ${path}.`);
  renameSync(`${path}.new`, path);
  return () => {
    rmSync(path, { force: true });
    release();
  };
}

/** Whether a living process holds the lock. */
export function isLocked(path: string): boolean {
  if (!existsSync(path)) return false;
  const file = new Sqlite(path, 0);
  try {
    file.all('PRAGMA schema_version');
    return false;
  } catch (error) {
    // Whatever else is wrong with the file, SQLite looked at its lock first.
    return isBusy(error);
  } finally {
    file.dispose();
  }
}

/** Runs `work` under the lock, waiting for it as long as its holder lives. */
export function whileLocked<T>(path: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  return holding(path, work, () => signal?.throwIfAborted());
}

/** Runs brief `work` under the lock, and throws if it has waited a minute for it. */
export function withLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  const deadline = performance.now() + PATIENCE_MS;
  return holding(path, work, () => {
    if (performance.now() > deadline) throw new Error(`Another process has held ${path} for a minute. End it.`);
  });
}

/** `whileWaiting` gives up by throwing. */
async function holding<T>(path: string, work: () => Promise<T>, whileWaiting: () => void): Promise<T> {
  let release = tryLock(path);
  for (; !release; release = tryLock(path)) {
    await delay(POLL_MS * (0.2 + Math.random()));
    whileWaiting();
  }
  try {
    return await work();
  } finally {
    release();
  }
}
