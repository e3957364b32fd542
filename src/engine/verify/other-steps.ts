import type { Check } from '../languages/check.ts';
import { shellQuote } from '../platform/text.ts';

/** The steps of a check that are no known test, linter or build, and need a yes of their own. */
export const otherStepsOf = ({ unrecognised = [], leftOut }: Check): string[] => [
  ...unrecognised,
  ...(leftOut?.steps ?? []),
];

/** The check as its script has it. Its builds join the set-up, since the steps may depend on their order. */
export function withOtherSteps(check: Check): Check {
  return check.leftOut ? { ...check, around: check.leftOut, prepare: undefined, guessed: undefined } : check;
}

/** A command between the check's set-up and teardown, in one shell, so that no other suite runs in between. */
export function amidOtherSteps(command: string, { around }: Check): string {
  if (!around) return command;
  const teardown = around.teardown.length > 0 ? `trap ${shellQuote(around.teardown.join('; '))} EXIT; ` : '';
  return teardown + [...around.setUp, `{ ${command}\n}`].join(' && ');
}
