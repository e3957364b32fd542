import { randomUUID } from 'node:crypto';
import type { Driver, RoundEnd, RunningTurn } from '../agents/drivers/driver.ts';
import type { HookState, TurnOutcome } from '../agents/events.ts';
import type { TurnContext, TurnStart } from '../agents/host.ts';
import type { Recorded } from '../checkpoints/recording.ts';
import { withAdviceRequest } from '../memory/advice.ts';
import type { Entry } from '../memory/entry.ts';
import { turnMetric } from '../memory/metrics.ts';
import type { Emit, Fault, Part } from '../platform/notices.ts';
import { guarded } from '../platform/notices.ts';
import { signatureOf } from '../verify/compare.ts';
import { feedbackFor } from '../verify/describe.ts';
import { readLast } from '../verify/last.ts';
import type { RoundRequest, TaskStart } from '../verify/turn-checks.ts';
import { TurnChecks } from '../verify/turn-checks.ts';
import type { Failure, Verdict } from '../verify/types.ts';
import { isDecided } from '../verify/verdict.ts';
import type { HoldReason, NextStep } from './after-verdict.ts';
import { afterVerdict, gaveUp } from './after-verdict.ts';
import type { Parts } from './parts.ts';
import { learnFrom } from './parts.ts';
import type { PlanBreach, PlanStart } from './plan-breach.ts';
import { findPlanBreach, markPlanStart } from './plan-breach.ts';
import { ToolCalls } from './tool-calls.ts';
import type { TurnPolicy } from './turn-policy.ts';

/**
 * A turn is one prompt with its fix rounds, and this is all of it:
 *
 *     checkpoint → the agent works → checkpoint → check → learn → finish, hold, or send the failures back
 *                        ↑                                                                  │
 *                        └──────────────────────────────────────────────────────────────────┘
 *
 * Its state is local. It tells what happens through events, and hears of nothing but through its driver and `TurnHandle`.
 */

export interface TurnRequest extends Omit<TurnStart, 'silent'> {
  readonly policy: TurnPolicy;
  /** What the turn is judged against, in place of its own start. */
  readonly task?: TaskStart;
  /** The turn began in another work tree, where its prompt was heard. */
  readonly joins?: boolean;
  /** Stops the checks. */
  readonly signal: AbortSignal;
  /** The state of the agent's hooks, if they have spoken. */
  hooks(): HookState | undefined;
  /** Resolves once all that the model is told of the workspace is up to date. */
  beforeBriefing(): Promise<unknown>;
}

/** A turn under way: what its driver may call, and what its session must tell it. */
export interface TurnHandle extends RunningTurn {
  hooksLost(): void;
  /** The agent has stopped at a question of its own, or it went on at `time`. */
  agentWaits(waiting: boolean, time: number): void;
  /** What the turn did before this was allowed. */
  planModeBegan(): void;
}

export interface TurnResult {
  readonly outcome: TurnOutcome;
  readonly rounds: number;
  readonly changed: readonly string[];
  /** Of the last round, unless that was not checked. */
  readonly verdict?: Verdict;
  /** Why its failures did not go back to the agent. */
  readonly held?: HoldReason;
  readonly breach?: PlanBreach;
  readonly faults: readonly Fault[];
}

const WORK_IS_DONE: RoundEnd = { outcome: 'completed', canContinue: true };

/** Never rejects: a part that fails is reported, and the turn goes on without it. `drive` is called at once. */
export async function runTurn(
  parts: Parts,
  request: TurnRequest,
  drive: (turn: TurnHandle) => Driver,
): Promise<TurnResult> {
  const { workspace, emit, history, verification, learning, gate } = parts;
  const { prompt, gated, policy, task } = request;
  const id = randomUUID();
  const faults: Fault[] = [];
  const report: Emit = (event) => {
    if (event.type === 'fault') faults.push(event);
    emit(event);
  };
  const attempt = <T>(part: Part, work: () => Promise<T> | T, signal?: AbortSignal): Promise<T | undefined> =>
    guarded(report, part, work, signal);

  const recording = history.begin(id, prompt, gated);
  if (!gated || (request.hooks() ?? 'connected') !== 'connected') recording.loseSight();
  else if (request.hooks()) recording.gainSight();
  if (!gated) verification.stopPreparing();
  const started = attempt('checkpoints', () => recording.started);
  const fixChecks = (): Promise<{ checks: TurnChecks; inherited: Failure[] } | undefined> =>
    attempt('verify', () =>
      policy.checked ? { checks: new TurnChecks(verification, id, task), inherited: verification.failures } : undefined,
    );
  // Finding the checks need not hold up the prompt of an agent that cannot write yet.
  const judging = gated ? Promise.all([started, parts.ready]).then(fixChecks) : fixChecks();
  const checkpointed = Promise.all([started, judging]).then(async ([taken, fixed]) => {
    if (taken) await attempt('verify', () => fixed?.checks.noteStart());
  });

  const calls = new ToolCalls(parts, recording, checkpointed, {
    attended: policy.attended,
    judging: async () => (await judging)?.checks,
    record: async () => (await started) && history.record(recording, request.hooks() === 'connected'),
  });
  let planStart: Promise<PlanStart | undefined> | undefined;
  learning.turnStarted(request.joins ? '' : prompt, request.conversation);
  const driver = drive({
    // Where nothing will be checked, only a tool that may write waits for the checkpoint.
    checkpointed: policy.checked ? checkpointed : Promise.resolve(),
    brief: (topic, hooked) => request.beforeBriefing().then(() => brief(parts, topic, hooked)),
    toolStart: (call, canRewrite) => calls.start(call, canRewrite),
    toolEnd: (end) => calls.end(end),
    hooksLost: () => recording.loseSight(),
    agentWaits: (waiting, time) => recording.agentWaits(waiting, time),
    planModeBegan() {
      planStart = markPlanStart(history);
    },
  });
  emit({ type: 'turn-start', id, prompt, conversation: request.conversation });

  const verdicts: Verdict[] = [];
  const given: Entry[] = [];
  let rounds = 0;
  let passedAt = 0;
  let recorded: Recorded | undefined;
  let verdict: Verdict | undefined;
  let held: HoldReason | undefined;
  let end = policy.first === 'checks' ? WORK_IS_DONE : await driver.next();

  for (;;) {
    calls.clear();
    recording.agentWorks(false);
    const { checks } = (await judging) ?? {};
    const signal = AbortSignal.any([request.signal, ...(end.interrupted ? [end.interrupted] : [])]);
    const completed = end.outcome === 'completed';
    if (policy.formats && task && completed) await attempt('verify', () => checks?.format(task.tree, signal), signal);

    const treeBefore = recorded?.after.tree;
    const hooked = request.hooks() === 'connected';
    recorded = (await started) && (await attempt('checkpoints', () => history.record(recording, hooked)));
    const paths = recorded?.changes.map(({ path }) => path) ?? [];
    learning.recall.play(paths);
    // News of a change voids the last verdict, which a fix round that changed nothing leaves standing.
    const moved = recorded?.after.tree !== treeBefore;
    if (recorded && moved && (paths.length > 0 || rounds > 0)) emit({ type: 'changed', paths });
    if (!checks) break;
    if (rounds > 0 && completed && !end.canContinue && !moved) {
      // The driver could not deliver the last feedback, so the last verdict stands.
      held = 'no-way-in';
      break;
    }

    const idle =
      rounds === 0 &&
      recorded !== undefined &&
      (await attempt('verify', () => checks.isIdle(recorded as Recorded))) === true;
    const shared = recorded?.contestedAt ? readLast(workspace) : {};
    if (shared.verdict?.status === 'passed') passedAt = shared.time ?? 0;
    const decide = async (status: Verdict['status'], introduced: readonly Failure[]): Promise<NextStep> =>
      afterVerdict({
        status,
        attended: policy.attended,
        idle,
        contested: (recorded?.contestedAt ?? 0) > passedAt,
        holdsFeedback: verification.holdsFeedback,
        onlyNewTests: status === 'failed' && policy.attended && (await checks.onlyNewTests(introduced)),
        repeated: verdicts.some((earlier) => signatureOf(earlier.introduced) === signatureOf(introduced)),
        fixRoundsLeft: policy.maxFixRounds(workspace.settings) - rounds,
        reply: end.reply ?? '',
        userIsTyping: driver.userIsTyping,
        canContinue: end.canContinue,
      });
    const round: RoundRequest = {
      round: recorded,
      // In plan mode the agent could fix nothing, so what changed is checked with the next turn that builds.
      checkNow: completed && gate.mode !== 'plan',
      signal,
      goBack: async (introduced) => (await decide('failed', introduced)).type === 'fix',
    };
    const result = await attempt('verify', () => checks.check(round, idle), signal);
    // After an error of the agent's, the verdict of the round before still says why it was working.
    if (result || completed) verdict = result?.verdict;
    if (!result) break;
    learning.advised(end.reply);
    await learnFrom(parts, result);

    const { status, introduced } = result.verdict;
    const next = await attempt('verify', () => decide(status, introduced), signal);
    if (verdicts.length === 0) given.push(...learning.recall.takeDelivered());
    if (isDecided(result.verdict)) verdicts.push(result.verdict);
    if (next?.type === 'hold') held = next.reason;
    if (next?.type !== 'fix' || signal.aborted) break;

    const lessons = await attempt('memory', () => learning.lessonsOn(introduced));
    const feedback = withAdviceRequest(feedbackFor(introduced), lessons);
    emit({ type: 'feedback', round: ++rounds, text: feedback });
    recording.agentWorks(true);
    end = await driver.next(feedback);
  }

  calls.close();
  // Making a new test pass is the work itself, and no lesson. Nor is a failure of which nobody knows the author.
  if (held === 'new-tests' || held === 'contested') await attempt('verify', () => verification.ledger.silenceOpen());
  // A user may yet accept the failures, so their session writes this lesson later.
  if (gaveUp(held) && !policy.attended)
    await attempt('memory', () => learning.recordUnresolved(verification.outstanding));
  const last = gate.mode === 'plan' ? recorded : undefined;
  const breach = last && (await attempt('guardrails', async () => findPlanBreach(history, last, await planStart)));
  await attempt('checkpoints', () => history.end(recorded));
  const late = learning.recall.takeDelivered();
  const inherited = (await judging)?.inherited ?? [];
  const changed = recorded?.changes.map(({ path }) => path) ?? [];
  learning.turnEnded(
    turnMetric(rounds, verdicts.length > 0 ? given : [...given, ...late], inherited, verdicts, changed),
  );

  if (held) emit({ type: 'held', reason: held });
  emit({ type: 'turn-end', outcome: end.outcome, rounds, reply: end.reply });
  return { outcome: end.outcome, rounds, changed, verdict, held, breach, faults };
}

/** What the model is told with a prompt. If memory fails, it still hears of restores and of plan mode. */
async function brief({ emit, history, gate, learning }: Parts, prompt: string, hooked: boolean): Promise<TurnContext> {
  const restores = await guarded(emit, 'checkpoints', () => history.takeNews());
  const notices = [restores, gate.briefing()].flatMap((text) => text || []);
  const context = await guarded(emit, 'memory', () => learning.brief(prompt, notices, hooked));
  return context ?? { stable: '', relevant: notices.join('\n\n') };
}
