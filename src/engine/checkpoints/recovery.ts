import { rm } from 'node:fs/promises';
import { worthNaming } from './change.ts';
import { filesOf, HEARTBEAT_MS, readOwners } from './owners.ts';
import { listPaths } from './paths.ts';
import { finishRestore } from './restore.ts';
import type { CheckpointStore } from './store.ts';
import { type OpenTurn, rereadTurn, saveTurn } from './turns.ts';

const INTERRUPTED = 'Reckoner was stopped during this turn, so it may hold changes of yours from that time.';

/** Completes a restore that was cut short. Returns what to tell the user if there was one. */
export async function recoverRestore(store: CheckpointStore): Promise<string | undefined> {
  const missed = await finishRestore(store);
  if (!missed) return undefined;
  return `Finished a restore that was interrupted${missed.length > 0 ? `, but not ${listPaths(missed)}` : ''}.`;
}

/** Records the turns that dead processes were running, so that they can be undone, and clears their files away. */
export async function recoverTurns(store: CheckpointStore): Promise<void> {
  const { dir, owner } = store.shadow;
  for (const { name, turn, seenAt } of readOwners(dir, owner).filter(({ alive }) => !alive)) {
    if (turn) await recordInterrupted(store, turn, seenAt + 2 * HEARTBEAT_MS);
    for (const file of filesOf(dir, name)) await rm(file, { force: true });
  }
}

/** The next start may be days later. A file saved after the process died is the user's. */
async function recordInterrupted(store: CheckpointStore, turn: OpenTurn, diedBy: number): Promise<void> {
  const after = await store.snapshot();
  const earlier = rereadTurn(store.shadow.dir, turn);
  const changes = await store.compare(turn.before, after);
  if (changes.length === 0 || earlier?.after.tree === after.tree) return;
  const shares = new Map(earlier?.shares?.map((share) => [share.bytePath, share]));
  for (const { bytePath, after: base } of changes) {
    const saved = store.disk.stat(bytePath)?.ctimeMs ?? 0;
    if (saved > diedBy) shares.set(bytePath, { bytePath, author: 'user', base });
  }
  await saveTurn(store.shadow.dir, {
    ...turn,
    kind: 'turn',
    after,
    files: worthNaming(changes).length,
    undoable: changes.some(({ bytePath }) => shares.get(bytePath)?.author !== 'user'),
    shares: [...shares.values()],
    gaps: [INTERRUPTED],
  });
}
