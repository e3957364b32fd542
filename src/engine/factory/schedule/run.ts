import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../platform/errors.ts';
import { tryLock } from '../../platform/lock.ts';
import { learnSecrets, redact } from '../../platform/redact.ts';
import { clip, oneLine } from '../../platform/text.ts';
import { openWorkspace, type Workspace } from '../../platform/workspace.ts';
import { viewPullRequest } from '../forge/gh.ts';
import { placesOf } from '../places.ts';
import { withDatabase } from '../state/database.ts';
import { findSchedule, readKeys, readSchedule, type Schedule, saveSchedule } from './store.ts';

/** The pull request of the latest run that opened one, if it is still open. */
async function openPullRequestOf(name: string, workspace: Workspace, signal: AbortSignal): Promise<string | undefined> {
  const tasks = await withDatabase(workspace, (database) => database.tasks({ schedule: name }));
  const url = tasks.find(({ prUrl }) => prUrl)?.prUrl;
  if (!url) return undefined;
  // Whatever keeps gh from answering stops the task too, with its remedy. A pull request that is gone does not.
  const facts = await viewPullRequest({ url, env: workspace.env, signal, onWait() {} }, url).catch(() => undefined);
  return facts?.state === 'OPEN' ? url : undefined;
}

/**
 * Runs a schedule's task through `start`, and records how it ended. Throws while an earlier run goes on, and gives
 * why it was skipped while the pull request of one is open.
 */
export async function runSchedule<T>(
  workspace: Workspace,
  name: string,
  signal: AbortSignal,
  start: (schedule: Schedule, workspace: Workspace) => Promise<T>,
): Promise<T | string> {
  const { home, userHome, env } = workspace;
  const schedule = readSchedule(home, name);
  const time = new Date().toISOString();

  async function record(ok: boolean, summary: string): Promise<void> {
    const last = { time, ok, summary: clip(redact(oneLine(summary)), 200) };
    const current = findSchedule(home, name);
    if (current) await saveSchedule(home, { ...current, last });
  }

  const release = tryLock(join(placesOf(workspace).locks, `schedule-${name}`));
  if (!release) throw new Error(`Skipped: the previous run of "${name}" has not finished. See: reckoner status`);
  try {
    // This is what stays if the process is killed.
    await record(false, 'started, and has not finished');
    const keys = readKeys(home);
    learnSecrets(keys);
    const own = openWorkspace(existsSync(schedule.cwd) ? schedule.cwd : userHome, { ...keys, ...env });
    const open = await openPullRequestOf(name, own, signal);
    if (open) {
      await record(true, `skipped: ${open} is still open`);
      return `Skipped: ${open}, from an earlier run of "${name}", is still open. Merge or close it.`;
    }
    const result = await start(schedule, own);
    const [task] = await withDatabase(workspace, (database) => database.tasks({ schedule: name, limit: 1 }));
    await record(task?.state === 'done', `${task?.state}: ${task?.id} ${task?.prUrl ?? task?.error ?? ''}`);
    return result;
  } catch (error) {
    await record(false, `failed: ${messageOf(error)}`);
    throw error;
  } finally {
    release();
  }
}
