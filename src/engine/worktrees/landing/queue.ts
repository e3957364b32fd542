import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { SetupError } from '../../platform/errors.ts';
import { namesIn } from '../../platform/files.ts';
import { createOwnerLock, isLocked, tryLock, whileLocked } from '../../platform/lock.ts';
import { directoryKey } from '../../platform/project.ts';
import type { Workspace } from '../../platform/workspace.ts';

const POLL_MS = 100;
/** Whoever asks whether a worktree is landing holds its lock for an instant. */
const LOCK_WAIT_MS = 500;

/** A project's queue, and what its landings leave for the next. */
export const landingFolder = ({ home, project }: Workspace): string =>
  join(home, 'landings', directoryKey(project.mainRoot));

const ownLock = (home: string, root: string): string => join(home, 'locks', `landing-${directoryKey(root)}`);

export const isLanding = (home: string, root: string): boolean => isLocked(ownLock(home, root));

/** Says that this worktree is landing, until the function that it returns is called. */
export function markLanding(home: string, root: string): () => void {
  const release = tryLock(ownLock(home, root), LOCK_WAIT_MS);
  if (!release) throw new SetupError('That session is being landed already. The board shows how far it is.');
  return release;
}

/** Runs `work` once the project's earlier landings are over. One that was killed holds nobody up. */
export async function inQueue<T>(
  workspace: Workspace,
  signal: AbortSignal,
  onWait: (ahead: number) => void,
  work: () => Promise<T>,
): Promise<T> {
  const folder = landingFolder(workspace);
  const ticket = `${Date.now()}-${process.pid}-${directoryKey(workspace.project.root)}.ticket`;
  const leave = createOwnerLock(join(folder, ticket));
  try {
    for (let told = 0; ; await delay(POLL_MS, undefined, { signal })) {
      const earlier = namesIn(folder).filter((name) => name.endsWith('.ticket') && name < ticket);
      const dead = earlier.filter((name) => !isLocked(join(folder, name)));
      for (const name of dead) rmSync(join(folder, name), { force: true });
      const ahead = earlier.length - dead.length;
      if (ahead === 0) break;
      if (ahead !== told) onWait(ahead);
      told = ahead;
    }
    // Tickets only give the order. Two that were drawn in the same instant may each have missed the other.
    return await whileLocked(join(folder, 'lock'), work, signal);
  } finally {
    leave();
  }
}
