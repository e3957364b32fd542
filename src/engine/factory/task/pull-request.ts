import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../platform/errors.ts';
import { clip } from '../../platform/text.ts';
import { subjectOf } from '../../worktrees/convention.ts';
import { isLocal } from '../repos/address.ts';
import { gh, reachesForge } from '../repos/forge.ts';
import { conventionIn } from './commits.ts';
import type { TaskRun } from './task-run.ts';

const MAX_TITLE = 120;

export async function pushBranch({ git, repo, task }: TaskRun, commit: string): Promise<void> {
  try {
    // This is what the pre-push hook of Git LFS would do, had hooks run.
    if (existsSync(join(repo.path, 'lfs', 'objects'))) await git(['lfs', 'push', 'origin', task.branch]);
    await git([
      'push',
      '--quiet',
      '--no-follow-tags',
      '--recurse-submodules=no',
      'origin',
      `${commit}:refs/heads/${task.branch}`,
    ]);
  } catch (error) {
    throw new Error(`The push failed: ${messageOf(error).replace('git push failed: ', '')}`);
  }
}

/** A squashed pull request gives its title to the commit, so a convention for those holds here too. */
async function titleOf(run: TaskRun): Promise<string> {
  const { label } = run.task;
  const convention = await conventionIn(run);
  const prefixed = `${run.host.settings.git.pr_prefix}: ${label}`;
  return clip(convention === 'conventional' ? subjectOf(label, convention) : prefixed, MAX_TITLE);
}

export interface Proposal {
  readonly body: string;
  readonly draft: boolean;
  /** An earlier attempt may have opened one. */
  readonly mayExist: boolean;
}

const urlIn = (text: string): string | undefined => text.match(/https?:\/\/[^\s"]+/g)?.at(-1);

/**
 * Opens the pull request of a pushed branch, or brings the one that it has up to date, and gives its address. Gives
 * `undefined` for an origin where gh opens none.
 */
export async function propose(run: TaskRun, { body, draft, mayExist }: Proposal): Promise<string | undefined> {
  const { branch, baseBranch, prUrl } = run.task;
  const access = { repo: run.repo, env: run.host.env, signal: run.signal };
  const pr = (args: readonly string[], input?: string): Promise<string> => gh(access, ['pr', ...args], input);
  try {
    if (!(await reachesForge(access))) return undefined;
    if (prUrl) {
      await pr(['edit', prUrl, '--body-file', '-'], body)
        .then(() => (draft ? '' : pr(['ready', prUrl])))
        .catch((error) =>
          run.notice(`The pull request has the new commits, but not the new text: ${messageOf(error)}`),
        );
      return prUrl;
    }
    const listed = mayExist && urlIn(await pr(['list', '--head', branch, '--state', 'all', '--json', 'url']));
    if (listed) return listed;
    const title = await titleOf(run);
    const create = (more: readonly string[], prefix = ''): Promise<string> =>
      pr(
        ['create', '--head', branch, '--base', baseBranch, '--title', prefix + title, '--body-file', '-', ...more],
        body,
      );
    const url = urlIn(
      await create(draft ? ['--draft'] : []).catch((error) => {
        // Some of GitHub's plans have no drafts in private repositories.
        if (!/draft pull requests are not supported/i.test(messageOf(error))) throw error;
        return create([], 'Draft: ');
      }),
    );
    if (!url) throw new Error('gh printed no address');
    return url;
  } catch (error) {
    if (isLocal(run.repo.url) && /known GitHub host|GH_HOST|gh auth login/.test(messageOf(error))) return undefined;
    throw new Error(`The branch is pushed, but has no pull request yet. ${messageOf(error)}`);
  }
}
