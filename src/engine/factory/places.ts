import { join, resolve } from 'node:path';
import { expandHome } from '../platform/home.ts';
import type { Workspace } from '../platform/workspace.ts';

/** Where the factory keeps things. All are absolute, and none need exist yet. */
export interface FactoryPaths {
  readonly repos: string;
  readonly worktrees: string;
  readonly logs: string;
  readonly locks: string;
  readonly database: string;
  /** The dashboard's Compose files and its login. */
  readonly stack: string;
}

/** `path` with a leading `~` expanded, resolved against `base`. */
export function expandPath(path: string, userHome: string, base: string): string {
  return resolve(base, expandHome(path, userHome));
}

export function placesOf({ home, userHome, settings: { general } }: Workspace): FactoryPaths {
  const place = (configured: string, fallback: string): string => expandPath(configured || fallback, userHome, home);
  return {
    repos: place(general.repos_dir, 'repos'),
    worktrees: place(general.worktrees_dir, 'worktrees'),
    logs: place(general.logs_dir, 'logs'),
    locks: join(home, 'locks'),
    database: place(general.db_path, 'tasks.db'),
    stack: join(home, 'infra'),
  };
}
