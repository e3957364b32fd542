import { locateWorkspace } from './locate.ts';
import type { Confine, Env } from './process.ts';
import type { Project } from './project.ts';
import { loadSettings, type Settings } from './settings/load.ts';

/** Where Reckoner is running, and with which settings. Every engine part takes its surroundings from here. */
export interface Workspace {
  readonly cwd: string;
  readonly env: Env;
  /** The user's home directory. */
  readonly userHome: string;
  /** Reckoner's private state: `$RECKONER_HOME`, or `~/.reckoner`. */
  readonly home: string;
  readonly project: Project;
  readonly settings: Settings;
  /** Set for a task: the main roots of the user's own clones of its repository, whose memory it reads too. */
  readonly clones?: readonly string[];
  /** Set for an unattended task: its agent, its checks and its git run through this. */
  readonly confine?: Confine;
}

export function openWorkspace(cwd: string, env: Env): Workspace {
  const found = locateWorkspace(cwd, env);
  return { ...found, settings: loadSettings(found.home, found.project.root) };
}
