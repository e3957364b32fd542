import { existsSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { SetupError } from '../../platform/errors.ts';
import { gitAt } from '../../platform/git.ts';
import { locateProject } from '../../platform/project.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { expandPath } from '../places.ts';
import type { Database } from '../state/database.ts';
import type { Repo } from '../state/records.ts';
import { addressKey, checkName, cleanAddress, isUrl, nameFrom, refuseSecret } from './address.ts';
import { addRemote, configureClone, fetchAll, withRepoLock } from './clone.ts';
import { bareGit } from './git.ts';
import { ownCloneOf } from './own-clone.ts';

export interface NewRepo {
  readonly address: string;
  readonly name?: string;
  readonly workingDir?: string;
  readonly setup?: string;
}

const originIn = (path: string, { env }: Workspace, remote = 'origin'): Promise<string> =>
  gitAt(path, env)(['config', '--local', '--get', `remote.${remote}.url`], { accept: [0, 1, 128] });

/** The top of the clone at a path that the user typed. */
export function cloneAt(path: string, { userHome, cwd }: Workspace): string {
  const full = expandPath(path, userHome, cwd);
  const project = existsSync(full) ? locateProject(full) : undefined;
  if (!project?.gitDir) throw new SetupError(`${full} is not a git clone. Give the path of one.`);
  return project.root;
}

/** Registers a repository and clones it. An address that is registered already gives that repository. */
export async function addRepo(
  database: Database,
  given: NewRepo,
  workspace: Workspace,
  signal: AbortSignal,
): Promise<Repo> {
  const url = cleanAddress(given.address, workspace, workspace.cwd);
  refuseSecret(url);
  const workingDir = given.workingDir && cloneAt(given.workingDir, workspace);
  const isSame = (repo: Repo): boolean => addressKey(repo.url) === addressKey(url);
  const name = checkName(given.name ?? database.repos().find(isSame)?.name ?? nameFrom(url));

  async function register(): Promise<Repo> {
    const known = database.findRepo(name);
    if (known && !isSame(known)) throw new SetupError(`"${name}" is already ${known.url}. Pick another with --name.`);
    if (known) {
      if (known.url !== url) await configureClone(known.path, url, workspace);
      database.updateRepo(name, { workingDir, setup: given.setup, url });
    } else {
      const [path, now] = [join(database.places.repos, `${name}.git`), Date.now()];
      const defaultBranch = await createClone(path, url, workspace, signal);
      const own = { workingDir: workingDir ?? null, localDir: null, upstream: null, setup: given.setup ?? null };
      database.addRepo({ name, url, path: realpathSync(path), defaultBranch, ...own, createdAt: now, syncedAt: now });
    }
    return database.repo(name);
  }
  return withRepoLock(database, name, register, signal);
}

/** Returns the default branch. A clone of the same address that is there already, such as reck's, is taken over. */
async function createClone(path: string, url: string, workspace: Workspace, signal: AbortSignal): Promise<string> {
  const existed = existsSync(path);
  const origin = existed ? await originIn(path, workspace) : '';
  if (origin && addressKey(origin) !== addressKey(url)) {
    throw new SetupError(`${path} is a clone of something else. Move it away, or pick another name with --name.`);
  }
  try {
    await configureClone(path, url, workspace);
    return await fetchAll(bareGit(path, workspace.env, signal), url);
  } catch (error) {
    if (!existed) await rm(path, { recursive: true, force: true });
    throw error;
  }
}

/** Whether a command's REPO is a path or a URL, which registers itself, rather than a name. */
export const isAddress = (target: string): boolean => /^[.~]|[/:]/.test(target);

/** The clone that an address names, unless it is a URL or a bare repository. */
export function cloneNamed(target: string, workspace: Workspace): string | undefined {
  const path = isUrl(target) ? undefined : cleanAddress(target, workspace, workspace.cwd);
  return path && !existsSync(join(path, 'objects', 'info')) ? cloneAt(path, workspace) : undefined;
}

/** The repository that a command names. A clone stands for its origin, or for itself if it has none. */
export async function resolveRepo(
  database: Database,
  target: string,
  workspace: Workspace,
  signal: AbortSignal,
): Promise<Repo> {
  if (!isAddress(target)) return database.repo(target);
  const localDir = cloneNamed(target, workspace);
  const origin = localDir && (await originIn(localDir, workspace));
  const address = cleanAddress(origin || localDir || target, workspace, localDir ?? workspace.cwd);

  let repo = database.repos().find(({ url }) => addressKey(url) === addressKey(address));
  if (!repo) {
    let name = nameFrom(address);
    const takenByOther = (): boolean => addressKey(database.findRepo(name)?.url ?? address) !== addressKey(address);
    for (let count = 2; takenByOther(); count++) name = `${nameFrom(address)}-${count}`;
    repo = await addRepo(database, { address, name }, workspace, signal);
  }
  if (localDir && repo.localDir !== localDir) database.updateRepo(repo.name, { localDir });
  return database.repo(repo.name);
}

/** Has a fork's tasks start from `given`, which is an address or a remote of the user's clone. Empty undoes that. */
export async function setUpstream(
  database: Database,
  repo: Repo,
  given: string,
  workspace: Workspace,
  signal: AbortSignal,
): Promise<Repo> {
  const clone = ownCloneOf(repo);
  const address = !given || isAddress(given) ? given : clone && (await originIn(clone, workspace, given));
  if (given && !address) throw new SetupError(`Your clone has no remote named "${given}". Give the upstream's URL.`);
  const url = address && cleanAddress(address, workspace, isAddress(given) ? workspace.cwd : (clone ?? workspace.cwd));
  const upstream = url && addressKey(url) !== addressKey(repo.url) ? url : null;
  if (upstream) {
    refuseSecret(upstream);
    const git = bareGit(repo.path, workspace.env, signal);
    const fetch = async (): Promise<void> => {
      await addRemote(git, 'upstream', upstream);
      await fetchAll(git, upstream, 'upstream').catch(async (error) => {
        if (repo.upstream) await addRemote(git, 'upstream', repo.upstream);
        else await git(['config', '--remove-section', 'remote.upstream']);
        throw error;
      });
    };
    await withRepoLock(database, repo.name, fetch, signal);
  }
  database.updateRepo(repo.name, { upstream });
  return database.repo(repo.name);
}

/** What removing a repository would destroy: worktrees, and branches that the origin does not have. */
export async function unsavedWork(database: Database, repo: Repo, { env }: Workspace): Promise<string[]> {
  const worktrees = database.tasks({ repo: repo.name }).filter(({ worktree }) => worktree && existsSync(worktree));
  if (!existsSync(repo.path)) return worktrees.map(({ id }) => `the worktree of ${id}`);
  const git = bareGit(repo.path, env);
  const unpushed = new Set((await git(['rev-list', '--branches', '--not', '--remotes'])).split('\n'));
  // The origin deletes a branch once its pull request is merged.
  const published = new Set(
    database.tasks({ repo: repo.name }).flatMap(({ prUrl, branch }) => (prUrl ? [branch] : [])),
  );
  const branches = (await git(['for-each-ref', '--format=%(objectname) %(refname:short)', 'refs/heads']))
    .split('\n')
    .map((line) => line.split(' '))
    .filter(([commit = '', branch]) => branch && unpushed.has(commit) && !published.has(branch));
  return [
    ...worktrees.map(({ id }) => `the worktree of ${id}`),
    ...branches.map(([, branch]) => `the branch ${branch}`),
  ];
}
