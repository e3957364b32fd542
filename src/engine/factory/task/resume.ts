import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { SetupError } from '../../platform/errors.ts';
import { readText } from '../../platform/files.ts';
import { tryLock } from '../../platform/lock.ts';
import { MASK } from '../../platform/redact.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { reachesForge } from '../forge/gh.ts';
import { readSource } from '../intent/source-file.ts';
import type { Pipeline } from '../pipeline/graph.ts';
import { parsePipeline } from '../pipeline/parse.ts';
import { redactSource } from '../pipeline/quote.ts';
import { answersOf, matchAnswer } from '../pipeline/verdict.ts';
import type { Database } from '../state/database.ts';
import type { Round } from '../state/documents.ts';
import { isActive, type Task, type TaskOptions } from '../state/records.ts';
import { drive } from './drive.ts';
import type { TaskObserver } from './events.ts';
import { describeCi, readFeedback, refuseEnded, roundFor } from './feedback.ts';
import { beginRound, roundOfPrompt } from './round.ts';
import { checkAgent, storable } from './start.ts';
import { LOCK_WAIT_MS, optionsOf, outliveCommands } from './stop.ts';
import { TaskRun } from './task-run.ts';
import { type WatchEnd, watchPullRequest } from './watch.ts';

/** The copy in the logs, which the user may have edited, or the original where that only adds its secrets back. */
function pipelineOf(database: Database, id: string, { pipelineFile }: TaskOptions): Pipeline {
  const file = join(database.places.logs, id, 'pipeline.dot');
  const kept = readSource(file);
  const typed = database.stored(id, 'typed')?.source;
  const originals = [pipelineFile && readText(pipelineFile)?.replace(/\r\n?/g, '\n'), typed];
  const original = originals.find((source) => source && redactSource(source) === kept);
  // A pipeline that has ended runs no more.
  if (original === undefined && kept.includes(MASK) && !typed?.includes(MASK) && !database.stored(id, 'result')) {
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

export interface Resumption {
  readonly options: Partial<TaskOptions>;
  readonly answer?: string;
  /** More to do, in the user's words. */
  readonly prompt?: string;
  /** Only publishes work that is done. */
  readonly publish?: boolean;
}

/** The task with the options that it has from now on. Nothing is stored yet. */
async function reopenWith(
  database: Database,
  id: string,
  { variables, ...given }: Partial<TaskOptions>,
  host: Workspace,
  observer: TaskObserver,
): Promise<TaskRun> {
  const stored = optionsOf(database, id);
  const unmasked = database.stored(id, 'typed')?.variables;
  // A task that has not begun starts from the upstream that is chosen now.
  const upstream = database.stored(id, 'start')
    ? stored.upstream
    : (database.repo(database.record(id).repo).upstream ?? undefined);
  const merged = { ...stored, ...given, upstream, variables: { ...stored.variables, ...unmasked, ...variables } };
  if (merged.agent.some((word) => word.includes(MASK))) {
    throw new SetupError(`The agent's command held a secret, which was not kept. Add it again, as in: -- AGENT`);
  }
  const agent = await checkAgent(merged.agent, merged.agentName, host);
  return new TaskRun(database, id, { ...merged, agent }, host, observer);
}

function refusePublishing({ database, id, task }: TaskRun): void {
  const reachedPush = task.stage === 'publishing' && database.stored(id, 'result');
  if (task.state !== 'done' && !reachedPush)
    throw new SetupError(`${id} has not finished its work. To go on: reckoner resume ${id}`);
  if (!database.stored(id, 'checked')) throw new SetupError(`${id} changed nothing, so there is nothing to publish.`);
  if (task.state === 'done' && task.prUrl && optionsOf(database, id).pr)
    throw new SetupError(`${id} is published already, as ${task.prUrl}`);
}

/** The round that a resume begins, or why there is nothing to do. With neither, it goes on where it stopped. */
async function roundOf(run: TaskRun, { prompt, publish }: Resumption): Promise<Round | string | undefined> {
  const { id, state, prUrl } = run.task;
  const open = run.stored('round');
  const overruled = publish && open?.gaveUpAt && open.said === undefined;
  if (publish && !overruled) refusePublishing(run);
  const done = state === 'done';
  if (done && !publish && prompt === undefined && !(prUrl && run.options.pr)) {
    const publishing = run.stored('checked') && !run.options.pr ? `, or run: reckoner publish ${id}` : '.';
    throw new SetupError(
      `${id} is done, so there is nothing to resume. Say what else to do with --prompt${publishing}`,
    );
  }
  if (run.options.pr) await (prUrl ? refuseEnded(run) : reachesForge(run.forge));
  if (overruled) return { ...open, said: 'The agent gave up on this, and it was published as it stood.' };
  if (prompt !== undefined) return roundOfPrompt(prompt, open);
  const dropped = !open && run.stored('rounds')?.at(-1)?.status === 'failed';
  if (publish || !prUrl || !run.options.pr || !(done || dropped)) return undefined;
  const feedback = await readFeedback(run);
  const nothing = done ? `${describeCi(feedback)}, and no comment waits for an answer.` : undefined;
  return (await roundFor(run, feedback)) ?? nothing;
}

async function goOn(
  idle: TaskRun,
  typed: string | undefined,
  findRound: () => Promise<Round | string | undefined>,
): Promise<string | undefined> {
  const { database, id, options } = idle;
  const release = tryLock(database.taskLock(id), LOCK_WAIT_MS);
  if (!release) throw new SetupError(`${id} is running or queued. Follow it with: reckoner logs ${id} --follow`);
  try {
    const { task } = idle;
    const pipeline = pipelineOf(database, id, options);
    const answer = typed === undefined ? undefined : answerFor(task, pipeline, typed);
    const round = await findRound();
    if (typeof round === 'string') return round;
    await outliveCommands(task);
    idle.store('cancel', undefined);
    keepOptions(idle);
    await drive(idle, (run) => {
      if (round) beginRound(run, round);
      run.move('pending', `resumed from ${isActive(task.state) ? `an interruption in ${task.state}` : task.state}`);
      return { pipeline, answer };
    });
    return undefined;
  } finally {
    release();
  }
}

function keepOptions(run: TaskRun): void {
  const { variables } = run.options;
  const [masked, typed] = [storable(run.options), run.stored('typed')];
  run.store('options', masked);
  if (typed || !isDeepStrictEqual(masked.variables, variables))
    run.store('typed', { source: typed?.source ?? '', variables });
}

/**
 * Takes a task up where it stopped, or for another round. What it has used of its budgets stays used. Says why, if its
 * pull request asks for nothing.
 */
export async function resumeTask(
  database: Database,
  id: string,
  how: Resumption,
  host: Workspace,
  observer: TaskObserver,
): Promise<string | undefined> {
  const run = await reopenWith(database, id, how.options, host, observer);
  return goOn(run, how.answer, () => roundOf(run, how));
}

/** Runs a round for whatever the pull request of a task that is done comes to ask. */
export async function watchTask(
  database: Database,
  id: string,
  options: Partial<TaskOptions>,
  host: Workspace,
  observer: TaskObserver,
): Promise<WatchEnd> {
  const run = await reopenWith(database, id, options, host, observer);
  return watchPullRequest(run, async (round) => void (await goOn(run, undefined, async () => round)));
}
