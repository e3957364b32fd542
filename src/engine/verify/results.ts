import { join } from 'node:path';
import type { Check } from '../languages/check.ts';
import type { JsonFormat } from '../platform/json-file.ts';
import { JsonFile } from '../platform/json-file.ts';
import type { Workspace } from '../platform/workspace.ts';
import { resultKeyOf } from './key.ts';
import { stateDirectory } from './state.ts';
import type { CheckResult } from './types.ts';

/** What a check is narrowed to, if anything. */
export type Part = Pick<CheckResult, 'paths' | 'tests'>;

const covers = (had?: readonly string[], wanted?: readonly string[]): boolean =>
  wanted?.every((each) => had?.includes(each)) ?? false;

interface Stored {
  /** Oldest first. `trees` are states, as `stateOf` names them, that all give the check the same input. */
  results: { key: string; trees: string[]; time: number; result: Omit<CheckResult, 'check'> }[];
  /** How long each check took when it last ran whole, or at least. */
  durations: Record<string, { ms: number; time: number }>;
  /** The checks of which the user has been told that they are only advisory. */
  advised?: string[];
}

const FORMAT: JsonFormat<Stored> = {
  version: 1,
  isWhole: ({ results, durations }) => Array.isArray(results) && durations !== undefined,
  disposable: true,
};
const empty = (): Stored => ({ results: [], durations: {} });

/** Services and tools outside the project change unseen. */
const RESULT_LIFE_MS = 60 * 60 * 1000;
const DURATION_LIFE_MS = 7 * 24 * 60 * 60 * 1000;
const MAX_PER_CHECK = 6;
const MAX_TREES = 20;
/** In all the results together, which are read and written whole. The newest of each check stays regardless. */
const MAX_FAILURES = 5000;

/** What checks said of earlier trees, for use as baselines, and how long they take. */
export class Results {
  private readonly file: JsonFile<Stored>;

  constructor(workspace: Workspace) {
    this.file = new JsonFile(join(stateDirectory(workspace), 'results.json'), FORMAT);
  }

  /** A whole result, or else one that covers `part`. */
  find(check: Check, state: string, part: Part = {}): CheckResult | undefined {
    const key = resultKeyOf(check);
    const known = this.current().filter((each) => each.key === key && each.trees.includes(state));
    const found =
      known.findLast(({ result }) => !result.paths && !result.tests) ??
      known.findLast(({ result }) => covers(result.paths, part.paths) || covers(result.tests, part.tests));
    // Two checks may share a command.
    const failures = found?.result.failures.map((failure) => ({ ...failure, check: check.name, kind: check.kind }));
    return found && failures && { ...found.result, check, failures };
  }

  /** A check that could not start is not kept: it may well start next time. */
  keep(results: readonly CheckResult[], trees: readonly string[]): void {
    const time = Date.now();
    const fresh = results
      .filter(({ status, timedOut }) => status !== 'broken' || timedOut)
      .map(({ check, findings: _, passed: __, ...result }) => ({
        key: resultKeyOf(check),
        trees: [...new Set(trees)],
        time,
        result,
      }));
    const counts = new Map<string, number>();
    let failures = 0;
    const newestFirst = [...this.current(), ...fresh].reverse().filter(({ key, result }) => {
      const rank = counts.get(key) ?? 0;
      counts.set(key, rank + 1);
      failures += result.failures.length;
      return rank === 0 || (rank < MAX_PER_CHECK && failures <= MAX_FAILURES);
    });
    this.file.update(empty(), (stored) => {
      stored.results = newestFirst.reverse();
    });
  }

  /** Notes that nothing which these checks read differs between two trees. */
  carry(checks: readonly Check[], from: string, to: readonly string[]): void {
    const keys = new Set(checks.map(resultKeyOf));
    this.file.update(empty(), ({ results }) => {
      for (const each of results.filter(({ key, trees }) => keys.has(key) && trees.includes(from))) {
        each.trees = [...new Set([...each.trees, ...to])].slice(-MAX_TREES);
      }
    });
  }

  /** True the first time that it is asked of a check. */
  isNewlyAdvisory(check: Check): boolean {
    const key = resultKeyOf(check);
    if (this.file.read()?.advised?.includes(key)) return false;
    this.file.update(empty(), (stored) => {
      stored.advised = [...(stored.advised ?? []), key];
    });
    return true;
  }

  durationOf(check: Check): number | undefined {
    const known = this.file.read()?.durations[resultKeyOf(check)];
    return known && Date.now() - known.time < DURATION_LIFE_MS ? known.ms : undefined;
  }

  /** Only a check that got as far as its work says how long that takes. */
  timed({ check, durationMs, paths, tests, status, timedOut, ran }: CheckResult): void {
    if (paths || tests || ran === 0 || (status === 'broken' && !timedOut)) return;
    this.file.update(empty(), ({ durations }) => {
      durations[resultKeyOf(check)] = { ms: durationMs + (timedOut ? 1000 : 0), time: Date.now() };
    });
  }

  private current(): Stored['results'] {
    return (this.file.read() ?? empty()).results.filter(({ time }) => Date.now() - time < RESULT_LIFE_MS);
  }
}
