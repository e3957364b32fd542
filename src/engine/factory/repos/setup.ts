import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { LANGUAGES } from '../../languages/registry.ts';
import { type Argv, type ProcessOptions, runProcess } from '../../platform/process.ts';
import { clip, oneLine } from '../../platform/text.ts';
import type { Workspace } from '../../platform/workspace.ts';
import type { Repo } from '../state/records.ts';

/** The command that prepares a worktree. Empty if there is nothing to do. */
export function setupCommand(repo: Repo, { settings, project }: Workspace): string {
  const configured = repo.setup ?? settings.task.setup;
  if (configured !== 'auto') return configured.trim();
  const present = ([file]: [string, string]): boolean => existsSync(join(project.root, file));
  return LANGUAGES.flatMap(({ setup = {} }) => Object.entries(setup).find(present)?.[1] ?? []).join(' && ');
}

type ShellOptions = Pick<ProcessOptions, 'signal' | 'timeoutMs' | 'onOutput'> & Partial<Pick<ProcessOptions, 'env'>>;

const KEPT_BYTES = 64 * 1024;

/** Runs a shell command in a worktree, confined if the workspace is. `failure` says why it did not succeed. */
export async function runShell(workspace: Workspace, script: string, options: ShellOptions) {
  const command: Argv = ['sh', '-c', script];
  const where = { cwd: workspace.project.root, env: { ...workspace.env, ...options.env } };
  const result = await runProcess(command, {
    confine: workspace.confine,
    ...options,
    ...where,
    maxOutput: KEPT_BYTES,
  });
  const [stdout, stderr] = [result.stdout.toString(), result.stderr.toString()];
  const said = oneLine((stderr.trim() || stdout.trim()).split('\n').slice(-3).join(' '));
  const cause = result.timedOut
    ? 'ran out of time'
    : `exited with code ${result.code}${said && ` (${clip(said, 300)})`}`;
  const failure = result.code === 0 ? undefined : `\`${clip(oneLine(script), 80)}\` ${cause}`;
  return { code: result.code, timedOut: result.timedOut, stdout, stderr, failure };
}

export async function runSetup(repo: Repo, workspace: Workspace, options: ShellOptions): Promise<void> {
  const command = setupCommand(repo, workspace);
  const timeoutMs = workspace.settings.task.setup_timeout_minutes * 60_000;
  const { failure } = command ? await runShell(workspace, command, { ...options, timeoutMs }) : { failure: undefined };
  if (!failure) return;
  throw new Error(`The set-up failed: ${failure}. To change it: reckoner repo set-setup ${repo.name} 'COMMAND'`);
}
