import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from './files.ts';
import { createOwnerLock, isLocked } from './lock.ts';
import { directoryKey } from './project.ts';

/** Set for every agent that Reckoner starts, and so for the commands that it runs. */
export const AGENT_VARIABLE = 'RECKONER_AGENT_SHELL';

const folderOf = (home: string, root: string): string => join(home, 'cockpits', directoryKey(root));

/** Whether a cockpit is open in the work tree `root`. The marks of those that have ended are dropped. */
export function hasCockpit(home: string, root: string): boolean {
  const folder = folderOf(home, root);
  const marks = namesIn(folder).filter((name) => name.endsWith('.lock'));
  const dead = marks.filter((name) => !isLocked(join(folder, name)));
  for (const name of dead) rmSync(join(folder, name), { force: true });
  return dead.length < marks.length;
}

/** Says that this process is a cockpit in `root`, until it ends or calls the function that it gets back. */
export function markCockpit(home: string, root: string): () => void {
  hasCockpit(home, root);
  return createOwnerLock(join(folderOf(home, root), `${randomUUID()}.lock`));
}
