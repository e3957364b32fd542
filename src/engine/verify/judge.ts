import { count } from '../platform/text.ts';
import type { Base, Baselines } from './baseline.ts';
import { pair, without } from './compare.ts';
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
}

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

/** Tells a result's new failures from its old ones. */
export async function judge(whole: CheckResult, grounds: Grounds): Promise<Judged> {
  const { baselines, bases, outstanding, signal } = grounds;
  const { check, status, ran, timedOut } = whole;
  if (status === 'empty') return { ...clean(whole), introduced: await emptied(whole, grounds) };
  const malformed = whole.failures.filter(({ code }) => code === 'malformed-finding');
  const result = { ...whole, failures: whole.failures.filter(({ code }) => code !== 'malformed-finding') };

  let introduced = result.failures;
  let decided = bases.length === 0 || introduced.length === 0;
  for (const base of bases) {
    if (introduced.length === 0) break;
    const unexplained = await baselines.unexplained(result, base).catch(() => signal.throwIfAborted());
    if (unexplained) introduced = decided ? [...pair(introduced, unexplained).keys()] : unexplained;
    decided ||= unexplained !== undefined;
  }
  if (!decided) {
    const undecided = without(result.failures, outstanding);
    const trouble = timedOut ? 'ran out of time' : status === 'broken' ? 'did not run' : 'fails';
    const doubt = `${check.name} ${trouble}, and there is no baseline to compare with`;
    const carried = without(result.failures, undecided);
    return { ...clean(whole), introduced: carried, undecided: [...undecided, ...malformed], doubt };
  }
  const fresh = new Set(introduced);
  const doubt =
    (malformed.length > 0 && `${check.name} printed ${count(malformed.length, 'malformed finding')}`) ||
    (ran === 0 && `${check.name} ran no tests`);
  const preexisting = result.failures.filter((failure) => !fresh.has(failure));
  return { ...clean(whole), introduced, preexisting, undecided: malformed, doubt: doubt || undefined };
}

function notesOn(judged: readonly Judged[]): string[] {
  const tests = judged.map(({ result }) => result).filter(({ check }) => check.kind === 'test');
  const partial = tests.filter(({ paths }) => paths);
  const flaky = judged.flatMap((each) => each.flaky).length;
  return [
    partial.length > 0 &&
      (partial.every(({ status }) => status === 'empty') ? 'no related tests' : 'related tests only'),
    ...tests.map(({ check, paths, status }) => !paths && status === 'empty' && `${check.name} ran no tests`),
    flaky > 0 && count(flaky, 'flaky test'),
  ].filter((note) => note !== false);
}

/** `builtIn` findings can fail a verdict, but never pass one. */
export function verdictOf(
  tree: string,
  checks: readonly Judged[],
  builtIn: readonly Judged[] = [],
  remarks: readonly string[] = [],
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
  const notes = notesOn(checks);
  if (checks.some(({ result }) => result.status !== 'empty'))
    return { ...verdict, status: 'passed', note: [...notes, ...remarks].join('; ') || undefined };
  return { ...verdict, status: 'unchecked', note: notes.join('; ') || 'no check covers these files' };
}

/** The verdict of results that have no baseline, in which every failure counts. */
export function verdictOnResults(results: readonly CheckResult[]): Verdict {
  return verdictOf(
    '',
    results.map((result) => ({ ...clean(result), introduced: result.failures })),
  );
}
