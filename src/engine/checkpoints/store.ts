import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { codeOf, SetupError } from '../platform/errors.ts';
import { realPath } from '../platform/real-path.ts';
import type { Workspace } from '../platform/workspace.ts';
import { type Change, changeOf, isDirectory, MODES } from './change.ts';
import { chmoddedFolders, compareSnapshots, diffTrees, findRenames, unifiedDiff } from './compare.ts';
import { Lister } from './data/lister.ts';
import { dataRoots, type Listing } from './data/listing.ts';
import { Vault } from './data/vault.ts';
import { type Details, decodeDetails } from './details.ts';
import { Disk } from './disk.ts';
import { Indexer } from './indexer.ts';
import { storeDirectory } from './location.ts';
import { dropDamagedObjects, readBlobs, writeBlob } from './objects.ts';
import { abandonClaim, becomeOwner, filesOf, leaveTimeOfDeath, writeClaim } from './owners.ts';
import { joinPaths, toBytePath } from './paths.ts';
import type { Period } from './rivals.ts';
import { MEGABYTE } from './scanner.ts';
import { Shadow } from './shadow.ts';
import type { OpenTurn, Snapshot } from './turns.ts';

export type { Change, Snapshot };

/** How many of its latest snapshots a process holds on to. */
const PINS = 4;

/** A tree that was too large is not walked again for this long. */
const REFUSAL_MS = 60_000;

/** An index that is used once gains nothing from being split, and would leave a shared part behind. */
const WHOLE_INDEX = ['-c', 'core.splitIndex=false'];

/** Snapshots of one work tree. It never touches the user's index, HEAD, refs or hooks. */
export class CheckpointStore {
  readonly shadow: Shadow;
  readonly disk: Disk;
  readonly vault: Vault;
  private indexer: Indexer;
  private readonly lister: Lister;
  private readonly pinned = new Map<Snapshot, Details>();
  private turn?: OpenTurn;
  private unseen: readonly Period[] = [];
  private cancelTimeOfDeath?: () => void;
  private queue: Promise<unknown> = Promise.resolve();
  /** A snapshot that has not begun, and so serves everyone who asks until it does. */
  private waiting?: Promise<Snapshot>;
  private release?: () => void;
  private opening?: Promise<void>;
  private refusal?: { readonly error: SetupError; readonly until: number };

  constructor(readonly workspace: Workspace) {
    this.shadow = new Shadow(workspace);
    this.disk = new Disk(this.shadow.root, workspace.settings.checkpoints.max_file_mb * MEGABYTE);
    this.indexer = new Indexer(workspace, this.shadow, this.disk);
    const { data_copy_mb, data_quota_mb } = workspace.settings.checkpoints;
    this.vault = new Vault(this.shadow, {
      fileBytes: this.disk.maxFileBytes,
      totalBytes: data_copy_mb * MEGABYTE,
      heldBytes: data_quota_mb * MEGABYTE,
    });
    this.lister = new Lister(workspace);
  }

  /** Creates the store if need be, and makes this process known to the others that use it. */
  open(): Promise<void> {
    const { shadow, workspace } = this;
    if (shadow.root === '/' || shadow.root === realPath(workspace.userHome)) {
      const message = `No checkpoints, so no undo: the project would be all of ${shadow.root}. Start in a project's directory, or run git init in this one.`;
      return Promise.reject(new SetupError(message));
    }
    this.opening ??= shadow
      .locked(async () => {
        await shadow.prepare();
        if (await dropDamagedObjects(shadow)) await this.indexer.dropSeeds();
        this.release?.();
        this.release = becomeOwner(shadow);
        this.claim();
      })
      .catch((error) => {
        this.opening = undefined;
        throw error;
      });
    return this.opening;
  }

  /** Runs `work` while no snapshot is being taken. */
  exclusively<T>(work: () => Promise<T>): Promise<T> {
    const next = this.queue.then(work);
    this.queue = next.catch(() => {});
    return next;
  }

  snapshot(): Promise<Snapshot> {
    this.waiting ??= this.exclusively(() => {
      this.waiting = undefined;
      return this.take();
    });
    return this.waiting;
  }

  /** The last snapshot that this process took, or else a new one. */
  async lastSnapshot(): Promise<Snapshot> {
    return [...this.pinned.keys()].at(-1) ?? this.snapshot();
  }

  /** Tells other processes of the turn that this one is running, or that it runs none. */
  announce(turn: OpenTurn | undefined): void {
    this.turn = turn;
    this.cancelTimeOfDeath?.();
    if (!this.opening || !existsSync(this.shadow.dir)) return;
    this.claim();
    if (turn) this.cancelTimeOfDeath = leaveTimeOfDeath(this.shadow);
  }

  /** Tells other processes when this one's agent could write unseen. On a full disk they go without. */
  announceUnseen(periods: readonly Period[]): void {
    if (isDeepStrictEqual(periods, this.unseen)) return;
    this.unseen = periods;
    try {
      if (this.turn && existsSync(this.shadow.dir)) this.claim();
    } catch (error) {
      if (!codeOf(error)) throw error;
    }
  }

  /** Leaves the running turn for the next recovery to record. */
  abandonTurn(): void {
    this.cancelTimeOfDeath?.();
    if (this.turn) abandonClaim(this.shadow);
    this.turn = undefined;
  }

  /** Copies a snapshot's data, so that it can be put back. Only what has changed since the last call takes time. */
  keepData({ data }: Snapshot): Promise<void> {
    return this.exclusively(() => this.vault.keep(this.vault.listing(data) ?? new Map()));
  }

  async details({ details: blob }: Snapshot): Promise<Details> {
    for (const [snapshot, details] of this.pinned) if (snapshot.details === blob) return details;
    return decodeDetails((await readBlobs(this.shadow, [blob])).get(blob) as Buffer);
  }

  /** Files, permissions and directories that differ. */
  async compare(from: Snapshot, to: Snapshot): Promise<Change[]> {
    const [first, last] = from.data === to.data ? [] : [this.vault.listing(from.data), this.vault.listing(to.data)];
    const inData = first && last ? chmoddedFolders(first, last) : [];
    if (from.tree === to.tree && from.details === to.details) return inData;
    const [a, b] = await Promise.all([this.details(from), this.details(to)]);
    const inTree = await compareSnapshots(this.shadow, { tree: from.tree, details: a }, { tree: to.tree, details: b });
    return [...inTree, ...inData];
  }

  /** Files that differ. */
  changes(fromTree: string, toTree: string): Promise<Change[]> {
    return diffTrees(this.shadow, fromTree, toTree);
  }

  /** Old paths by new path. */
  renames(fromTree: string, toTree: string): Promise<Map<string, string>> {
    return findRenames(this.shadow, fromTree, toTree);
  }

  /** A unified diff between two trees, of `paths` alone if any are given. */
  diff(fromTree: string, toTree: string, paths?: readonly string[]): Promise<string> {
    return unifiedDiff(this.shadow, fromTree, toTree, paths);
  }

  /** A file's bytes in a tree, or `undefined` if it is not there. */
  readFile(tree: string, path: string): Promise<Buffer | undefined> {
    return this.readBlob(`${tree}:${path}`).catch(() => undefined);
  }

  readBlob(blob: string): Promise<Buffer> {
    return this.shadow.git(['cat-file', 'blob', blob]);
  }

  /** The tree that results from giving each path of `changes` its `after`. */
  async overlay(tree: string, changes: readonly Change[]): Promise<string> {
    const entries = changes
      .filter((change) => !isDirectory(change))
      .map(({ bytePath, after }) => `${after?.mode ?? 0} ${after?.blob ?? '0'.repeat(40)}\t${bytePath}`);
    if (entries.length === 0) return tree;
    const env = { GIT_INDEX_FILE: this.shadow.scratch() };
    try {
      await this.shadow.git([...WHOLE_INDEX, 'read-tree', tree], { env });
      await this.shadow.git([...WHOLE_INDEX, 'update-index', '-z', '--index-info'], { env, input: joinPaths(entries) });
      return (await this.shadow.git([...WHOLE_INDEX, 'write-tree'], { env })).toString().trim();
    } finally {
      await rm(env.GIT_INDEX_FILE, { force: true });
    }
  }

  /** The tree that results from writing these texts as plain files. */
  async withFiles(tree: string, files: ReadonlyMap<string, string>): Promise<string> {
    const changes: Change[] = [];
    for (const [path, text] of files) {
      const blob = await writeBlob(this.shadow, Buffer.from(text));
      changes.push(changeOf(toBytePath(path), undefined, { mode: MODES.file, blob }));
    }
    return this.overlay(tree, changes);
  }

  /** Writes a tree's files into an empty directory. Its index is left beside it, as `DIRECTORY.index`. */
  async copyTo(tree: string, directory: string): Promise<void> {
    const env = { GIT_WORK_TREE: directory, GIT_INDEX_FILE: `${directory}.index` };
    await this.shadow.git([...WHOLE_INDEX, 'read-tree', '--reset', '-u', tree], { cwd: directory, env });
  }

  dispose(): Promise<void> {
    return this.exclusively(async () => {
      this.cancelTimeOfDeath?.();
      if (!this.opening) return;
      this.opening = undefined;
      this.vault.settleLinks();
      this.vault.letGo();
      await this.indexer.leaveSeed();
      for (const file of filesOf(this.shadow.dir, this.shadow.owner)) await rm(file, { force: true });
      this.release?.();
      this.release = undefined;
    });
  }

  private async take(): Promise<Snapshot> {
    if (this.refusal && Date.now() < this.refusal.until) throw this.refusal.error;
    if (!existsSync(this.disk.root)) {
      throw new Error(`The project is no longer at ${this.disk.root}, so no checkpoint can be taken.`);
    }
    if (this.pinned.size > 0 && !existsSync(this.shadow.dir)) {
      // The user has deleted the store, perhaps to free disk.
      this.opening = undefined;
      this.indexer = new Indexer(this.workspace, this.shadow, this.disk);
      this.pinned.clear();
    }
    await this.open();
    // The scan keeps two cores busy. Storing the files takes one, and mostly waits, so the data is listed then.
    let listing: Promise<Listing> = Promise.resolve(new Map());
    const listData = (details: Details): void => {
      listing = listing.then(() => setImmediate()).then(() => this.lister.list(dataRoots(details)));
      listing.catch(() => {});
    };
    const [tree, details] = await this.indexer.take(listData).catch(async (error) => {
      if (error instanceof SetupError) this.refusal = { error, until: Date.now() + REFUSAL_MS };
      await listing;
      throw error;
    });
    const snapshot: Snapshot = { ...tree, data: this.vault.saveListing(await listing) };
    const pins = [...this.pinned.keys()];
    if (isDeepStrictEqual(pins.at(-1), snapshot)) return snapshot;
    this.pinned.set(snapshot, details);
    for (const old of pins.slice(0, 1 - PINS)) this.pinned.delete(old);
    this.claim();
    if (pins.length === 0) await this.indexer.leaveSeed();
    return snapshot;
  }

  private claim(): void {
    writeClaim(this.shadow, { pins: [...this.pinned.keys()], turn: this.turn, unseen: this.turn && this.unseen });
  }
}

/** Deletes the checkpoints of a work tree that is gone. `root` is its real path. */
export function dropCheckpoints(home: string, root: string): Promise<void> {
  return rm(storeDirectory(home, root), { recursive: true, force: true });
}
