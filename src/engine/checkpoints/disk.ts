import {
  accessSync,
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmdirSync,
  type Stats,
  statfsSync,
} from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { MODES, type Version } from './change.ts';
import { type DataFile, readDataFile } from './data/listing.ts';
import { hashBlob } from './objects.ts';
import { type BytePath, diskPath, parentsOf } from './paths.ts';
import { Spelling } from './spelling.ts';

/** File times come from a clock that runs up to this far behind. */
export const TICK_MS = 12;

/** NFS, FUSE, 9P, SMB and VirtualBox's shared folders, by the numbers that Linux gives them. */
const REMOTE_DISKS = new Set([0x6969, 0x65735546, 0x01021997, 0xfe534d42, 0xff534d42, 0x786f4256]);

/** Whether a folder lies on a disk that another program or machine serves, and that may keep fewer promises. */
export const isRemote = (folder: string): boolean => REMOTE_DISKS.has(statfsSync(folder).type);

/** A file as it is on disk. */
export interface Present {
  readonly version: Version;
  readonly data: Buffer;
}

export function modeOf(stats: Stats): string {
  if (stats.isSymbolicLink()) return MODES.link;
  if (stats.isDirectory()) return MODES.directory;
  return stats.mode & 0o100 ? MODES.executable : MODES.file;
}

/**
 * Await this in a loop of synchronous file calls. They are several times quicker than asynchronous ones, but the
 * thread must still draw and answer hooks.
 */
export function breathe(iteration: number): Promise<void> | undefined {
  return iteration % 500 === 499 ? setImmediate() : undefined;
}

/** For what belongs to other programs: it may go at any moment, or be closed to us. */
export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** The work tree, by byte path. A link is never followed, not even on the way to a path. */
export class Disk {
  readonly spelling: Spelling;

  constructor(
    readonly root: string,
    readonly maxFileBytes: number,
  ) {
    this.spelling = new Spelling(root);
  }

  /** Of a path whose parents are known to be directories. */
  stat(path: BytePath): Stats | undefined {
    try {
      return lstatSync(diskPath(this.root, path), { throwIfNoEntry: false });
    } catch {
      return undefined;
    }
  }

  /** The file or link that stands where a directory above `path` should be. */
  blockedBy(path: BytePath): BytePath | undefined {
    return parentsOf(path).findLast((parent) => this.stat(parent)?.isDirectory() === false);
  }

  /** Of what has exactly this path. */
  find(path: BytePath): Stats | undefined {
    const stats = this.blockedBy(path) === undefined ? this.stat(path) : undefined;
    return stats && this.spelling.of(path) === path ? stats : undefined;
  }

  data(path: BytePath): DataFile | undefined {
    return this.find(path) && readDataFile(diskPath(this.root, path));
  }

  makeDirectory(path: BytePath, access?: number): void {
    if (this.blockedBy(`${path}/`) !== undefined) throw new Error('a file is in the way');
    if (this.stat(path)) return;
    mkdirSync(diskPath(this.root, path), { recursive: true });
    // The owner must be able to fill it.
    if (access !== undefined) chmodSync(diskPath(this.root, path), access | 0o700);
  }

  removeIfEmpty(path: BytePath): void {
    if (this.find(path)?.isDirectory() && this.list(path)?.length === 0) rmdirSync(diskPath(this.root, path));
  }

  /** The paths in a directory, or `undefined` if it cannot be listed. */
  list(directory: BytePath): BytePath[] | undefined {
    try {
      return readdirSync(diskPath(this.root, directory), 'latin1').map((name) => `${directory}/${name}`);
    } catch {
      return undefined;
    }
  }

  allows(path: BytePath, access: number): boolean {
    try {
      accessSync(diskPath(this.root, path), access);
      return true;
    } catch {
      return false;
    }
  }

  /** `undefined` where there is no file, and `opaque` for one that could not be stored. */
  read(path: BytePath): Present | 'opaque' | undefined {
    const stats = this.find(path);
    if (!stats || stats.isDirectory()) return undefined;
    const link = stats.isSymbolicLink();
    if (!link && (!stats.isFile() || stats.size > this.maxFileBytes)) return 'opaque';
    try {
      const file = diskPath(this.root, path);
      const data = link ? readlinkSync(file, 'buffer') : readFileSync(file);
      const access = link ? undefined : stats.mode & 0o7777;
      return { data, version: { mode: modeOf(stats), blob: hashBlob(data), access } };
    } catch {
      return 'opaque';
    }
  }
}
