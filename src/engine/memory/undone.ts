import type { HistoryEvent } from '../checkpoints/history.ts';
import type { CheckpointStore } from '../checkpoints/store.ts';
import { hasTurn, readTurns } from '../checkpoints/turns.ts';
import { parseDiff } from '../platform/diff.ts';
import { excerpt } from '../platform/excerpt.ts';
import { placeHunks } from './causes.ts';
import { timestampOf } from './entry.ts';
import { smallDiff } from './evidence.ts';
import { logMetric } from './metrics.ts';
import { quotableDiff } from './quotable.ts';
import type { MemoryStore } from './store.ts';

const MAX_NAMED_FILES = 3;
/** A prompt that comes later than this after an undo is about something else. */
const REASON_WITHIN_MS = 30 * 60 * 1000;

/** An undo says that a turn was not what the user wanted. A redo takes that back. */
export async function recordRestore(
  store: MemoryStore,
  checkpoints: CheckpointStore,
  { direction, turnId, paths }: HistoryEvent,
): Promise<void> {
  const fingerprint = `undo|${turnId}`;
  const turn = readTurns(checkpoints.shadow.dir).find(({ id, kind }) => id === turnId && kind === 'turn');
  if (direction === 'redo') {
    if (turn) logMetric(store, { type: 'redo', payload: { files: paths.length } });
    const entry = store.entries().find((each) => each.fingerprint === fingerprint);
    return entry && store.remove(entry);
  }
  if (!turn || direction !== 'undo') return;
  const first = paths.slice(0, MAX_NAMED_FILES);
  const named = first.join(', ') + (paths.length > first.length ? ' and more' : '');
  const diff = await quotableDiff(checkpoints, turn.before.tree, turn.after.tree, first);
  await store.add({
    category: 'mistakes',
    source: 'undo',
    fingerprint,
    summary: excerpt(`The user undid a change to ${named}${turn.prompt ? `, made for "${turn.prompt}"` : ''}`, 400),
    symptom: smallDiff(placeHunks(parseDiff(diff))).text,
    files: paths,
  });
  logMetric(store, { type: 'undo', payload: { files: paths.length } });
}

/** What the user says next is the best account of why they undid a turn, if they say it in the same work tree. */
export async function recordUndoReason(store: MemoryStore, checkpoints: CheckpointStore, words: string): Promise<void> {
  const entry = store.entries().find(({ source }) => source === 'undo');
  const since = timestampOf(new Date(Date.now() - REASON_WITHIN_MS));
  if (!words || !entry || entry.rootCause || entry.timestamp < since) return;
  if (!hasTurn(checkpoints.shadow.dir, entry.fingerprint?.split('|')[1] ?? '')) return;
  await store.add({ ...entry, rootCause: `The user then said: ${JSON.stringify(excerpt(words, 300))}`, counted: true });
}
