import { link, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { digest } from '../platform/digest.ts';
import { SetupError } from '../platform/errors.ts';
import { namesIn, readText } from '../platform/files.ts';
import { askProject } from '../platform/git.ts';
import type { Workspace } from '../platform/workspace.ts';
import { type Details, decodeDetails, encodeDetails } from './details.ts';
import type { Disk } from './disk.ts';
import { Folders } from './folders.ts';
import { dropDamagedObjects, hashBlob, readBlobs, writeBlob } from './objects.ts';
import { type BytePath, joinPaths, splitPaths } from './paths.ts';
import { Scanner } from './scanner.ts';
import type { Shadow } from './shadow.ts';
import { TrackedPaths } from './tracked.ts';
import type { Snapshot } from './turns.ts';

/** An index that a process left for the next, which then need not read every file. The name holds its details and rules. */
const SEED = 'seed-';

/** The files are written out, and the disk's cache is flushed once for them and their trees, by `write-tree`. */
const NO_FLUSH = ['-c', 'core.fsyncMethod=writeout-only'];

interface Seed {
  readonly details: Details;
  /** Stands for the ignore rules that it has been held to. */
  readonly rules?: string;
  readonly files: readonly BytePath[];
}

/** Keeps this process's index in step with the disk. One call at a time. */
export class Indexer {
  private scanner?: Scanner;
  private last?: Snapshot;
  private rules = '';

  constructor(
    private readonly workspace: Workspace,
    private readonly shadow: Shadow,
    private readonly disk: Disk,
  ) {}

  /**
   * A stale lock, a pruned object or a file that changed while it was read is cured by starting afresh. `onScanned` is
   * called once the disk has been read, while git stores the files.
   */
  async take(onScanned: (details: Details) => void): Promise<[Snapshot, Details]> {
    try {
      this.scanner ??= await this.start(true);
      return await this.update(this.scanner, onScanned);
    } catch (error) {
      if (error instanceof SetupError) throw error;
      await dropDamagedObjects(this.shadow);
      this.scanner = await this.start(false);
      return this.update(this.scanner, onScanned);
    }
  }

  /** Git replaces an index rather than writing into it, so a hard link keeps this one, and its timestamp, as it is. */
  async leaveSeed(): Promise<void> {
    if (!this.last) return;
    const { dir, index } = this.shadow;
    await this.dropSeeds();
    await link(index, join(dir, `${SEED}${this.last.details}-${this.rules}`)).catch(() => {});
  }

  /** The next start then reads every file, and stores again what has been lost. */
  async dropSeeds(): Promise<void> {
    for (const name of this.seeds()) await rm(join(this.shadow.dir, name), { force: true });
  }

  private seeds(): string[] {
    return namesIn(this.shadow.dir).filter((name) => name.startsWith(SEED));
  }

  /** Only names come from the user's index: its hashes describe filtered content, not the bytes on disk. */
  private async start(fromSeed: boolean): Promise<Scanner> {
    const { workspace, shadow } = this;
    this.last = undefined;
    for (const file of [shadow.index, `${shadow.index}.lock`]) await rm(file, { force: true });
    const [names, seed] = await Promise.all([
      workspace.project.gitDir ? askProject(workspace, ['ls-files', '-z']) : Buffer.alloc(0),
      fromSeed ? this.takeSeed() : undefined,
    ]);
    const tracked = new TrackedPaths(names);
    this.rules = this.stampRules(names, seed?.files.filter((path) => path.endsWith('/.gitignore')) ?? []);
    const folders = new Folders(this.disk);
    folders.update(seed?.files ?? []);
    if (seed && seed.rules !== this.rules) {
      // What has come to be ignored since, such as build output, is met again as if it were new.
      const ignored = splitPaths(await shadow.git(['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']));
      const dropped = ignored.filter((path) => !tracked.has(path) && !seed.details.ignored.has(path));
      await this.feed(dropped, '--force-remove');
      folders.update([], dropped);
    }
    return new Scanner(workspace, shadow, this.disk, tracked, folders, seed?.details);
  }

  /** Changes when the set of ignored files may have. Trying the rules on every file costs nearly as much as a scan. */
  private stampRules(names: Buffer, ignoreFiles: readonly BytePath[]): string {
    const times = [...new Set(['.gitignore', ...ignoreFiles])].map((path) => [path, this.disk.stat(path)?.ctimeMs]);
    const excludes = readText(join(this.shadow.dir, 'info', 'exclude'));
    return digest(JSON.stringify([hashBlob(names), excludes, times]));
  }

  private async takeSeed(): Promise<Seed | undefined> {
    const { shadow } = this;
    const [name] = this.seeds();
    if (!name) return undefined;
    await link(join(shadow.dir, name), shadow.index);
    const [blob = '', rules] = name.slice(SEED.length).split('-');
    const [blobs, files] = await Promise.all([
      readBlobs(shadow, [blob]),
      shadow.git(['ls-files', '-z']).then(splitPaths),
    ]);
    return { details: decodeDetails(blobs.get(blob) as Buffer), rules, files };
  }

  private async feed(paths: readonly BytePath[], ...flags: string[]): Promise<void> {
    if (paths.length > 0)
      await this.shadow.git([...NO_FLUSH, 'update-index', ...flags, '-z', '--stdin'], { input: joinPaths(paths) });
  }

  private async update(scanner: Scanner, onScanned: (details: Details) => void): Promise<[Snapshot, Details]> {
    const { shadow, last } = this;
    const { files, removed, details } = await scanner.scan();
    this.last = undefined;
    onScanned(details);
    await this.feed(removed, '--force-remove');
    // In the index's own order each entry is appended; in any other, all that follow it must move.
    await this.feed(files.sort(), '--add').catch(async () => {
      // A file has gone since the scan, or a folder has taken its place. Only git knows what the index then holds.
      await this.feed(files, '--add', '--remove', '--replace');
      scanner.folders.reset(splitPaths(await shadow.git(['ls-files', '-z'])));
    });

    const encoded = encodeDetails(details);
    const unchanged = last && files.length + removed.length === 0;
    const [tree, blob] = await Promise.all([
      unchanged ? last.tree : shadow.git(['write-tree']).then((output) => output.toString().trim()),
      last?.details === hashBlob(encoded) ? last.details : writeBlob(shadow, encoded),
    ]);
    this.last = { tree, details: blob };
    return [this.last, details];
  }
}
