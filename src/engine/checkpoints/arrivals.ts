import { type Change, isDirectory } from './change.ts';
import { type DataChange, identityOf } from './data/listing.ts';
import { TICK_MS } from './disk.ts';
import { type BytePath, parentsOf } from './paths.ts';
import type { CheckpointStore } from './store.ts';
import type { Snapshot } from './turns.ts';

const ARCHIVE = /\.(tar|tgz|zip|gz|bz2|xz|zst|7z)$/i;

/**
 * The changed files that are older than `time`, and yet not in the checkpoint `start` of that time. They were moved in, from outside
 * the project or from a folder that is not covered, so an undo that removed them would remove the only copy.
 */
export function findArrivals(
  { disk, vault }: CheckpointStore,
  start: Snapshot,
  time: number,
  changes: readonly Change[],
): BytePath[] {
  const since = time - TICK_MS;
  const known = new Set(changes.map(({ before }) => before?.blob));
  const deleted = changes.some((change) => !change.after && !isDirectory(change));
  const old = changes.filter((change) => {
    const stats = change.after && !isDirectory(change) && !known.has(change.after.blob) && disk.stat(change.bytePath);
    if (!stats || !((stats.birthtimeMs || stats.mtimeMs) < since)) return false;
    // A move sets a time somewhere on the path. If none is recent, it is the disk's clock that is off.
    return [change.bytePath, ...parentsOf(change.bytePath)].some((path) => (disk.stat(path)?.ctimeMs ?? 0) >= since);
  });
  if (old.length === 0) return [];

  const listed = new Map([...(vault.listing(start.data)?.values() ?? [])].map((file) => [identityOf(file), file]));
  return old.flatMap(({ bytePath, before }) => {
    const file = disk.data(bytePath);
    const data = file && listed.get(identityOf(file));
    if (data) return vault.holds(data) ? [] : bytePath;
    // A time that was set by hand says nothing of when a file of the tree was edited.
    if (file && before && file.time < file.born - TICK_MS) return [];
    // Written since, it is an edited file of the tree, under its old name or a new one.
    return file && file.time >= since && (before || deleted) ? [] : bytePath;
  });
}

/** The new files that may hold the bytes of deleted data of which there is no copy: one of its size, or an archive. */
export function findLastCopies(
  { disk }: CheckpointStore,
  lost: readonly DataChange[],
  changes: readonly Change[],
): BytePath[] {
  const sizes = new Set(lost.flatMap(({ before, after }) => (before && !after ? before.size : [])));
  if (sizes.size === 0) return [];
  const added = changes.filter((change) => !change.before && !isDirectory(change)).map(({ bytePath }) => bytePath);
  return added.filter((path) => ARCHIVE.test(path) || sizes.has(disk.stat(path)?.size || -1));
}
