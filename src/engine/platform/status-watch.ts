import type { FSWatcher } from 'node:fs';
import { watch } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { codeOf } from './errors.ts';
import { openGit } from './git.ts';
import type { GitStatus } from './git-status.ts';
import { readGitStatus } from './git-status.ts';
import type { Workspace } from './workspace.ts';

/** An editor's save, or a git command, is a burst of changes. */
const SETTLE_MS = 100;
/** A program that writes without pause, such as a dev server, costs a status this often at most. */
const MIN_PAUSE_MS = 1000;
/** And git is kept to a tenth of the time, however long a status takes. */
const PAUSE_FACTOR = 10;
/**
 * Each watched folder takes one of the system's watches, which the user's editor needs too. The nearest to the root
 * come first. A change deeper than these shows when the user next types.
 */
const MAX_FOLDERS = 2000;

/** Follows the branch and the uncommitted files, whoever changes them. It never polls, so at rest it costs nothing. */
export class StatusWatch {
  /** While it is set, changes are only noted. */
  private paused = false;
  private stale = false;
  private reading?: Promise<void>;
  private timer?: NodeJS.Timeout;
  private nextAt = 0;
  private disposed = false;
  /** The folders that git tracks, until git's own files change. */
  private tracked?: readonly string[];
  private complete = true;
  private readonly watchers = new Map<string, FSWatcher>();

  /** Unless it `follows`, the status is read only when asked for. */
  constructor(
    private readonly workspace: Workspace,
    private readonly follows: boolean,
    private readonly onStatus: (status: GitStatus | undefined) => void,
  ) {}

  /** Reads the status now. Calls that come meanwhile share one more reading. */
  refresh(): Promise<void> {
    // In a task's worktree, git would run outside the sandbox on files that the agent controls.
    this.stale = !this.workspace.confine;
    this.reading ??= this.readWhileStale().finally(() => {
      this.reading = undefined;
    });
    return this.reading;
  }

  /** Reads it only if it may have changed unseen. */
  catchUp(): void {
    if (this.timer || (!this.complete && performance.now() > this.nextAt)) void this.refresh();
  }

  /** For the length of a turn, whose every edit would otherwise start git. */
  setPaused(paused: boolean): void {
    this.paused = paused;
    if (!paused && this.follows) void this.refresh();
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    clearTimeout(this.timer);
    await this.reading;
    for (const watcher of this.watchers.values()) watcher.close();
  }

  private async readWhileStale(): Promise<void> {
    while (this.stale && !this.disposed) {
      this.stale = false;
      clearTimeout(this.timer);
      this.timer = undefined;
      // What is wrong with git is for the checkpoints to report. Here the branch is only left out.
      await this.watchTracked().catch(() => {});
      const started = performance.now();
      const status = await readGitStatus(this.workspace).catch(() => undefined);
      const ended = performance.now();
      this.nextAt = ended + Math.max(MIN_PAUSE_MS, PAUSE_FACTOR * (ended - started));
      for (const path of status?.dirty ?? []) this.watch(join(this.workspace.project.root, dirname(`${path}.`)));
      this.onStatus(status);
    }
  }

  private async watchTracked(): Promise<void> {
    const { project, env } = this.workspace;
    if (!this.follows || !project.gitDir || this.tracked) return;
    this.watch(project.gitDir);
    this.watch(project.root);
    this.tracked = [];
    const git = await openGit({ cwd: project.root, env });
    this.tracked = (await git.raw(['ls-tree', '-d', '-r', '-z', '--name-only', 'HEAD'])).split('\0').filter(Boolean);
    const depth = (path: string): number => path.split('/').length;
    for (const folder of this.tracked.toSorted((a, b) => depth(a) - depth(b))) this.watch(join(project.root, folder));
  }

  private watch(folder: string): void {
    if (!this.follows || this.watchers.has(folder)) return;
    if (this.watchers.size >= MAX_FOLDERS) this.complete = false;
    else {
      try {
        const watcher = watch(folder, { persistent: false }, (_event, name) => this.changed(folder, name));
        this.watchers.set(
          folder,
          watcher.on('error', () => this.forget(folder)),
        );
      } catch (error) {
        // Any other error means that the system has no watches left.
        if (codeOf(error) !== 'ENOENT') this.complete = false;
      }
    }
  }

  private forget(folder: string): void {
    this.watchers.get(folder)?.close();
    this.watchers.delete(folder);
    this.tracked = undefined;
  }

  private changed(folder: string, name: string | null): void {
    const inGitDir = folder === this.workspace.project.gitDir;
    if (inGitDir) this.tracked = undefined;
    // A folder that is removed reports its own name. One made in its place needs a new watch.
    else if (name === basename(folder)) this.forget(folder);
    if ((this.paused && !inGitDir) || this.disposed) return;
    const wait = inGitDir ? SETTLE_MS : Math.max(SETTLE_MS, this.nextAt - performance.now());
    this.timer ??= setTimeout(() => void this.refresh(), wait).unref();
  }
}
