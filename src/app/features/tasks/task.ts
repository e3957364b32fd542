import { type Database, withDatabase } from '../../../engine/factory/state/database.ts';
import type { TaskObserver } from '../../../engine/factory/task/events.ts';
import type { Resumption } from '../../../engine/factory/task/resume.ts';
import { preflight, startNewTask } from '../../../engine/factory/task/start.ts';
import { SetupError } from '../../../engine/platform/errors.ts';
import { count } from '../../../engine/platform/text.ts';
import { cost } from '../../cli/columns.ts';
import type { CommandContext, CommandResult, Handler } from '../types.ts';
import { maybeDetached } from './detach.ts';
import { showing } from './progress.ts';
import { givenOptions, requestOf } from './request.ts';
import { nextStep, taskData } from './status.ts';

/** How a command's work on a task ended. `why` takes the place of what the task's record says. */
interface Outcome {
  readonly id: string;
  readonly why?: string;
  readonly settled?: boolean;
}

function report(database: Database, { id, why, settled = true }: Outcome): CommandResult {
  const task = database.task(id);
  const data = { ...taskData(database, task), note: why };
  const { state, steps, fixRounds, costUsd, prUrl, branch, worktree, reply, rounds } = data;
  const figures = [count(steps, 'step'), count(fixRounds, 'fix round'), costUsd !== null && cost(costUsd)];
  const next = nextStep(database, task);
  const latest = rounds.at(-1);
  const answer = latest?.said ?? reply;
  const lines = [
    // Without a pull request to carry it, the agent's answer may be the whole result.
    state === 'done' && !why && (!prUrl || latest?.status === 'unchanged') && answer && `\n${answer}\n`,
    `${state}: ${id} (${figures.filter(Boolean).join(', ')})`,
    (!why || state !== 'done') && data.transitions.at(-1)?.detail,
    why,
    task.baseCommit && (state !== 'done' || data.checks) && `branch: ${branch}`,
    worktree && `worktree: ${worktree}`,
    state === 'failed' && `logs: reckoner logs ${id}`,
    next && `next: ${next}`,
    next && state === 'done' && `or: reckoner publish ${id}`,
    prUrl && `PR: ${prUrl}`,
  ];
  return { text: lines.filter(Boolean).join('\n'), data, exitCode: state === 'done' && settled ? 0 : 1 };
}

function detachedReport(database: Database, id: string, warnings: readonly string[]): CommandResult {
  const data = taskData(database, database.task(id));
  const head = data.status === 'watching' ? `watching: ${id}` : `queued: ${id}`;
  return {
    text: [...warnings.map((line) => `warning: ${line}`), head, `next: reckoner status ${id}`].join('\n'),
    data,
  };
}

/** Runs a command's work on a task, here or detached, then with `--watch` follows its pull request. */
function runTask(
  context: CommandContext,
  work: (database: Database, observer: TaskObserver) => Promise<Outcome>,
): Promise<CommandResult> {
  const { workspace, options } = context;
  async function workAndWatch(database: Database, observer: TaskObserver): Promise<Outcome> {
    const outcome = await work(database, observer);
    const { id, state, prUrl } = database.record(outcome.id);
    if (!options.watch || state !== 'done') return outcome;
    if (!prUrl) return { id, why: 'There is no pull request to watch.', settled: false };
    const { watchTask } = await import('../../../engine/factory/task/resume.ts');
    return { id, ...(await watchTask(database, id, givenOptions(context), workspace, observer)) };
  }
  return maybeDetached(context, (started) =>
    withDatabase(workspace, async (database) => {
      const warnings: string[] = [];
      const detached: TaskObserver = {
        signal: context.signal,
        queues: true,
        emit(event) {
          if (event.type === 'notice') warnings.push(event.message);
          if (event.type === 'under-way') started?.(detachedReport(database, event.id, warnings));
        },
      };
      const outcome = started
        ? workAndWatch(database, detached)
        : showing(context, (observer) => workAndWatch(database, observer));
      return report(database, await outcome);
    }),
  );
}

/** Throws whatever would stop this task from starting, and starts nothing. Gives the repository's name. */
export function checkTask(context: CommandContext): Promise<string> {
  const { workspace, signal } = context;
  const request = requestOf(context);
  return withDatabase(
    workspace,
    async (database) => (await preflight(database, request, workspace, { signal })).repo.name,
  );
}

/** Runs the task that `context` describes: `args[0]` is the repository, and the options are `TASK_OPTIONS`. */
export async function task(context: CommandContext, schedule?: string): Promise<CommandResult> {
  const request = requestOf(context, schedule);
  if (context.options.watch && !request.options.pr)
    throw new SetupError('--watch follows a pull request, and this task would open none. Leave it out.');
  return runTask(context, async (database, observer) => ({
    id: await startNewTask(database, request, context.workspace, observer),
  }));
}

function takeUp(context: CommandContext, how: Resumption): Promise<CommandResult> {
  return runTask(context, async (database, observer) => {
    const { id, state, prUrl } = database.task(context.args[0] ?? '');
    const onlyWatches = context.options.watch && state === 'done' && prUrl && !how.publish && how.prompt === undefined;
    if (onlyWatches) return { id };
    const { resumeTask } = await import('../../../engine/factory/task/resume.ts');
    return { id, why: await resumeTask(database, id, how, context.workspace, observer) };
  });
}

export const resume: Handler = async (context) => {
  const { answer, prompt } = context.options as Record<string, string | undefined>;
  if (prompt?.trim() === '') throw new SetupError('--prompt is empty. Say what to do, or leave it out.');
  return takeUp(context, { options: givenOptions(context), answer, prompt });
};

export const publish: Handler = (context) =>
  takeUp(context, { options: { ...givenOptions(context), pr: true }, publish: true });
