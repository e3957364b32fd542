import { existsSync, mkdirSync, realpathSync, rmSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { listPaths } from '../checkpoints/paths.ts';
import { SetupError } from '../platform/errors.ts';
import { commitOf, type Git, gitAt } from '../platform/git.ts';
import { readHead } from '../platform/head.ts';
import { expandHome } from '../platform/home.ts';
import { withLock } from '../platform/lock.ts';
import { directoryKey, locateProject } from '../platform/project.ts';
import { loadSettings } from '../platform/settings/load.ts';
import { clip, count, oneLine } from '../platform/text.ts';
import type { Workspace } from '../platform/workspace.ts';
import { stateDirectory } from '../verify/state.ts';
import { addWorktree, deleteWorktree } from './checkout.ts';
import { environmentIn } from './environment.ts';
import { bringIncluded, ENV_FILES } from './included.ts';
import { isAncestor } from './merge.ts';
import { freePort } from './port.ts';
import { install, type Progress, readDonor } from './prepare.ts';
import { type WorktreeRecord, worktreeFile } from './record.ts';
import { readUncommitted, workIn } from './status.ts';

export interface WorktreeOrder extends Progress {
  /** Names for it and its branch, of which it takes the first that is free. */
  readonly names: Iterable<string>;
  /** Where it starts, in place of HEAD. */
  readonly base?: string;
}

export interface NewWorktree {
  readonly name: string;
  readonly record: WorktreeRecord;
  /** In the folder that answers to the user's own. */
  readonly workspace: Workspace;
  /** It has the very files and packages of the user's tree. */
  readonly isLikeOrigin: boolean;
  /** What the user must know before they rely on it. */
  readonly warnings: readonly string[];
}

/** The workspace of a worktree of `user`'s project, at its top or in the folder `inside` it. */
export function enterWorktree(
  user: Workspace,
  record: Pick<WorktreeRecord, 'root' | 'origin' | 'port'>,
  inside = '',
): Workspace {
  const { root } = record;
  const cwd = existsSync(join(root, inside)) ? join(root, inside) : root;
  const home = user.env.RECKONER_HOME ? { RECKONER_HOME: user.home } : {};
  const env = { ...environmentIn(user.env, record), ...home, PWD: cwd };
  return { ...user, cwd, env, project: locateProject(root), settings: loadSettings(user.home, root) };
}

/** The commit to start from, and the branch that the work will land on, if that is clear. */
async function startOf(user: Workspace, git: Git, ref: string | undefined): Promise<{ commit: string; base?: string }> {
  const head = await readHead(user);
  if (ref === undefined) {
    if (head.commit) return { commit: head.commit, base: head.branch };
    throw new SetupError(
      'A worktree starts from a commit, and this repository has none yet. Commit, or leave out --worktree.',
    );
  }
  const local = await commitOf(git, `refs/heads/${ref}`);
  if (local) return { commit: local, base: ref };
  const commit = !ref.startsWith('-') && (await commitOf(git, ref));
  if (!commit)
    throw new SetupError(
      `There is no branch or commit "${clip(oneLine(ref), 100)}". Fetch it, or choose another --base.`,
    );
  const isRemote = await commitOf(git, `refs/remotes/${ref}`);
  const namesake = ref.slice(ref.indexOf('/') + 1);
  if (isRemote) return { commit, base: (await commitOf(git, `refs/heads/${namesake}`)) ? namesake : undefined };
  return { commit, base: head.commit && (await isAncestor(git, commit, head.commit)) ? head.branch : undefined };
}

async function choosePlace(
  user: Workspace,
  git: Git,
  names: Iterable<string>,
): Promise<Record<'name' | 'root' | 'branch', string>> {
  const { home, userHome, project, settings } = user;
  const folder = join(
    resolve(home, expandHome(settings.general.worktrees_dir || 'worktrees', userHome)),
    directoryKey(project.mainRoot),
  );
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const prefix = settings.git.pr_prefix;
  const branches = (await git(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads']))
    .toLowerCase()
    .split('\n');
  let branch = '';
  for (const name of names) {
    // Git allows a branch no two dots, no dot or `.lock` at its end, and no other branch for a folder.
    branch = `${prefix}${branches.includes(prefix.toLowerCase()) ? '-' : '/'}${name.replace(/\.(?=\.|$|lock$)/g, '-')}`;
    const root = join(realpathSync(folder), name);
    const isTaken = branches.some((each) => `${each}/`.startsWith(`${branch.toLowerCase()}/`));
    if (!isTaken && !existsSync(root)) return { name, root, branch };
  }
  throw new SetupError(`The branch ${branch} or its worktree exists already. Choose another --name.`);
}

/** Makes a branch and a worktree in which the project's checks can run. If it throws, nothing of them is left. */
export async function createWorktree(user: Workspace, order: WorktreeOrder): Promise<NewWorktree> {
  const { home, project, env } = user;
  if (!project.gitDir)
    throw new SetupError(
      'A worktree needs git, and this folder is not in a repository. Run git init and commit, or leave out --worktree.',
    );
  const git = gitAt(project.root, env);
  const [{ commit, base }, donor] = await Promise.all([startOf(user, git, order.base), readDonor(project.root, env)]);
  const made = await withLock(join(home, 'locks', `worktrees-${directoryKey(project.mainRoot)}`), async () => {
    const place = await choosePlace(user, git, order.names);
    mkdirSync(place.root);
    return place;
  });
  const { name, root, branch } = made;
  try {
    await addWorktree({ origin: project, root, commit, branch, env });
    const brought = await bringIncluded(donor, root, env, ENV_FILES);
    const place = { root, origin: project.root, port: await freePort(home) };
    // An earlier worktree of this name may have left failures behind.
    rmSync(stateDirectory(enterWorktree(user, place)), { recursive: true, force: true });
    const { failure, reinstalled } = await install(enterWorktree(user, place), project.root, [donor], order);
    const { untracked } = await readUncommitted(gitAt(root, env));
    const carried = [...new Set([...brought, ...untracked])];
    const builtOn = base && (await git(['merge-base', `refs/heads/${base}`, commit], { accept: [0, 1] }));
    const record = { ...place, branch, base, builtOn, carried, readyAt: Date.now() };
    await worktreeFile(home, root).writeDurably(record);

    const left = workIn(donor, brought).filter((path) => !path.startsWith('.reckoner/'));
    const warnings = [
      failure && `The set-up failed: ${failure}. Checks may lack their packages until it succeeds in ${root}.`,
      left.length > 0 &&
        `The worktree lacks your uncommitted changes to ${count(left.length, 'file')}: ${listPaths(left)}.`,
    ];
    const workspace = enterWorktree(user, record, relative(project.root, realpathSync(user.cwd)));
    const isLikeOrigin = !failure && !reinstalled && left.length === 0 && commit === (await readHead(user)).commit;
    return { name, record, workspace, isLikeOrigin, warnings: warnings.filter((line) => typeof line === 'string') };
  } catch (error) {
    await deleteWorktree(project, root);
    await git(['update-ref', '-d', `refs/heads/${branch}`, commit], { accept: [0, 1] });
    throw error;
  }
}
