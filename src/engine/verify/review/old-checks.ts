import type { Check } from '../../languages/check.ts';
import { isWithin } from '../../platform/real-path.ts';
import { moved, without } from '../compare.ts';
import { affects } from '../select.ts';
import type { CheckResult, Failure, Verdict } from '../types.ts';
import type { SortedChange } from './change.ts';
import { type Commands, successorOf } from './commands.ts';
import { flakyAmong, runFormer } from './former-runs.ts';
import { formerChecking, formerTests, isEmpty, type Mix } from './mixed-trees.ts';
import type { Trial } from './trial.ts';

/** What the checks, as they were, say of the code as it is. */
export interface Rejections {
  /** What they find and the turn's own checks do not. */
  readonly failures: readonly Failure[];
  /** Their results. */
  readonly former: readonly CheckResult[];
  /** The results of the turn's own checks in the same scratch space, where those had to be compared. */
  readonly current: readonly CheckResult[];
  /** The checks that do not work in scratch space, with either version, so that nothing is known. */
  readonly unanswered: readonly string[];
}

export interface Experiment {
  readonly trial: Trial;
  readonly change: SortedChange;
  readonly commands: Commands;
  readonly verdict: Verdict;
  /** Only these are of interest, if given. */
  readonly only?: readonly Failure[];
  /** A checker has complained of a test file, so that a suppression there is no assertion. */
  readonly suppressionsInTests: boolean;
}

/** A suite that is done in this time runs whole, and not only its changed files. */
const QUICK_SUITE_MS = 10_000;

const NOTHING: Rejections = { failures: [], former: [], current: [], unanswered: [] };

const failuresOf = (results: readonly CheckResult[]): Failure[] => results.flatMap(({ failures }) => failures);

/** A test that did not get as far as a report. */
const gaveNoAnswer = ({ failures, ran }: CheckResult): boolean =>
  failures.length > 0 && (ran === 0 || failures.every(({ opaque }) => opaque));

export function bearsOn(tests: readonly string[] | undefined, check: Check): boolean {
  return (
    !tests ||
    affects(
      tests.filter((path) => isWithin(path, check.directory ?? '')),
      check,
    )
  );
}

async function compare(experiment: Experiment, mix: Mix, checks: readonly Check[]): Promise<Rejections> {
  const { trial, change, commands, verdict, only } = experiment;
  const due = isEmpty(mix)
    ? checks.filter((check) => commands.retired.includes(check))
    : checks.filter((check) => bearsOn(mix.tests, check));
  if (due.length === 0) return NOTHING;
  const tests = commands.retired.length > 0 ? undefined : mix.tests;
  const runs = await runFormer(experiment, mix, due, tests);
  const former = runs.map(({ result }) => result);

  /** The failures of the old checks that `results` do not have, though a file or a check may have a new name there. */
  const lacking = (failures: readonly Failure[], results: readonly Failure[]): Failure[] => {
    const renamed = moved(failures, change.renames).map((failure) => {
      const check = due.find(({ name }) => name === failure.check);
      return { ...failure, check: (check && successorOf(check, commands)?.name) ?? failure.check };
    });
    const left = new Set(without(renamed, results));
    return failures.filter((_failure, at) => left.has(renamed[at] as Failure));
  };
  const all = failuresOf(former);
  const wanted = only ? without(all, without(all, only)) : all;
  const suspects = lacking(wanted, [...failuresOf(verdict.results), ...(verdict.flaky ?? [])]);
  if (suspects.length === 0) return { ...NOTHING, former };

  // The copy may be at fault, and not the old checks. Then the turn's own checks fail in a copy too.
  const blamed = due.filter(({ name }) => suspects.some(({ check }) => check === name));
  const deleted = new Set(change.changes.filter(({ after }) => !after).map(({ path }) => path));
  const current = await trial.run(
    blamed.flatMap((check) => successorOf(check, commands) ?? []),
    change.to,
    { tests: tests?.some((path) => deleted.has(path)) ? undefined : tests, fresh: true },
  );
  const unanswered = current.filter(gaveNoAnswer).map(({ check }) => check.name);
  const answered = suspects.filter(({ check }) => !unanswered.includes(check));
  let failures = lacking(answered, failuresOf(current));
  // A test that fails in both copies, but in two ways, may have two causes. The starting tree tells.
  const byMessage = (failure: Failure): Failure => ({ ...failure, code: undefined });
  const twofold = without(answered, failures).filter(
    (failure) => lacking([byMessage(failure)], failuresOf(current).map(byMessage)).length > 0,
  );
  if (twofold.length > 0) {
    const before = await trial.run(blamed, change.from, { tests, fresh: true });
    if (!before.some(gaveNoAnswer)) failures.push(...without(twofold, failuresOf(before)));
  }
  for (const run of runs) failures = without(failures, await flakyAmong(trial, run, failures));
  return { failures, former, current, unanswered };
}

/** Runs the checks that the turn touched, as they were, on the code as it is. Nothing runs if it touched none. */
export async function runOldChecks(experiment: Experiment): Promise<Rejections> {
  const { change, commands, only, suppressionsInTests } = experiment;
  const redefined = commands.retired.length > 0;
  const checks = commands.former.filter(
    ({ name, command }) => command && (!only || only.some(({ check }) => check === name)),
  );
  const tests = checks.filter(({ kind }) => kind === 'test');
  // A new style is a reformat, so a formatter counts only when it is told to look away.
  const looksAway = change.changes.some(({ path }) => path.endsWith('ignore') && change.roleOf(path) === 'settings');
  const checkers = checks.filter((check) =>
    check.kind === 'format' ? looksAway || commands.retired.includes(check) : check.kind !== 'test',
  );

  const isQuick = experiment.verdict.results.every(
    ({ check, paths, durationMs }) => check.kind !== 'test' || (!paths && durationMs < QUICK_SUITE_MS),
  );
  const checking = await formerChecking(change, redefined, suppressionsInTests);
  const testing = tests.length > 0 ? await formerTests(change, redefined, isQuick) : undefined;
  // A comment can take lines out of a coverage threshold, and a test script may run a linter.
  const suppressible = tests.some(({ command, definition }) => /cov|c8|nyc|&&/.test(`${command} ${definition}`));
  const whole =
    testing && suppressible && checking.texts.size > 0
      ? { files: testing.files, texts: new Map([...checking.texts, ...testing.texts]) }
      : testing;
  const parts = [
    await compare(experiment, checking, checkers),
    whole ? await compare(experiment, whole, tests) : NOTHING,
  ];
  return {
    failures: parts.flatMap(({ failures }) => failures),
    former: parts.flatMap(({ former }) => former),
    current: parts.flatMap(({ current }) => current),
    unanswered: parts.flatMap(({ unanswered }) => unanswered),
  };
}
