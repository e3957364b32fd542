import { isWhole, partFor } from './baseline.ts';
import { isBlank, without } from './compare.ts';
import type { Judged } from './judge.ts';
import type { Part } from './results.ts';
import type { CheckResult, Failure } from './types.ts';

export interface Retrial {
  /** Runs that part of the check again, on the same files. */
  run(part: Part): Promise<CheckResult>;
  /** Judges the first result once more, against the whole check on the starting tree. */
  judgeWhole(): Promise<Judged>;
  /** The check has run in full on both trees, and what fails lies beside the change. A third run would buy little. */
  readonly settled: boolean;
}

/**
 * Runs the tests that newly fail once more, and sets aside those that then pass. They run on their own first. One that
 * passes there may fail only in company, so the first run is then repeated as it was.
 */
export async function withoutFlaky(first: Judged, fresh: readonly Failure[], retrial: Retrial): Promise<Judged> {
  const { result } = first;
  const part = partFor(result.check, fresh);
  let judged = first;
  if (!isWhole(part)) {
    const alone = await retrial.run(part);
    if (without(fresh, alone.failures).length === 0) return first;
    judged = await retrial.judgeWhole();
  } else if (retrial.settled) return first;

  const suspects = fresh.filter((failure) => judged.introduced.includes(failure));
  if (suspects.length === 0) return judged;
  const again = await retrial.run({ paths: result.paths });
  if (again.status !== 'passed' && (again.failures.every(isBlank) || again.finished === false)) return judged;
  const flaky = new Set(without(suspects, again.failures));
  if (flaky.size === 0) return judged;
  const failures = result.failures.filter((failure) => !flaky.has(failure));
  const { ran, passes, passed, finished } = again;
  return {
    ...judged,
    result: { ...result, ran, passes, passed, finished, failures, status: failures.length > 0 ? 'failed' : 'passed' },
    introduced: judged.introduced.filter((failure) => !flaky.has(failure)),
    doubt: failures.length > 0 ? judged.doubt : undefined,
    flaky: [...flaky],
  };
}
