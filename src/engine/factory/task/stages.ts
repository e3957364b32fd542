import { messageOf } from '../../platform/errors.ts';
import { shellQuote } from '../../platform/text.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { Session } from '../../session/session.ts';
import { POLICIES } from '../../session/turn-policy.ts';
import type { Pipeline } from '../pipeline/graph.ts';
import { freshProgress } from '../pipeline/progress.ts';
import { runPipeline } from '../pipeline/run.ts';
import { answersOf } from '../pipeline/verdict.ts';
import { isLocal } from '../repos/address.ts';
import { proposalLink } from '../repos/forge.ts';
import { type Saved, treeOf } from '../repos/save.ts';
import type { Checked } from '../state/documents.ts';
import { afterPublishing, closeEpic } from './afterwards.ts';
import { caveatsOf } from './caveats.ts';
import { recordEvent } from './checks.ts';
import { signBranch } from './commits.ts';
import { describeTask } from './description.ts';
import { checkAndCommit, type Finishing } from './finish.ts';
import { refuseLeaks } from './leaks.ts';
import { Meter } from './meter.ts';
import { prepareWorktree } from './provision.ts';
import { propose, pushBranch } from './pull-request.ts';
import { Steps } from './steps.ts';
import type { TaskRun } from './task-run.ts';

export interface Ending {
  readonly state: 'done' | 'waiting' | 'failed' | 'cancelled';
  readonly detail: string;
}

export interface TaskWork {
  readonly pipeline: Pipeline;
  /** For the human node that the task is waiting at. */
  readonly answer?: string;
}

const NOTHING: Ending = { state: 'done', detail: 'Nothing was changed, so there is nothing to publish.' };

/** Work that may be published. `gaveUp` says why it is only a part of what was asked. */
type Work = Saved & { readonly checked: Checked; readonly gaveUp?: string };

/** Takes a task from its worktree to its end. Each stage is skipped if an earlier process finished it. */
export async function runStages(run: TaskRun, workspace: Workspace, job: TaskWork): Promise<Ending> {
  await prepareWorktree(run, workspace);
  const session = new Session(workspace, POLICIES.taskStep);
  const cancel = (): void => session.cancel();
  run.signal.addEventListener('abort', cancel);
  let result: Ending | Work;
  try {
    session.on((event) => recordEvent(run, event));
    if (!run.stored('start')) await session.beginTask();
    const start = run.stored('start') ?? { checks: session.checks() };
    run.store('start', start);
    result = await work(
      run,
      { session, meter: new Meter(run, session), start, intent: intentOf(run, job.pipeline) },
      job,
    );
  } finally {
    run.signal.removeEventListener('abort', cancel);
    await session.dispose();
  }
  return 'state' in result ? result : publish(run, workspace, result);
}

/** What the fix rounds are told that the task was. */
function intentOf({ options, task }: TaskRun, { attributes, nodes }: Pipeline): string {
  return options.variables.goal ?? attributes.get('goal') ?? nodes.get('work')?.prompt ?? task.label;
}

async function work(run: TaskRun, finishing: Finishing, { pipeline, answer }: TaskWork): Promise<Ending | Work> {
  const { session, meter } = finishing;
  if (!run.stored('result')) {
    run.move('running', run.options.agent[0]);
    const steps = new Steps(run, pipeline, session, meter, answer);
    const result = await runPipeline(pipeline, run.stored('progress') ?? freshProgress(pipeline), steps);
    if (result.status === 'failed') return partialWork(run, finishing, result.reason);
    if (result.status === 'waiting') {
      const answers = answersOf(result.node).map(({ label }) => shellQuote(label));
      return { state: 'waiting', detail: `"${result.node.label}" needs an answer: ${answers.join(' or ')}.` };
    }
    // A gate that more work followed approved a plan, and not the result.
    const answered = run.stored('approved');
    if (answered && answered.tree !== (await treeOf(run.worktree, session.workspace))) run.store('approved', undefined);
    run.store('result', { reply: steps.reply });
    run.update({ node: null });
  }

  const finished = await checkAndCommit(run, finishing);
  if (!finished) return NOTHING;
  const approved = run.stored('approved');
  if (!approved || approved.tree === finished.tree) return finished;
  run.notice('The work has changed since it was approved, so it is put to you again.');
  run.store('progress', { ...(run.stored('progress') ?? freshProgress(pipeline)), next: approved.node });
  run.store('result', undefined);
  return work(run, finishing, { pipeline });
}

/**
 * Where a step of a prompt, a spec or an epic gave up, what was done is worth a draft if it passes the checks. A
 * pipeline of the user's own says for itself what a failure leads to.
 */
async function partialWork(run: TaskRun, finishing: Finishing, reason: string): Promise<Ending | Work> {
  const failed: Ending = { state: 'failed', detail: reason };
  const last = run.stored('progress')?.last;
  const gaveUp = last?.outcome.status === 'fail' && !last.outcome.unanswered && !finishing.meter.exhausted();
  if (!gaveUp || run.options.pipelineFile || !run.options.pr) return failed;
  try {
    const finished = await checkAndCommit(run, finishing);
    return finished ? { ...finished, gaveUp: reason } : failed;
  } catch (error) {
    run.signal.throwIfAborted();
    return { state: 'failed', detail: `${reason} ${messageOf(error)}` };
  }
}

async function publish(
  run: TaskRun,
  workspace: Workspace,
  { commit: unsigned, checked, gaveUp }: Work,
): Promise<Ending> {
  if (run.options.pr) await refuseLeaks(run, workspace, unsigned);
  const commit = await signBranch(run, unsigned);
  if (!run.options.pr) {
    await closeEpic(run);
    return { state: 'done', detail: 'Committed, and not pushed.' };
  }
  const { branch, baseBranch } = run.task;
  const mayExist = run.database.transitions(run.id).some(({ to }) => to === 'publishing');
  run.move('publishing', branch);
  const caveats = await caveatsOf(run, commit, checked, gaveUp);
  for (const { says, details } of caveats) run.notice(`${says} ${details.join(', ')}`);
  const partial = gaveUp !== undefined || Boolean(run.stored('steps')?.some(({ status }) => status === 'unchanged'));
  const body = await describeTask(run, commit, checked, caveats, partial);
  await pushBranch(run, commit);
  const prUrl = await propose(run, { body, draft: Boolean(run.options.draft) || caveats.length > 0, mayExist });
  if (prUrl) run.move('pr_open', prUrl, { prUrl });
  if (gaveUp) return { state: 'failed', detail: `${gaveUp} What was done is ${prUrl ? 'in a draft' : 'pushed'}.` };
  await closeEpic(run);
  await afterPublishing(run, workspace);
  if (prUrl) return { state: 'done', detail: '' };
  const { url } = run.repo;
  const next = isLocal(url)
    ? 'The origin is a folder, which has no pull requests.'
    : `Propose it at ${proposalLink(url, branch, baseBranch)}`;
  return { state: 'done', detail: `Pushed. ${next}` };
}
