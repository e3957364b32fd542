import { statOf } from '../platform/files.ts';
import { isWithin } from '../platform/real-path.ts';
import { type Change, isDirectory } from './change.ts';
import { type DataChange, identityOf } from './data/listing.ts';
import { TICK_MS } from './disk.ts';
import { type BytePath, parentsOf } from './paths.ts';
import type { CheckpointStore } from './store.ts';
import type { Snapshot } from './turns.ts';

const ARCHIVE = /\.(tar|tgz|zip|gz|bz2|xz|zst|7z)$/i;

/** A new file that is larger than this is seldom source, and may be data that was split or converted. */
const SOURCE_BYTES = 64 * 1024;

/**
 * The changed files that are older than `time`, and yet not in the checkpoint `start` of that time. They were moved in, from outside
 * the project or from a folder that is not covered, so an undo that removed them would remove the only copy.
 */
export async function findArrivals(
  { disk, vault, shadow }: CheckpointStore,
  start: Snapshot,
  time: number,
  changes: readonly Change[],
): Promise<BytePath[]> {
  const since = time - TICK_MS;
  const known = new Set(changes.map(({ before }) => before?.blob));
  const gone = new Set(
    changes.flatMap((change) => (change.after || isDirectory(change) ? [] : change.bytePath.replace(ARCHIVE, ''))),
  );
  const deleted = gone.size > 0;
  // Packing or unpacking a file of the project keeps its time too.
  const isRepacked = ({ bytePath }: Change): boolean => gone.has(bytePath.replace(ARCHIVE, ''));
  const old = changes.filter((change) => {
    const stats = change.after && !isDirectory(change) && !known.has(change.after.blob) && disk.stat(change.bytePath);
    if (!stats) return false;
    // A move from another disk makes a new file with the old time. A file out of an archive has whole seconds.
    const isCarried = !change.before && stats.mtimeMs < since && stats.mtimeMs % 1000 !== 0 && !isRepacked(change);
    if (!isCarried && (stats.birthtimeMs || stats.mtimeMs) >= since) return false;
    // A move sets a time somewhere on the path. If none is recent, it is the disk's clock that is off.
    return [change.bytePath, ...parentsOf(change.bytePath)].some((path) => (disk.stat(path)?.ctimeMs ?? 0) >= since);
  });
  if (old.length === 0) return [];

  const listed = new Map([...(vault.listing(start.data)?.values() ?? [])].map((file) => [identityOf(file), file]));
  const copies = new Set(
    [...listed.values()].flatMap((file) => (vault.holds(file) ? `${file.time}-${file.size}` : [])),
  );
  const stored = await shadow.git(['ls-tree', '-r', '-z', start.tree]);
  const blobs = new Set(stored.toString('latin1').match(/(?<= blob )\w+/g));
  return old.flatMap(({ bytePath, before, after }) => {
    const file = disk.data(bytePath);
    const data = file && listed.get(identityOf(file));
    if (data) return vault.holds(data) ? [] : bytePath;
    // A copy that kept its time, as with `cp -p`, of something that is still at hand.
    const isCopy = file && (blobs.has(after?.blob ?? '') || copies.has(`${file.time}-${file.size}`));
    if (isCopy && file.born >= since) return [];
    // A time that was set by hand says nothing of when a file of the tree was edited.
    if (file && before && file.time < file.born - TICK_MS) return [];
    // Written since, it is an edited file of the tree, under its old name or a new one.
    return file && file.time >= since && (before || deleted) ? [] : bytePath;
  });
}

/**
 * Call this before a command that `writes` these real paths, and its result afterwards. If something outside the project
 * that is older than `time` has then gone, the result gives the paths that the command made.
 */
export function watchMovesIn(root: string, writes: readonly string[], time: number): () => string[] {
  const sources = writes.filter((path) => !isWithin(path, root) && (statOf(path)?.mtimeMs ?? time) < time - TICK_MS);
  const targets = sources.length > 0 ? writes.filter((path) => !statOf(path)) : [];
  return () => (sources.some((path) => !statOf(path)) ? targets : []);
}

/** The new files that may hold the bytes of deleted data of which there is no copy: one of its size, an archive, or a large one. */
export function findLastCopies(
  { disk }: CheckpointStore,
  lost: readonly DataChange[],
  changes: readonly Change[],
): BytePath[] {
  const sizes = new Set(lost.flatMap(({ before, after }) => (before && !after ? before.size : [])));
  if (sizes.size === 0) return [];
  const added = changes.filter((change) => !change.before && !isDirectory(change)).map(({ bytePath }) => bytePath);
  return added.filter((path) => {
    const size = disk.stat(path)?.size || -1;
    return ARCHIVE.test(path) || sizes.has(size) || size > SOURCE_BYTES;
  });
}
