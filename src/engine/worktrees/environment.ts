import { existsSync } from 'node:fs';
import { delimiter } from 'node:path';
import { withoutRedirects } from '../platform/git.ts';
import type { Env } from '../platform/process.ts';
import { isWithin } from '../platform/real-path.ts';
import type { WorktreeRecord } from './record.ts';

/** They say where the user and Reckoner live, even if that is inside the project. */
const STAYS = /^(?:HOME|OLDPWD|TMPDIR|XDG_\w+|RECKONER_\w+)$/;

/**
 * The user's environment, for a worktree. A variable that leads into their own tree, as PATH and VIRTUAL_ENV do once
 * an environment is activated, would have the agent test their code and install into their packages.
 */
export function environmentIn(env: Env, { root, origin, port }: Pick<WorktreeRecord, 'root' | 'origin' | 'port'>): Env {
  const active = env.VIRTUAL_ENV;
  const move = (path: string): string => {
    if (!isWithin(path, origin) || isWithin(path, root)) return path;
    const moved = root + path.slice(origin.length);
    return existsSync(moved) || (active && isWithin(path, active)) ? moved : path;
  };
  const entries = Object.entries(withoutRedirects(env)).map(([name, value]) => [
    name,
    STAYS.test(name) ? value : value?.split(delimiter).map(move).join(delimiter),
  ]);
  return { ...Object.fromEntries(entries), ...(port && { RECKONER_PORT: String(port) }) };
}
