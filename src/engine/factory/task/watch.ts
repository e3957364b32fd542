import { setTimeout as delay } from 'node:timers/promises';
import { messageOf, SetupError } from '../../platform/errors.ts';
import { isLocked, tryLock } from '../../platform/lock.ts';
import { count } from '../../platform/text.ts';
import type { Round } from '../state/documents.ts';
import { untilCancelled } from './drive.ts';
import { describeCi, endOfPullRequest, failedIn, readFeedback, roundFor } from './feedback.ts';
import { whyExhausted } from './meter.ts';
import { LOCK_WAIT_MS } from './stop.ts';
import type { TaskRun } from './task-run.ts';

const MAX_ROUNDS = 3;
/** Each look takes some ten requests, of the 5,000 an hour that GitHub allows. */
const FIRST_POLL_MS = 1000;
const LONGEST_POLL_MS = 60_000;
/** A failure waits this long for the other checks, so that one round takes up all that fail. */
const OTHER_CHECKS_MS = 10 * 60_000;

export interface WatchEnd {
  /** Nothing is left that the pull request is known to ask for. */
  readonly settled: boolean;
  readonly why: string;
}

/** One look at the pull request: a round, the end of the watch, or what it waits for. */
async function look(run: TaskRun, waitedMs: number): Promise<Round | WatchEnd | string> {
  if (isLocked(run.database.taskLock(run.id))) return 'Another round is running';
  const end = await endOfPullRequest(run);
  if (end) return { settled: true, why: `The pull request is ${end}.` };
  const feedback = await readFeedback(run);
  const { checks, requests, approved } = feedback;
  const running = checks.some(({ state }) => state === 'running');
  const early = running && failedIn(feedback).length > 0 && requests.length === 0 && waitedMs < OTHER_CHECKS_MS;
  if (early) return `${describeCi(feedback)}, and more checks are running`;
  const round = await roundFor(run, feedback);
  if (round) return round;
  if (approved && checks.length > 0 && checks.every(({ state }) => state === 'passed'))
    return { settled: true, why: 'The pull request is approved, and CI passes. Merging it is up to you.' };
  return `${describeCi(feedback)}, and no comment waits for an answer`;
}

async function nextRound(run: TaskRun): Promise<Round | WatchEnd> {
  const minutes = run.host.settings.task.watch_minutes;
  const began = Date.now();
  for (let polls = 0; ; polls++) {
    let known = true;
    // A laptop wakes without its network, and the watch has to outlast that.
    const seen = await look(run, Date.now() - began).catch((error) => {
      if (error instanceof SetupError || run.signal.aborted) throw error;
      known = false;
      return `The pull request cannot be read (${messageOf(error)})`;
    });
    if (typeof seen !== 'string') return seen;
    const left = began + minutes * 60_000 - Date.now();
    if (left <= 0) return { settled: known, why: `${seen}. Nothing came up in ${count(minutes, 'minute')}.` };
    run.announce(`Watching. ${seen}.`);
    await delay(Math.min(FIRST_POLL_MS * 1.5 ** polls, LONGEST_POLL_MS, left), undefined, { signal: run.signal });
  }
}

/** Why the watch may not start this round, if that is so. */
function refusal(run: TaskRun, { failures, requests, label }: Round, roundsRun: number): string | undefined {
  const tried = new Set(run.stored('rounds')?.flatMap((past) => past.failures));
  if (requests.length === 0 && failures.some((failure) => tried.has(failure)))
    return 'The pull request fails in the same way as before an earlier round.';
  if (roundsRun === MAX_ROUNDS) return `${MAX_ROUNDS} rounds have run, and another is due: ${label}.`;
  return whyExhausted(run, run.task.steps);
}

async function runRounds(idle: TaskRun, takeUp: (round: Round) => Promise<void>): Promise<WatchEnd> {
  for (let roundsRun = 0; ; roundsRun++) {
    const next = await untilCancelled(idle, (run) =>
      nextRound(run).catch((error): WatchEnd => {
        if (!run.signal.aborted) throw error;
        return { settled: true, why: 'The watch was ended.' };
      }),
    );
    if ('why' in next) return next;
    const why = refusal(idle, next, roundsRun);
    if (why) return { settled: false, why };
    await takeUp(next);
    if (idle.task.state !== 'done') return { settled: false, why: 'The watch ends with this round.' };
  }
}

/** Follows the pull request of a task that is done, and has `takeUp` run a round for what it asks. It never merges. */
export async function watchPullRequest(idle: TaskRun, takeUp: (round: Round) => Promise<void>): Promise<WatchEnd> {
  const { database, id } = idle;
  const release = tryLock(database.watchLock(id), LOCK_WAIT_MS);
  if (!release) throw new SetupError(`${id} is being watched already. To end that: reckoner cancel ${id}`);
  try {
    idle.store('cancel', undefined);
    idle.observer.emit({ type: 'under-way', id });
    const end = await runRounds(idle, takeUp);
    idle.log.row('events', end.settled ? 'info' : 'warning', `watch ended: ${end.why}`, { type: 'notice' });
    return end;
  } finally {
    idle.setDoing(undefined);
    release();
  }
}
