import { messageOf } from '../../platform/errors.ts';
import { shellQuote } from '../../platform/text.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { Session } from '../../session/session.ts';
import { POLICIES } from '../../session/turn-policy.ts';
import type { Pipeline } from '../pipeline/graph.ts';
import { freshProgress } from '../pipeline/progress.ts';
import { runPipeline } from '../pipeline/run.ts';
import { answersOf } from '../pipeline/verdict.ts';
import { treeOf } from '../repos/save.ts';
import type { Documents } from '../state/documents.ts';
import { advanceTo, catchUp } from './catch-up.ts';
import { recordEvent } from './checks.ts';
import { removeWorktree } from './clean-up.ts';
import { checkAndCommit, type Finishing } from './finish.ts';
import { Meter, whyExhausted } from './meter.ts';
import { prepareWorktree } from './provision.ts';
import { keepUnpushed, onlyReply, publish, type Work } from './publish.ts';
import { runRound } from './round.ts';
import { Steps } from './steps.ts';
import type { Ending, TaskRun } from './task-run.ts';

export interface TaskWork {
  readonly pipeline: Pipeline;
  /** For the human node that the task is waiting at. */
  readonly answer?: string;
  /** Others' commits have just been merged in. */
  readonly caughtUp?: boolean;
}

/**
 * Takes a task from its worktree to its end. Each stage is skipped if an earlier process finished it. Gives `undefined`
 * where it merged others' commits in: the worktree is then gone, and the stages have to run again in a new one.
 */
export async function runStages(run: TaskRun, workspace: Workspace, job: TaskWork): Promise<Ending | undefined> {
  const isNew = run.stored('worktree') !== 'prepared';
  const checkedBefore = run.stored('checked')?.tree;
  await prepareWorktree(run, workspace);
  const session = new Session(workspace, POLICIES.taskStep);
  const cancel = (): void => session.cancel();
  run.signal.addEventListener('abort', cancel);
  let result: Ending | Work | undefined;
  try {
    session.on((event) => recordEvent(run, event));
    const start = await noteStart(run, session, isNew);
    const intent = intentOf(run, job.pipeline);
    result = await work(run, { session, meter: new Meter(run, session), start, intent }, job);
  } finally {
    run.signal.removeEventListener('abort', cancel);
    await session.dispose();
  }
  if (!result) return onlyReply(run);
  if ('state' in result) return result;
  if (!run.options.pr) return keepUnpushed(run, result);
  if (result.commit === run.stored('pushed') && run.stored('round')?.before === result.tree) return onlyReply(run);

  // A person who approved what had been checked already would, on a busy base, be asked again without end.
  const approvedAsChecked = checkedBefore !== undefined && checkedBefore === run.stored('approved')?.tree;
  const merges = !job.caughtUp && !approvedAsChecked && result.gaveUp === undefined;
  const { commit, conflicts, onTopOf } = await catchUp(run, result.commit, merges);
  if (commit === result.commit) return publish(run, workspace, result, conflicts);
  const reason = await removeWorktree(run, workspace, { checked: true });
  if (reason && onTopOf !== undefined)
    throw new Error(`Others have changed the history, and the worktree cannot follow: ${reason}.`);
  if (reason) {
    run.notice(`Nothing is merged in after all, since the worktree has to stay: ${reason}.`);
    return publish(run, workspace, result, conflicts);
  }
  run.store('subject', `Adapt the work to what is new on ${run.task.baseBranch}`);
  await advanceTo(run, commit);
  if (onTopOf) run.store('pushed', onTopOf);
  return undefined;
}

/** Notes what the work is judged against: the project's checks, and the packages that the set-up installed. */
async function noteStart(run: TaskRun, session: Session, newWorktree: boolean): Promise<Documents['start']> {
  const known = run.stored('start');
  if (!known || (newWorktree && run.stored('checked'))) await session.checking.beginTask();
  const start = known && !known.outdated ? known : { checks: session.checking.checks() };
  run.store('start', start);
  return start;
}

/** What the fix rounds and later rounds are told that the task was. */
function intentOf({ options, task }: TaskRun, { attributes, nodes }: Pipeline): string {
  return options.variables.goal ?? attributes.get('goal') ?? nodes.get('work')?.prompt ?? task.label;
}

/** Gives `undefined` if there is no work to show for it. */
async function work(
  run: TaskRun,
  finishing: Finishing,
  { pipeline, answer }: TaskWork,
): Promise<Ending | Work | undefined> {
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
  const stopped = await runRound(run, finishing, pipeline);
  if (stopped) return { state: 'failed', detail: stopped };

  const finished = await checkAndCommit(run, finishing);
  const approved = run.stored('approved');
  if (!finished || !approved || approved.tree === finished.tree) return finished;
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
  const gaveUp = last?.outcome.status === 'fail' && !last.outcome.unanswered && !whyExhausted(run, 0);
  if (!gaveUp || run.options.pipelineFile || !run.options.pr) return failed;
  try {
    const step = run.stored('steps')?.at(-1)?.label;
    if (step && (run.stored('steps')?.length ?? 0) > 1) run.store('subject', `Begin, and not finish: ${step}`);
    const finished = await checkAndCommit(run, finishing).finally(() => run.store('subject', undefined));
    return finished ? { ...finished, gaveUp: reason } : failed;
  } catch (error) {
    run.signal.throwIfAborted();
    return { state: 'failed', detail: `${reason} ${messageOf(error)}` };
  }
}
