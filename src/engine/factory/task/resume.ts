import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { SetupError } from '../../platform/errors.ts';
import { readText } from '../../platform/files.ts';
import { tryLock, whileLocked } from '../../platform/lock.ts';
import { TETHER_MS } from '../../platform/tether.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { readSource } from '../intent/source-file.ts';
import type { Pipeline } from '../pipeline/graph.ts';
import { parsePipeline } from '../pipeline/parse.ts';
import { redactSource } from '../pipeline/quote.ts';
import { answersOf, matchAnswer } from '../pipeline/verdict.ts';
import type { Database } from '../state/database.ts';
import { isActive, type Task, type TaskOptions } from '../state/records.ts';
import { removeWorktree } from './clean-up.ts';
import { commitUnfinished } from './commits.ts';
import { drive, windDown } from './drive.ts';
import type { TaskObserver } from './events.ts';
import { enterTask } from './sandbox.ts';
import { checkAgent, storable } from './start.ts';
import { TaskRun } from './task-run.ts';

/** `status` holds a task's lock for an instant to see whether it is free. */
const LOCK_WAIT_MS = 500;

function optionsOf(database: Database, id: string): TaskOptions {
  return database.stored(id, 'options') as TaskOptions;
}

const MASK = '[redacted]';

/** The copy in the logs, which the user may have edited, or the original where that only adds its secrets back. */
function pipelineOf(database: Database, id: string, { pipelineFile }: TaskOptions): Pipeline {
  const file = join(database.places.logs, id, 'pipeline.dot');
  const kept = readSource(file);
  const typed = database.stored(id, 'typed')?.source;
  const originals = [pipelineFile && readText(pipelineFile)?.replace(/\r\n?/g, '\n'), typed];
  const original = originals.find((source) => source && redactSource(source) === kept);
  if (original === undefined && kept.includes(MASK) && !typed?.includes(MASK)) {
    throw new SetupError(`${file} has ${MASK} where a secret was masked. Write the value there, and resume.`);
  }
  return parsePipeline(original ?? kept, file);
}

function answerFor(task: Task, pipeline: Pipeline, typed: string): string {
  const node = pipeline.nodes.get(task.node ?? '');
  if (node?.kind !== 'human') throw new SetupError(`${task.id} is not waiting for an answer. Leave out --answer.`);
  const choices = answersOf(node).map(({ label }) => label);
  const answer = matchAnswer(typed, choices);
  if (!answer) throw new SetupError(`"${typed}" does not answer "${node.label}". Choose from: ${choices.join(', ')}.`);
  return answer;
}

/** Lets the commands of a process that was killed notice it and end. */
async function outliveCommands({ state }: Task): Promise<void> {
  if (isActive(state)) await delay(TETHER_MS);
}

/** Takes a task up where it stopped. What it has used of its budgets stays used. */
export async function resumeTask(
  database: Database,
  id: string,
  changes: Partial<TaskOptions> & { answer?: string },
  host: Workspace,
  observer: TaskObserver,
): Promise<void> {
  const release = tryLock(database.taskLock(id), LOCK_WAIT_MS);
  if (!release) throw new SetupError(`${id} is running. Follow it with: reckoner logs ${id} --follow`);
  try {
    const task = database.record(id);
    if (task.state === 'done') throw new SetupError(`${id} is done, so there is nothing to resume. Start a new task.`);
    const { answer: typed, variables, ...given } = changes;
    const stored = optionsOf(database, id);
    const unmasked = database.stored(id, 'typed');
    const merged = { ...stored, ...given, variables: { ...stored.variables, ...unmasked?.variables, ...variables } };
    if (merged.agent.some((word) => word.includes(MASK))) {
      throw new SetupError(
        `The agent's command held a secret, which was not kept. Give it again: resume ${id} -- AGENT`,
      );
    }
    const options = { ...merged, agent: await checkAgent(merged.agent, merged.agentName, host) };
    const pipeline = pipelineOf(database, id, options);
    const answer = typed === undefined ? undefined : answerFor(task, pipeline, typed);
    await outliveCommands(task);
    database.store(id, 'cancel', undefined);
    database.store(id, 'options', storable(options));
    if (variables) database.store(id, 'typed', { source: unmasked?.source ?? '', variables: options.variables });
    await drive(database, id, options, host, observer, (run) => {
      run.move('pending', `resumed from ${isActive(task.state) ? `an interruption in ${task.state}` : task.state}`);
      return { pipeline, answer };
    });
  } finally {
    release();
  }
}

async function reopen(database: Database, id: string, host: Workspace, observer: TaskObserver) {
  const run = new TaskRun(database, id, optionsOf(database, id), host, observer);
  if (!run.worktree.exists || !run.stored('worktree')) return { run };
  run.worktree.reclaim();
  return { run, workspace: await enterTask(run) };
}

/** Stops a task, here or in the process that runs it, and returns once its work is on its branch. */
export async function cancelTask(
  database: Database,
  id: string,
  host: Workspace,
  observer: TaskObserver,
): Promise<void> {
  database.store(id, 'cancel', true);
  const stop = async (): Promise<void> => {
    const task = database.record(id);
    if (task.state === 'done' || task.state === 'cancelled') return;
    await outliveCommands(task);
    const { run, workspace } = await reopen(database, id, host, observer);
    await windDown(run, workspace, { state: 'cancelled', detail: 'Cancelled.' });
  };
  await whileLocked(database.taskLock(id), stop, observer.signal);
}

/** Commits what is in a stopped task's worktree, and removes that. Says why, if it has to stay. */
export async function pruneTask(
  database: Database,
  id: string,
  host: Workspace,
  observer: TaskObserver,
): Promise<string | undefined> {
  const release = tryLock(database.taskLock(id), LOCK_WAIT_MS);
  if (!release) return 'its task is running';
  try {
    const { run, workspace } = await reopen(database, id, host, observer);
    const done = run.task.state === 'done';
    if (workspace && !done && run.stored('start')) await commitUnfinished(run, workspace);
    return await removeWorktree(run, workspace);
  } finally {
    release();
  }
}
