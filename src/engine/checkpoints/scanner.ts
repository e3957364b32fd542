import { constants, type Stats } from 'node:fs';
import { relative } from 'node:path';
import { isToolCache } from '../languages/registry.ts';
import { SetupError } from '../platform/errors.ts';
import { linkedWorktrees } from '../platform/project.ts';
import { realPath } from '../platform/real-path.ts';
import type { Workspace } from '../platform/workspace.ts';
import { MODES } from './change.ts';
import { type Details, defaultAccess, type Skipped } from './details.ts';
import { breathe, type Disk, modeOf } from './disk.ts';
import type { Folders } from './folders.ts';
import { type BytePath, isBeneath, parentsOfAll, splitPaths, toBytePath } from './paths.ts';
import type { Shadow } from './shadow.ts';
import { foldCase } from './spelling.ts';
import type { TrackedPaths } from './tracked.ts';

export const MEGABYTE = 1024 * 1024;

/** Ignored files such as `.env` are worth keeping; larger ones are data. */
const MAX_IGNORED_BYTES = MEGABYTE;

/** Never stored, restored or counted: git's own files, what Reckoner remembers, and editors' swap files. */
const UNSEEN =
  /(^|\/)(\.git|\.reckoner\/(memory|reflections)|\.pi\/memory|\.reckoner-restore-\d+|\.[^/]+\.sw[a-p]|\.#[^/]+|\.DS_Store)(\/|$)/i;

export const isUnseen = (path: BytePath): boolean => UNSEEN.test(path);

/** Git compares whole seconds, so it misses a change of permissions this soon after a write. */
const RECENT_MS = 1100;

export interface Scan {
  readonly files: BytePath[];
  readonly removed: BytePath[];
  readonly details: Details;
}

/** What one scan has found so far. */
interface Pass {
  readonly files: Map<BytePath, Stats>;
  readonly directories: Map<BytePath, Stats>;
  readonly removed: BytePath[];
  readonly skipped: Map<BytePath, Skipped>;
  bytes: number;
}

/** Finds what differs between the disk and the shadow's index. It belongs to one index: drop both together. */
export class Scanner {
  private usualAccess?: number;
  private readonly access: Map<BytePath, number>;
  private readonly ignored: Set<BytePath>;
  /** Whether git ignores the paths that the last scan met outside the index. A directory's key ends in a slash. */
  private verdicts = new Map<BytePath, boolean>();
  /** The change times of files that had only just changed at the last scan. */
  private recent = new Map<BytePath, number>();
  /** The `.git` of each nested repository. A directory is walked only once, so they are remembered. */
  private readonly repositories: Set<BytePath>;
  private readonly ownState: BytePath;

  /** What is `tracked` counts as not ignored. */
  constructor(
    private readonly workspace: Workspace,
    private readonly shadow: Shadow,
    private readonly disk: Disk,
    private readonly tracked: TrackedPaths,
    readonly folders: Folders,
    known?: Details,
  ) {
    this.usualAccess = known?.usualAccess;
    this.access = new Map(known?.access);
    this.ignored = new Set(known?.ignored);
    this.repositories = new Set([...(known?.skipped.keys() ?? [])].filter((path) => path.endsWith('/.git')));
    this.ownState = toBytePath(relative(shadow.root, realPath(workspace.home)));
  }

  async scan(): Promise<Scan> {
    const started = Date.now();
    const [changed, { others: fresh, changed: folders }] = await Promise.all([
      this.shadow.git(['diff-files', '--name-only', '-z']).then(splitPaths),
      this.folders.scan(),
    ]);
    const pass: Pass = { files: new Map(), directories: new Map(), removed: [], skipped: new Map(), bytes: 0 };
    if ([...changed, ...fresh].some((path) => /(^|\/)\.gitignore$/.test(path))) this.verdicts.clear();

    const reported = new Set([...changed, ...(await this.misspelt(fresh))]);
    const missed = [...this.recent].filter(([path, at]) => !reported.has(path) && this.disk.stat(path)?.ctimeMs !== at);
    // Taking an entry out first makes git read the file again.
    for (const [path] of missed) pass.removed.push(path);
    for (const [at, path] of [...reported, ...missed.map(([path]) => path)].entries()) {
      await breathe(at);
      const stats = this.disk.find(path);
      if (stats?.isDirectory()) fresh.push(path);
      else if (stats && this.take(pass, path, stats, this.ignored.has(path))) continue;
      pass.removed.push(path);
      this.access.delete(path);
      this.ignored.delete(path);
    }
    await this.walk(pass, fresh);
    this.folders.update(pass.files.keys(), pass.removed);
    for (const path of this.repositories) {
      if (this.disk.stat(path)) pass.skipped.set(path, { reason: 'nested repository', stamp: '' });
      else this.repositories.delete(path);
    }

    const times = [...this.recent, ...[...pass.files].map(([path, stats]) => [path, stats.ctimeMs] as const)];
    this.recent = new Map(times.filter(([, at]) => at > started - RECENT_MS));
    return { files: [...pass.files.keys()], removed: pass.removed, details: this.describe(pass, folders) };
  }

  /** The index's paths that differ only in case from new ones. The disk still answers to them, so git sees no change. */
  private async misspelt(fresh: readonly BytePath[]): Promise<BytePath[]> {
    const unknown = fresh.filter(
      (path) => !this.verdicts.has(path) && !this.verdicts.has(`${path}/`) && !isUnseen(path),
    );
    if (unknown.length === 0 || !this.disk.spelling.ignoresCase) return [];
    const folded = new Set(unknown.map(foldCase));
    const indexed = splitPaths(await this.shadow.git(['ls-files', '-z']));
    return indexed.filter((path) => isBeneath(foldCase(path), folded) && !this.disk.find(path));
  }

  /** New directories are walked a level at a time, so that git is asked about many paths at once. */
  private async walk(pass: Pass, start: readonly BytePath[]): Promise<void> {
    const verdicts = new Map<BytePath, boolean>();
    // A worktree of this repository that lies inside it, as an agent's own may, has checkpoints of its own.
    const inside = start.length > 0 ? linkedWorktrees(this.workspace.project) : [];
    const worktrees = new Set(inside.map(({ root }) => toBytePath(relative(this.shadow.root, root))));
    for (let level = start; level.length > 0; ) {
      this.requireRoom(pass, level.length);
      const found: [BytePath, Stats, key: BytePath][] = [];
      for (const [at, path] of level.entries()) {
        await breathe(at);
        if (path.endsWith('/.git')) this.repositories.add(path);
        const stats = this.isUnseen(path) ? undefined : this.disk.stat(path);
        if (stats) found.push([path, stats, stats.isDirectory() ? `${path}/` : path]);
      }
      const unknown = found.filter(([path, , key]) => !this.verdicts.has(key) && !this.tracked.has(path));
      const ignoredNow = await this.shadow.findIgnored(unknown.map(([path]) => path));

      const next: BytePath[] = [];
      for (const [at, [path, stats, key]] of found.entries()) {
        await breathe(at);
        const ignored = this.verdicts.get(key) ?? ignoredNow.has(path);
        if (!stats.isDirectory() && this.take(pass, path, stats, ignored)) continue;
        verdicts.set(key, ignored);
        if (!stats.isDirectory()) continue;
        if (worktrees.has(path)) {
          pass.skipped.set(path, { reason: 'nested repository', stamp: '' });
          continue;
        }
        const children = ignored ? undefined : this.disk.list(path);
        if (children) pass.directories.set(path, stats);
        else pass.skipped.set(path, { reason: ignored ? 'ignored directory' : 'unreadable', stamp: stampOf(stats) });
        for (const child of children ?? []) next.push(child);
      }
      level = next;
    }
    this.verdicts = verdicts;
    this.requireRoom(pass, 0);
  }

  /** Whether the file is to be stored. */
  private take(pass: Pass, path: BytePath, stats: Stats, ignored: boolean): boolean {
    if (!stats.isFile() && !stats.isSymbolicLink()) return false;
    // The checks rewrite these in every turn, where they would pass for somebody's work.
    if (ignored && isToolCache(path)) return false;
    const cap = ignored ? MAX_IGNORED_BYTES : this.workspace.settings.checkpoints.max_file_mb * MEGABYTE;
    const plainlyReadable = stats.isSymbolicLink() || (stats.mode & 0o444) === 0o444;
    let reason: Skipped['reason'] | undefined;
    if (stats.size > cap) reason = ignored ? 'large ignored file' : 'large file';
    else if (!plainlyReadable && !this.disk.allows(path, constants.R_OK)) reason = 'unreadable';
    if (reason) pass.skipped.set(path, { reason, stamp: stampOf(stats) });
    else {
      pass.files.set(path, stats);
      pass.bytes += stats.size;
      if (ignored) this.ignored.add(path);
    }
    return !reason;
  }

  private requireRoom(pass: Pass, pending: number): void {
    const { max_files, max_tree_mb } = this.workspace.settings.checkpoints;
    const tooMany = pass.files.size + pending > max_files;
    if (!tooMany && pass.bytes <= max_tree_mb * MEGABYTE) return;
    const [size, name] = tooMany ? [`${max_files} files`, 'max_files'] : [`${max_tree_mb} MB`, 'max_tree_mb'];
    throw new SetupError(
      `No checkpoints, so no undo: this project has over ${size}. Add its bulk to .gitignore, or raise checkpoints.${name}.`,
    );
  }

  private describe({ files, directories, removed, skipped }: Pass, folders: ReadonlyMap<BytePath, Stats>): Details {
    this.usualAccess ??= commonestAccess(files.values());
    const { usualAccess } = this;
    const note = (key: BytePath, stats: Stats | undefined): void => {
      if (!stats) return;
      const bits = stats.mode & 0o7777;
      if (stats.isSymbolicLink() || bits === defaultAccess(usualAccess, modeOf(stats))) this.access.delete(key);
      else this.access.set(key, bits);
    };
    for (const [path, stats] of files) note(path, stats);
    for (const key of this.access.keys())
      if (key.endsWith('/') && !this.folders.has(key.slice(0, -1))) this.access.delete(key);
    for (const [path, stats] of [...folders, ...directories]) note(`${path}/`, stats);

    const filled = parentsOfAll(files.keys());
    const holdsFiles = (path: BytePath): boolean => {
      if (filled.has(path)) return true;
      const stats = this.isUnseen(path) || skipped.has(path) ? undefined : this.disk.stat(path);
      if (!stats?.isDirectory()) return Boolean(stats?.isFile() || stats?.isSymbolicLink());
      return this.disk.list(path)?.some(holdsFiles) ?? true;
    };
    const emptied = [...parentsOfAll(removed)].filter(
      (path) => this.disk.find(path)?.isDirectory() && !holdsFiles(path),
    );
    for (const path of emptied) note(`${path}/`, this.disk.stat(path));
    const bare = [...emptied, ...[...directories.keys()].filter((path) => !filled.has(path))];
    // Reckoner makes these for its memory, in the middle of a turn.
    const bareDirectories = new Set(bare.filter((path) => path !== '.reckoner' && path !== '.pi'));
    return { usualAccess, access: new Map(this.access), bareDirectories, ignored: new Set(this.ignored), skipped };
  }

  private isUnseen(path: BytePath): boolean {
    return path === this.ownState || isUnseen(path);
  }
}

function stampOf({ size, mtimeMs }: Stats): string {
  return `${size}:${mtimeMs}`;
}

function commonestAccess(files: Iterable<Stats>): number {
  const tally = new Map([[0o644, 0]]);
  for (const stats of files) {
    if (modeOf(stats) === MODES.file) tally.set(stats.mode & 0o666, (tally.get(stats.mode & 0o666) ?? 0) + 1);
  }
  return [...tally].reduce((best, entry) => (entry[1] > best[1] ? entry : best))[0];
}
