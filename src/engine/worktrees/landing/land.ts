import { listPaths } from '../../checkpoints/paths.ts';
import { SetupError } from '../../platform/errors.ts';
import { gitAt } from '../../platform/git.ts';
import { count } from '../../platform/text.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { describeVerdict } from '../../verify/describe.ts';
import { AcceptedReview } from '../../verify/review/accepted.ts';
import type { Verdict } from '../../verify/types.ts';
import { isGreen, mayOpenPullRequest } from '../../verify/verdict.ts';
import { keepSubmoduleCommits } from '../checkout.ts';
import { filesToLand } from '../forecast.ts';
import { mergeCommits, mergeOnto } from '../merge.ts';
import type { Progress } from '../prepare.ts';
import type { WorktreeRecord } from '../record.ts';
import { changedBetween } from '../status.ts';
import { Journal } from './journal.ts';
import { checkMerged, type Judge, SetupFailure } from './merged-check.ts';
import { inQueue, landingFolder } from './queue.ts';
import { followRewrittenBase } from './rewritten-base.ts';
import { SessionWork } from './session-work.ts';
import { conflictSetback, failureSetback, type Setback, setupSetback, shortName } from './setbacks.ts';

/**
 * A landing, from top to bottom:
 *
 *     queue → commit the work → merge with the base → check that tree → move the base
 *                  ↑                    │                     │
 *                  └──── the agent ←────┴─────────────────────┘  conflicts and failures
 */

export interface Advance {
  readonly from: string;
  readonly to: string;
  /** On `to`, against `from`. */
  readonly verdict: Verdict;
  readonly work: SessionWork;
  readonly journal: Journal;
}

/** Where work goes: a branch of the user's, or a pull request. */
export interface Destination {
  /** The ref that the work is merged with. */
  readonly ref: string;
  /** A pull request. It takes work that waits for a review, and the base is merged into the work. */
  readonly isProposal?: boolean;
  /** Where that ref is now. Empty if it does not exist. */
  tip(): Promise<string>;
  /** Why it cannot take a change to these files, if that is so. */
  obstacle(files: readonly string[]): Promise<string | undefined>;
  /** Takes the checked work. False if it has moved on meanwhile. */
  advance(move: Advance): Promise<boolean>;
}

/** The session whose work it is. Each method gives the reason why it could not, if it could not. */
export interface Author {
  /** Resolves when no turn is under way. A session that has stopped is at rest. */
  atRest(): Promise<string | undefined>;
  /** Whether it could take a prompt. */
  unreachable(): string | undefined;
  /** Sends a prompt, and resolves when its turn is over. */
  fix(feedback: string): Promise<string | undefined>;
}

export interface LandingOrder extends Progress {
  readonly user: Workspace;
  readonly worktree: Workspace;
  readonly record: WorktreeRecord;
  readonly destination: Destination;
  readonly author: Author;
  readonly judge: Judge;
  /** For the commit of its uncommitted work. */
  message(): Promise<string>;
}

type Outcome =
  /** `work` is the worktree's own commit, and `to` what the base took. */
  | {
      readonly outcome: 'landed';
      readonly from: string;
      readonly to: string;
      readonly work: string;
      readonly files: readonly string[];
      readonly verdict: Verdict;
    }
  | { readonly outcome: 'nothing' }
  | { readonly outcome: 'refused'; readonly why: string; readonly verdict?: Verdict };

export type Landing = Outcome & { readonly base: string; readonly rounds: number };

/** How often a landing starts over because the base moved while the checks ran. */
const MAX_RESTARTS = 5;

export async function land(order: LandingOrder): Promise<Landing> {
  const { worktree, destination, author, signal, report } = order;
  const base = shortName(destination.ref);
  const busy = await author.atRest();
  if (busy) return { outcome: 'refused', why: busy, base, rounds: 0 };
  const onWait = (ahead: number): void => report(`Queued behind ${count(ahead, 'landing')}.`);
  return { base, ...(await inQueue(worktree, signal, onWait, () => landAlone(order))) };
}

async function landAlone(order: LandingOrder): Promise<Outcome & { rounds: number }> {
  const { worktree, record, destination, author, signal, report } = order;
  const journal = new Journal(landingFolder(worktree), worktree.env);
  const restored = await journal.recover();
  if (restored.length > 0)
    report(`An earlier landing was cut short. What it had written is taken back: ${listPaths(restored)}.`);
  const work = new SessionWork(worktree, record, journal);
  const sent = new Set<string | undefined>();
  const failed = new Map<string, Setback>();
  for (let restarts = 0; restarts < MAX_RESTARTS; ) {
    signal.throwIfAborted();
    const rounds = sent.size;
    const busy = await author.atRest();
    const result = busy ? { line: busy } : await attempt(order, work, journal, failed);
    if (result === 'moved') {
      restarts++;
      continue;
    }
    if ('outcome' in result) return { ...result, rounds };

    const { line, feedback, same, needsBase, verdict } = result;
    const refuse = (why?: string): Outcome & { rounds: number } => ({
      outcome: 'refused',
      why: [line, why].filter(Boolean).join('\n'),
      verdict,
      rounds,
    });
    if (!feedback) return refuse();
    if (sent.has(same)) return refuse('The last fix round did not mend that.');
    if (rounds >= worktree.settings.verify.max_fix_rounds) return refuse('The fix rounds are used up.');
    const unreachable = (await author.atRest()) ?? author.unreachable();
    if (unreachable) return refuse(unreachable);
    // What the agent did during the checks is committed first, by the next attempt.
    if (needsBase && !(await work.takeIn(destination.ref))) {
      restarts++;
      continue;
    }
    sent.add(same);
    report(`Fix round ${sent.size}. ${line}`);
    const trouble = await author.fix(feedback);
    if (trouble) return refuse(trouble);
  }
  return {
    outcome: 'refused',
    why: 'The base or the work kept changing while the checks ran. Land again.',
    rounds: sent.size,
  };
}

/** `failed` has what the checks found in earlier attempts, so that a round which changed nothing costs no run. */
async function attempt(
  order: LandingOrder,
  work: SessionWork,
  journal: Journal,
  failed: Map<string, Setback>,
): Promise<Outcome | Setback | 'moved'> {
  const { worktree, record, destination, report, signal } = order;
  const git = gitAt(record.root, worktree.env);
  const from = await destination.tip();
  if (!from)
    throw new SetupError(`There is no branch ${shortName(destination.ref)} to land on. Name another with --base.`);
  const early = await destination.obstacle(await filesToLand(record, destination.ref, worktree.env));
  if (early) return { line: early };

  const unready =
    (await work.commit(destination.ref, order.message, report)) ??
    (await followRewrittenBase(worktree, record, journal));
  if (unready) return unready;
  const tip = await work.tip();
  const merged = destination.isProposal
    ? await mergeCommits(git, tip, from, `Merge branch '${shortName(destination.ref)}' into ${record.branch}`)
    : await mergeOnto(git, from, tip, `Merge branch '${record.branch}'`);
  if (merged.commit === undefined) return conflictSetback(destination.ref, merged.conflicts, true);
  const to = merged.commit;
  if (to === from) {
    const elsewhere = await work.leftBehind(destination.ref);
    return elsewhere ? { line: elsewhere } : { outcome: 'nothing' };
  }

  const state = await git(['rev-parse', from, `${to}^{tree}`]);
  const known = failed.get(state);
  if (known) return known;
  report(`Checking the work, merged with ${shortName(destination.ref)}.`);
  const found = await checkMerged({ ...order, session: record.root, base: from, merged: to }).catch((error) => {
    if (error instanceof SetupFailure) return error;
    throw error;
  });
  if (found instanceof SetupFailure) return setupSetback(destination.ref, found.message);
  const verdict = new AcceptedReview(worktree).settle(found);
  if (verdict.status === 'failed') {
    const setback = failureSetback(destination.ref, verdict);
    failed.set(state, setback);
    return setback;
  }
  if (!(destination.isProposal ? mayOpenPullRequest : isGreen)(verdict))
    return { line: describeVerdict(verdict), verdict };

  signal.throwIfAborted();
  if ((await destination.tip()) !== from) return 'moved';
  const files = await changedBetween(git, from, to);
  const late = await destination.obstacle(files);
  if (late) return { line: late, verdict };
  await keepSubmoduleCommits(record.root, record.origin, worktree.env);
  if (!(await destination.advance({ from, to, verdict, work, journal }))) return 'moved';
  return { outcome: 'landed', from, to, work: tip, files, verdict };
}
