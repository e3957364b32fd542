import { randomUUID } from 'node:crypto';
import { existsSync, renameSync, statSync, utimes, utimesSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { namesIn } from '../platform/files.ts';
import { JsonFile } from '../platform/json-file.ts';
import { createOwnerLock, isLocked } from '../platform/lock.ts';
import { atDeath } from '../platform/tether.ts';
import type { Period } from './rivals.ts';
import type { Shadow } from './shadow.ts';
import type { OpenTurn, Snapshot } from './turns.ts';

/** What a process tells the others that use the same store. */
export interface Claim {
  /** Snapshots that it may still need. */
  readonly pins: readonly Snapshot[];
  /** The turn that it is running. If it dies, the next process records the turn for it. */
  readonly turn?: OpenTurn;
  /** When the agent of that turn could write without a hook naming the file. */
  readonly unseen?: readonly Period[];
}

export interface Owner extends Claim {
  readonly name: string;
  /** For messages alone. */
  readonly pid: number;
  readonly alive: boolean;
  /** If it is dead, the time by which it died. */
  readonly endedBy: number;
}

const SUFFIX = '.claim';

/** How often a process that runs a turn leaves a sign of life. After a power cut, only that tells when it died. */
const HEARTBEAT_MS = 1000;

/** An agent is killed with its Reckoner, and may finish a write. */
const DYING_MS = 50;

/** Claims are not synced to disk, so a power cut can leave one damaged. Its owner is then dead, and has no turn. */
const claimFile = (path: string): JsonFile<Claim> =>
  new JsonFile(path, { version: 1, isWhole: ({ pins }) => Array.isArray(pins) });

/** Shows the others that this owner lives, until the returned function is called. Do it before the first claim. */
export function becomeOwner(shadow: Shadow): () => void {
  return createOwnerLock(shadow.scratch('lock'));
}

export function writeClaim(shadow: Shadow, claim: Claim): void {
  claimFile(shadow.scratch(SUFFIX.slice(1))).write(claim);
}

/** Sees to it that others can tell when this process died, until the returned function is called. */
export function leaveTimeOfDeath(shadow: Shadow): () => void {
  const beat = (): void => utimes(shadow.scratch(SUFFIX.slice(1)), new Date(), new Date(), () => {});
  const heartbeat = setInterval(beat, HEARTBEAT_MS).unref();
  const cancel = atDeath(['touch', shadow.scratch('died')]);
  return () => {
    clearInterval(heartbeat);
    cancel();
  };
}

/** Leaves the claim, with its turn, as a dead process would have just now. That takes no room on the disk. */
export function abandonClaim(shadow: Shadow): void {
  const path = shadow.scratch(SUFFIX.slice(1));
  const lastBeat = (Date.now() - 2 * HEARTBEAT_MS) / 1000;
  utimesSync(path, lastBeat, lastBeat);
  renameSync(path, join(shadow.dir, 'live', `${process.pid}-${randomUUID()}${SUFFIX}`));
}

/** Everyone but `except` who has a claim on the store in `dir`, living or dead. */
export function readOwners(dir: string, except?: string): Owner[] {
  const names = namesIn(join(dir, 'live')).flatMap((file) => (file.endsWith(SUFFIX) ? basename(file, SUFFIX) : []));
  return names
    .filter((name) => name !== except)
    .map((name) => {
      const path = join(dir, 'live', name + SUFFIX);
      const { pins = [], turn, unseen } = claimFile(path).read(() => {}) ?? {};
      const seenAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      const diedAt = statSync(join(dir, 'live', `${name}.died`), { throwIfNoEntry: false })?.mtimeMs;
      const endedBy = diedAt ? diedAt + DYING_MS : seenAt + 2 * HEARTBEAT_MS;
      const alive = isLocked(join(dir, 'live', `${name}.lock`));
      return { name, pid: Number.parseInt(name, 10), pins, turn, unseen, endedBy, alive };
    });
}

/** The living processes that share a store with this one. */
export function otherOwners({ dir, owner }: Shadow): Owner[] {
  return readOwners(dir, owner).filter(({ alive }) => alive);
}

/** Where this owner's store is now. Another process takes it along once the project's folder has been renamed. */
export function findOwnStore({ dir, owner }: Shadow): string {
  const stores = namesIn(dirname(dir)).map((name) => join(dirname(dir), name));
  return stores.find((each) => existsSync(join(each, 'live', owner + SUFFIX))) ?? dir;
}

export function filesOf(dir: string, owner: string): string[] {
  return namesIn(join(dir, 'live'))
    .filter((file) => file.startsWith(owner))
    .map((file) => join(dir, 'live', file));
}
