import { accessSync, chmodSync, constants, mkdirSync } from 'node:fs';
import { codeOf, SetupError } from './errors.ts';
import { locateHomes } from './home.ts';
import type { Env } from './process.ts';
import { locateProject } from './project.ts';
import type { Workspace } from './workspace.ts';

/** A workspace but for its settings. Makes Reckoner's home, private, if it is not there. */
export function locateWorkspace(cwd: string, env: Env): Omit<Workspace, 'settings'> {
  const { userHome, home } = locateHomes(cwd, env);
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    accessSync(home, constants.W_OK);
    chmodSync(home, 0o700);
  } catch (error) {
    throw new SetupError(`Cannot write to ${home} (${codeOf(error)}). Set RECKONER_HOME to a directory you own.`);
  }
  return { cwd, env, userHome, home, project: locateProject(cwd) };
}
