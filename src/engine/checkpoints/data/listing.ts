import { readlinkSync, type Stats } from 'node:fs';
import { statOf } from '../../platform/files.ts';
import type { Details, Skipped } from '../details.ts';
import type { BytePath } from '../paths.ts';

/** A folder that is not looked into: packages or a cache, what a declared build writes, or one with too much in it. */
export type Closed = 'cache' | 'built' | 'unlisted';

/**
 * "Data" is what a snapshot's tree leaves out: ignored folders, large files, the `.git` of nested repositories. It is listed, not hashed. An inode
 * follows a file through a move, and its times show a write.
 */
export interface DataFile {
  readonly kind: 'file' | 'link' | 'directory' | Closed;
  readonly inode: number;
  /** Tells apart two files that had the same inode one after the other. */
  readonly born: number;
  readonly size: number;
  /** Of the last write, in whole milliseconds, which a restore can set again. */
  readonly time: number;
  /**
   * When a file's inode last changed, which no program can set. Only this shows a write that kept size and time, as
   * `cp -p` may. A move, a link or a `chmod` sets it too. Listings of version 1 lack it.
   */
  readonly changed?: number;
  readonly access: number;
  /** Of a link. */
  readonly target?: BytePath;
}

export type Listing = ReadonlyMap<BytePath, DataFile>;

export type SavedData = readonly [BytePath, DataFile];

export interface DataChange {
  readonly bytePath: BytePath;
  readonly before?: DataFile;
  readonly after?: DataFile;
}

export const isFolder = ({ kind }: DataFile): boolean => kind !== 'file' && kind !== 'link';

export const isRebuildable = ({ kind }: DataFile): boolean => kind === 'cache' || kind === 'built';

export const isClosed = (file: DataFile): boolean => isFolder(file) && file.kind !== 'directory';

export const identityOf = ({ inode, born }: DataFile): string => `${inode}-${born}`;

/** What a move or a link leaves of a file's key. */
export const stampOf = (file: DataFile): string => `${identityOf(file)}-${file.time}-${file.size}`;

/** Names one state of one file. */
export const keyOf = (file: DataFile): string => (file.changed ? `${file.changed}-${stampOf(file)}` : stampOf(file));

/** Holds for a file and for the copy of it that a restore made. */
export function looksSame(a: DataFile, b: DataFile): boolean {
  if (isFolder(a) || isFolder(b)) return isFolder(a) === isFolder(b);
  return a.kind === b.kind && (a.kind === 'link' ? a.target === b.target : a.size === b.size && a.time === b.time);
}

/** What is at `file` now, unless that is nothing, a socket or the like. */
export function readDataFile(file: Buffer | string, stats = statOf(file)): DataFile | undefined {
  if (stats?.isDirectory()) return { ...describe(stats, 'directory'), size: 0, time: 0 };
  if (!stats?.isSymbolicLink()) return stats?.isFile() ? describe(stats, 'file') : undefined;
  try {
    return { ...describe(stats, 'link'), target: readlinkSync(file, 'latin1') };
  } catch {
    return undefined;
  }
}

function describe({ ino, birthtimeMs, size, mtimeMs, ctimeMs, mode }: Stats, kind: DataFile['kind']): DataFile {
  const changed = kind === 'file' ? Math.round(ctimeMs) : undefined;
  const [born, time] = [Math.round(birthtimeMs), Math.round(mtimeMs)];
  return { kind, inode: ino, born, size, time, changed, access: mode & 0o7777 };
}

export function isUnchanged(a: DataFile | undefined, b: DataFile): boolean {
  const isSameFile = a?.inode === b.inode && a.born === b.born && a.kind === b.kind;
  return isSameFile && a.changed === b.changed && a.access === b.access && looksSame(a, b);
}

/** Whether nothing but the time of its inode says that a file has changed. */
export function isOnlyTouched({ before, after }: DataChange): boolean {
  return before?.kind === 'file' && after?.access === before.access && stampOf(before) === stampOf(after);
}

export function compareListings(from: Listing, to: Listing): DataChange[] {
  if (from === to) return [];
  const changes: DataChange[] = [];
  for (const [bytePath, after] of to) {
    const before = from.get(bytePath);
    if (!isUnchanged(before, after)) changes.push({ bytePath, before, after });
  }
  for (const [bytePath, before] of from) if (!to.has(bytePath)) changes.push({ bytePath, before });
  return changes;
}

/** Whether a path that a snapshot skipped is listed as data. A linked worktree has checkpoints of its own. */
export function isDataRoot(path: BytePath, reason: Skipped['reason']): boolean {
  return reason === 'nested repository' ? path.endsWith('/.git') : reason !== 'unreadable';
}

/** The paths at which a snapshot's data begins. */
export function dataRoots({ skipped }: Details): BytePath[] {
  return [...skipped].flatMap(([path, { reason }]) => (isDataRoot(path, reason) ? path : [])).sort();
}
