import { closeSync, openSync, readFileSync, readSync } from 'node:fs';
import type { Change } from '../change.ts';
import { isDatabaseFile, isJournal } from '../databases.ts';
import { TICK_MS } from '../disk.ts';
import { hashBlob } from '../objects.ts';
import { type BytePath, diskPath, isBeneath, parentsOfAll } from '../paths.ts';
import type { CheckpointStore } from '../store.ts';
import type { Snapshot } from '../turns.ts';
import {
  compareListings,
  type DataChange,
  type DataFile,
  identityOf,
  isClosed,
  isFolder,
  isOnlyTouched,
  isRebuildable,
  looksSame,
  stampOf,
} from './listing.ts';
import { isGitObject, repositoryOf, withWholeRepositories } from './repositories.ts';
import { hasContentOf } from './same-content.ts';

/** With both paths a move. With `to` alone the file comes out of the vault, and with `from` alone it goes in. */
export interface DataStep {
  readonly from?: BytePath;
  readonly to?: BytePath;
  readonly file: DataFile;
}

export interface WantedData {
  /** What takes the data back. */
  readonly steps: readonly DataStep[];
  /** New, grown and touched files, which stay: a running program may have written them. */
  readonly written: readonly BytePath[];
  /** Files and folders that are gone or overwritten, and of which there is no copy. */
  readonly lost: readonly DataChange[];
  /** The folders whose inside neither snapshot knows. */
  readonly unlisted: ReadonlySet<BytePath>;
}

export const NO_DATA_WANTED: WantedData = { steps: [], written: [], lost: [], unlisted: new Set() };

export interface DataContext {
  /** The changes of the tree between the same two snapshots. Data may have moved into it, or out of it. */
  readonly tree: readonly Change[];
  /** When the first of them was taken. */
  readonly since: number;
  /** Paths that the agent's edit tools named. */
  readonly edited?: ReadonlySet<BytePath>;
  /** Paths that someone else changed. */
  readonly others?: ReadonlySet<BytePath>;
}

/** How much of each end of a file is compared, to tell a log that has grown from a file that was rewritten. */
const SAMPLE_BYTES = 64 * 1024;

export const reversedStep = ({ from, to, file }: DataStep): DataStep => ({ from: to, to: from, file });

function differences({ vault }: CheckpointStore, from: Snapshot, to: Snapshot): DataChange[] {
  if (from.data === to.data) return [];
  const [before, after] = [vault.listing(from.data), vault.listing(to.data)];
  return before && after ? withWholeRepositories(compareListings(before, after), before, after) : [];
}

/** A file that was only touched, as by a new link to it, counts if its copy shows other bytes. */
export function dataChanges(store: CheckpointStore, from: Snapshot, to: Snapshot): DataChange[] {
  return differences(store, from, to).filter((change) => {
    const { bytePath, before, after } = change;
    return !(before && after && isOnlyTouched(change) && hasContentOf(store, bytePath, after, before));
  });
}

/** The files that were only touched, and of which no copy can tell whether they were written. */
function touchedUnseen(store: CheckpointStore, from: Snapshot, to: Snapshot): BytePath[] {
  const { vault } = store;
  const isOpaque = (file?: DataFile): boolean =>
    file?.changed !== undefined && !vault.holds(file) && !vault.everLinked.has(stampOf(file));
  return differences(store, from, to).flatMap((each) =>
    isOnlyTouched(each) && isOpaque(each.before) && !isGitObject(each.bytePath) ? each.bytePath : [],
  );
}

/** What would take the data from how it was at `to` back to how it was at `from`. */
export async function wantedData(
  store: CheckpointStore,
  from: Snapshot,
  to: Snapshot,
  { tree, since, edited, others }: DataContext,
): Promise<WantedData> {
  const all = dataChanges(store, from, to);
  const { disk, vault } = store;
  const unlisted = new Set<BytePath>();
  for (const name of new Set([from.data, to.data])) {
    for (const [path, file] of vault.listing(name) ?? []) if (isClosed(file)) unlisted.add(path);
  }
  const written = touchedUnseen(store, from, to);
  if (all.length === 0) return { ...NO_DATA_WANTED, written, unlisted };
  const { skipped } = await store.details(to);
  // These include the files that have stopped being ignored.
  const ofTrees = await store.changes(from.tree, to.tree);
  const found = findMoves(store, all, [...tree, ...ofTrees]);
  const moves = found.filter((move) => !others?.has(move.from) && !others?.has(move.to));
  // Someone else's work stays, under whatever name it now has.
  const theirs = new Set(found.flatMap((move) => (others?.has(move.to) ? move.from : [])));
  const [sources, targets] = [new Set(moves.map((move) => move.from)), new Set(moves.map((move) => move.to))];
  const inTree = new Set(tree.flatMap(({ before }) => before?.blob || []));
  const wholeFolders = new Set(moves.flatMap((move) => (isFolder(move.file) ? move.from : [])));

  const grown = new Set(ofTrees.flatMap(({ bytePath, after }) => (after ? [] : bytePath)));
  const joined = new Map(ofTrees.map(({ bytePath, after }) => [bytePath, after?.blob]));

  const steps: DataStep[] = [];
  const lost: DataChange[] = [];
  const earlier = vault.listing(from.data);
  const isNewRepository = (path: BytePath): boolean => {
    const top = vault.listing(to.data)?.get(path);
    return top !== undefined && top.born >= since - TICK_MS && (isFolder(top) || Boolean(earlier?.has(path)));
  };
  for (const move of moves) {
    const { file } = move;
    const before = earlier?.get(move.to) ?? file;
    // Moving back a file that was also rewritten would not bring back what it held.
    const isNamed = edited?.has(move.from) || edited?.has(move.to);
    const rewritten =
      !hasContentOf(store, move.from, file, before) && (isNamed || !hasOnlyGrown(store, move.from, before, file));
    if (rewritten && vault.holds(before)) steps.push({ from: move.from, file }, { to: move.to, file: before });
    else steps.push(move);
    if (rewritten && !vault.holds(before)) lost.push({ bytePath: move.to, before, after: file });
  }
  for (const change of all) {
    const { bytePath } = change;
    if (others?.has(bytePath) || theirs.has(bytePath) || isBeneath(bytePath, wholeFolders)) continue;
    const repository = repositoryOf(bytePath);
    const before = targets.has(bytePath) ? undefined : change.before;
    // A file leaves the listing, too, when it stops being ignored or shrinks.
    const hasLeft = change.before && !isBeneath(bytePath, skipped);
    const stayed = hasLeft ? asInTree(store, change, joined.get(bytePath)) : undefined;
    const after = sources.has(bytePath) ? undefined : (change.after ?? stayed);
    const isChmodded = before?.kind === 'file' && before.access !== after?.access;
    if (before && after && !isChmodded && hasContentOf(store, bytePath, after, before)) continue;
    if (before && isRebuildable(before)) continue;

    // A small file that has outgrown the tree was there before, and is not new.
    if (!change.before && grown.has(bytePath)) written.push(bytePath);
    else if (before && !vault.holds(before)) lost.push({ bytePath, before, after });
    else if (before && after && !edited?.has(bytePath) && hasOnlyGrown(store, bytePath, before, after)) {
      written.push(bytePath);
    } else if (before) steps.push(...(after ? [{ from: bytePath, file: after }] : []), { to: bytePath, file: before });
    else if (!after || isClosed(after)) continue;
    else if (repository && !isNewRepository(repository)) written.push(bytePath);
    else if (
      repository ||
      isFolder(after) ||
      edited?.has(bytePath) ||
      isJournal(disk, bytePath) ||
      targets.has(bytePath)
    ) {
      steps.push({ from: bytePath, file: after });
    } else if (inTree.size > 0 && cameFromTree(store, bytePath, after, since, inTree)) {
      steps.push({ from: bytePath, file: after });
    } else written.push(bytePath);
  }
  // Where data has stopped being ignored, neither the listings nor the trees show the folders that it was moved to.
  for (const folder of parentsOfAll(sources)) {
    const isUnseen = isBeneath(folder, earlier ?? new Set()) && !earlier?.has(folder) && !isBeneath(folder, skipped);
    const file = isUnseen && disk.data(folder);
    if (file && isFolder(file)) steps.push({ from: folder, file });
  }
  return { steps, written, lost, unlisted };
}

/**
 * What a snapshot's tree held, as `blob`, at a path that has left the listing. The disk is asked, and may have moved on:
 * a file that has been written since gets a time that matches nothing, so that only force replaces it.
 */
function asInTree(
  { disk, vault }: CheckpointStore,
  { bytePath, before }: DataChange,
  blob?: string,
): DataFile | undefined {
  const file = disk.data(bytePath);
  if (file && isFolder(file)) return file;
  if (!file || !before || !blob) return undefined;
  const present = disk.read(bytePath);
  if (typeof present === 'object' && present.version.blob === blob) return file;
  const isOriginal =
    before.kind === 'file' &&
    vault.holds(before) &&
    before.size <= disk.maxFileBytes &&
    hashBlob(readFileSync(vault.pathOf(before))) === blob;
  return isOriginal ? before : { ...file, time: -1 };
}

/** Each file, and each folder whose inside is not listed, that is now found under another name. */
function findMoves(
  { disk }: CheckpointStore,
  changes: readonly DataChange[],
  tree: readonly Change[],
): Required<DataStep>[] {
  const gone = changes.filter(({ before, after }) => before && (!after || identityOf(before) !== identityOf(after)));
  if (gone.length === 0) return [];
  const places = new Map<string, [BytePath, DataFile]>();
  for (const { bytePath, before } of tree) {
    const path = bytePath.replace(/\/$/, '');
    const file = before ? undefined : disk.data(path);
    if (file) places.set(identityOf(file), [path, file]);
  }
  for (const { bytePath, before, after } of changes) {
    // One that was there before is another name of the same file.
    if (after && (!before || identityOf(before) !== identityOf(after)))
      places.set(identityOf(after), [bytePath, after]);
  }
  return gone.flatMap(({ bytePath, before }) => {
    const identity = before && before.kind !== 'directory' ? identityOf(before) : '';
    const [from, file] = places.get(identity) ?? [];
    // Without times of birth, an inode may have gone to a new file.
    if (!before || !from || !file || from === bytePath || (file.born === 0 && !looksSame(before, file))) return [];
    places.delete(identity);
    return { from, to: bytePath, file: { ...file, kind: before.kind } };
  });
}

/** Whether a new file of the data is one that was moved out of the tree, and so comes back there. */
function cameFromTree(
  { disk }: CheckpointStore,
  path: BytePath,
  file: DataFile,
  since: number,
  blobs: ReadonlySet<string>,
): boolean {
  const present = file.born <= since ? disk.read(path) : undefined;
  return typeof present === 'object' && blobs.has(present.version.blob);
}

function hasOnlyGrown({ disk, vault }: CheckpointStore, path: BytePath, before: DataFile, after: DataFile): boolean {
  if (before.kind !== 'file' || identityOf(before) !== identityOf(after) || after.size <= before.size) return false;
  if (isDatabaseFile(disk, path)) return false;
  const length = Math.min(before.size, SAMPLE_BYTES);
  const sample = (file: string | Buffer): Buffer => {
    const [bytes, handle] = [Buffer.alloc(2 * length), openSync(file, 'r')];
    try {
      readSync(handle, bytes, 0, length, 0);
      readSync(handle, bytes, length, length, before.size - length);
      return bytes;
    } finally {
      closeSync(handle);
    }
  };
  try {
    return sample(vault.pathOf(before)).equals(sample(diskPath(disk.root, path)));
  } catch {
    return false;
  }
}
