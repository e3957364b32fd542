import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Language } from '../languages/language.ts';
import { LANGUAGES, openFolder } from '../languages/registry.ts';
import type { Argv, ProcessOptions } from '../platform/process.ts';
import { runProcess } from '../platform/process.ts';
import { clip, oneLine } from '../platform/text.ts';
import type { Workspace } from '../platform/workspace.ts';

/** The command that installs a language's packages in the tree at `root`, if that has a lockfile. */
export function installCommand({ setup = {} }: Language, root: string): string | undefined {
  return Object.entries(setup).find(([lockfile]) => existsSync(join(root, lockfile)))?.[1];
}

/** Whether a change to this file can change which packages are needed. */
export function isPackageList(path: string): boolean {
  const name = basename(path);
  return LANGUAGES.some(
    ({ setup = {}, movablePackages }) => Object.hasOwn(setup, name) || movablePackages?.manifest.test(name),
  );
}

/** The command that prepares a worktree which has the packages of `served` already. Empty if there is nothing to do. */
export function setupCommand(
  { settings, project, env }: Workspace,
  served: readonly Language[],
  configured = settings.task.setup,
): string {
  if (configured !== 'auto') return configured.trim();
  const commandOf = (language: Language): string | undefined =>
    served.includes(language)
      ? language.movablePackages?.afterCopy?.(openFolder(project.root, env))
      : installCommand(language, project.root);
  return LANGUAGES.flatMap((language) => commandOf(language) ?? []).join(' && ');
}

export type ShellOptions = Pick<ProcessOptions, 'signal' | 'timeoutMs' | 'onOutput'> &
  Partial<Pick<ProcessOptions, 'env'>>;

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

/** Runs a set-up command, and says why if it did not succeed. */
export async function runSetup(
  workspace: Workspace,
  command: string,
  options: ShellOptions,
): Promise<string | undefined> {
  if (!command) return undefined;
  const timeoutMs = workspace.settings.task.setup_timeout_minutes * 60_000;
  const env = Object.assign({}, ...LANGUAGES.map(({ movablePackages }) => movablePackages?.unshared), options.env);
  return (await runShell(workspace, command, { ...options, env, timeoutMs })).failure;
}
