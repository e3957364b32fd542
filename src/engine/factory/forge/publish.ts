import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, SetupError } from '../../platform/errors.ts';
import { commitOf, type Git, gitAt } from '../../platform/git.ts';
import { redact } from '../../platform/redact.ts';
import { clip } from '../../platform/text.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { outwaitThrown, type Waiter } from '../passing-errors.ts';
import { isLocal } from '../repos/address.ts';
import { filtersIn } from '../repos/filters.ts';
import { bareGit, configOf } from '../repos/git.ts';
import { FORGE_WAITS, type Forge, reachesForge } from './gh.ts';
import { refuseLeaks } from './leaks.ts';
import { findPullRequest, openPullRequest, type Proposal, updatePullRequest } from './pull-request.ts';
import { proposalLink, siteOf } from './site.ts';

const MAX_TITLE = 120;

export interface Publication extends Omit<Proposal, 'owner'> {
  /** The top of a work tree, or a bare clone. The branch goes to its origin. */
  readonly directory: string;
  /** What was checked. The branch's tip unless given. */
  readonly commit?: string;
  /** The address of the repository to propose it to, where the origin is a fork. */
  readonly upstream?: string;
  /** The branch's pull request, if that is known. */
  readonly url?: string;
  /** The content filters that its commits were made with. Those of the directory unless given. */
  readonly filters?: readonly string[];
}

export interface Published {
  /** Of the pull request. Absent for an origin where gh opens none. */
  readonly url?: string;
  /** What the user should know or do, in a sentence or two. */
  readonly note?: string;
}

async function push(git: Git, branch: string, commit: string, waiter: Waiter): Promise<void> {
  const largeFiles = join(await git(['rev-parse', '--path-format=absolute', '--git-common-dir']), 'lfs', 'objects');
  const refspec = `${commit}:refs/heads/${branch}`;
  await outwaitThrown(waiter, FORGE_WAITS, async () => {
    // This is what the pre-push hook of Git LFS would do, had hooks run.
    if (existsSync(largeFiles)) await git(['lfs', 'push', 'origin', branch]);
    await git(['push', '--quiet', '--no-follow-tags', '--recurse-submodules=no', 'origin', refspec]);
  }).catch((error) => {
    throw new Error(`The push failed: ${messageOf(error).replace('git push failed: ', '')}`);
  });
}

/**
 * Pushes a branch, unless that would leak a secret, and opens its pull request or brings that up to date. It never
 * forces a push. The guardrails of `workspace` say which files are secret.
 */
export async function publishBranch(workspace: Workspace, given: Publication, waiter: Waiter): Promise<Published> {
  const { env } = workspace;
  const { directory, branch, base, upstream } = given;
  const git = (existsSync(join(directory, '.git')) ? gitAt : bareGit)(directory, env, waiter.signal);
  const [config, commit, pushedBefore, baseTip] = await Promise.all([
    configOf(git),
    commitOf(git, given.commit ?? `refs/heads/${branch}`),
    commitOf(git, `refs/remotes/origin/${branch}`),
    commitOf(git, `refs/remotes/${upstream ? 'upstream' : 'origin'}/${base}`),
  ]);
  const origin = config.get('remote.origin.url');
  if (!origin) throw new SetupError(`${directory} has no origin to push to. Add one: git remote add origin URL`);
  // Pushing nothing to a branch would delete it.
  if (!commit) throw new SetupError(`${directory} has no branch ${branch}. Check the name.`);
  const forge: Forge = { url: upstream ?? origin, env, signal: waiter.signal, onWait: waiter.onWait };
  await refuseLeaks(git, workspace, commit, given.filters ?? filtersIn(config), baseTip);
  await push(git, branch, commit, waiter);

  const site = isLocal(origin) ? undefined : await siteOf(origin, env);
  const note = site
    ? `Propose it at ${proposalLink(site, branch, base)}`
    : 'The origin is a folder, which has no pull requests.';
  const owner = upstream && site?.path.split('/', 1)[0];
  const proposal = { ...given, owner, title: clip(redact(given.title), MAX_TITLE), body: redact(given.body) };
  try {
    if (!given.url && !(await reachesForge(forge))) return { note };
    const url = given.url ?? (pushedBefore && (await findPullRequest(forge, proposal)));
    if (!url) return { url: await openPullRequest(forge, proposal) };
    const stale = (error: unknown): string => `The pull request has the new commits, but: ${messageOf(error)}`;
    return { url, note: await updatePullRequest(forge, url, proposal).catch(stale) };
  } catch (error) {
    if (!site && /known GitHub host|GH_HOST|gh auth login|not a git repository/.test(messageOf(error))) return { note };
    throw new Error(`The branch is pushed, but has no pull request yet. ${messageOf(error)}`);
  }
}
