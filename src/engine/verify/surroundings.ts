import { existsSync, lstatSync, mkdirSync, mkdtempSync, renameSync, utimesSync, writeFileSync } from 'node:fs';
import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { digest } from '../platform/digest.ts';
import { projectRepository, runGit } from '../platform/git.ts';
import { JsonFile, type JsonFormat } from '../platform/json-file.ts';
import { directoryKey } from '../platform/project.ts';
import { isWithin } from '../platform/real-path.ts';
import type { Workspace } from '../platform/workspace.ts';
import { holdsPackages, isDispensable, mirror, stampOf } from './ignored-folders.ts';
import { stateDirectory } from './state.ts';
import type { Trees } from './trees.ts';

/** An ignored folder at one moment. */
export interface FolderState {
  /** From the project's root. */
  readonly path: string;
  readonly stamp: string;
  readonly packages: boolean;
}

/** The ignored folders at the start of a turn or task. */
export interface Start {
  readonly id: string;
  readonly time: number;
  readonly folders: readonly FolderState[];
}

/** A task has a worktree of its own, and so only one start. */
export const TASK_START = 'task';

const FORMAT: JsonFormat<{ starts: Start[] }> = {
  version: 1,
  isWhole: ({ starts }) => Array.isArray(starts),
  disposable: true,
};

/** The turn under way, and those before it whose failures may still be outstanding. */
const MAX_STARTS = 5;
/** What a removed worktree left behind goes after this long. */
const UNUSED_MS = 3 * 24 * 60 * 60 * 1000;
/** The agent's first edit waits for this work, once for each state of a folder. */
const MAX_KEEPING_MS = 10_000;
/** A build may rewrite a file in place, so its output is copied, up to this much a folder. */
const MAX_OUTPUT = { files: 4000, bytes: 100 * 1024 * 1024 };
/** Packages are hard-linked, but for the first few small files, where a copy costs as little. */
const COPIED_PACKAGES = { files: 300, bytesEach: 100_000 };

/** Names a tree together with the folders around it, since a check's result depends on both. */
export function stateOf(tree: string, folders: readonly FolderState[]): string {
  return folders.length > 0 ? `${tree} ${digest(JSON.stringify(folders))}` : tree;
}

/** Whether the packages that were installed `before` are still as they were. */
export function samePackages(before: readonly FolderState[], now: readonly FolderState[]): boolean {
  const stamps = new Map(now.map(({ path, stamp }) => [path, stamp]));
  return before.every(({ path, stamp, packages }) => !packages || stamps.get(path) === stamp);
}

/** Keeps a project's installed packages and build output as they were when a turn began, for its baseline. */
export class Surroundings {
  private readonly file: JsonFile<{ starts: Start[] }>;
  private readonly store: string;
  private readonly prefix: string;
  private queue: Promise<unknown> = Promise.resolve();
  private looking?: Promise<FolderState[]>;

  constructor(
    private readonly workspace: Workspace,
    private readonly trees: Trees,
  ) {
    this.file = new JsonFile(join(stateDirectory(workspace), 'starts.json'), FORMAT);
    this.store = join(workspace.home, 'cache', 'baselines');
    this.prefix = `${directoryKey(workspace.project.root)}-`;
  }

  /** Checks that run side by side ask together, and get one answer. */
  now(): Promise<FolderState[]> {
    this.looking ??= this.look().finally(() => {
      this.looking = undefined;
    });
    return this.looking;
  }

  /** Keeps the folders as they are now. Without `id`, this only does the slow part ahead of time. */
  keep(id?: string): Promise<void> {
    const kept = this.queue.then(() => this.keepAlone(id));
    this.queue = kept.catch(() => {});
    return kept;
  }

  startOf(id: string | undefined): Start | undefined {
    return this.file.read()?.starts.find((start) => start.id === id);
  }

  /** Where the folder lies as it then was, unless it was too large to keep. */
  keptAt(folder: FolderState): string | undefined {
    const path = join(this.store, this.nameOf(folder), 'files');
    return existsSync(path) ? path : undefined;
  }

  async dispose(): Promise<void> {
    await this.queue;
  }

  private async look(): Promise<FolderState[]> {
    const { project, home } = this.workspace;
    const folders: FolderState[] = [];
    for (const path of (await this.trees.skipped()).sort()) {
      const full = join(project.root, path);
      if (isWithin(home, full) || isDispensable(full)) continue;
      if (!lstatSync(full, { throwIfNoEntry: false })?.isDirectory()) continue;
      folders.push({ path, stamp: await stampOf(full), packages: holdsPackages(full) });
    }
    return folders;
  }

  /** A look takes a checkpoint, and the first hashes every file. A task's agent waits for that only if it can find something. */
  private async lookAtCheckout(): Promise<FolderState[]> {
    const { workspace } = this;
    const untracked = await runGit(projectRepository(workspace), ['ls-files', '--others', '--directory']).catch(
      () => undefined,
    );
    if (untracked?.length === 0 && !existsSync(join(workspace.project.root, '.gitmodules'))) return [];
    // The set-up has installed packages since the last checkpoint.
    await this.trees.current();
    return this.look();
  }

  private nameOf({ path, stamp }: FolderState): string {
    return this.prefix + digest(`${path} ${stamp}`);
  }

  private async keepAlone(id: string | undefined): Promise<void> {
    const folders = id === TASK_START ? await this.lookAtCheckout() : await this.look();
    const deadline = performance.now() + MAX_KEEPING_MS;
    for (const folder of folders) await this.keepFolder(folder, deadline);
    if (id !== undefined) {
      this.file.update({ starts: [] }, (stored) => {
        const others = stored.starts.filter((start) => start.id !== id);
        const recent = others.filter((start, at) => start.id === TASK_START || others.length - at < MAX_STARTS);
        stored.starts = [...recent, { id, time: Date.now(), folders }];
      });
    }
    await this.prune(folders);
  }

  /** A folder that cannot be kept leaves an entry without files, so that it is not tried again. */
  private async keepFolder(folder: FolderState, deadline: number): Promise<void> {
    const entry = join(this.store, this.nameOf(folder));
    if (existsSync(entry)) return utimesSync(entry, new Date(), new Date());
    mkdirSync(this.store, { recursive: true, mode: 0o700 });
    writeFileSync(join(this.store, 'CACHEDIR.TAG'), 'Signature: 8a477f597d28d172789f06886806bc55\n');
    const draft = mkdtempSync(join(this.store, 'draft-'));
    let files = 0;
    let bytes = 0;
    const whole = await mirror(join(this.workspace.project.root, folder.path), join(draft, 'files'), {
      links: (_path, { size }) =>
        folder.packages && (files > COPIED_PACKAGES.files || size > COPIED_PACKAGES.bytesEach),
      goesOn({ size }) {
        files++;
        bytes += size;
        const fits = folder.packages || (files <= MAX_OUTPUT.files && bytes <= MAX_OUTPUT.bytes);
        return fits && performance.now() < deadline;
      },
    }).catch(() => false);
    if (!whole) await remove(join(draft, 'files'));
    try {
      renameSync(draft, entry);
    } catch {
      // Another Reckoner in this tree has just kept it.
      await remove(draft);
    }
  }

  private async prune(current: readonly FolderState[]): Promise<void> {
    const recorded = this.file.read()?.starts.flatMap(({ folders }) => folders) ?? [];
    const wanted = new Set([...current, ...recorded].map((folder) => this.nameOf(folder)));
    for (const name of await readdir(this.store).catch(() => [])) {
      const stats = lstatSync(join(this.store, name), { throwIfNoEntry: false });
      if (!stats?.isDirectory() || wanted.has(name)) continue;
      if (name.startsWith(this.prefix) || Date.now() - stats.mtimeMs > UNUSED_MS) await remove(join(this.store, name));
    }
  }
}

const remove = (path: string): Promise<void> => rm(path, { recursive: true, force: true }).catch(() => {});
