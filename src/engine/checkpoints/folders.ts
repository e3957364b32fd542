import type { Stats } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { type Disk, isRemote, TICK_MS } from './disk.ts';
import { type BytePath, isBeneath } from './paths.ts';

const TOP = '.';

interface Folder {
  /** How many of the index's files and folders lie directly in it. */
  readonly entries: number;
  /** What was found in it at the last look, if nothing can have changed in it without moving its time. */
  seen?: { readonly inode: number; readonly changedAt: number; readonly others: readonly BytePath[] };
}

export interface FolderScan {
  /** What lies in the folders and is not in the index. A directory stands for all that is in it. */
  readonly others: BytePath[];
  /** The folders that may have changed since the last look, their permissions included. */
  readonly changed: Map<BytePath, Stats>;
}

/**
 * The folders that hold the files of the shadow's index. A folder's time moves when a name in it comes or goes, so only
 * those are read again. That also shows their permissions, which git does not see.
 */
export class Folders {
  private readonly files = new Set<BytePath>();
  private readonly folders = new Map<BytePath, Folder>([[TOP, { entries: Number.POSITIVE_INFINITY }]]);
  private readonly trustsTimes: boolean;

  constructor(private readonly disk: Disk) {
    this.trustsTimes = !isRemote(disk.root);
  }

  has(folder: BytePath): boolean {
    return this.folders.has(folder);
  }

  /** Follows the index. */
  update(added: Iterable<BytePath>, removed: Iterable<BytePath> = []): void {
    for (const path of removed) if (this.files.delete(path)) this.count(path, -1);
    for (const path of added) if (this.files.size < this.files.add(path).size) this.count(path, 1);
  }

  /** Takes these as all of the index's files. */
  reset(files: readonly BytePath[]): void {
    const kept = new Set(files);
    this.update(
      kept,
      [...this.files].filter((path) => !kept.has(path)),
    );
  }

  async scan(): Promise<FolderScan> {
    const { disk } = this;
    const [others, changed, gone] = [new Set<BytePath>(), new Map<BytePath, Stats>(), new Set<BytePath>()];
    const settled = Date.now() - TICK_MS;
    let looked = 0;
    for (const [path, folder] of this.folders) {
      if (++looked % 500 === 0) await setImmediate();
      const stats = disk.stat(path);
      let found = folder.seen?.others ?? [];
      if (!stats || stats.ino !== folder.seen?.inode || stats.ctimeMs !== folder.seen.changedAt) {
        folder.seen = undefined;
        if (!stats?.isDirectory() || !disk.find(path)) {
          gone.add(path);
          // A file or a link may have taken its place.
          if (disk.find(path)) others.add(path);
          continue;
        }
        if (path !== TOP) changed.set(path, stats);
        found = this.othersIn(path);
        // A folder that has only just changed may change again at the same time, and some disks count whole seconds.
        if (this.trustsTimes && stats.ctimeMs < settled && stats.ctimeMs % 1000 !== 0)
          folder.seen = { inode: stats.ino, changedAt: stats.ctimeMs, others: found };
      }
      for (const other of found) others.add(other);
    }
    const isThere = (path: BytePath): boolean => gone.has(path) || !isBeneath(path, gone);
    return { others: [...others].filter(isThere), changed };
  }

  private othersIn(folder: BytePath): BytePath[] {
    const paths = (this.disk.list(folder) ?? []).map((path) => (folder === TOP ? path.slice('./'.length) : path));
    return paths.filter((path) => !this.files.has(path) && !this.folders.has(path) && path !== '.git');
  }

  private count(child: BytePath, step: number): void {
    const path = child.includes('/') ? child.slice(0, child.lastIndexOf('/')) : TOP;
    const earlier = this.folders.get(path)?.entries ?? 0;
    const entries = earlier + step;
    if (entries > 0) this.folders.set(path, { entries });
    else this.folders.delete(path);
    if (earlier === 0 || entries === 0) this.count(path, step);
  }
}
