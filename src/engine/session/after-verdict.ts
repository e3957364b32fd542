import { endOf } from '../platform/text.ts';
import { FROM_EARLIER } from '../verify/turn-checks.ts';
import type { Verdict } from '../verify/types.ts';

/** Why failures wait for the user, each with its wording. */
export const HOLD_REASONS = {
  earlier: FROM_EARLIER,
  contested: 'you or another session may have changed files at the same time',
  asked: 'you are holding the feedback',
  'new-tests': 'only tests added in this turn fail',
  stuck: 'the last round left the same failures',
  'rounds-used-up': 'the fix rounds are used up',
  question: 'the agent asked you a question',
  typing: 'you are typing',
  'no-way-in': 'the agent is not at an empty prompt that Reckoner knows',
} as const;

export type HoldReason = keyof typeof HOLD_REASONS;

export type NextStep =
  | { readonly type: 'finish' }
  /** The failures go back to the agent. */
  | { readonly type: 'fix' }
  | { readonly type: 'hold'; readonly reason: HoldReason };

/** All that the step after a verdict depends on. */
export interface Situation {
  readonly status: Verdict['status'];
  /** A person is at the screen. */
  readonly attended: boolean;
  /** The turn changed nothing, so what fails is not its doing. */
  readonly idle: boolean;
  /** Some of its changes may be the user's or another session's, and no verdict has passed them. */
  readonly contested?: boolean;
  /** The user wants to see failures without the agent being sent them, as in a refactor that is red on purpose. */
  readonly holdsFeedback?: boolean;
  /** All that fails is tests which the turn added, as when it writes the test first. */
  readonly onlyNewTests: boolean;
  /** An earlier round of this turn left exactly these failures. */
  readonly repeated: boolean;
  readonly fixRoundsLeft: number;
  /** The agent's last message. */
  readonly reply: string;
  readonly userIsTyping: boolean;
  /** The driver can deliver feedback by itself. */
  readonly canContinue: boolean;
}

/** A question mark at the very end, or before a closing list of options. */
const QUESTION = /[?？][\s*_`"')\]]*(?:\n[ \t]*(?:[-*•]|\d+[.)]|[a-d][.)]) [^\n]*(?:\n[ \t\r]*(?=\n))*)*$/i;

export function afterVerdict(situation: Situation): NextStep {
  const { status, attended, idle, onlyNewTests, repeated, fixRoundsLeft, reply, userIsTyping, canContinue } = situation;
  const hold = (reason: HoldReason): NextStep => ({ type: 'hold', reason });
  if (status !== 'failed') return { type: 'finish' };
  if (idle) return hold('earlier');
  if (situation.contested) return hold('contested');
  if (situation.holdsFeedback) return hold('asked');
  if (attended && onlyNewTests) return hold('new-tests');
  if (repeated) return hold('stuck');
  if (fixRoundsLeft <= 0) return hold('rounds-used-up');
  if (attended && QUESTION.test(endOf(reply.trim(), 2000))) return hold('question');
  if (attended && userIsTyping) return hold('typing');
  return canContinue ? { type: 'fix' } : hold('no-way-in');
}

/** Whether the agent tried and could not fix them, which is worth a lesson of its own. */
export function gaveUp(reason: HoldReason | undefined): boolean {
  return reason === 'stuck' || reason === 'rounds-used-up';
}
