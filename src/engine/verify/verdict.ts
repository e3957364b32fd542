import type { Verdict } from './types.ts';

/** Whether work with this verdict may go on: to exit code 0, to a commit, to a pull request. */
export function isGreen({ status, strict, preexisting }: Verdict): boolean {
  return (status === 'passed' || status === 'unchecked') && !(strict && preexisting.length > 0);
}

/** Whether the checks told new failures from old ones, so that the verdict's list of them is the whole truth. */
export function isDecided({ status }: Verdict): boolean {
  return status === 'passed' || status === 'failed';
}

export const exitCodeOf = (verdict: Verdict): number => (isGreen(verdict) ? 0 : 1);
