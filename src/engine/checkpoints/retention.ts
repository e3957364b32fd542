import { existsSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { namesIn } from '../platform/files.ts';
import { trimData } from './data/retention.ts';
import { otherOwners, readOwners } from './owners.ts';
import { whileNobodyRestores } from './restore.ts';
import { MEGABYTE } from './scanner.ts';
import type { Shadow } from './shadow.ts';
import type { CheckpointStore } from './store.ts';
import { dropTurn, readTurns, type Snapshot, type TurnRecord } from './turns.ts';
import { forgetDeeds } from './witnessed.ts';

const DAY_MS = 24 * 60 * 60 * 1000;

/** Pruning walks every object, so it waits until this share of `keep` has piled up beyond it. */
const SLACK = 0.1;

/** Bytes that the store costs. A pack that is still linked to the user's costs nothing. */
export async function diskUse(shadow: Shadow): Promise<{ total: number; packs: number }> {
  if (!existsSync(shadow.dir)) return { total: 0, packs: 0 };
  const loose = /^size: (\d+)/m.exec((await shadow.git(['count-objects', '-v'])).toString())?.[1];
  const directory = join(shadow.dir, 'objects', 'pack');
  const packs = namesIn(directory)
    .map((name) => statSync(join(directory, name), { throwIfNoEntry: false }))
    .reduce((sum, stats) => sum + (stats?.nlink === 1 ? stats.size : 0), 0);
  return { total: Number(loose ?? 0) * 1024 + packs, packs };
}

/** Drops checkpoints that are too old, too many or too large. Returns what the user should be told, if anything. */
export async function enforceRetention(store: CheckpointStore): Promise<string | undefined> {
  const entries = (): number => namesIn(join(store.shadow.dir, 'timeline')).length;
  const before = entries();
  const ofSource = await trimSource(store);
  const ofData = await whileNobodyRestores(store, () =>
    store.exclusively(async () => trimData(store, entries() < before)),
  );
  forgetDeeds(store.shadow);
  return [ofSource, ofData].filter(Boolean).join(' ') || undefined;
}

async function trimSource(store: CheckpointStore): Promise<string | undefined> {
  const { shadow } = store;
  const { keep, keep_days, quota_mb } = store.workspace.settings.checkpoints;
  const overQuota = async (): Promise<boolean> => (await diskUse(shadow)).total > quota_mb * MEGABYTE;
  const all = readTurns(shadow.dir);
  const fresh = all.filter(({ time, undoneAt = 0 }) => Math.max(time, undoneAt) > Date.now() - keep_days * DAY_MS);
  if (fresh.length === all.length && all.length <= keep * (1 + SLACK) && !(await overQuota())) return undefined;

  let kept = fresh.slice(-keep);
  const planned = kept.length;
  const drop = async (turns: readonly TurnRecord[]): Promise<void> => {
    for (const turn of turns) await dropTurn(shadow.dir, turn);
    // The store's lock keeps a new process from writing objects that nothing yet claims.
    const alone = (): Promise<void> => shadow.locked(() => prune(shadow, overQuota));
    await whileNobodyRestores(store, () => store.exclusively(alone));
  };
  await drop(all.filter((turn) => !kept.includes(turn)));
  // Beside another process recent objects stay, so dropping more would lose checkpoints and free nothing.
  while (kept.length > 1 && !isShared(shadow) && (await overQuota())) {
    const oldest = kept.slice(0, Math.ceil(kept.length / 4));
    kept = kept.slice(oldest.length);
    await drop(oldest);
  }
  const advice = `their quota of ${quota_mb} MB. Ignore large files in git, or raise checkpoints.quota_mb.`;
  if (await overQuota()) return `Checkpoints are over ${advice}`;
  return kept.length < planned
    ? `Dropped the oldest ${planned - kept.length} checkpoints to stay within ${advice}`
    : undefined;
}

/** Deletes the stores of other projects that nobody has used for as long as checkpoints are kept. */
export async function dropUnusedStores({ shadow, workspace }: CheckpointStore): Promise<undefined> {
  const limit = Date.now() - workspace.settings.checkpoints.keep_days * DAY_MS;
  for (const name of namesIn(dirname(shadow.dir))) {
    const dir = join(dirname(shadow.dir), name);
    const usedAt = statSync(join(dir, 'live'), { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (usedAt < limit && !readOwners(dir).some(({ alive }) => alive)) await rm(dir, { recursive: true, force: true });
  }
}

const isShared = (shadow: Shadow): boolean => otherOwners(shadow).length > 0;

/** Hangs all that is still needed from one ref, and lets git remove the rest along with abandoned temporary files. */
async function prune(shadow: Shadow, overQuota: () => Promise<boolean>): Promise<void> {
  if (existsSync(join(shadow.dir, 'restore.json'))) return;
  const turns = readTurns(shadow.dir);
  const snapshots: Snapshot[] = [
    ...turns.flatMap(({ before, after }) => [before, after]),
    ...readOwners(shadow.dir).flatMap(({ pins, turn }) => [...pins, ...(turn ? [turn.before] : [])]),
  ];
  const versions = turns.flatMap(({ shares = [], applied = [], undoSteps = [], erased = [], overwritten = [] }) => [
    ...shares.map(({ base }) => base),
    ...[...applied, ...undoSteps, ...erased, ...overwritten].flatMap(({ before, after }) => [before, after]),
  ]);
  const entries = new Set([
    ...snapshots.flatMap(({ tree, details }) => [`040000 tree ${tree}\t${tree}`, `100644 blob ${details}\t${details}`]),
    ...versions.flatMap((version) => (version?.blob ? `100644 blob ${version.blob}\t${version.blob}` : [])),
  ]);
  const kept = await shadow.git(['mktree'], { input: [...entries].map((entry) => `${entry}\n`).join('') });
  // Git would refuse to replace a ref that is locked or damaged.
  for (const name of ['kept.lock', 'kept']) await rm(join(shadow.dir, 'refs', name), { force: true });
  await shadow.git(['update-ref', 'refs/kept', kept.toString().trim()]);

  const shared = isShared(shadow);
  await shadow.git(['prune', `--expire=${shared ? '1.hour.ago' : 'now'}`]);
  // Once the user has repacked, the packs that were linked are ours alone, with a whole history that we never read.
  if (!shared && (await diskUse(shadow)).packs > 0 && (await overQuota())) {
    await shadow.git(['repack', '-adqn', '--no-write-bitmap-index']);
  }
}
