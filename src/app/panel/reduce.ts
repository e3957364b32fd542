import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { count } from '../../engine/platform/text.ts';
import { HOLD_REASONS } from '../../engine/session/after-verdict.ts';
import type { SessionEvent } from '../../engine/session/events.ts';
import type { Verdict } from '../../engine/verify/types.ts';
import { isDecided } from '../../engine/verify/verdict.ts';
import { type State, withFault, withNotice, withoutStaleNotice } from './state.ts';

function mended(state: State, part: string): State {
  const { [part]: fault, ...faults } = state.faults;
  return fault === undefined ? state : { ...state, faults };
}

/** Returns the same state for an event that changes nothing, so that nothing is drawn for it. */
export function reduce(state: State, event: SessionEvent, now: number): State {
  const atRest = { tools: [], waiting: false, compacting: false };
  switch (event.type) {
    case 'mode':
      return { ...state, mode: event.mode };
    case 'guardrails':
      return { ...state, guardrails: event.enabled };
    case 'turn-start':
      return {
        ...withoutStaleNotice(state, now),
        ...atRest,
        working: true,
        prompt: event.prompt,
        files: [],
        learned: [],
        mostFailures: state.failing,
      };
    case 'turn-end':
      return { ...state, ...atRest, working: false };
    case 'tool-start':
      return { ...state, tools: [...state.tools, event.call] };
    case 'tool-end':
      return { ...state, tools: state.tools.filter(({ id }) => id !== event.id) };
    case 'vetoed':
      return withNotice(state, `Stopped ${event.call.name}: ${event.cause}`, 'warning', now);
    case 'waiting':
      return { ...state, waiting: event.waiting };
    case 'compaction':
      return event.active
        ? { ...state, compacting: true, compactingFrom: state.usage.contextTokens }
        : compacted(state);
    case 'git':
      return isDeepStrictEqual(state.git, event.status)
        ? state
        : { ...withoutStaleNotice(state, now), git: event.status };
    case 'moved':
      return withNotice(
        state,
        event.away
          ? `Following the agent into its worktree ${basename(event.root)}.`
          : 'The agent is back in the folder that it started in.',
        'accent',
        now,
      );
    case 'usage':
      return { ...state, usage: { ...state.usage, ...event.usage } };
    case 'steps':
      return { ...state, steps: event.steps };
    case 'changed':
      // A pass speaks only for the files that were checked.
      return { ...mended(state, 'checkpoints'), verdict: undefined, standing: 'unchecked', files: event.paths };
    case 'verify-enabled':
      return { ...state, verifyEnabled: event.enabled };
    case 'verify-start':
      return { ...state, tools: [], verifying: true, early: [] };
    case 'verify-failure':
      return { ...state, early: [...state.early, event.failure] };
    case 'verify-end':
      return judged(withoutRun(state, event.verdict), event.verdict, now);
    case 'verify-progress':
      return { ...state, progress: event.checks };
    case 'verify-provisional':
      return { ...state, provisional: event.note };
    case 'verdict-shared':
      return judged({ ...state, mostFailures: state.failing }, event.verdict, now);
    case 'feedback-held':
      return { ...state, holdsFeedback: event.holds };
    case 'feedback':
      return withNotice(
        { ...state, ...atRest, held: undefined },
        `Fix round ${event.round}: the new failures went back to the agent.`,
        'muted',
        now,
      );
    case 'held':
      return {
        ...state,
        held: event.reason && HOLD_REASONS[event.reason],
        notice: event.reason ? undefined : state.notice,
      };
    case 'accepted':
    case 'restored':
      return {
        ...state,
        standing: event.type === 'restored' ? 'unchecked' : undefined,
        files: event.type === 'restored' ? [] : state.files,
        verdict: undefined,
        held: undefined,
        review: [],
        failing: 0,
        mostFailures: 0,
      };
    case 'outstanding':
      return outstanding(
        isDeepStrictEqual(state.review, event.review) ? state : { ...state, review: event.review },
        event.failures.length,
      );
    case 'injected':
      return { ...state, injection: event.injection };
    case 'lesson': {
      const learned = { ...mended(state, 'memory'), learned: [...state.learned, event.entry.id] };
      return withNotice(
        learned,
        `Learned ${count(new Set(learned.learned).size, 'lesson')} for the next session.`,
        'accent',
        now,
      );
    }
    case 'hooks':
      if (event.state !== 'lost') return mended(state, 'hooks');
      return withFault(
        state,
        'hooks',
        'they are not connected, so guardrails are off and turns are read from the screen',
      );
    case 'notice':
      return withNotice(state, event.message, event.level === 'warning' ? 'warning' : 'text', now);
    case 'fault':
      return withFault(state, event.part, event.message);
    default:
      return state;
  }
}

/** Most agents give the new size only with their next answer. Until then it is not known, and the old one is wrong. */
function compacted({ compactingFrom = 0, ...state }: State): State {
  const isNew = (state.usage.contextTokens ?? 0) < compactingFrom;
  return { ...state, compacting: false, usage: isNew ? state.usage : { ...state.usage, contextTokens: undefined } };
}

/** No turn is left to send back what a suite finds after running on, so that waits for the send key. */
function withoutRun(state: State, verdict: Verdict | undefined): State {
  const held = state.provisional && verdict?.status === 'failed' ? 'the suite ended after the turn' : state.held;
  return { ...state, verifying: false, early: [], progress: undefined, provisional: undefined, held };
}

/** Another Reckoner in this tree may have accepted or undone the failures of the last verdict. */
function outstanding(state: State, failing: number): State {
  if (failing === 0 && state.verdict?.status === 'failed')
    return { ...state, failing, verdict: undefined, held: undefined };
  // What goes without a verdict was accepted or undone, and does not count as fixed.
  const mostFailures = state.verifying ? state.mostFailures : state.mostFailures + failing - state.failing;
  return failing === state.failing ? state : { ...state, failing, mostFailures };
}

function judged(state: State, verdict: Verdict | undefined, now: number): State {
  if (!verdict) return state;
  const { status, note, introduced } = verdict;
  const failing = isDecided(verdict) ? introduced.length : state.failing;
  const next = {
    ...mended(state, 'verify'),
    verdict,
    review: isDecided(verdict) ? (verdict.review ?? []) : state.review,
    failing,
    mostFailures: Math.max(state.mostFailures, failing),
    held: status === 'passed' || status === 'review' ? undefined : state.held,
    notice: state.notice?.text.startsWith('Fix round') ? undefined : state.notice,
  };
  return status === 'unknown' && note ? withNotice(next, `The checks could not say: ${note}`, 'warning', now) : next;
}
