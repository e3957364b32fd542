import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Git } from '../../platform/git.ts';
import { commitOf, runGit } from '../../platform/git.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { type Author, authorVariables, bareGit } from './git.ts';
import type { Worktree } from './worktree.ts';

// Git reads a worktree through filters and nested repositories that the task could have written. So whatever looks
// at its files runs in the task's own sandbox, and only work on objects and refs runs outside.

/** Ends the subject of a commit that only keeps work safe. The next save takes its place. */
export const UNFINISHED = ' (unfinished)';

const isUnfinished = (subject: string): boolean => subject.startsWith('reck: ') && subject.endsWith(UNFINISHED);

const HOOKS_TIMEOUT_MS = 20 * 60_000;

export interface Saved {
  readonly commit: string;
  readonly tree: string;
}

/** Runs git on a worktree's files, in the task's sandbox. */
export function gitInside({ root, gitDir }: Worktree, { env, confine }: Workspace): Git {
  const where = [`--git-dir=${gitDir}`, `--work-tree=${root}`];
  return async (args, options) =>
    (await runGit({ cwd: root, env, confine }, [...where, ...args], options)).toString().trim();
}

/** For each path that differs, the line that gives an index its entry in `from`. */
async function entriesOf(git: Git, from: string, to: string): Promise<Map<string, string>> {
  const changes = (await git(['diff-tree', '-r', '--no-renames', from, to])).matchAll(/^:(\d+) \d+ (\w+) .*?\t(.*)$/gm);
  return new Map([...changes].map(([, mode, blob, path = '']) => [path, `${mode} ${blob}\t${path}\n`]));
}

/** Stages the task's work and gives its tree. What the set-up wrote, and nobody has touched since, is not work. */
async function stage(worktree: Worktree, git: Git, inside: Git): Promise<string> {
  worktree.reclaim();
  const [, setup] = await Promise.all([inside(['add', '--all']), commitOf(git, worktree.setupRef)]);
  const tree = await inside(['write-tree']);
  if (!setup) return tree;
  const [written, touched] = await Promise.all([entriesOf(git, `${setup}^`, setup), entriesOf(git, setup, tree)]);
  const input = [...written].flatMap(([path, entry]) => (touched.has(path) ? [] : entry)).join('');
  await inside(['update-index', '--index-info'], { input });
  return inside(['write-tree']);
}

/** The tree of the work as it stands. The task's own index stays as the agent left it. */
export async function treeOf(worktree: Worktree, workspace: Workspace): Promise<string> {
  const inside = gitInside(worktree, workspace);
  const index = await inside(['write-tree']).catch(() => undefined);
  const tree = await stage(worktree, bareGit(worktree.repo.path, workspace.env), inside);
  if (index && index !== tree) await inside(['read-tree', '--reset', index]);
  return tree;
}

/** Notes what the set-up changed in a worktree that held nothing else, so that it stays out of the task's commits. */
export async function noteSetup(worktree: Worktree, workspace: Workspace): Promise<void> {
  const [git, inside] = [bareGit(worktree.repo.path, workspace.env), gitInside(worktree, workspace)];
  if (!(await inside(['status', '--porcelain', '--untracked-files=normal']))) return;
  const [tree, tip] = [await stage(worktree, git, inside), `refs/heads/${worktree.branch}`];
  await git(['update-ref', worktree.setupRef, await git(['commit-tree', '-p', tip, '-m', 'set-up', tree])]);
  await inside(['reset', '--quiet']);
}

/** The repositories inside a commit that `base` does not have as they are. */
export async function nestedRepositories(git: Git, base: string, commit: string): Promise<string[]> {
  return [...(await entriesOf(git, commit, base))].flatMap(([path, entry]) => (entry.startsWith('160000') ? path : []));
}

/** The commits to build on, so that none is lost if the agent left the branch. */
async function parentsOf(git: Git, tip: string, head: string): Promise<string[]> {
  if (!tip || !head || tip === head) return [tip || head];
  return (await git(['merge-base', '--independent', tip, head])).split('\n');
}

/** Commits the worktree as it stands to its branch, unless the branch has exactly that already. */
export async function saveWork(
  worktree: Worktree,
  workspace: Workspace,
  message: string,
  author: Author,
): Promise<Saved> {
  const ref = `refs/heads/${worktree.branch}`;
  const git = bareGit(worktree.repo.path, workspace.env);
  const inside = gitInside(worktree, workspace);
  const tree = await stage(worktree, git, inside);
  const head = await inside(['rev-parse', '--revs-only', 'HEAD']);
  const merging = await inside(['rev-parse', '--quiet', '--verify', 'MERGE_HEAD'], { accept: [0, 1] });
  if (!/^[0-9a-f]+$/.test(tree + head + merging)) throw new Error(`git gave no tree for ${worktree.root}.`);

  let parents = await parentsOf(git, await commitOf(git, ref), head);
  const describe = async (commit = '') =>
    (await git(['log', '-1', '--no-show-signature', '--format=%T%n%P%n%s', commit])).split('\n');
  let [parentTree, grandparents = '', subject = ''] = await describe(parents[0]);
  const provisional = parents.length === 1 && isUnfinished(subject);
  if (provisional && !(parentTree === tree && message.split('\n')[0] === subject)) {
    parents = grandparents.split(' ');
    [parentTree] = await describe(parents[0]);
  }

  // The agent has resolved a merge, and not committed it.
  if (merging && !parents.includes(merging)) parents.push(merging);

  const env = authorVariables(author);
  const create = ['commit-tree', ...parents.flatMap((parent) => ['-p', parent]), tree];
  const commit =
    parents.length === 1 && parentTree === tree ? (parents[0] as string) : await git(create, { input: message, env });
  await worktree.moveBranch(git, commit);
  worktree.pointAtBranch();
  if (merging) await inside(['merge', '--quit']);
  return { commit, tree };
}

/** Makes the unfinished commit that was just saved again, if there is one, with `git commit` and its hooks. */
export async function commitWithHooks(
  worktree: Worktree,
  workspace: Workspace,
  { message, hooks, signal }: { message: string; hooks: string; signal: AbortSignal },
): Promise<void> {
  const git = bareGit(worktree.repo.path, workspace.env);
  const tip = await git(['log', '-1', '--no-show-signature', '--format=%P%n%s', `refs/heads/${worktree.branch}`]);
  const [parent = '', subject = ''] = tip.split('\n');
  if (!isUnfinished(subject) || parent.includes(' ')) return;
  await worktree.moveBranch(git, parent);
  const commit = ['-c', `core.hooksPath=${hooks}`, 'commit', '--quiet', '--file=-'];
  await gitInside(worktree, workspace)(commit, { input: message, signal, timeoutMs: HOOKS_TIMEOUT_MS });
}

/** Why the worktree must stay, or `undefined` once git confirms that the branch has all of it. Any doubt throws. */
export async function whyUnsaved(worktree: Worktree, workspace: Workspace, base: string): Promise<string | undefined> {
  const [git, inside] = [bareGit(worktree.repo.path, workspace.env), gitInside(worktree, workspace)];
  const [tree, ref] = [await stage(worktree, git, inside), `refs/heads/${worktree.branch}`];
  const [tip = '', saved] = (await git(['rev-parse', ref, `${ref}^{tree}`])).split('\n');
  if (tip !== (await inside(['rev-parse', 'HEAD']))) return 'it is not on its branch';
  if (tree !== saved) return 'it has changes that are not committed';
  const status = ['status', '--porcelain=v2', '--untracked-files=normal', '--ignore-submodules=none'];
  const dirtySubmodule = existsSync(join(worktree.root, '.gitmodules')) && /^1 .. S/m.test(await inside(status));
  const nested = dirtySubmodule || (await nestedRepositories(git, base, tip)).length > 0;
  return nested ? 'it holds a nested repository, whose changes no branch has' : undefined;
}
