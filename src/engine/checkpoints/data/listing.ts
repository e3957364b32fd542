import { lstatSync, readdirSync, readlinkSync, type Stats } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { foldersOf } from '../../languages/registry.ts';
import type { Details } from '../details.ts';
import { type BytePath, diskPath } from '../paths.ts';

/** A folder that is not looked into: packages or a cache, what a declared build writes, or one with too much in it. */
type Closed = 'cache' | 'built' | 'unlisted';

/**
 * "Data" is what a snapshot's tree leaves out: ignored folders and large files. It is listed, not hashed. An inode
 * follows a file through a move, and its size and time show a write.
 */
export interface DataFile {
  readonly kind: 'file' | 'link' | 'directory' | Closed;
  readonly inode: number;
  /** Tells apart two files that had the same inode one after the other. */
  readonly born: number;
  readonly size: number;
  /** Of the last write, in whole milliseconds, which a restore can set again. */
  readonly time: number;
  readonly access: number;
  /** Of a link. */
  readonly target?: BytePath;
}

export type Listing = ReadonlyMap<BytePath, DataFile>;

export interface DataChange {
  readonly bytePath: BytePath;
  readonly before?: DataFile;
  readonly after?: DataFile;
}

/** Listing this many takes a quarter of a second at each checkpoint. A folder that would pass it stays `unlisted`. */
const MAX_LISTED = 50_000;

/** Git's steps of the same checkpoint wait for this thread between slices. */
const SLICE = 128;

const PACKAGES_AND_CACHES = new Set(foldersOf('packages', 'caches'));

/** Files by which a folder says that it is a cache, or a Python environment. */
const MARKS = ['CACHEDIR.TAG', 'pyvenv.cfg'];

export const isFolder = ({ kind }: DataFile): boolean => kind !== 'file' && kind !== 'link';

export const isRebuildable = ({ kind }: DataFile): boolean => kind === 'cache' || kind === 'built';

export const isClosed = (file: DataFile): boolean => isFolder(file) && file.kind !== 'directory';

export const identityOf = ({ inode, born }: DataFile): string => `${inode}-${born}`;

/** Names one state of one file. */
export const keyOf = (file: DataFile): string => `${identityOf(file)}-${file.time}-${file.size}`;

/** Holds for a file and for the copy of it that a restore made. */
export function looksSame(a: DataFile, b: DataFile): boolean {
  if (isFolder(a) || isFolder(b)) return isFolder(a) === isFolder(b);
  return a.kind === b.kind && (a.kind === 'link' ? a.target === b.target : a.size === b.size && a.time === b.time);
}

/** What is at `file` now, unless that is nothing, a socket or the like. */
export function readDataFile(file: Buffer | string): DataFile | undefined {
  try {
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (stats?.isSymbolicLink()) return { ...describe(stats, 'link'), target: readlinkSync(file, 'latin1') };
    if (stats?.isDirectory()) return { ...describe(stats, 'directory'), size: 0, time: 0 };
    return stats?.isFile() ? describe(stats, 'file') : undefined;
  } catch {
    return undefined;
  }
}

function describe({ ino, birthtimeMs, size, mtimeMs, mode }: Stats, kind: DataFile['kind']): DataFile {
  return { kind, inode: ino, born: Math.round(birthtimeMs), size, time: Math.round(mtimeMs), access: mode & 0o7777 };
}

function isUnchanged(a: DataFile | undefined, b: DataFile): boolean {
  return a?.inode === b.inode && a.born === b.born && a.kind === b.kind && looksSame(a, b);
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

/** The paths at which a snapshot's data begins. */
export function dataRoots({ skipped }: Details): BytePath[] {
  const roots = [...skipped].filter(([, { reason }]) => reason !== 'unreadable' && reason !== 'nested repository');
  return roots.map(([path]) => path).sort();
}

/** Lists a work tree's data, time after time. */
export class Lister {
  private last: Listing = new Map();
  private readonly tooLarge = new Set<BytePath>();

  /** `isBuilt` says whether a declared build writes a folder. `ownState` is Reckoner's home, which may lie in the tree. */
  constructor(
    private readonly root: string,
    private readonly isBuilt: (folder: BytePath) => boolean,
    private readonly ownState: BytePath,
  ) {}

  /** The same object as last time, if nothing has changed. */
  async list(roots: readonly BytePath[]): Promise<Listing> {
    const listing = new Map<BytePath, DataFile>();
    let changed = false;
    for (const root of roots) {
      for (const [path, file] of await this.walk(root, MAX_LISTED - listing.size)) {
        listing.set(path, file);
        changed ||= !isUnchanged(this.last.get(path), file);
      }
    }
    if (changed || listing.size !== this.last.size) this.last = listing;
    return this.last;
  }

  private async walk(root: BytePath, room: number): Promise<[BytePath, DataFile][]> {
    const found: [BytePath, DataFile][] = [];
    const paths = [root];
    for (const path of paths) {
      if (found.length % SLICE === SLICE - 1) await setImmediate();
      // Making a buffer costs as much as the system call, and only a name outside ASCII needs one.
      const place = /[\x80-\xff]/.test(path) ? diskPath(this.root, path) : `${this.root}/${path}`;
      const file = path === this.ownState ? undefined : readDataFile(place);
      if (!file) continue;
      const inside = file.kind === 'directory' ? this.namesIn(path, place) : [];
      found.push([path, typeof inside === 'string' ? { ...file, kind: inside } : file]);
      if (typeof inside === 'string' || inside.length === 0) continue;
      if (paths.length + inside.length > room) {
        this.tooLarge.add(root);
        return this.walk(root, room);
      }
      for (const name of inside) paths.push(`${path}/${name}`);
    }
    return found;
  }

  private namesIn(folder: BytePath, place: Buffer | string): string[] | Closed {
    const name = folder.slice(folder.lastIndexOf('/') + 1);
    if (PACKAGES_AND_CACHES.has(name)) return 'cache';
    if (this.isBuilt(folder)) return 'built';
    if (this.tooLarge.has(folder)) return 'unlisted';
    try {
      const names = readdirSync(place, 'latin1');
      return MARKS.some((mark) => names.includes(mark)) ? 'cache' : names;
    } catch {
      return 'unlisted';
    }
  }
}
