import { type Database, withDatabase } from '../../../engine/factory/state/database.ts';
import { preflight, startNewTask } from '../../../engine/factory/task/start.ts';
import { count } from '../../../engine/platform/text.ts';
import { cost } from '../../cli/columns.ts';
import type { CommandContext, CommandResult, Handler } from '../types.ts';
import { givenOptions, requestOf } from './request.ts';
import { nextStep, taskData } from './status.ts';
import { watching } from './watch.ts';

function report(database: Database, id: string): CommandResult {
  const task = database.task(id);
  const data = taskData(database, task);
  const { state, steps, fixRounds, costUsd, prUrl, branch, worktree, reply } = data;
  const figures = [count(steps, 'step'), count(fixRounds, 'fix round'), costUsd !== null && cost(costUsd)];
  const next = nextStep(database, task);
  const lines = [
    // Without a pull request to carry it, the agent's answer may be the whole result.
    state === 'done' && !prUrl && reply && `\n${reply}\n`,
    `${state}: ${id} (${figures.filter(Boolean).join(', ')})`,
    data.transitions.at(-1)?.detail,
    task.baseCommit && (state !== 'done' || data.checks) && `branch: ${branch}`,
    worktree && `worktree: ${worktree}`,
    state === 'failed' && `logs: reckoner logs ${id}`,
    next && `next: ${next}`,
    prUrl && `PR: ${prUrl}`,
  ];
  return { text: lines.filter(Boolean).join('\n'), data, exitCode: state === 'done' ? 0 : 1 };
}

/** Throws whatever would stop this task from starting, and starts nothing. Gives the repository's name. */
export function checkTask(context: CommandContext): Promise<string> {
  const { workspace, signal } = context;
  const request = requestOf(context);
  return withDatabase(workspace, async (database) => (await preflight(database, request, workspace, signal)).repo.name);
}

/** Runs the task that `context` describes: `args[0]` is the repository, and the options are `TASK_OPTIONS`. */
export async function task(context: CommandContext, schedule?: string): Promise<CommandResult> {
  const { workspace } = context;
  const request = requestOf(context, schedule);
  return withDatabase(workspace, async (database) =>
    report(database, await watching(context, (observer) => startNewTask(database, request, workspace, observer))),
  );
}

export const resume: Handler = (context) =>
  withDatabase(context.workspace, async (database) => {
    const { id } = database.task(context.args[0] ?? '');
    const changes = { ...givenOptions(context), answer: context.options.answer as string | undefined };
    const { resumeTask } = await import('../../../engine/factory/task/resume.ts');
    await watching(context, (observer) => resumeTask(database, id, changes, context.workspace, observer));
    return report(database, id);
  });
