import type { Workspace } from '../../platform/workspace.ts';
import { runSetup, type ShellOptions } from '../../worktrees/setup.ts';
import type { Repo } from '../state/records.ts';

/** Runs the set-up command of a registered repository, and throws if it fails. */
export async function requireSetup(
  repo: Repo,
  workspace: Workspace,
  command: string,
  options: ShellOptions,
): Promise<void> {
  const failure = await runSetup(workspace, command, options);
  if (!failure) return;
  throw new Error(`The set-up failed: ${failure}. To change it: reckoner repo set-setup ${repo.name} 'COMMAND'`);
}
