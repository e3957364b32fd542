import { readdirSync } from 'node:fs';
import { relative } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { builtFolders, foldersOf } from '../../languages/registry.ts';
import { statOf } from '../../platform/files.ts';
import { realPath } from '../../platform/real-path.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { TICK_MS } from '../disk.ts';
import { type BytePath, diskPath, isBeneath, parentsOf, toBytePath } from '../paths.ts';
import { type Closed, type DataFile, isFolder, isUnchanged, type Listing, readDataFile } from './listing.ts';

/** Listing this many takes over a tenth of a second at each checkpoint. A folder that would pass it stays `unlisted`. */
const MAX_LISTED = 50_000;

/** Git's steps of the same checkpoint wait for this thread between slices. */
const SLICE = 256;

const PACKAGES_AND_CACHES = new Set(foldersOf('packages', 'caches'));

/** Files by which a folder says that it is a cache, or a Python environment. */
const MARKS = ['CACHEDIR.TAG', 'pyvenv.cfg'];

interface Entry {
  readonly path: BytePath;
  readonly place: Buffer | string;
  file: DataFile;
  /** When its inode last changed. Absent if that was so recent that it could change again at the same time. */
  changedAt?: number;
}

/** The deepest folder that holds most of the paths. With only that left out, what lies beside it stays covered. */
function bulkOf(root: BytePath, paths: readonly BytePath[]): BytePath {
  const counts = new Map<BytePath, number>();
  for (const folder of paths.flatMap(parentsOf)) counts.set(folder, (counts.get(folder) ?? 0) + 1);
  const heavy = [...counts].flatMap(([folder, count]) => (count > paths.length / 2 ? folder : []));
  return heavy.reduce((deepest, folder) => (folder.length > deepest.length ? folder : deepest), root);
}

/** Lists a work tree's data, time after time. */
export class Lister {
  private listing: Listing = new Map();
  private roots = '';
  private entries: readonly Entry[] = [];
  private readonly tooLarge = new Set<BytePath>();
  /** What the project's declared builds write. It is looked up when the first ignored folder is met. */
  private built?: ReadonlySet<BytePath>;
  private readonly root: string;
  /** Reckoner's home, which may lie in the tree. */
  private readonly ownState: BytePath;

  constructor(private readonly workspace: Workspace) {
    this.root = workspace.project.root;
    this.ownState = toBytePath(relative(this.root, realPath(workspace.home)));
  }

  /** The same object as last time, if nothing has changed. */
  async list(roots: readonly BytePath[]): Promise<Listing> {
    const found = roots.join('\0') === this.roots ? await this.refresh() : 'folders';
    if (found === 'nothing') return this.listing;
    if (found === 'folders') {
      const entries: Entry[] = [];
      for (const root of roots)
        for (const entry of await this.walk(root, MAX_LISTED - entries.length)) entries.push(entry);
      this.entries = entries;
      this.roots = roots.join('\0');
    }
    const { entries, listing } = this;
    if (entries.length !== listing.size || entries.some(({ path, file }) => !isUnchanged(listing.get(path), file))) {
      this.listing = new Map(entries.map(({ path, file }) => [path, file]));
    }
    return this.listing;
  }

  /** Reads the known files again, and says what has changed. It stops at a folder that has: only a walk shows how. */
  private async refresh(): Promise<'nothing' | 'files' | 'folders'> {
    let found: 'nothing' | 'files' = 'nothing';
    let seen = 0;
    for (const entry of this.entries) {
      if (++seen % SLICE === 0) await setImmediate();
      const stats = statOf(entry.place);
      if (stats && stats.ctimeMs === entry.changedAt && stats.ino === entry.file.inode) continue;
      const now = this.read(entry.path);
      if (!now || isFolder(now.file) || isFolder(entry.file)) return 'folders';
      Object.assign(entry, now);
      found = 'files';
    }
    return found;
  }

  private read(path: BytePath): Entry | undefined {
    const place = diskPath(this.root, path);
    const stats = path === this.ownState ? undefined : statOf(place);
    const file = stats && readDataFile(place, stats);
    if (!stats || !file) return undefined;
    // Some file systems keep only even seconds.
    const settled = stats.ctimeMs < Date.now() - (stats.ctimeMs % 1000 === 0 ? 2000 : TICK_MS);
    return { path, place, file, changedAt: settled ? stats.ctimeMs : undefined };
  }

  private async walk(root: BytePath, room: number): Promise<Entry[]> {
    const found: Entry[] = [];
    const paths = [root];
    for (const path of paths) {
      if (found.length % SLICE === SLICE - 1) await setImmediate();
      const entry = this.read(path);
      if (!entry) continue;
      found.push(entry);
      const inside = entry.file.kind === 'directory' ? this.namesIn(entry) : [];
      if (typeof inside === 'string') entry.file = { ...entry.file, kind: inside };
      else if (inside.length > 0 && paths.length + inside.length > room) {
        this.tooLarge.add(bulkOf(root, [...paths, ...inside.map((name) => `${path}/${name}`)]));
        return this.walk(root, room);
      } else for (const name of inside) paths.push(`${path}/${name}`);
    }
    return found;
  }

  private namesIn({ path, place }: Entry): string[] | Closed {
    if (PACKAGES_AND_CACHES.has(path.slice(path.lastIndexOf('/') + 1))) return 'cache';
    this.built ??= new Set(builtFolders(this.root, this.workspace.env).map(toBytePath));
    if (isBeneath(path, this.built)) return 'built';
    if (this.tooLarge.has(path)) return 'unlisted';
    try {
      const names = readdirSync(place, 'latin1');
      return MARKS.some((mark) => names.includes(mark)) ? 'cache' : names;
    } catch {
      return 'unlisted';
    }
  }
}
