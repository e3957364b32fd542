import { spawn } from 'node:child_process';
import { installedPath } from '../../engine/platform/install.ts';
import type { Workspace } from '../../engine/platform/workspace.ts';

/** Runs a command of Reckoner's in a process of its own, which outlives this one. */
export function runApart({ cwd, env }: Workspace, words: readonly string[]): void {
  const options = { cwd, env, detached: true, stdio: 'ignore' } as const;
  spawn(process.execPath, [installedPath('bin/reckoner.js'), ...words], options).unref();
}
