import { resolve } from 'node:path';
import { type Change, reversed } from './change.ts';
import { dataChanges } from './data/wanted.ts';
import { encodeDetails } from './details.ts';
import { TICK_MS } from './disk.ts';
import { writeBlob } from './objects.ts';
import { type BytePath, parentsOf } from './paths.ts';
import { type Reach, reaches } from './reach.ts';
import type { Beginning } from './recording.ts';
import type { CheckpointStore } from './store.ts';
import type { Snapshot } from './turns.ts';

/** How late the start of a turn may be noticed when it is read from the screen. */
const NOTICE_MS = 1500;

/** How long before the agent wakes a background command may have written its result. */
const FINISHING_MS = 3000;

/** A path that a command line gives a program as its output. */
const OUTPUT = /(?:\s-o |\s--out(?:put|file|-?dir)?[ =])\s*["']?([^\s"';&|<>]+)/g;

/**
 * The start of a turn whose agent may be writing already. That is the last snapshot, brought up to date with the
 * files that were saved after it and before the prompt, which are the user's. `enters` holds when Enter was last pressed.
 */
export async function beginLate(
  store: CheckpointStore,
  pending: Promise<Snapshot>,
  enters: readonly number[],
): Promise<Beginning> {
  const earliest = Date.now() - NOTICE_MS;
  const since = (enters.find((time) => time > earliest) ?? earliest) - TICK_MS;
  const earlier = await pending;
  const { snapshot } = await rewind(store, earlier, ({ bytePath }, added) =>
    changedAfter(store, bytePath, since, added),
  );
  // Nothing was copied for a later listing, and the agent may have deleted from it.
  const isLate = dataChanges(store, earlier, snapshot).some(({ bytePath, after }) => {
    return !after && changedAfter(store, bytePath, since, new Set());
  });
  return { snapshot: isLate ? { ...snapshot, data: earlier.data } : snapshot, since };
}

/** A command that the agent left running, and that has now ended. */
export interface EndedCommand {
  readonly command: string;
  readonly reach?: Reach;
  readonly startedAt: number;
  readonly succeeded: boolean;
}

/**
 * The start of a turn that the end of a background command woke. A file that changed since the last turn is the agent's
 * if the command can have written it. Where its line does not tell, the file must be named there, or have been written
 * as the command finished. A dev server that crashes on the user's save has not finished.
 */
export async function beginAfterCommand(
  store: CheckpointStore,
  pending: Promise<Snapshot>,
  { command, reach, startedAt, succeeded }: EndedCommand,
): Promise<Beginning> {
  const since = Date.now() - FINISHING_MS;
  const { disk } = store;
  const outputs = [...command.matchAll(OUTPUT)].map(([, path = '']) => resolve(disk.root, path));
  const named: Reach = {
    writes: [...(reach?.writes ?? []), ...outputs],
    alsoChanges: reach?.alsoChanges ?? (() => false),
  };
  const isTraced = ({ bytePath, after }: Change, added: ReadonlySet<BytePath>): boolean =>
    // Nothing shows when in the command's time a file was deleted, and the user may have done it.
    (Boolean(after) && reaches(disk, named, bytePath)) ||
    (succeeded && reaches(disk, reach, bytePath) && changedAfter(store, bytePath, since, added));
  return { ...(await rewind(store, await pending, isTraced)), since: startedAt };
}

/**
 * A file that was deleted shows only in the time of a directory above it. One that was moved with its directory shows in
 * the time of that, which is among the `added`.
 */
function changedAfter({ disk }: CheckpointStore, path: BytePath, time: number, added: ReadonlySet<BytePath>): boolean {
  const parents = parentsOf(path);
  const witnesses = disk.stat(path) ? [path, ...parents.filter((each) => added.has(`${each}/`))] : [...parents, '.'];
  return witnesses.some((each) => (disk.stat(each)?.ctimeMs ?? 0) > time);
}

/** A snapshot of the present, in which the changes that are the agent's have not happened since `earlier`. */
async function rewind(
  store: CheckpointStore,
  earlier: Snapshot,
  isAgents: (change: Change, added: ReadonlySet<BytePath>) => boolean,
): Promise<Beginning> {
  const now = await store.snapshot();
  const changes = await store.compare(earlier, now);
  const added = new Set(changes.flatMap(({ bytePath, before }) => (before ? [] : bytePath)));
  const late = changes.filter((change) => isAgents(change, added));
  const adopted = late.map(({ bytePath }) => bytePath);
  if (late.length === 0) return { snapshot: now };
  if (late.length === changes.length) return { snapshot: { ...earlier, data: now.data }, adopted };

  const [old, fresh] = await Promise.all([store.details(earlier), store.details(now)]);
  const access = new Map(fresh.access);
  for (const { bytePath, before } of late) {
    if (before?.access === undefined) access.delete(bytePath);
    else access.set(bytePath, before.access);
  }
  const details = encodeDetails({ ...old, access, ignored: new Set([...old.ignored, ...fresh.ignored]) });
  const tree = await store.overlay(now.tree, late.map(reversed));
  return { snapshot: { tree, details: await writeBlob(store.shadow, details), data: now.data }, adopted };
}
