import { rm } from 'node:fs/promises';
import { findArrivals } from './arrivals.ts';
import { isDirectory, worthNaming } from './change.ts';
import { dataChanges } from './data/wanted.ts';
import { divide, isForeign } from './division.ts';
import { findGitMoves } from './git/moves.ts';
import { readPosition } from './git/position.ts';
import { filesOf, readOwners } from './owners.ts';
import { type BytePath, listPaths, parentsOf } from './paths.ts';
import { finishRestore } from './restore.ts';
import type { CheckpointStore } from './store.ts';
import { type OpenTurn, rereadTurn, saveTurn, takeMissedTurns } from './turns.ts';
import { readDeeds } from './witnessed.ts';

const INTERRUPTED = 'Reckoner was stopped during this turn, or could not record it, so it may hold changes of yours.';

const MISSED = 'No checkpoint could be taken before this turn, so what it changed stays.';

/** Completes a restore that was cut short. Returns what to tell the user if there was one. */
export async function recoverRestore(store: CheckpointStore): Promise<string | undefined> {
  const missed = await finishRestore(store);
  if (!missed) return undefined;
  return `Finished a restore that was interrupted${missed.length > 0 ? `, but not ${listPaths(missed)}` : ''}.`;
}

/** Records the turns that were left unrecorded, so that they can be undone, and clears dead processes' files away. */
export async function recoverTurns(store: CheckpointStore): Promise<void> {
  const { dir, owner } = store.shadow;
  for (const { name, turn, endedBy } of readOwners(dir, owner).filter(({ alive }) => !alive)) {
    store.vault.settleLinks(name);
    if (turn) await recordInterrupted(store, turn, endedBy);
    for (const file of filesOf(dir, name)) await rm(file, { force: true });
  }
  await takeMissedTurns(dir, async ({ id, time }) => {
    const now = await store.snapshot();
    const entry = { id, time, prompt: 'a turn without a checkpoint', before: now, after: now };
    await saveTurn(dir, { ...entry, kind: 'turn', files: 0, undoable: true, gaps: [MISSED] });
  });
}

/** The next start may be days later. What may have changed after the turn ended is the user's. */
async function recordInterrupted(store: CheckpointStore, turn: OpenTurn, endedBy: number): Promise<void> {
  const { disk, shadow, workspace } = store;
  const [after, end] = await Promise.all([store.snapshot(), readPosition(workspace)]);
  const earlier = rereadTurn(shadow.dir, turn);
  const changes = await store.compare(turn.before, after);
  const data = dataChanges(store, turn.before, after);
  const isKnown = earlier?.after.tree === after.tree && earlier.after.data === after.data;
  if (changes.length + data.length === 0 || isKnown) return;

  const isLater = (path: BytePath): boolean => (disk.stat(path)?.ctimeMs ?? 0) > endedBy;
  const added = new Set([...changes, ...data].flatMap((change) => (change.before ? [] : trimmed(change.bytePath))));
  // A deletion shows only in the time of the directory above it, and a move in that of what was moved.
  const mayBeLater = (path: BytePath): boolean =>
    disk.stat(path)
      ? isLater(path) || parentsOf(path).some((parent) => added.has(parent) && isLater(parent))
      : isLater(parentsOf(path).find((parent) => disk.stat(parent)) ?? '.');
  const seen = new Map(earlier?.shares?.map((share) => [share.bytePath, share]));
  for (const { bytePath, after: base } of changes) {
    const isFilled = isDirectory({ bytePath }) && base;
    if (!isFilled && mayBeLater(trimmed(bytePath))) seen.set(bytePath, { bytePath, author: 'user', base, late: true });
  }
  for (const { bytePath } of data)
    if (mayBeLater(bytePath)) seen.set(bytePath, { bytePath, author: 'user', late: true });

  const edited = new Set<BytePath>();
  const span = turn.git && { before: turn.git, after: end, time: turn.time, edited };
  const git = (span && (await findGitMoves(store, changes, span).catch(() => undefined))) ?? new Map();
  const deeds = readDeeds(shadow, turn.id, turn.time);
  const shares = await divide(shadow, changes, data, { seen: [...seen.values()], git, deeds, edited });
  await saveTurn(shadow.dir, {
    ...turn,
    kind: 'turn',
    after,
    gitAfter: end,
    files: worthNaming(changes).length + data.length,
    undoable: true,
    shares: [...shares.values()],
    arrivals: await findArrivals(
      store,
      turn.before,
      turn.time,
      changes.filter(({ bytePath }) => !isForeign(shares.get(bytePath))),
    ),
    gaps: [`${INTERRUPTED} To take back all since it began: undo --to ${turn.id.slice(0, 8)}`],
  });
}

const trimmed = (path: BytePath): BytePath => path.replace(/\/$/, '');
