import { randomUUID } from 'node:crypto';
import { clip } from '../platform/text.ts';
import { type Change, changeOf } from './change.ts';
import type { DataStep } from './data/wanted.ts';
import { keepBlobs } from './objects.ts';
import { listPaths } from './paths.ts';
import { restore, whileNobodyRestores } from './restore.ts';
import { impliedDirectories, type RestoreStep, worthShowing, writes } from './restore-plan.ts';
import { planReversal, type RestoreChoices, type RestoreRequest, type Reversal } from './reversal-plan.ts';
import type { CheckpointStore } from './store.ts';
import { rereadTurn, type Snapshot, saveTurn, type TurnRecord } from './turns.ts';
import { hasCompany, tellDeeds } from './witnessed.ts';

export type { RestoreChoices, RestoreRequest };

export interface RestoreOutcome {
  readonly done: boolean;
  readonly message: string;
  /** What was written or deleted. */
  readonly paths?: readonly string[];
  /** The id of the timeline's entry that an undo or a redo of this would name. */
  readonly entryId?: string;
  /** The paths that made it refuse. */
  readonly conflicts?: readonly string[];
}

const VERBS = { undo: 'Undid', redo: 'Redid', return: 'Went back to' };

/** An entry as a sentence names it. */
export function nameOf({ direction, turn }: RestoreRequest): string {
  return `${direction === 'return' && turn.kind !== 'manual' ? 'before ' : ''}"${clip(turn.prompt, 40)}"`;
}

/** How many files a message names. */
const NAMED = 20;

const refuse = (why: string): RestoreOutcome => ({ done: false, message: `Nothing was changed: ${why}` });

/** Plans afresh, since files may have changed while a preview was shown, and carries the plan out. */
export async function reverse(
  store: CheckpointStore,
  request: RestoreRequest,
  choices: RestoreChoices,
): Promise<RestoreOutcome> {
  const { direction } = request;
  await store.open();
  return whileNobodyRestores(store, async () => {
    // A point to go back to never changes, and need not be an entry: it may be the end of a turn.
    const isPoint = direction === 'return' && request.turn.kind === 'manual';
    const turn = isPoint ? request.turn : rereadTurn(store.shadow.dir, request.turn);
    if (!turn || (direction !== 'return' && Boolean(turn.undoneAt) !== (direction === 'redo'))) {
      return refuse('another Reckoner has changed that checkpoint meanwhile. Look again.');
    }
    if (choices.skip) {
      await saveTurn(store.shadow.dir, marked(turn, direction, [], []));
      return { done: true, message: `Skipped ${nameOf(request)}. The next ${direction} goes past it.` };
    }
    const current = { ...request, turn };
    return carryOut(store, current, await planReversal(store, current, choices));
  });
}

async function carryOut(store: CheckpointStore, request: RestoreRequest, plan: Reversal): Promise<RestoreOutcome> {
  const { direction, turn } = request;
  const { steps, present } = plan;
  if (plan.refusal) return refuse(plan.refusal);
  const conflicts = steps.filter(({ action }) => action === 'conflict');
  if (conflicts.length > 0) {
    const named = listPaths(conflicts.map(({ path, note }) => `${path} (${note})`));
    return { ...refuse(`${named}.`), conflicts: conflicts.map(({ path }) => path) };
  }

  const written = steps.filter(writes);
  const notes = [...describeKept(steps), ...plan.warnings];
  if (written.length === 0) {
    if (plan.leftOut > 0) return refuse('every path was left out.');
    if (present) return refuse(['the files are already that way.', ...notes].join(' '));
    // Its changes may only be away for now, as in a stash. An entry that never had any cannot be used up.
    if (plan.empty) await saveTurn(store.shadow.dir, marked(turn, direction, [], []));
    const canForce = direction === 'undo' && steps.some(({ data }) => data);
    const why = plan.empty
      ? `${nameOf(request)} left nothing to ${direction}. The next ${direction} goes past it.`
      : `there is nothing of ${nameOf(request)} to ${direction} in the files as they are. To go past it: ${direction} --skip.${canForce ? ' To replace what has changed since: undo --force.' : ''}`;
    return refuse([why, ...notes].join(' '));
  }

  const named = worthShowing(written);
  const applied = [
    ...written.flatMap((step) => (step.data ? [] : changeOf(step.bytePath, step.before, step.after))),
    ...impliedDirectories(store.disk, written),
  ].sort((a, b) => (a.bytePath < b.bytePath ? -1 : 1));
  const data = written.flatMap((step) => step.data ?? []);
  await keepBlobs(store.shadow, plan.replaced);
  const record = present
    ? {
        ...(await recordOfReturn(store, request, present, applied)),
        files: named.length,
        appliedData: data,
        git: plan.position,
      }
    : marked(turn, direction, applied, data);
  const forced = written.flatMap((step) => (step.forced ? changeOf(step.bytePath, step.before, step.after) : []));
  const overwritten = direction === 'redo' ? forced : undefined;
  if (hasCompany(store.shadow)) {
    const time = Date.now();
    const inData = data.flatMap(({ from, to }) => [from, to].flatMap((path) => (path ? { bytePath: path } : [])));
    const deeds = [...applied, ...inData].map((change) => ({ ...change, time }));
    tellDeeds(store.shadow, randomUUID(), deeds);
  }
  const missed = await restore(store, { steps: applied, data, record: { ...record, overwritten } });

  const extent = `: ${describeWritten(named)}${missed.length > 0 ? `, but not ${listPaths(missed)}` : ''}`;
  const message = [`${VERBS[direction]} ${nameOf(request)}${extent}.`, ...notes].join(' ');
  return { done: missed.length === 0, message, entryId: record.id, paths: named.map(({ path }) => path) };
}

/** As in "a, b; c, d (author uncertain)". */
function describeWritten(steps: readonly RestoreStep[]): string {
  const list = (uncertain: boolean): string =>
    listPaths(
      steps.filter((step) => Boolean(step.uncertain) === uncertain).map(({ path }) => path),
      NAMED,
    );
  const [sure, unsure] = [list(false), list(true)];
  return [sure, unsure && `${unsure} (author uncertain)`].filter(Boolean).join('; ');
}

/** The user knows why their own files stay. For the others, the reason is given. */
function describeKept(steps: readonly RestoreStep[]): string[] {
  const kept = worthShowing(steps.filter(({ action }) => action === 'keep'));
  const names = kept.map(({ path, author, note }) => (author === 'user' || !note ? path : `${path} (${note})`));
  return names.length > 0 ? [`Left alone: ${listPaths(names, NAMED)}.`] : [];
}

function marked(
  turn: TurnRecord,
  direction: RestoreRequest['direction'],
  applied: readonly Change[],
  data: readonly DataStep[],
): TurnRecord {
  if (direction !== 'undo') return { ...turn, undoneAt: undefined, undoSteps: undefined, undoData: undefined };
  return { ...turn, undoneAt: Date.now(), undoSteps: applied, undoData: data };
}

async function recordOfReturn(
  store: CheckpointStore,
  request: RestoreRequest,
  present: Snapshot,
  applied: readonly Change[],
): Promise<Omit<TurnRecord, 'files'>> {
  return {
    id: randomUUID(),
    kind: 'restore',
    time: Date.now(),
    prompt: request.reverts ? `revert ${request.turn.prompt}` : `back to ${nameOf(request).replaceAll('"', '')}`,
    before: present,
    after: { ...present, tree: await store.overlay(present.tree, applied) },
    undoable: true,
    applied,
  };
}
