import type { Workspace } from '../../platform/workspace.ts';
import { publishBranch } from '../forge/publish.ts';
import { filtersOf } from '../repos/filters.ts';
import type { Saved } from '../repos/save.ts';
import type { Checked } from '../state/documents.ts';
import { afterPublishing, closeEpic } from './afterwards.ts';
import { conventionIn, signBranch, subjectOfTask } from './commits.ts';
import { type Caveat, describeTask } from './description.ts';
import { postReplies } from './replies.ts';
import { closeRound } from './round.ts';
import type { Ending, TaskRun } from './task-run.ts';

/** Work that may be published. `gaveUp` says why it is only a part of what was asked. */
export type Work = Saved & { readonly checked: Checked; readonly gaveUp?: string };

/** A squashed pull request gives its title to the commit, so a convention for those holds here too. */
async function titleOf(run: TaskRun): Promise<string> {
  const { label } = run.task;
  const convention = await conventionIn(run);
  return convention === 'conventional'
    ? subjectOfTask(run, convention)
    : `${run.host.settings.git.pr_prefix}: ${label}`;
}

/** All that makes the pull request a draft. */
function caveatsOf(run: TaskRun, { checked, gaveUp }: Work, conflicts: readonly string[]): Caveat[] {
  const idle = (run.stored('steps') ?? []).filter(({ status }) => status === 'unchanged');
  const caveats = [
    { says: 'This is only part of the work, since a step gave up:', details: gaveUp ? [gaveUp] : [] },
    { says: 'These steps changed nothing:', details: idle.map(({ label }) => label) },
    { says: 'This passes only with the checks as the agent changed them:', details: checked.review ?? [] },
    { says: 'The base branch has moved on, and these files conflict with it:', details: conflicts },
  ];
  return caveats.filter(({ details }) => details.length > 0);
}

export async function keepUnpushed(run: TaskRun, { commit, tree }: Work): Promise<Ending> {
  await signBranch(run, commit);
  await closeEpic(run);
  closeRound(run, run.stored('round')?.before === tree ? 'unchanged' : 'done');
  return { state: 'done', detail: 'Committed, and not pushed.' };
}

/** Ends a round that left the branch as the origin has it. */
export async function onlyReply(run: TaskRun): Promise<Ending> {
  const round = run.stored('round');
  if (round && run.task.prUrl) await postReplies(run, round);
  closeRound(run, 'unchanged');
  return { state: 'done', detail: 'Nothing was changed, so there is nothing to publish.' };
}

/** Signs and pushes the work, and opens its pull request or brings that up to date. */
export async function publish(
  run: TaskRun,
  workspace: Workspace,
  work: Work,
  conflicts: readonly string[],
): Promise<Ending> {
  const { checked, gaveUp } = work;
  const { branch, baseBranch: base, prUrl: known } = run.task;
  run.move('publishing', branch);
  const commit = await signBranch(run, work.commit);
  const caveats = caveatsOf(run, work, conflicts);
  for (const { says, details } of caveats) run.notice(`${says} ${details.join(', ')}`);
  const partial = gaveUp !== undefined || Boolean(run.stored('steps')?.some(({ status }) => status === 'unchanged'));
  const [title, body, filters] = await Promise.all([
    titleOf(run),
    describeTask(run, commit, checked, caveats, partial),
    filtersOf(run.repo, workspace),
  ]);
  const { upstream, draft } = run.options;
  const publication = {
    ...{ directory: run.repo.path, branch, commit, base, upstream, title, body, url: known ?? undefined },
    ...{ draft: Boolean(draft) || caveats.length > 0, filters: filters.map(({ name }) => name) },
  };
  const { url, note } = await publishBranch({ ...workspace, env: run.host.env }, publication, run);
  run.store('pushed', commit);
  if (url) run.move('pr_open', url, { prUrl: url });
  if (url && note) run.notice(note);
  if (gaveUp) return { state: 'failed', detail: `${gaveUp} What was done is ${url ? 'in a draft' : 'pushed'}.` };
  const round = run.stored('round');
  if (round && known) await postReplies(run, round, { commit, checked, caveats });
  closeRound(run, 'done');
  await closeEpic(run);
  await afterPublishing(run, workspace);
  return { state: 'done', detail: url ? '' : `Pushed. ${note}` };
}
