import { randomUUID } from 'node:crypto';
import { clip, count } from '../platform/text.ts';
import { type Change, changeOf, isDirectory, reversed, sameVersion, worthNaming } from './change.ts';
import { findGaps } from './gaps.ts';
import { keepBlobs } from './objects.ts';
import { listPaths } from './paths.ts';
import { restore, whileNobodyRestores } from './restore.ts';
import { planRestore, type RestoreStep, type Wanted, writes } from './restore-plan.ts';
import type { CheckpointStore } from './store.ts';
import { rereadTurn, type Snapshot, type TurnRecord } from './turns.ts';

/** What to do with an entry of the timeline. `return` goes back to the files as they were when it began. */
export interface RestoreRequest {
  readonly direction: 'undo' | 'redo' | 'return';
  readonly turn: TurnRecord;
  /** Makes an undo reverse all that changed from this snapshot on, whoever changed it. */
  readonly since?: Snapshot;
}

export interface RestoreChoices {
  /** Paths to leave as they are. A directory stands for all beneath it. */
  readonly leaveOut?: readonly string[];
  /** Overwrites conflicts. What they held is kept, and comes back when this is reversed. */
  readonly force?: boolean;
}

export interface RestoreOutcome {
  readonly done: boolean;
  readonly message: string;
  /** What was written or deleted. */
  readonly paths?: readonly string[];
  /** The paths that made it refuse. */
  readonly conflicts?: readonly string[];
}

const VERBS = { undo: 'Undid', redo: 'Redid', return: 'Went back to' };

/** An entry as a sentence names it. */
export function nameOf({ direction, turn }: RestoreRequest): string {
  return `${direction === 'return' && turn.kind !== 'manual' ? 'before ' : ''}"${clip(turn.prompt, 40)}"`;
}

/** The steps that a request would take, and what it would not cover. Writes nothing in the project. */
export async function planReversal(
  store: CheckpointStore,
  request: RestoreRequest,
  { leaveOut = [], force }: RestoreChoices = {},
) {
  await store.open();
  const { direction, turn } = request;
  const present = direction === 'return' ? await store.snapshot() : undefined;
  const all = await wantedBy(store, request, present);
  const named = new Set(leaveOut.map((path) => path.replace(/\/$/, '')));
  const isLeftOut = ({ path }: Change): boolean =>
    named.size > 0 && path.split('/').some((_, at, parts) => named.has(parts.slice(0, at + 1).join('/')));
  const wanted = all.filter((change) => change.author !== 'user' && !isLeftOut(change));
  const { steps, replaced } = await planRestore(store, wanted, force);
  const users = all.filter(({ author }) => author === 'user');
  const kept = users.map((change): RestoreStep => ({ ...change, action: 'keep', note: 'changed while no tool ran' }));

  const warnings = direction === 'undo' ? [...(turn.gaps ?? [])] : [];
  if (present) {
    const { lost, incidental } = findGaps(store, await store.details(turn.before), await store.details(present));
    warnings.push(...lost, ...incidental);
  }
  return { steps: [...steps, ...kept], replaced, present, warnings, leftOut: all.filter(isLeftOut).length };
}

/** Plans afresh, since files may have changed while a preview was shown, and carries the plan out. */
export async function reverse(
  store: CheckpointStore,
  request: RestoreRequest,
  choices: RestoreChoices,
): Promise<RestoreOutcome> {
  const { direction } = request;
  await store.open();
  const refuse = (why: string): RestoreOutcome => ({ done: false, message: `Nothing was changed: ${why}` });
  const work = async (): Promise<RestoreOutcome> => {
    const turn = rereadTurn(store.shadow.dir, request.turn);
    if (!turn || (direction !== 'return' && Boolean(turn.undoneAt) !== (direction === 'redo'))) {
      return refuse('another Reckoner has changed that checkpoint meanwhile. Look again.');
    }
    const { steps, replaced, present, warnings, leftOut } = await planReversal(store, { ...request, turn }, choices);
    const conflicts = steps.filter(({ action }) => action === 'conflict');
    if (conflicts.length > 0) {
      const named = listPaths(conflicts.map(({ path, note }) => `${path} (${note})`));
      return { ...refuse(`${named}.`), conflicts: conflicts.map(({ path }) => path) };
    }

    const applied = steps.filter(writes).map(({ bytePath, before, after }) => changeOf(bytePath, before, after));
    if (applied.length === 0 && leftOut > 0) return refuse('every path was left out.');
    if (applied.length === 0 && present) return refuse('the files are already that way.');
    await keepBlobs(store.shadow, replaced);
    const record = present ? await recordOfReturn(store, request, present, applied) : marked(turn, direction, applied);
    const missed = await restore(store, { steps: applied, record });

    const kept = worthNaming(steps.filter(({ action }) => action === 'keep')).map(({ path }) => path);
    const notes = [...(kept.length > 0 ? [`Left alone: ${listPaths(kept)}.`] : []), ...warnings];
    if (applied.length === 0) {
      const why = `${nameOf(request)} left nothing to ${direction}. The next ${direction} goes past it.`;
      return refuse([why, ...notes].join(' '));
    }
    const paths = worthNaming(applied).map(({ path }) => path);
    const extent = missed.length > 0 ? `, but not ${listPaths(missed)}` : `: ${count(paths.length, 'file')}`;
    const message = [`${VERBS[direction]} ${nameOf(request)}${extent}.`, ...notes].join(' ');
    return { done: missed.length === 0, message, paths };
  };
  return whileNobodyRestores(store, work);
}

async function wantedBy(store: CheckpointStore, { direction, turn, since }: RestoreRequest, present?: Snapshot) {
  const plainly = (changes: readonly Change[] = []): Wanted[] =>
    changes.map((change) => ({ ...reversed(change), author: 'unknown' }));
  if (present) return plainly(await store.compare(turn.before, present));

  const [first, last] = await Promise.all([store.details(turn.before), store.details(turn.after)]);
  const mark = (change: Wanted): Wanted => ({
    ...change,
    ignored: first.ignored.has(change.bytePath) || last.ignored.has(change.bytePath),
  });
  if (direction === 'redo') return plainly(turn.undoSteps).map(mark);
  const changes = plainly(turn.applied ?? (await store.compare(since ?? turn.before, turn.after))).map(mark);
  if (since) return changes;
  const edited = new Set(turn.edited);
  const shares = new Map(turn.shares?.map((share) => [share.bytePath, share]));
  return changes.map((change): Wanted => {
    const share = shares.get(change.bytePath);
    if (!share && !turn.edited) return change;
    if (!share)
      return { ...change, author: 'agent', note: edited.has(change.bytePath) ? undefined : 'during a command' };
    const users = !isDirectory(change) && sameVersion(share.base, change.before);
    return { ...change, after: share.base, author: users ? 'user' : share.author, tangled: share.tangled };
  });
}

function marked(turn: TurnRecord, direction: RestoreRequest['direction'], applied: readonly Change[]): TurnRecord {
  const undone = direction === 'undo';
  return { ...turn, undoneAt: undone ? Date.now() : undefined, undoSteps: undone ? applied : undefined };
}

async function recordOfReturn(
  store: CheckpointStore,
  request: RestoreRequest,
  present: Snapshot,
  applied: readonly Change[],
): Promise<TurnRecord> {
  return {
    id: randomUUID(),
    kind: 'restore',
    time: Date.now(),
    prompt: `back to ${nameOf(request).replaceAll('"', '')}`,
    before: present,
    after: { ...present, tree: await store.overlay(present.tree, applied) },
    files: worthNaming(applied).length,
    undoable: true,
    applied,
  };
}
