import { SetupError } from '../../platform/errors.ts';
import { commitOf, type Git, gitAt } from '../../platform/git.ts';
import { readBranch } from '../../platform/head.ts';
import { namesWork } from '../../platform/prompts.ts';
import type { Workspace } from '../../platform/workspace.ts';
import type { Advance, Destination } from '../../worktrees/landing/land.ts';
import type { Waiter } from '../passing-errors.ts';
import { fetchFrom } from '../repos/git.ts';
import { describeSession } from '../task/description.ts';
import { reachesForge } from './gh.ts';
import { type Published, publishBranch } from './publish.ts';

export interface ProposalOrder extends Waiter {
  readonly base: string;
  /** The pull request of an earlier landing. */
  readonly url?: string;
  /** What the user asked the agent for. */
  prompts(): readonly string[];
}

/** Where `land --pr` takes a session's work: to a pull request against the origin's base, published as a task's is. */
export class SessionProposal implements Destination {
  readonly ref: string;
  readonly isProposal = true;
  published?: Published;
  private readonly git: Git;

  constructor(
    private readonly worktree: Workspace,
    private readonly order: ProposalOrder,
  ) {
    this.ref = `refs/remotes/origin/${order.base}`;
    this.git = gitAt(worktree.project.root, worktree.env, order.signal);
  }

  /** Throws if it could not be published, before anything is spent on it. */
  async requireForge(): Promise<void> {
    const url = await this.git(['config', '--default=', 'remote.origin.url']);
    if (!url) throw new SetupError('A pull request needs a remote named origin. Add one, or leave out --pr.');
    await reachesForge({ ...this.order, url, env: this.worktree.env });
  }

  async tip(): Promise<string> {
    await fetchFrom(this.git, 'origin', `+refs/heads/${this.order.base}:${this.ref}`);
    return commitOf(this.git, this.ref);
  }

  async obstacle(): Promise<string | undefined> {
    return readBranch(this.worktree.project)
      ? undefined
      : 'Its worktree is on no branch, so there is nothing to push. Switch to one there.';
  }

  async advance({ from, to, work, verdict }: Advance): Promise<boolean> {
    const { git, worktree, order } = this;
    // The branch takes the merge, so that a later landing can be pushed on top of this one.
    if (!(await work.takeIn(to)) || (await work.tip()) !== to) return false;
    const subjects = await git([
      'log',
      '--reverse',
      '--no-merges',
      '--no-show-signature',
      '--format=%s',
      `${from}..${to}`,
    ]);
    const [title = order.base] = subjects.split('\n');
    const prompts = order.prompts().filter(namesWork);
    const body = await describeSession(git, { base: from, commit: to, prompts, subjects, verdict });
    const proposal = { title, body, draft: verdict.status === 'review', base: order.base, url: order.url };
    const branch = readBranch(worktree.project) ?? '';
    this.published = await publishBranch(
      worktree,
      { ...proposal, directory: worktree.project.root, branch, commit: to },
      order,
    );
    return true;
  }
}
