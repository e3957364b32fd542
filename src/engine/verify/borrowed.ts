import type { Check } from '../languages/check.ts';
import type { VerifyTools } from './baseline.ts';
import { stateOf } from './surroundings.ts';

// A new worktree borrows the baseline of the tree that it was made from. That spares it the first run of its checks,
// and can show a failure to be old. It never shows one to be new, since a test may depend on where its files lie.

/** The name under which borrowed results are kept. */
export const borrowedState = (state: string): string => `borrowed ${state}`;

/** The two trees must have the same committed files and packages, and nothing uncommitted. */
export async function borrowResults(
  lender: VerifyTools,
  borrower: VerifyTools,
  checks: readonly Check[],
): Promise<void> {
  if (!checks.some((check) => lender.results.durationOf(check) !== undefined)) return;
  const stateIn = async ({ trees, surroundings }: VerifyTools): Promise<string> =>
    stateOf(await trees.current(), await surroundings.now());
  const theirs = await stateIn(lender);
  // What fails beside old build output or data may well pass without it.
  const hasMore = (await lender.surroundings.now()).some(({ packages }) => !packages);
  const known = checks.flatMap((check) => lender.results.find(check, theirs) ?? []);
  const usable = known.filter(({ status }) => status === 'passed' || !hasMore);
  if (usable.length > 0) borrower.results.keep(usable, [borrowedState(await stateIn(borrower))]);
}
