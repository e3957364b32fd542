import type { Verdict } from './types.ts';

/** Whether work with this verdict may go on: to exit code 0, to a commit, to a pull request. */
export function isGreen({ status, strict, preexisting }: Verdict): boolean {
  return (status === 'passed' || status === 'unchecked') && !(strict && preexisting.length > 0);
}

/** Whether the checks told new failures from old ones, so that the verdict's list of them is the whole truth. */
export function isDecided({ status, results }: Verdict): boolean {
  return status === 'unchecked' ? results.length > 0 : status !== 'unknown';
}

/** A pull request is itself a review, so work that waits for one may be published there. */
export function mayOpenPullRequest(verdict: Verdict): boolean {
  return isGreen(verdict) || verdict.status === 'review';
}

export function exitCodeOf(verdict: Verdict): number {
  if (verdict.status === 'review') return verdict.strict && verdict.preexisting.length > 0 ? 1 : 3;
  return isGreen(verdict) ? 0 : 1;
}

/** A verdict that took no run. */
export function bareVerdict(status: Verdict['status'], tree: string, note?: string): Verdict {
  return { status, tree, note, introduced: [], preexisting: [], results: [] };
}
