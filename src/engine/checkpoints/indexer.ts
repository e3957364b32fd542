import { link, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { SetupError } from '../platform/errors.ts';
import { namesIn } from '../platform/files.ts';
import { askProject } from '../platform/git.ts';
import type { Workspace } from '../platform/workspace.ts';
import { type Details, decodeDetails, encodeDetails } from './details.ts';
import type { Disk } from './disk.ts';
import { dropDamagedObjects, hashBlob, readBlobs, writeBlob } from './objects.ts';
import { type BytePath, joinPaths, parentsOfAll, splitPaths } from './paths.ts';
import { Scanner } from './scanner.ts';
import type { Shadow } from './shadow.ts';
import type { Snapshot } from './turns.ts';

/** An index that a process left for the next, which then need not read every file. The name ends in its details. */
const SEED = 'seed-';

/** Keeps this process's index in step with the disk. One call at a time. */
export class Indexer {
  private scanner?: Scanner;
  private last?: Snapshot;

  constructor(
    private readonly workspace: Workspace,
    private readonly shadow: Shadow,
    private readonly disk: Disk,
  ) {}

  /** A stale lock, a pruned object or a file that changed while it was read is cured by starting afresh. */
  async take(): Promise<[Snapshot, Details]> {
    try {
      this.scanner ??= await this.start(true);
      return await this.update(this.scanner);
    } catch (error) {
      if (error instanceof SetupError) throw error;
      await dropDamagedObjects(this.shadow);
      this.scanner = await this.start(false);
      return this.update(this.scanner);
    }
  }

  /** Git replaces an index rather than writing into it, so a hard link keeps this one, and its timestamp, as it is. */
  async leaveSeed(): Promise<void> {
    if (!this.last) return;
    const { dir, index } = this.shadow;
    await this.dropSeeds();
    await link(index, join(dir, `${SEED}${this.last.details}`)).catch(() => {});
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
    const [names, known] = await Promise.all([
      workspace.project.gitDir ? askProject(workspace, ['ls-files', '-z']).then(splitPaths) : [],
      fromSeed ? this.takeSeed() : undefined,
    ]);
    const tracked = parentsOfAll(names);
    for (const name of names) tracked.add(name);
    if (known) {
      // What has come to be ignored since, such as build output, is met again as if it were new.
      const ignored = splitPaths(await shadow.git(['ls-files', '-z', '--cached', '--ignored', '--exclude-standard']));
      await this.feed(
        ignored.filter((path) => !tracked.has(path) && !known.ignored.has(path)),
        '--force-remove',
      );
    }
    return new Scanner(workspace, shadow, this.disk, tracked, known);
  }

  private async takeSeed(): Promise<Details | undefined> {
    const [name] = this.seeds();
    if (!name) return undefined;
    await link(join(this.shadow.dir, name), this.shadow.index);
    const blob = name.slice(SEED.length);
    return decodeDetails((await readBlobs(this.shadow, [blob])).get(blob) as Buffer);
  }

  private async feed(paths: readonly BytePath[], ...flags: string[]): Promise<void> {
    if (paths.length > 0)
      await this.shadow.git(['update-index', ...flags, '-z', '--stdin'], { input: joinPaths(paths) });
  }

  private async update(scanner: Scanner): Promise<[Snapshot, Details]> {
    const { shadow, last } = this;
    const { files, removed, details } = await scanner.scan();
    this.last = undefined;
    await this.feed(removed, '--force-remove');
    // In the index's own order each entry is appended; in any other, all that follow it must move.
    await this.feed(files.sort(), '--add', '--remove', '--replace');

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
