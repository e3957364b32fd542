import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { listPaths, parentsOf, parentsOfAll } from '../../checkpoints/paths.ts';
import { readText } from '../../platform/files.ts';
import { commitOf, fieldsOf, type Git, gitAt } from '../../platform/git.ts';
import type { Env } from '../../platform/process.ts';
import { linkedWorktrees, locateProject } from '../../platform/project.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { listSubmodules } from '../checkout.ts';
import { isAncestor } from '../merge.ts';
import { operationIn, readUncommitted } from '../status.ts';
import type { Advance, Destination } from './land.ts';

/** The paths of a work tree that hold something uncommitted, ignored files too, where `files` would be written. */
async function inTheWay(root: string, env: Env, files: readonly string[]): Promise<string[]> {
  const git = gitAt(root, env);
  const [{ changed, untracked, ignored }, links] = await Promise.all([readUncommitted(git), listSubmodules(root, env)]);
  const [written, passed] = [new Set(files), parentsOfAll(files)];
  const found = [...changed, ...untracked, ...ignored].flatMap((listed) => {
    const path = listed.replace(/\/$/, '');
    // Git moves only a submodule's pointer, and leaves its files alone.
    if (links.some((link) => link.path === path)) return [];
    if (written.has(path) || parentsOf(path).some((parent) => written.has(parent))) return [path];
    if (!passed.has(path)) return [];
    if (listed === path) return [path];
    return files.filter((file) => file.startsWith(listed) && existsSync(join(root, file)));
  });
  return [...new Set(found)];
}

/** The branch that work lands on, and the work tree that has it checked out, if any has. */
export class BaseBranch implements Destination {
  readonly ref: string;
  private readonly git: Git;

  constructor(
    private readonly workspace: Workspace,
    readonly name: string,
  ) {
    this.ref = `refs/heads/${name}`;
    this.git = gitAt(workspace.project.root, workspace.env);
  }

  /** Empty if there is no such branch. */
  tip(): Promise<string> {
    return commitOf(this.git, this.ref);
  }

  /** Why it cannot take a change to these files now, if that is so. */
  async obstacle(files: readonly string[]): Promise<string | undefined> {
    const { project, env } = this.workspace;
    const gitDirs = [project.commonDir ?? '', ...linkedWorktrees(project).map(({ gitDir }) => gitDir)];
    const rebased = gitDirs.flatMap((dir) =>
      ['rebase-merge', 'rebase-apply'].map((name) => readText(join(dir, name, 'head-name'))),
    );
    if (rebased.some((ref) => ref?.trim() === this.ref))
      return `${this.name} is being rebased. Finish or abort that first.`;
    const root = await this.checkout();
    if (!root) return undefined;
    const operation = operationIn(locateProject(root).gitDir ?? '');
    if (operation) return `Git is in the middle of a ${operation} in ${root}. Finish or abort it first.`;
    const paths = await inTheWay(root, env, files);
    if (paths.length === 0) return undefined;
    return `Your uncommitted work in ${root} is in the way: ${listPaths(paths, 50)}. Commit, stash or move it first.`;
  }

  /** Moves it to a descendant of `from`, with the files of its checkout. False if it is no longer at `from`. */
  async advance({ from, to, journal }: Advance): Promise<boolean> {
    const reason = 'reckoner land';
    const { project } = this.workspace;
    const { ref, name } = this;
    const root = await this.checkout();
    if ((await this.tip()) !== from) return false;
    const step = { root: root ?? project.root, ref, checkout: root ? { from, to } : undefined };
    const flags = ['--quiet', '--ff-only', '--no-autostash', '--no-overwrite-ignore', '--no-stat'];
    const settings = ['-c', `branch.${name}.mergeOptions=`, '-c', 'submodule.recurse=false'];
    const args = root ? [...settings, 'merge', ...flags, to] : ['update-ref', '-m', reason, ref, to, from];
    try {
      await journal.during(step, (git) => git(args, { hooks: true, env: { GIT_REFLOG_ACTION: reason } }));
    } catch (error) {
      if ((await this.tip()) === from) throw error;
    }
    return isAncestor(this.git, to, await this.tip());
  }

  /** The top of the work tree that has it checked out. */
  async checkout(): Promise<string | undefined> {
    const fields = fieldsOf(await this.git(['worktree', 'list', '--porcelain', '-z']));
    const at = fields.indexOf(`branch ${this.ref}`);
    const listed = fields
      .slice(0, Math.max(at, 0))
      .findLast((field) => field.startsWith('worktree '))
      ?.slice('worktree '.length);
    if (!listed || !existsSync(listed)) return undefined;
    // Of a submodule, git lists the git directory in place of its files.
    return resolve(listed, await gitAt(listed, this.workspace.env)(['config', '--default=.', 'core.worktree']));
  }
}
