import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { foldersOf } from '../../languages/registry.ts';
import { messageOf, SetupError } from '../../platform/errors.ts';
import { whileLocked } from '../../platform/lock.ts';
import { redact } from '../../platform/redact.ts';
import { clip, oneLine } from '../../platform/text.ts';
import type { Workspace } from '../../platform/workspace.ts';
import type { Database } from '../state/database.ts';
import type { Repo } from '../state/records.ts';
import { bareGit, commitOf, type Git } from './git.ts';

/** Notes of pipelines and gates. They are kept with the task's logs. */
export const NOTE_FOLDERS = ['.pas', '.foundry/runs'];

/** What a task leaves around that never belongs in a pull request. Files that are tracked are not affected. */
const EXCLUDED = [
  ...[...NOTE_FOLDERS, '.reckoner/memory', '.reckoner/reflections', '.pi/memory'].map((folder) => `/${folder}/`),
  // Without a slash, since a folder of packages may be a link.
  ...foldersOf('packages', 'caches'),
];

/** Names the last commit whose files are all in the clone. */
const FILLED = 'refs/reckoner/filled';

export const upstreamOf = (branch: string): string => `refs/remotes/origin/${branch}`;

/** Fetches, and changes to the list of worktrees, go one at a time: git does not order them itself. */
export function withRepoLock<T>(
  database: Database,
  name: string,
  work: () => Promise<T>,
  signal?: AbortSignal,
): Promise<T> {
  return whileLocked(join(database.places.locks, `repo-${name.toLowerCase()}`), work, signal);
}

export function authorOf({ settings }: Workspace): { name: string; email: string } {
  const [name = '', email = ''] = settings.git.commit_author.slice(0, -1).split(' <');
  return { name, email };
}

/** Makes `path` a bare partial clone of `url`, with nothing fetched. It is safe to repeat. */
export async function configureClone(path: string, url: string, workspace: Workspace): Promise<void> {
  await mkdir(join(path, 'info'), { recursive: true, mode: 0o700 });
  const git = bareGit(path, workspace.env);
  if (!existsSync(join(path, 'HEAD'))) await git(['init', '--quiet', '--bare', '--template=']);
  const { name, email } = authorOf(workspace);
  const config = {
    'core.repositoryFormatVersion': '1',
    'remote.origin.url': url,
    'remote.origin.fetch': `+refs/heads/*:${upstreamOf('*')}`,
    'remote.origin.promisor': 'true',
    'remote.origin.partialCloneFilter': 'blob:none',
    // Packing would remove the folder of refs that a running task's sandbox has mounted.
    'gc.packRefs': 'false',
    'user.name': name,
    'user.email': email,
  };
  for (const [key, value] of Object.entries(config)) await git(['config', '--replace-all', '--', key, value]);
  await writeFile(join(path, 'info', 'exclude'), `${EXCLUDED.join('\n')}\n`);
}

function unreachable(url: string, error: unknown): SetupError {
  const cause = clip(oneLine(messageOf(error)), 400).replace(/\.$/, '');
  return new SetupError(
    redact(`Cannot fetch ${url}: ${cause}. Check the address, and that git reaches it without a prompt.`),
  );
}

/** The branch that the origin's HEAD names, or else its only or most usual one. */
async function defaultBranchOf(git: Git, url: string): Promise<string> {
  const refs = await git(['ls-remote', '--symref', 'origin', 'HEAD', 'refs/heads/*']);
  const branches = [...refs.matchAll(/^\w+\trefs\/heads\/(.+)$/gm)].map(([, name = '']) => name);
  const head = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(refs)?.[1];
  const branch = [head, 'main', 'master', branches[0]].find((name) => name && branches.includes(name));
  if (!branch) throw new SetupError(`${redact(url)} has no commits. Push a first one, and try again.`);
  return branch;
}

/** Fetches every branch and the files of the default one, which it returns. The caller holds the lock. */
export async function fetchAll(git: Git, url: string): Promise<string> {
  try {
    const branch = await defaultBranchOf(git, url);
    await git(['fetch', '--quiet', '--prune', '--force', '--no-recurse-submodules', 'origin']);
    await fill(git, await commitOf(git, upstreamOf(branch)));
    return branch;
  } catch (error) {
    throw error instanceof SetupError ? error : unreachable(url, error);
  }
}

/** Fetches a commit's missing files in one request, so that tasks starting together do not each do it. */
async function fill(git: Git, commit: string): Promise<void> {
  const objects = await git(['rev-list', '--objects', '--no-object-names', '--missing=print', `${commit}^{tree}`]);
  const missing = objects.match(/(?<=^\?)\w+/gm);
  if (missing) {
    const fetch = ['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--no-recurse-submodules', '--stdin'];
    await git(['-c', 'fetch.negotiationAlgorithm=noop', ...fetch, 'origin'], { input: `${missing.join('\n')}\n` });
  }
  await git(['update-ref', FILLED, commit]);
}

/** The newest commit that can be checked out without the network. */
export async function filledCommit(git: Git, branch: string): Promise<string> {
  return (await commitOf(git, FILLED)) || commitOf(git, upstreamOf(branch));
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
    const syncedAt = Date.now();
    const refspec = `+refs/heads/${branch}:${upstreamOf(branch)}`;
    try {
      await git(['fetch', '--quiet', '--no-write-fetch-head', '--no-recurse-submodules', 'origin', refspec]);
    } catch {
      // The default branch may have been renamed.
      branch = await fetchAll(git, repo.url);
    }
    database.updateRepo(name, { syncedAt, defaultBranch: branch });
  }
  const commit = await commitOf(git, upstreamOf(branch));
  if (commit !== known) await fill(git, commit);
  return { branch, commit };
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
    return { branch, commit: await commitOf(git, upstreamOf(branch)) };
  };
  return withRepoLock(database, repo.name, work, signal);
}
