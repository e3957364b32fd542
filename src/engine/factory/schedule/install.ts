import { mkdir, rm } from 'node:fs/promises';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { writeAtomic } from '../../platform/durable.ts';
import { messageOf, SetupError } from '../../platform/errors.ts';
import { installedPath } from '../../platform/install.ts';
import { type Argv, runProcess } from '../../platform/process.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { parseCron } from './cron.ts';
import { launchd } from './launchd.ts';
import { findSchedule, readSchedule, type Schedule, saveSchedule, schedulePath } from './store.ts';
import { systemd } from './systemd.ts';
import type { Timer } from './timer.ts';

const scheduler = process.platform === 'darwin' ? launchd : systemd;

function timerFor({ name, cron }: Schedule, { home, env }: Workspace): Timer {
  const log = (stream: string): string => join(home, 'logs', 'schedules', `${name}.${stream}.log`);
  // A scheduler starts jobs with almost no PATH, so the job takes the one that found the user's agent.
  const bins = [...(env.PATH ?? '').split(delimiter), dirname(process.execPath)].filter((bin) => isAbsolute(bin));
  return {
    name,
    calendars: parseCron(cron),
    command: [process.execPath, installedPath('bin/reckoner.js'), 'schedule', 'run', name],
    env: { PATH: [...new Set(bins)].join(delimiter), RECKONER_HOME: home },
    stdout: log('stdout'),
    stderr: log('stderr'),
  };
}

/** Why a command to the scheduler failed, if it did. */
async function tell(command: Argv, { cwd, env }: Workspace): Promise<string | undefined> {
  const result = await runProcess(command, { cwd, env, timeoutMs: 30_000 }).catch(messageOf);
  if (typeof result === 'string') return result;
  return result.code === 0 ? undefined : result.stderr.toString().trim() || `exit code ${result.code}`;
}

/**
 * Saves a schedule and hands it to the system's scheduler. If that refuses, the files stay, and `pending` has the
 * cause and the commands that are left to run.
 */
export async function addSchedule(
  workspace: Workspace,
  schedule: Schedule,
): Promise<{ paths: string[]; pending?: { cause: string; commands: Argv[] } }> {
  const { name } = schedule;
  if (findSchedule(workspace.home, name)) {
    throw new SetupError(`A schedule named "${name}" exists. First run: reckoner schedule remove ${name}`);
  }
  const job = timerFor(schedule, workspace);
  const [paths, texts] = [scheduler.paths(name, workspace), scheduler.render(job)];
  await mkdir(dirname(job.stdout), { recursive: true });
  await saveSchedule(workspace.home, schedule);
  for (const [at, path] of paths.entries()) await writeAtomic(path, texts[at] ?? '', 0o644);
  const commands = scheduler.enable(name, paths);
  for (const command of commands) {
    const cause = await tell(command, workspace);
    if (cause) return { paths, pending: { cause, commands } };
  }
  return { paths };
}

export async function removeSchedule(workspace: Workspace, name: string): Promise<void> {
  readSchedule(workspace.home, name);
  // This fails for a schedule that was never enabled, which is removed all the same.
  await tell(scheduler.disable(name), workspace);
  for (const path of [...scheduler.paths(name, workspace), schedulePath(workspace.home, name)]) {
    await rm(path, { force: true });
  }
}
