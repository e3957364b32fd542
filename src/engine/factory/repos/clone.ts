import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { foldersOf } from '../../languages/registry.ts';
import { messageOf, SetupError } from '../../platform/errors.ts';
import type { Git } from '../../platform/git.ts';
import { commitOf } from '../../platform/git.ts';
import { whileLocked } from '../../platform/lock.ts';
import { locateProject } from '../../platform/project.ts';
import { redact } from '../../platform/redact.ts';
import { clip, oneLine } from '../../platform/text.ts';
import type { Workspace } from '../../platform/workspace.ts';
import type { Database } from '../state/database.ts';
import type { Repo } from '../state/records.ts';
import { isLocal } from './address.ts';
import { type Author, bareGit, fetchFrom, NO_NESTED_FETCH } from './git.ts';

/** Notes of pipelines and gates. They are kept with the task's logs. */
export const NOTE_FOLDERS = ['.pas', '.foundry/runs'];

/** What Reckoner and its predecessors keep in a worktree. */
export const OWN_FOLDERS = [...NOTE_FOLDERS, '.reckoner/memory', '.reckoner/reflections', '.pi/memory'];

/** What a task leaves around that never belongs in a pull request. Files that are tracked are not affected. */
const EXCLUDED = [
  ...OWN_FOLDERS.map((folder) => `/${folder}/`),
  // Without a slash, since a folder of packages may be a link.
  ...foldersOf('packages', 'caches'),
];

/** Names the last commit whose files are all in the clone. */
const FILLED = 'refs/reckoner/filled';

export const remoteRef = (branch: string, remote = 'origin'): string => `refs/remotes/${remote}/${branch}`;

/** Fetches, and changes to the list of worktrees, go one at a time: git does not order them itself. */
export function withRepoLock<T>(
  database: Database,
  name: string,
  work: () => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  return whileLocked(join(database.places.locks, `repo-${name.toLowerCase()}`), work, signal);
}

/** Who a task's commits are by: whom the settings name, else the user of this git `config`, else Reckoner. */
export function authorOf({ settings }: Workspace, config?: ReadonlyMap<string, string>): Author {
  const own = [config?.get('user.name'), config?.get('user.email')];
  const [name, email] = settings.git.commit_author ? settings.git.commit_author.slice(0, -1).split(' <') : own;
  return name && email ? { name, email } : { name: 'Reckoner', email: 'reckoner@local' };
}

/** A git too old to be told not to would fetch from a shallow source without end. */
function refuseShallow(url: string): void {
  const path = url.replace(/^file:\/\//, '');
  if (!isLocal(url) || !existsSync(path)) return;
  const gitDir = existsSync(join(path, '.git')) ? locateProject(path).commonDir : path;
  if (!existsSync(join(gitDir ?? path, 'shallow'))) return;
  throw new SetupError(`${path} is a shallow clone, and a task needs the history. Run git fetch --unshallow there.`);
}

/** Whatever git's own defaults are, the objects must be of the origin's kind, and the sandbox mounts refs as files. */
async function createClone(git: Git, url: string): Promise<void> {
  const refs = await git(['ls-remote', '--', url, 'HEAD', 'refs/heads/*']).catch((error) => {
    throw unreachable(url, error);
  });
  const env = { GIT_DEFAULT_HASH: /^\w{64}\t/.test(refs) ? 'sha256' : 'sha1', GIT_DEFAULT_REF_FORMAT: 'files' };
  await git(['init', '--quiet', '--bare', '--template='], { env });
}

async function configure(git: Git, config: Readonly<Record<string, string>>): Promise<void> {
  for (const [key, value] of Object.entries(config)) await git(['config', '--replace-all', '--', key, value]);
}

/** Files are fetched from it only when they are needed. It is safe to repeat. */
export function addRemote(git: Git, remote: string, url: string): Promise<void> {
  return configure(git, {
    [`remote.${remote}.url`]: url,
    [`remote.${remote}.fetch`]: `+refs/heads/*:${remoteRef('*', remote)}`,
    [`remote.${remote}.promisor`]: 'true',
    [`remote.${remote}.partialCloneFilter`]: 'blob:none',
  });
}

/** Makes `path` a bare partial clone of `url`, with nothing fetched. It is safe to repeat. */
export async function configureClone(path: string, url: string, workspace: Workspace): Promise<void> {
  await mkdir(join(path, 'info'), { recursive: true, mode: 0o700 });
  const git = bareGit(path, workspace.env);
  if (!existsSync(join(path, 'HEAD'))) await createClone(git, url);
  const { name, email } = authorOf(workspace);
  const config = {
    'core.repositoryFormatVersion': '1',
    // Packing would remove the folder of refs that a running task's sandbox has mounted.
    'gc.packRefs': 'false',
    'user.name': name,
    'user.email': email,
  };
  await configure(git, config);
  await addRemote(git, 'origin', url);
  await writeFile(join(path, 'info', 'exclude'), `${EXCLUDED.join('\n')}\n`);
}

function unreachable(url: string, error: unknown): SetupError {
  const cause = clip(oneLine(messageOf(error)), 400).replace(/\.$/, '');
  return new SetupError(
    redact(`Cannot fetch ${url}: ${cause}. Check the address, and that git reaches it without a prompt.`),
  );
}

/** The branch that the origin's HEAD names, or else its only or most usual one. */
async function defaultBranchOf(git: Git, url: string, remote: string): Promise<string> {
  const refs = await git(['ls-remote', '--symref', remote, 'HEAD', 'refs/heads/*']);
  const branches = [...refs.matchAll(/^\w+\trefs\/heads\/(.+)$/gm)].map(([, name = '']) => name);
  const head = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(refs)?.[1];
  const branch = [head, 'main', 'master', branches[0]].find((name) => name && branches.includes(name));
  if (!branch) throw new SetupError(`${redact(url)} has no commits. Push a first one, and try again.`);
  return branch;
}

/** Fetches every branch and the files of the default one, which it returns. The caller holds the lock. */
export async function fetchAll(git: Git, url: string, remote = 'origin'): Promise<string> {
  try {
    refuseShallow(url);
    const branch = await defaultBranchOf(git, url, remote);
    await fetchFrom(git, remote, '--prune', '--force');
    await fill(git, await commitOf(git, remoteRef(branch, remote)), remote);
    return branch;
  } catch (error) {
    throw error instanceof SetupError ? error : unreachable(url, error);
  }
}

/** Fetches a commit's missing files in one request, so that tasks starting together do not each do it. */
export async function fill(git: Git, commit: string, remote = 'origin'): Promise<void> {
  const objects = await git(['rev-list', '--objects', '--no-object-names', '--missing=print', `${commit}^{tree}`]);
  const missing = objects.match(/(?<=^\?)\w+/gm);
  if (missing) {
    const fetch = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--stdin'];
    const options = { input: `${missing.join('\n')}\n`, env: NO_NESTED_FETCH };
    await git(['-c', 'fetch.negotiationAlgorithm=noop', ...fetch, remote], options);
  }
  await git(['update-ref', FILLED, commit]);
}

/** The newest commit that can be checked out without the network. */
export async function filledCommit(git: Git, branch: string): Promise<string> {
  return (await commitOf(git, FILLED)) || commitOf(git, remoteRef(branch));
}

/**
 * The tip of the default branch, as fetched no earlier than `since`. `known` is the `filledCommit`. The caller holds
 * the lock.
 */
export async function freshTip(
  database: Database,
  name: string,
  git: Git,
  known: string,
  since: number,
): Promise<{ branch: string; commit: string }> {
  const repo = database.repo(name);
  let branch = repo.defaultBranch;
  if (repo.syncedAt <= since) {
    refuseShallow(repo.url);
    const syncedAt = Date.now();
    const refspec = `+refs/heads/${branch}:${remoteRef(branch)}`;
    try {
      await fetchFrom(git, 'origin', refspec);
    } catch {
      // The default branch may have been renamed.
      branch = await fetchAll(git, repo.url);
    }
    database.updateRepo(name, { syncedAt, defaultBranch: branch });
  }
  const commit = await commitOf(git, remoteRef(branch));
  if (commit !== known) await fill(git, commit);
  return { branch, commit };
}

/**
 * Fetches what `base` names: a branch of the user's clone if that has one, or else a branch or tag of the `upstream`
 * or the origin. Without it, that is the default branch. `branch` is what the pull request goes to. The caller holds
 * the lock.
 */
export async function fetchBase(
  git: Git,
  repo: Repo,
  base?: string,
  clone?: string,
): Promise<{ branch: string; commit: string; unpushed: number }> {
  const { upstream } = repo;
  const remote = upstream ? 'upstream' : 'origin';
  const fallback = await fetchAll(git, upstream ?? repo.url, remote);
  const name = base?.replace(new RegExp(`^${remote}/`), '') ?? fallback;
  const pushed = await commitOf(git, remoteRef(name, remote));
  const listed = clone && name === base ? await git(['ls-remote', clone, `refs/heads/${base}`]) : '';
  const [local = ''] = listed.split('\t', 1);
  if (clone && local && local !== pushed) {
    refuseShallow(clone);
    // An ordinary fetch is sent differences from old files, which this clone may lack.
    await git(['fetch-pack', '--quiet', '--no-progress', clone, `refs/heads/${base}`], { env: NO_NESTED_FETCH });
    await git(['update-ref', 'refs/reckoner/base', local]);
  }
  const known = pushed || remoteRef(fallback, remote);
  const unpushed = local ? Number(await git(['rev-list', '--count', local, '--not', known])) : 0;
  // A local branch that is only behind stands for the origin's.
  const commit = unpushed > 0 ? local : pushed || local || (await commitOf(git, `refs/tags/${base}`));
  if (!commit) throw new SetupError(`There is no branch or tag "${base}" to start from. Check the name, or push it.`);
  await fill(git, commit, remote);
  return { branch: pushed ? name : fallback, commit, unpushed };
}

export async function syncRepo(
  database: Database,
  repo: Repo,
  workspace: Workspace,
  signal: AbortSignal,
): Promise<{ branch: string; commit: string }> {
  const git = bareGit(repo.path, workspace.env, signal);
  const work = async () => {
    const syncedAt = Date.now();
    await configureClone(repo.path, repo.url, workspace);
    const branch = await fetchAll(git, repo.url);
    database.updateRepo(repo.name, { syncedAt, defaultBranch: branch });
    await git(['gc', '--auto', '--quiet']);
    return { branch, commit: await commitOf(git, remoteRef(branch)) };
  };
  return withRepoLock(database, repo.name, work, signal);
}
