import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { chmod, mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { SetupError } from '../../platform/errors.ts';
import { type Argv, type ProcessOptions, runProcess } from '../../platform/process.ts';
import { findProgram } from '../../platform/programs.ts';
import { clip, endOf, oneLine } from '../../platform/text.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { placesOf } from '../places.ts';
import { DASHBOARD_UID } from './dashboard.ts';
import { COMPOSE_FILE, LOGIN_FILE, stackFiles } from './stack-files.ts';

const ADVICE = 'Install and start Docker with Compose, or see the same figures without it: reckoner observe';

export function dashboardUrl({ settings }: Workspace): string {
  return `http://127.0.0.1:${settings.infra.grafana_port}/d/${DASHBOARD_UID}`;
}

/** Where the dashboard is, and how to get in. The password stays out of the text, which may be logged. */
export function describeAccess(workspace: Workspace): string {
  return `${dashboardUrl(workspace)}\nLog in as admin, with the password in ${join(placesOf(workspace).stack, LOGIN_FILE)}`;
}

/** Writes the Compose file and all that it mounts. */
export async function writeStack(workspace: Workspace): Promise<void> {
  const { stack: directory, logs } = placesOf(workspace);
  for (const path of [logs, join(directory, 'positions')]) await mkdir(path, { recursive: true });
  for (const [name, text] of Object.entries(stackFiles(directory, logs, workspace.settings.infra))) {
    // In place, since a running container would keep a replaced file. Grafana reads them as another user.
    await writeFile(join(directory, name), text);
    await chmod(join(directory, name), 0o644);
  }
  // Grafana takes the password at its first start only, so it must not change.
  const login = join(directory, LOGIN_FILE);
  if (!existsSync(login)) {
    await writeFile(login, `GF_SECURITY_ADMIN_PASSWORD=${randomBytes(16).toString('hex')}\n`, { mode: 0o600 });
  }
}

/** Runs Compose on the stack, and returns what it printed. */
export async function compose(
  workspace: Workspace,
  args: readonly string[],
  options: Pick<ProcessOptions, 'signal' | 'timeoutMs' | 'onOutput'> = {},
): Promise<string> {
  const { env } = workspace;
  const standalone = findProgram('docker-compose', env);
  if (!standalone && !findProgram('docker', env)) throw new SetupError(`Docker is not installed. ${ADVICE}`);
  const program: Argv = standalone ? [standalone] : ['docker', 'compose'];
  const cwd = placesOf(workspace).stack;
  const { code, stdout, stderr } = await runProcess([...program, '--file', COMPOSE_FILE, ...args], {
    cwd,
    env,
    ...options,
  });
  if (code === 0) return stdout.toString();
  throw new SetupError(`Compose failed (${clip(oneLine(endOf(stderr.toString(), 400)), 400)}). ${ADVICE}`);
}

/** The services that are up. None, if the stack was never started. */
export async function runningServices(workspace: Workspace): Promise<string[]> {
  if (!existsSync(join(placesOf(workspace).stack, COMPOSE_FILE))) return [];
  const names = await compose(workspace, ['ps', '--services', '--status', 'running'], { timeoutMs: 10_000 });
  return names.split('\n').filter(Boolean);
}
