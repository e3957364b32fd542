import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { listPaths } from '../../checkpoints/paths.ts';
import { commitOf, fieldsOf, type Git, GitFailure, gitAt, onPaths } from '../../platform/git.ts';
import { count } from '../../platform/text.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { commitFiles } from '../commit.ts';
import { findConflictMarkers } from '../markers.ts';
import { mergeTrees } from '../merge.ts';
import type { WorktreeRecord } from '../record.ts';
import { operationIn, readUncommitted, workIn } from '../status.ts';
import type { Journal } from './journal.ts';
import type { Setback } from './setbacks.ts';
import { conflictSetback, hookSetback, shortName } from './setbacks.ts';

/** Git's exit code when a hook refuses. Its own troubles, such as a key that is locked, have another. */
const HOOK_REFUSED = 1;

/** A session's worktree, as a landing works on it. */
export class SessionWork {
  private readonly git: Git;
  private readonly root: string;
  private readonly gitDir: string;

  constructor(
    workspace: Workspace,
    private readonly record: WorktreeRecord,
    private readonly journal: Journal,
  ) {
    this.root = workspace.project.root;
    this.gitDir = workspace.project.gitDir ?? '';
    this.git = gitAt(this.root, workspace.env);
  }

  tip(): Promise<string> {
    return commitOf(this.git, 'HEAD');
  }

  /** Commits all that is uncommitted. `base` is the ref that the work will land on. */
  async commit(
    base: string,
    message: () => Promise<string>,
    report: (line: string) => void,
  ): Promise<Setback | undefined> {
    const operation = operationIn(this.gitDir);
    if (operation && operation !== 'merge')
      return { line: `Git is in the middle of a ${operation} in ${this.root}. Finish or abort it first.` };
    const conflicts = await this.unresolved(base);
    if (conflicts.length > 0) return conflictSetback(base, conflicts, false);
    const nested = await this.nestedWork();
    if (nested) return { line: nested };

    const text = operation ? this.mergeMessage(base) : await message();
    return this.journal.during({ root: this.root }, async (git) => {
      const carried = await this.keepCarriedOut(git, base, report);
      // A hook that reformats files fails, and passes the second time.
      return (await this.tryCommit(git, text, carried)) && this.tryCommit(git, text, carried);
    });
  }

  private async tryCommit(git: Git, message: string, carried: readonly string[]): Promise<Setback | undefined> {
    await git(['add', '--update']);
    const status = await readUncommitted(git);
    const work = new Set(workIn(status, carried));
    if (!operationIn(this.gitDir) && work.size === 0) return undefined;
    try {
      await commitFiles(git, { message, except: (path) => !work.has(path) });
      return undefined;
    } catch (error) {
      if (error instanceof GitFailure && error.exitCode === HOOK_REFUSED) return hookSetback(error.said);
      throw error;
    }
  }

  /** Merges the base into the worktree, so that the agent has what the landing saw. Conflicts stay in their files. False if there is new work to commit first. */
  async takeIn(base: string): Promise<boolean> {
    if (workIn(await readUncommitted(this.git), this.record.carried).length > 0) return false;
    const from = await this.tip();
    const { tree: to } = await mergeTrees(this.git, from, base);
    const merge = [
      'merge',
      '--quiet',
      '--ff',
      `--message=${this.mergeMessage(base)}`,
      '--no-autostash',
      '--no-overwrite-ignore',
      base,
    ];
    await this.journal.during({ root: this.root, checkout: { from, to } }, (git) =>
      git(merge).catch((error) => operationIn(this.gitDir) ?? Promise.reject(error)),
    );
    return true;
  }

  private mergeMessage(base: string): string {
    return `Merge branch '${shortName(base)}' into ${this.record.branch}`;
  }

  /** Conflicts that nobody has settled. An agent may have edited their files without telling git, or committed them as they were. */
  private async unresolved(base: string): Promise<string[]> {
    const { git, root } = this;
    const unmerged = new Set(fieldsOf(await git(['diff', '--name-only', '-z', '--diff-filter=U'])));
    // The merge wrote its message after its files.
    const mergedAt = lstatSync(join(this.gitDir, 'MERGE_MSG'), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    const untouched = [...unmerged].filter(
      (path) => (lstatSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? Infinity) <= mergedAt,
    );
    return [...new Set([...untouched, ...(await findConflictMarkers(git, base))])];
  }

  /** Why the work is not all where HEAD is, if it is not. */
  async leftBehind(base: string): Promise<string | undefined> {
    const { git, record, root } = this;
    const tip = await commitOf(git, `refs/heads/${record.branch}`);
    const behind = tip ? Number(await git(['rev-list', '--count', tip, '--not', 'HEAD', base, '--'])) : 0;
    return behind > 0
      ? `${root} has left its branch ${record.branch}, with ${count(behind, 'commit')} on it. Switch back to it there, merge it or delete it.`
      : undefined;
  }

  /** Git records a repository inside another as a bare pointer, so its files would not land. */
  private async nestedWork(): Promise<string | undefined> {
    const { untracked } = await readUncommitted(this.git);
    const stray = untracked.find((path) => path.endsWith('/'));
    if (stray)
      return `${stray} is a repository of its own, whose files cannot be committed. Delete its .git, ignore it or make it a submodule.`;
    const lines = fieldsOf(
      await this.git(['status', '--porcelain=v2', '-z', '--no-renames', '--ignore-submodules=none']),
    );
    const dirty = lines.map((line) => /^1 .. S.(?:M.|.U)(?: \S+){5} (.*)/s.exec(line)?.[1]).find(Boolean);
    return dirty && `The submodule ${dirty} has uncommitted changes. Commit them in ${join(this.root, dirty)} first.`;
  }

  /** Takes the files that came along out of the index and of the agent's commits, and returns all of them. */
  private async keepCarriedOut(git: Git, base: string, report: (line: string) => void): Promise<readonly string[]> {
    const { record } = this;
    const inBase = new Set(fieldsOf(await git(['ls-tree', '-r', '-z', '--name-only', base])));
    const carried = new Set(record.carried.filter((path) => !inBase.has(path)));
    if (carried.size === 0) return [];
    const log = ['log', '-z', '--format=', '--name-only', '--no-renames', '--no-show-signature', `${base}..HEAD`, '--'];
    const committed = [...new Set(fieldsOf(await git(log)))].filter((path) => carried.has(path));
    if (committed.length > 0) {
      const tips = [await this.tip(), await commitOf(git, 'MERGE_HEAD')].filter(Boolean);
      const fork = await git(['merge-base', base, ...tips]);
      await git(['merge', '--quit']);
      await git(['reset', '--quiet', '--soft', fork]);
      report(`The agent committed ${listPaths(committed)}, which must not land. Its commits become one, without that.`);
    }
    const staged = fieldsOf(await git(['ls-files', '-z'])).filter((path) => carried.has(path));
    if (staged.length > 0) await onPaths(git, ['rm', '--quiet', '--cached', '--force'], staged);
    return [...carried];
  }
}
