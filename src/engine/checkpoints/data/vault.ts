import { constants, copyFileSync, existsSync, linkSync, lstatSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { digest } from '../../platform/digest.ts';
import { codeOf } from '../../platform/errors.ts';
import { namesIn } from '../../platform/files.ts';
import { JsonFile } from '../../platform/json-file.ts';
import { breathe } from '../disk.ts';
import { type BytePath, diskPath } from '../paths.ts';
import type { Shadow } from '../shadow.ts';
import { HeldFiles } from './held.ts';
import { type DataChange, type DataFile, identityOf, keyOf, type Listing, readDataFile, stampOf } from './listing.ts';
import { isGitObject, repositoryOf } from './repositories.ts';

/** What a file costs on disk at the least. */
export const BLOCK_BYTES = 4096;

/** A larger file is copied off the thread. */
const QUICK_BYTES = 1024 * 1024;

const NO_DATA: Listing = new Map();

export interface CopyBudget {
  readonly fileBytes: number;
  readonly totalBytes: number;
  /** Of the files that a turn copies only because it deletes or overwrites them. */
  readonly heldBytes: number;
}

/** The listings of a work tree's data, and the copies of its files. They lie beside the git objects, under `data/`. */
export class Vault {
  readonly files: string;
  readonly lists: string;
  private readonly links: string;
  private readonly linked = new Set<string>();
  /** Every file that this process has linked, which sets the time of its inode. */
  readonly everLinked = new Set<string>();
  private readonly held: HeldFiles;
  /** What the last call of `keep` had no room for. */
  private uncopied: [BytePath, DataFile][] = [];
  /** What `keepNow` has copied in this turn. */
  private keptBytes = 0;
  private readonly recent = new Map<string, Listing>();
  /** Whether the disk can clone a file, which takes no time and no room. Unknown until it has been tried. */
  private clones?: boolean;
  /** The listing that was last copied, and the time of the copies' folder after that. */
  private kept?: { readonly listing: Listing; readonly at?: number };

  constructor(
    private readonly shadow: Shadow,
    private readonly budget: CopyBudget,
  ) {
    this.files = join(shadow.dir, 'data', 'files');
    this.lists = join(shadow.dir, 'data', 'lists');
    this.links = join(shadow.dir, 'data', 'links');
    this.held = new HeldFiles(shadow.root);
  }

  /** Stores a listing and returns its name. An empty one has none. */
  saveListing(listing: Listing): string | undefined {
    if (listing.size === 0) return undefined;
    for (const [name, known] of this.recent) if (known === listing && existsSync(join(this.lists, name))) return name;
    const files = [...listing];
    const name = `${digest(JSON.stringify(files))}.json`;
    this.listFile(name).write({ files });
    return this.remember(name, listing);
  }

  /** `undefined` if it has been dropped to stay within the quota. */
  listing(name: string | undefined): Listing | undefined {
    if (!name) return NO_DATA;
    const files = this.recent.has(name) ? undefined : this.listFile(name).read()?.files;
    if (files) this.remember(name, new Map(files));
    return this.recent.get(name);
  }

  pathOf(file: DataFile): string {
    return join(this.files, keyOf(file));
  }

  /** Whether the file could be put back. A power cut can leave a copy short. */
  holds(file: DataFile): boolean {
    if (file.kind !== 'file') return file.kind === 'link' || file.kind === 'directory';
    return lstatSync(this.pathOf(file), { throwIfNoEntry: false })?.size === file.size;
  }

  /**
   * Copies the files that it lacks as far as the budget goes: the smallest first, and nested repositories, which mostly
   * exist elsewhere too, last. A full disk only ends it early.
   */
  async keep(listing: Listing): Promise<void> {
    if (listing === this.kept?.listing && this.changedAt() === this.kept.at) return;
    const copied = new Set(listing.size > 0 ? namesIn(this.files) : []);
    const files = [...listing].filter(([, { kind }]) => kind === 'file').sort(([, a], [, b]) => a.size - b.size);
    const ordered = [false, true].flatMap((nested) => files.filter(([path]) => Boolean(repositoryOf(path)) === nested));
    let left = this.budget.totalBytes;
    this.uncopied = [];
    for (const [at, [path, file]] of ordered.entries()) {
      await breathe(at);
      const cost = Math.max(file.size, BLOCK_BYTES);
      const affordable = cost <= left && file.size <= this.budget.fileBytes;
      if (affordable) left -= cost;
      if (copied.has(keyOf(file))) continue;
      const isUnwritten = (now: DataFile): boolean =>
        isGitObject(path) ? now.inode === file.inode : keyOf(now) === keyOf(file);
      const mayCopy = affordable || this.clones !== false;
      const error = mayCopy ? await this.copy(path, file, affordable, isUnwritten).catch(codeOf) : '';
      if (error === 'ENOSPC' || error === 'EDQUOT') return;
      if (!affordable && !this.clones) this.uncopied.push([path, file]);
    }
    this.kept = { listing, at: this.changedAt() };
  }

  /** Holds what `keep` could not copy open until `letGo`, so that `rescue` can still read it if it is deleted. */
  hold(): void {
    this.held.hold(this.uncopied, this.budget.heldBytes);
  }

  letGo(): void {
    this.held.dispose();
    this.keptBytes = 0;
  }

  hasRoomFor({ size }: DataFile): boolean {
    return this.keptBytes + size <= this.budget.heldBytes;
  }

  /** Copies a file that is about to be overwritten, and that `keep` had no room for. Returns whether it could. */
  async keepNow(path: BytePath, file: DataFile): Promise<boolean> {
    const isUnwritten = (now: DataFile): boolean => stampOf(now) === stampOf(file);
    if (this.hasRoomFor(file)) await this.copy(path, file, true, isUnwritten).catch(() => {});
    if (!this.holds(file)) return false;
    this.keptBytes += file.size;
    return true;
  }

  /** Copies those of the deleted or replaced files that are held. Returns whether there was any. */
  async rescue(lost: readonly DataChange[]): Promise<boolean> {
    let rescued = false;
    for (const { bytePath, before, after } of lost) {
      const source = before && !(after && identityOf(after) === identityOf(before)) && this.held.find(bytePath, before);
      if (!source) continue;
      const draft = this.shadow.scratch();
      try {
        await copyFile(source, draft);
        this.admit(draft, before);
        rescued = true;
      } catch {
        // On a full disk it stays lost, and is named.
        rmSync(draft, { force: true });
      }
    }
    return rescued;
  }

  /** Keeps a file that is about to be deleted, at no cost. Call `settleLinks` once the command has run. */
  link(path: BytePath, file: DataFile): boolean {
    const [source, folder] = [diskPath(this.shadow.root, path), join(this.links, this.shadow.owner)];
    try {
      if (this.linked.has(keyOf(file))) return true;
      mkdirSync(folder, { recursive: true });
      linkSync(source, join(folder, `${keyOf(file)}.${lstatSync(source).nlink}`));
      this.linked.add(keyOf(file));
      this.everLinked.add(stampOf(file));
      return true;
    } catch {
      return false;
    }
  }

  /** A link to a file that was deleted becomes its copy. Any other goes, since gzip and xz refuse a linked file. */
  settleLinks(owner = this.shadow.owner): void {
    const folder = join(this.links, owner);
    const names = namesIn(folder);
    if (owner === this.shadow.owner) this.linked.clear();
    if (names.length > 0) mkdirSync(this.files, { recursive: true });
    for (const name of names) {
      const [key = '', linksBefore] = name.split('.');
      const link = join(folder, name);
      const file = readDataFile(link);
      const deleted = file && key.endsWith(stampOf(file)) && lstatSync(link).nlink <= Number(linksBefore);
      if (deleted) renameSync(link, join(this.files, key));
      else rmSync(link, { force: true });
    }
    rmSync(folder, { recursive: true, force: true });
  }

  private changedAt(): number | undefined {
    return lstatSync(this.files, { throwIfNoEntry: false })?.mtimeMs;
  }

  private async copy(
    path: BytePath,
    file: DataFile,
    affordable: boolean,
    isUnwritten: (now: DataFile) => boolean,
  ): Promise<void> {
    const [source, draft] = [diskPath(this.shadow.root, path), this.shadow.scratch()];
    try {
      if (!this.clone(source, draft)) {
        if (!affordable) return;
        if (file.size > QUICK_BYTES) await copyFile(source, draft);
        else copyFileSync(source, draft);
      }
      const now = readDataFile(source);
      // A file that was written meanwhile gives a copy of no state that it ever had.
      if (now && isUnwritten(now)) this.admit(draft, file);
    } finally {
      rmSync(draft, { force: true });
    }
  }

  private admit(draft: string, file: DataFile): void {
    mkdirSync(this.files, { recursive: true });
    renameSync(draft, this.pathOf(file));
  }

  private clone(source: Buffer | string, draft: string): boolean {
    if (this.clones === false) return false;
    try {
      copyFileSync(source, draft, constants.COPYFILE_FICLONE_FORCE);
      this.clones = true;
      return true;
    } catch {
      this.clones ??= false;
      return false;
    }
  }

  private listFile(name: string): JsonFile<{ files: [BytePath, DataFile][] }> {
    const format = { version: 2, disposable: true };
    return new JsonFile(join(this.lists, name), { ...format, isWhole: ({ files }) => Array.isArray(files) });
  }

  private remember(name: string, listing: Listing): string {
    this.recent.delete(name);
    this.recent.set(name, listing);
    for (const old of [...this.recent.keys()].slice(0, -4)) this.recent.delete(old);
    return name;
  }
}
