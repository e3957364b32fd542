import { join } from 'node:path';
import { readText } from '../../platform/files.ts';
import { shellQuote } from '../../platform/text.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { Session } from '../../session/session.ts';
import { POLICIES } from '../../session/turn-policy.ts';
import type { Pipeline } from '../pipeline/graph.ts';
import { freshProgress } from '../pipeline/progress.ts';
import { runPipeline } from '../pipeline/run.ts';
import { answersOf } from '../pipeline/verdict.ts';
import { nestedRepositories, type Saved } from '../repos/save.ts';
import type { Checked } from '../state/documents.ts';
import { afterPublishing, closeEpic } from './afterwards.ts';
import { checkTask, recordEvent } from './checks.ts';
import { commitTask } from './clean-up.ts';
import { refuseLeaks } from './leaks.ts';
import { Meter } from './meter.ts';
import { prepareWorktree } from './provision.ts';
import { openPullRequest, pushBranch } from './pull-request.ts';
import { startTreeOf } from './start-tree.ts';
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

/** Takes a task from its worktree to its end. Each stage is skipped if an earlier process finished it. */
export async function runStages(run: TaskRun, workspace: Workspace, job: TaskWork): Promise<Ending> {
  await prepareWorktree(run, workspace);
  const session = new Session(workspace, POLICIES.taskStep);
  const cancel = (): void => session.cancel();
  run.signal.addEventListener('abort', cancel);
  let result: Ending | (Saved & { checked: Checked });
  try {
    session.on((event) => recordEvent(run, event));
    result = await work(run, session, job);
  } finally {
    run.signal.removeEventListener('abort', cancel);
    await session.dispose();
  }
  return 'state' in result ? result : publish(run, workspace, result.commit, result.checked);
}

/** Git records a repository inside another as a bare pointer, so a pull request would lack its files. */
async function refuseNested({ git, task, worktree }: TaskRun, tree: string): Promise<void> {
  const modules = readText(join(worktree.root, '.gitmodules')) ?? '';
  const stray = (await nestedRepositories(git, task.baseCommit ?? '', tree)).find((path) => !modules.includes(path));
  if (!stray) return;
  const remedy = `In the worktree, run git rm --cached on it and delete its .git or all of it, then resume.`;
  throw new Error(`${stray} is a nested repository, whose files cannot be committed. ${remedy}`);
}

/** What the fix rounds are told that the task was. */
function intentOf({ options, task }: TaskRun, { attributes, nodes }: Pipeline): string {
  return options.variables.goal ?? attributes.get('goal') ?? nodes.get('work')?.prompt ?? task.label;
}

async function work(
  run: TaskRun,
  session: Session,
  { pipeline, answer }: TaskWork,
): Promise<Ending | (Saved & { checked: Checked })> {
  const { workspace } = session;
  const meter = new Meter(run, session);
  if (!run.stored('start')) await session.beginTask();
  const start = run.stored('start') ?? { checks: session.checks() };
  run.store('start', start);

  if (!run.stored('result')) {
    run.move('running', run.options.agent[0]);
    const steps = new Steps(run, pipeline, session, meter, answer);
    const result = await runPipeline(pipeline, run.stored('progress') ?? freshProgress(pipeline), steps);
    if (result.status === 'failed') return { state: 'failed', detail: result.reason };
    if (result.status === 'waiting') {
      const answers = answersOf(result.node).map(({ label }) => shellQuote(label));
      return { state: 'waiting', detail: `"${result.node.label}" needs an answer: ${answers.join(' or ')}.` };
    }
    run.store('result', { reply: steps.reply });
    run.update({ node: null });
  }

  const baseTree = await run.git(['rev-parse', `${run.task.baseCommit}^{tree}`]);
  const { tree } = await commitTask(run, workspace, false);
  if (tree === baseTree) return NOTHING;
  await refuseNested(run, tree);
  let findings: Omit<Checked, 'tree'> | undefined =
    run.stored('checked')?.tree === tree ? run.stored('checked') : undefined;
  if (!findings) {
    run.move('linting');
    const against = { ...start, tree: await session.buildTree((store) => startTreeOf(run, store, tree)) };
    findings = await checkTask(run, session, meter, against, intentOf(run, pipeline));
  }
  const saved = await commitTask(run, workspace, true);
  const checked = { ...findings, tree: saved.tree };
  run.store('checked', checked);
  return saved.tree === baseTree ? NOTHING : { ...saved, checked };
}

async function publish(run: TaskRun, workspace: Workspace, commit: string, checked: Checked): Promise<Ending> {
  if (!run.options.pr) {
    await closeEpic(run);
    return { state: 'done', detail: 'Committed, and not pushed.' };
  }
  await refuseLeaks(run, workspace, commit);
  const mayExist = run.database.transitions(run.id).some(({ to }) => to === 'publishing');
  run.move('publishing', run.task.branch);
  await pushBranch(run, commit);
  const prUrl = run.task.prUrl ?? (await openPullRequest(run, commit, checked, mayExist));
  if (prUrl) run.move('pr_open', prUrl, { prUrl });
  await closeEpic(run);
  await afterPublishing(run, workspace);
  return { state: 'done', detail: prUrl ? '' : 'Pushed. The origin is a folder, which has no pull requests.' };
}
