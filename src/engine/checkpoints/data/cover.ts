import { relative } from 'node:path';
import { isWithin } from '../../platform/real-path.ts';
import { findArrivals } from '../arrivals.ts';
import { TICK_MS } from '../disk.ts';
import { isLog } from '../logs.ts';
import { type BytePath, isBeneath, parentsOf, toBytePath } from '../paths.ts';
import { isUnseen } from '../scanner.ts';
import type { CheckpointStore } from '../store.ts';
import type { Snapshot } from '../turns.ts';
import { type DataFile, identityOf, isRebuildable, stampOf } from './listing.ts';

/** A turn so far. */
export interface TurnSoFar {
  readonly start: Snapshot;
  readonly now: Snapshot;
  /** When it began. */
  readonly since: number;
  /** Data that someone else has changed in it, with no copy of that. */
  readonly others: ReadonlySet<BytePath>;
}

/** Checkpoints do not see these. */
const MEMORY = ['.reckoner/memory', '.reckoner/reflections'];

/**
 * Whether undoing the turn could bring back all that is at or beneath these real paths, were it deleted now. What can
 * be rebuilt counts as covered. Data that has no copy is linked into the vault, if it can be.
 */
export async function coverDeletion(
  store: CheckpointStore,
  { start, now, since, others }: TurnSoFar,
  paths: readonly string[],
): Promise<boolean> {
  const { disk, vault } = store;
  const doomed = new Set(paths.map((path) => toBytePath(relative(disk.root, path))));
  const above = new Set([...doomed].flatMap(parentsOf));
  const isHit = (path: BytePath): boolean => above.has(path) || isBeneath(path, doomed);
  const { skipped } = await store.details(now);
  // The user may allow the deletion all the same, so what can be kept is.
  let covered = !(
    paths.some((path) => !isWithin(path, disk.root)) ||
    doomed.has('') ||
    [...doomed].some(isUnseen) ||
    MEMORY.some((path) => isHit(path) && disk.stat(path)) ||
    [...skipped].some(
      ([path, { reason }]) => (reason === 'unreadable' || reason === 'nested repository') && isHit(path),
    ) ||
    (await findArrivals(store, start, since, await store.compare(start, now))).some(isHit)
  );

  const [first, last] = [vault.listing(start.data), vault.listing(now.data)];
  if (!first || !last) return false;
  const originals = new Map([...first.values()].map((file) => [identityOf(file), file]));
  for (const [path, file] of last) {
    if (!isHit(path) || isRebuildable(file) || file.kind === 'directory') continue;
    const original = originals.get(identityOf(file));
    if (file.kind === 'unlisted' || others.has(path)) covered = false;
    // What the turn itself made need not come back.
    else if (!original) covered &&= file.born >= since;
    else if (vault.holds(original)) continue;
    else if (stampOf(original) !== stampOf(file) || !vault.link(path, original)) covered = false;
  }
  return covered;
}

/** A turn in which files are about to be written. */
export interface TurnWriting extends Pick<TurnSoFar, 'start' | 'since'> {
  /** Whether someone else has changed this data in it, and there is no copy of that. */
  isOthers(path: BytePath): boolean;
  /** Whether they have, and there is. */
  hasSave(path: BytePath): boolean;
  /** Copies the file at `path`, which has none yet. Returns whether it could. */
  keep(path: BytePath, original: DataFile): boolean | Promise<boolean>;
}

/**
 * Whether undoing the turn could bring back the files at these real paths, were they written now. Logs and what can be
 * rebuilt count as covered. It takes no snapshot, since every edit waits for it.
 */
export async function coverWrite(
  { disk, vault }: CheckpointStore,
  { start, since, isOthers, hasSave, keep }: TurnWriting,
  paths: readonly string[],
): Promise<boolean> {
  const first = vault.listing(start.data);
  if (!first) return false;
  let covered = true;
  for (const path of paths.map((each) => toBytePath(relative(disk.root, each)))) {
    const file = disk.data(path);
    const [folder] = parentsOf(path).flatMap((parent) => first.get(parent) ?? []);
    if (!file || hasSave(path) || isLog(path) || isUnseen(path) || (folder && isRebuildable(folder))) continue;
    const isSameFile = (other?: DataFile): boolean => other?.inode === file.inode && other.born === file.born;
    // It may have been moved here in this turn.
    const original = isSameFile(first.get(path)) ? first.get(path) : [...first.values()].find(isSameFile);
    if (!folder && !original) continue;
    const isUnwritten = original && stampOf(original) === stampOf(file);
    // What the turn itself made need not come back. Some disks keep no time of birth.
    const isSafe = original ? vault.holds(original) : file.born === 0 || file.born >= since - TICK_MS;
    if (!(isUnwritten ? isSafe || (await keep(path, original)) : isSafe && !isOthers(path))) covered = false;
  }
  return covered;
}
