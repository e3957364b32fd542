import { existsSync, lstatSync, mkdirSync, realpathSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { readText } from '../../platform/files.ts';
import type { Git } from '../../platform/git.ts';
import { commitOf, gitAt } from '../../platform/git.ts';
import type { Env } from '../../platform/process.ts';
import type { Project } from '../../platform/project.ts';
import type { Database } from '../state/database.ts';
import type { Repo } from '../state/records.ts';
import { fetchBase, filledCommit, freshTip, withRepoLock } from './clone.ts';
import { copyPrivateAttributes } from './filters.ts';
import { bareGit } from './git.ts';
import { createView } from './view.ts';

/** The text of a short, ordinary file. A task may have put a link or a pipe in its place. */
function pointerIn(path: string): string | undefined {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size < 8192 ? readText(path) : undefined;
}

/** A file that is right is left alone, since the git of another task may be reading it. */
function replaceFile(path: string, text: string): void {
  if (pointerIn(path) === text) return;
  rmSync(path, { force: true, recursive: true });
  writeFileSync(path, text, { flag: 'wx' });
}

/** A linked worktree of a repository's bare clone. Its places are computed, never read from files in it. */
export class Worktree {
  readonly root: string;
  readonly gitDir: string;
  readonly project: Project;
  /** Names a commit of what the set-up wrote, if that was anything that git would see. */
  readonly setupRef: string;
  /** What its git takes for the bare clone. */
  private readonly view: string;

  /** Without a branch, its HEAD is detached. */
  constructor(
    private readonly database: Database,
    readonly repo: Repo,
    path: string,
    private readonly env: Env,
    readonly branch?: string,
  ) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    this.root = join(realpathSync(dirname(path)), basename(path));
    this.gitDir = join(repo.path, 'worktrees', basename(path));
    this.view = join(repo.path, 'views', basename(path));
    this.setupRef = `refs/reckoner/setup/${basename(path)}`;
    this.project = { root: this.root, mainRoot: this.root, gitDir: this.gitDir, commonDir: repo.path };
  }

  get exists(): boolean {
    return existsSync(this.root);
  }

  /** Checks out the default branch as fetched after `since`. Whatever was at the path is replaced. */
  async createFresh(since: number, signal: AbortSignal): Promise<{ branch: string; commit: string }> {
    const { database, repo } = this;
    const git = bareGit(repo.path, this.env, signal);
    if (repo.upstream) {
      const base = await withRepoLock(database, repo.name, () => fetchBase(git, repo), signal);
      await this.createAt(base.commit, signal);
      return base;
    }
    const known = await filledCommit(git, repo.defaultBranch);
    await this.register(git, known, signal);
    // The files of the last fetch are written while the new one is on the wire; then only the difference is left.
    const [tip, files] = await Promise.allSettled([
      withRepoLock(database, repo.name, () => freshTip(database, repo.name, git, known, since), signal),
      this.checkOut(known, signal),
    ]);
    if (tip.status === 'rejected') throw tip.reason;
    if (files.status === 'rejected') await this.checkOut(tip.value.commit, signal);
    else if (tip.value.commit !== known) await this.advance(known, tip.value.commit, signal);
    return tip.value;
  }

  /** Checks out a commit that the clone has whole. Whatever was at the path is replaced. */
  async createAt(commit: string, signal: AbortSignal): Promise<void> {
    await this.register(bareGit(this.repo.path, this.env, signal), commit, signal);
    await this.checkOut(commit, signal);
  }

  /** Checks the branch out again after its worktree was removed. */
  async restore(signal: AbortSignal): Promise<void> {
    const git = bareGit(this.repo.path, this.env, signal);
    const commit = await commitOf(git, `refs/heads/${this.branch}`);
    if (!commit) throw new Error(`Both the worktree and the branch ${this.branch} are gone. Start a new task.`);
    await this.createAt(commit, signal);
  }

  /** Fetches submodules with the user's credentials. Call it only before anything of a task's has run. */
  async addSubmodules(signal: AbortSignal): Promise<void> {
    if (!existsSync(join(this.root, '.gitmodules'))) return;
    await gitAt(
      this.root,
      this.env,
      signal,
    )(['-c', 'submodule.active=.', 'submodule', 'update', '--quiet', '--recursive']);
  }

  /** Puts back the files that tie it to its clone, and clears the locks of a git that was killed. */
  reclaim(): void {
    mkdirSync(this.gitDir, { recursive: true });
    replaceFile(join(this.root, '.git'), `gitdir: ${this.gitDir}\n`);
    replaceFile(join(this.gitDir, 'gitdir'), `${join(this.root, '.git')}\n`);
    createView(this.view, this.repo.path, this.gitDir);
    replaceFile(join(this.gitDir, 'commondir'), `${this.view}\n`);
    if (!pointerIn(join(this.gitDir, 'HEAD'))) this.pointAtBranch();
    this.unlock();
  }

  /** Writes a file of Reckoner's in its git directory, whatever the task has put there. */
  writeOwn(name: string, text: string): void {
    replaceFile(join(this.gitDir, name), text);
  }

  /** `git` is on the bare clone. */
  async moveBranch(git: Git, commit: string): Promise<void> {
    const ref = `refs/heads/${this.branch}`;
    // The log is the task's to write, and could be a link to any file.
    rmSync(join(this.repo.path, 'logs', ref), { force: true });
    await git(['update-ref', '--no-deref', ref, commit]);
  }

  pointAtBranch(): void {
    replaceFile(join(this.gitDir, 'HEAD'), `ref: refs/heads/${this.branch}\n`);
  }

  /** Runs `work` with HEAD on the branch, wherever the task had left it. The sandbox is drawn from HEAD. */
  async onBranch<T>(work: () => Promise<T>): Promise<T> {
    const path = join(this.gitDir, 'HEAD');
    const head = pointerIn(path);
    this.pointAtBranch();
    try {
      return await work();
    } finally {
      if (head) replaceFile(path, head);
    }
  }

  /** Deletes it, whatever it holds. The branch stays. */
  async discard(): Promise<void> {
    await rm(this.root, { recursive: true, force: true, maxRetries: 3 });
    await rm(join(this.repo.path, this.setupRef), { force: true });
    if (existsSync(this.gitDir))
      await withRepoLock(this.database, this.repo.name, () => rm(this.gitDir, { recursive: true, force: true }));
    await rm(this.view, { recursive: true, force: true });
  }

  private unlock(): void {
    const locks = ['index', 'HEAD'].map((name) => join(this.gitDir, name));
    if (this.branch) locks.push(join(this.repo.path, 'refs/heads', this.branch));
    for (const path of locks) rmSync(`${path}.lock`, { force: true });
  }

  private async register(git: Git, commit: string, signal: AbortSignal): Promise<void> {
    await this.discard();
    this.unlock();
    copyPrivateAttributes(this.repo);
    const head = this.branch ? ['--no-track', '-B', this.branch] : ['--detach'];
    const add = () => git(['worktree', 'add', '--quiet', '--no-checkout', ...head, this.root, commit]);
    await withRepoLock(this.database, this.repo.name, add, signal);
  }

  /** Moves a checkout that nothing has touched to another commit, reading only the files that differ. */
  private async advance(from: string, to: string, signal: AbortSignal): Promise<void> {
    // Git would hash again every file that was written in the same second as the index, in case it was edited.
    const later = new Date(Date.now() + 2000);
    utimesSync(join(this.gitDir, 'index'), later, later);
    const git = gitAt(this.root, this.env, signal, this.gitDir);
    await git(['read-tree', '-m', '-u', '--no-recurse-submodules', from, to]);
    await git(['update-ref', 'HEAD', to]);
  }

  private async checkOut(commit: string, signal: AbortSignal): Promise<void> {
    await gitAt(
      this.root,
      this.env,
      signal,
      this.gitDir,
    )(['reset', '--quiet', '--hard', '--no-recurse-submodules', commit]);
  }
}
