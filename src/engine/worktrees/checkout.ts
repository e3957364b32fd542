import { spawn } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, renameSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { commitOf, fieldsOf, gitAt } from '../platform/git.ts';
import type { Env } from '../platform/process.ts';
import { linkedWorktrees, locateProject, type Project } from '../platform/project.ts';

/** Where git-crypt and transcrypt keep their keys. They look in each worktree's own git directory. */
const FILTER_KEYS = ['git-crypt', 'crypt'];

const FROM_DISK = ['-c', 'protocol.file.allow=always'];

export interface CheckoutOrder {
  /** The user's work tree. */
  readonly origin: Project;
  readonly root: string;
  readonly commit: string;
  /** A new branch. Without one, HEAD is detached. */
  readonly branch?: string;
  readonly env: Env;
}

/** Makes a linked worktree of the user's clone, which has that clone's filters and sparse patterns. */
export async function addWorktree({ origin, root, commit, branch, env }: CheckoutOrder): Promise<void> {
  const head = branch ? ['--no-track', '-b', branch] : ['--detach'];
  mkdirSync(dirname(root), { recursive: true, mode: 0o700 });
  await gitAt(origin.root, env)(['worktree', 'add', '--quiet', '--no-checkout', ...head, root, commit]);
  const { gitDir = '' } = locateProject(root);
  for (const name of FILTER_KEYS) {
    const keys = join(origin.gitDir ?? '', name);
    if (existsSync(keys)) cpSync(keys, join(gitDir, name), { recursive: true });
  }
  await checkOut(root, commit, [origin.root], env);
}

/** Gives a worktree that holds no work the files of `commit`. Its submodules come from the first of `donors`. */
export async function checkOut(root: string, commit: string, donors: readonly string[], env: Env): Promise<void> {
  await gitAt(root, env)(['reset', '--quiet', '--hard', '--no-recurse-submodules', commit]);
  await addSubmodules(root, donors, env);
}

/** The submodules of a work tree, by name, whether or not they are checked out. */
export async function listSubmodules(root: string, env: Env): Promise<{ name: string; path: string }[]> {
  const file = join(root, '.gitmodules');
  if (!existsSync(file)) return [];
  const list = ['config', '--file', file, '--null', '--get-regexp', '^submodule\\..*\\.path$'];
  // Run from outside, so that git reads no settings that a confined task could have written.
  return fieldsOf(await gitAt('/', env)(list, { accept: [0, 1] })).map((entry) => {
    const [key = '', path = ''] = entry.split('\n');
    return { name: key.slice('submodule.'.length, -'.path'.length), path };
  });
}

/** Checks out the submodules that a donor has checked out, from that copy, so it needs no network and no login. */
async function addSubmodules(root: string, donors: readonly string[], env: Env): Promise<void> {
  for (const { name, path } of await listSubmodules(root, env)) {
    const sources = donors.map((donor) => join(donor, path)).filter((each) => existsSync(join(each, '.git')));
    const [source] = sources;
    const target = join(root, path);
    if (!source || !existsSync(target)) continue;
    if (existsSync(join(target, '.git'))) await gitAt(target, env)([...FROM_DISK, 'fetch', '--quiet', source, 'HEAD']);
    const fromSource = [...FROM_DISK, '-c', `submodule.${name}.url=${source}`, '-c', `submodule.${name}.active=true`];
    await gitAt(root, env)([...fromSource, 'submodule', 'update', '--quiet', '--checkout', '--no-fetch', '--', path]);
    const url = await gitAt(source, env)(['config', '--default=', 'remote.origin.url']);
    if (url) await gitAt(target, env)(['config', 'remote.origin.url', url]);
    await addSubmodules(target, sources, env);
  }
}

/** Deletes a worktree, whatever it holds. Unlike `git worktree prune`, it leaves alone those whose disk is away. `trashIn` is a lasting folder on its disk. */
export async function deleteWorktree(project: Project, root: string, trashIn = dirname(root)): Promise<void> {
  const own = linkedWorktrees(project).filter((each) => each.root === root);
  if (existsSync(root)) {
    // Deleting installed packages takes seconds, which nobody need wait for.
    const trash = mkdtempSync(join(trashIn, '.reckoner-removed-'));
    renameSync(root, join(trash, 'files'));
    spawn('rm', ['-rf', '--', trash], { cwd: '/', detached: true, stdio: 'ignore' })
      .on('error', () => {})
      .unref();
  }
  for (const { gitDir } of own) await rm(gitDir, { recursive: true, force: true, maxRetries: 3 });
}

/** Gives the user's submodules the commits that a worktree's are at, which may exist nowhere else. */
export async function keepSubmoduleCommits(root: string, origin: string, env: Env): Promise<void> {
  for (const { path } of await listSubmodules(root, env)) {
    const [own, users] = [join(root, path), join(origin, path)];
    if (![own, users].every((each) => existsSync(join(each, '.git')))) continue;
    const tip = await commitOf(gitAt(own, env), 'HEAD');
    const git = gitAt(users, env);
    if (!(await commitOf(git, tip)))
      await git([...FROM_DISK, 'fetch', '--quiet', '--no-recurse-submodules', own, `HEAD:refs/reckoner/landed/${tip}`]);
    await keepSubmoduleCommits(own, users, env);
  }
}
