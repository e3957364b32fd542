import { count } from '../platform/text.ts';
import type { Base, Baselines, Comparison } from './baseline.ts';
import { pair, without } from './compare.ts';
import { findGap, type Subject, shortfallOf } from './evidence.ts';
import type { CheckResult, Failure, Verdict } from './types.ts';

/** One check's result, with its failures sorted out. */
export interface Judged {
  readonly result: CheckResult;
  readonly introduced: readonly Failure[];
  readonly preexisting: readonly Failure[];
  readonly undecided: readonly Failure[];
  readonly flaky: readonly Failure[];
  /** Why it is no pass, though nothing in it is known to be new. */
  readonly doubt?: string;
}

export interface Grounds {
  readonly baselines: Baselines;
  /** Newest first. A failure is old if any of them had it: a compile error may have hidden it in the others. */
  readonly bases: readonly Base[];
  readonly outstanding: readonly Failure[];
  readonly signal: AbortSignal;
  /** Runs the whole check on a base, and not only what failed. */
  readonly whole?: boolean;
}

const WHOLE_PROJECT: Subject = { changed: [], declined: [], hasStrayTests: () => false };

export function clean(result: CheckResult): Judged {
  return { result, introduced: [], preexisting: [], undecided: [], flaky: [] };
}

/** A suite that ran tests before and runs none now has been emptied. */
async function emptied({ check, paths }: CheckResult, { baselines, bases }: Grounds): Promise<Failure[]> {
  for (const base of check.kind === 'test' && !paths ? bases : []) {
    const before =
      base.tree === baselines.tree ? undefined : await baselines.resultAt(check, base.tree).catch(() => undefined);
    if (before?.ran) return [{ check: check.name, kind: 'test', message: `${check.command} no longer runs any test` }];
  }
  return [];
}

/** Why a check that gave no answer, now or on the starting tree, is set aside. `undefined` if it must answer. */
function adviceOn({ check, status }: CheckResult): string | undefined {
  const { name, guessed, missing } = check;
  if (missing && status === 'broken') {
    const lack = name === missing.what ? `${name} is not installed` : `${name} needs ${missing.what}`;
    return `${lack}${missing.install ? `: run ${missing.install}` : ''}`;
  }
  return guessed ? `${name} is a guess, and gives no answer on the starting tree` : undefined;
}

async function compareWithAll(result: CheckResult, grounds: Grounds): Promise<Comparison | undefined> {
  const { baselines, bases, signal, whole } = grounds;
  if (bases.length === 0 || result.failures.length === 0) return { fresh: result.failures, unsure: [] };
  let found: Comparison | undefined;
  for (const base of bases) {
    const next = await baselines.compare(result, base, whole).catch(() => signal.throwIfAborted());
    if (next)
      found = found ? { ...found, fresh: [...pair(found.fresh, [...next.fresh, ...next.unsure]).keys()] } : next;
    if (found?.fresh.length === 0) break;
  }
  return found;
}

/** Tells a result's new failures from its old ones. */
export async function judge(whole: CheckResult, grounds: Grounds): Promise<Judged> {
  const { outstanding } = grounds;
  const { check, status, ran, timedOut } = whole;
  if (status === 'empty') return { ...clean(whole), introduced: await emptied(whole, grounds) };
  const malformed = whole.failures.filter(({ code }) => code === 'malformed-finding');
  const result = { ...whole, failures: whole.failures.filter(({ code }) => code !== 'malformed-finding') };

  const comparison = check.missing && status === 'broken' ? undefined : await compareWithAll(result, grounds);
  const unsure = comparison?.unsure ?? result.failures;
  const undecided = without(unsure, outstanding);
  const introduced = [...(comparison?.fresh ?? []), ...unsure.filter((failure) => !undecided.includes(failure))];
  const advisory = comparison || introduced.length > 0 ? undefined : adviceOn(result);
  if (advisory) return clean({ ...whole, advisory });

  const trouble = timedOut ? 'ran out of time' : status === 'broken' ? 'did not run' : 'fails';
  const doubt =
    (unsure.length > 0 && `${check.name} ${trouble}, and there is no baseline to compare with`) ||
    (malformed.length > 0 && `${check.name} printed ${count(malformed.length, 'malformed finding')}`) ||
    (!check.guessed && (ran === 0 || check.kind === 'test') && shortfallOf(result));
  const notOld = new Set([...introduced, ...undecided]);
  const preexisting = result.failures.filter((failure) => !notOld.has(failure));
  return {
    ...clean(whole),
    introduced,
    preexisting,
    undecided: [...undecided, ...malformed],
    doubt: doubt || undefined,
  };
}

function notesOn(judged: readonly Judged[]): string[] {
  const tests = judged.map(({ result }) => result).filter(({ check }) => check.kind === 'test');
  const flaky = judged.flatMap((each) => each.flaky).length;
  return [
    ...tests.map((result) => (result.advisory ? `${result.check.name} is left out` : shortfallOf(result))),
    flaky > 0 ? count(flaky, 'flaky test') : undefined,
  ].filter((note) => note !== undefined);
}

/** `builtIn` findings can fail a verdict, but never pass one. */
export function verdictOf(
  tree: string,
  checks: readonly Judged[],
  builtIn: readonly Judged[] = [],
  subject = WHOLE_PROJECT,
): Verdict {
  const judged = [...checks, ...builtIn];
  const all = (part: 'introduced' | 'preexisting' | 'undecided' | 'flaky'): Failure[] =>
    judged.flatMap((each) => each[part]);
  const verdict = {
    tree,
    introduced: all('introduced'),
    preexisting: all('preexisting'),
    undecided: all('undecided'),
    flaky: all('flaky'),
    results: judged.map(({ result: { passed: _, ...result } }) => result),
  };
  if (verdict.introduced.length > 0) return { ...verdict, status: 'failed' };
  const doubt = judged.find((each) => each.doubt)?.doubt;
  if (doubt) return { ...verdict, status: 'unknown', note: doubt };
  const gap = findGap(
    checks.map(({ result }) => result),
    subject,
  );
  if (gap) return { ...verdict, ...gap };
  return { ...verdict, status: 'passed', note: notesOn(checks).join('; ') || undefined };
}

/** The verdict of results that have no baseline, in which every failure counts. */
export function verdictOnResults(results: readonly CheckResult[]): Verdict {
  const judged = results.map((result) => {
    const advisory = result.failures.some(({ opaque }) => opaque) ? adviceOn(result) : undefined;
    return advisory ? clean({ ...result, advisory }) : { ...clean(result), introduced: result.failures };
  });
  return verdictOf('', judged);
}
