import type { Check } from '../../languages/check.ts';
import { isWithin } from '../../platform/real-path.ts';
import { moved, without } from '../compare.ts';
import { withoutFlaky } from '../flaky.ts';
import { clean } from '../judge.ts';
import type { Part } from '../results.ts';
import { affects } from '../select.ts';
import type { CheckResult, Failure, Verdict } from '../types.ts';
import type { SortedChange } from './change.ts';
import { type Commands, successorOf } from './commands.ts';
import { formerChecking, formerTests, isEmpty, type Mix, treeOf, withNewLayout } from './mixed-trees.ts';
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

/** What a build or a tool says when a file that it was told of is not there, or one that it needs is not listed. */
const MISSING_PART =
  /No rule to make|No such file|Cannot find|undefined reference|No (?:files|inputs|tests) (?:matching|(?:were )?found)|does not exist|not found|can't read|No module named/i;

const cannotStart = ({ failures, ran }: CheckResult): boolean =>
  failures.length > 0 &&
  (ran === 0 || failures.every(({ opaque, detail = '' }) => opaque && MISSING_PART.test(detail)));

/** An old check's result, and the tree that gave it. */
interface Run {
  readonly result: CheckResult;
  readonly tree: string;
  /** The check that ran, which is the old one unless that lists the sources as they were. */
  readonly ranAs: Check;
}

/** Runs the old checks. One that cannot start, since sources came or went, gets the turn's own lists of them. */
async function runFormer(
  { trial, change, commands }: Experiment,
  mix: Mix,
  checks: readonly Check[],
  tests: Mix['tests'],
): Promise<Run[]> {
  const tree = await treeOf(trial.trees, change.to, mix);
  const results = await trial.run(checks, tree, { tests });
  const relaid = results.some(cannotStart) ? await withNewLayout(change, mix) : undefined;
  const runs: Run[] = [];
  for (const [at, check] of checks.entries()) {
    const result = results[at] as CheckResult;
    const ranAs = successorOf(check, commands);
    if (!relaid || !ranAs || !cannotStart(result)) {
      runs.push({ result, tree, ranAs: check });
      continue;
    }
    const other = await treeOf(trial.trees, change.to, relaid);
    const [again = result] = await trial.run([ranAs], other, { tests });
    const failures = again.failures.map((failure) => ({ ...failure, check: check.name }));
    runs.push({ result: { ...again, check, failures }, tree: other, ranAs });
  }
  return runs;
}

/** Whether the turn mended a command that could not start before it either, so that tests now run. */
async function wasMended(
  { trial, change, commands, verdict, only }: Experiment,
  result: CheckResult,
): Promise<boolean> {
  const { check } = result;
  if (only || !commands.retired.includes(check) || !cannotStart(result)) return false;
  const now = verdict.results.find((each) => each.check.name === successorOf(check, commands)?.name);
  return Boolean(now?.ran) && (await trial.run([check], change.from)).every(cannotStart);
}

/** Those of a run's `failures` that a second run does not have. */
async function flakyAmong(
  trial: Trial,
  { result, tree, ranAs }: Run,
  failures: readonly Failure[],
): Promise<Failure[]> {
  const own = failures.filter(({ check }) => check === result.check.name);
  if (result.check.kind !== 'test' || own.length === 0 || result.ran === 0) return [];
  const first = { ...clean(result), introduced: own };
  const run = (part: Part): Promise<CheckResult> => trial.repeat({ ...ranAs, name: result.check.name }, tree, part);
  const { flaky } = await withoutFlaky(first, own, { run, judgeWhole: async () => first, settled: false });
  return [...flaky];
}

async function compare(experiment: Experiment, mix: Mix, checks: readonly Check[]): Promise<Rejections> {
  const { trial, change, commands, verdict, only } = experiment;
  const due = isEmpty(mix)
    ? checks.filter((check) => commands.retired.includes(check))
    : checks.filter((check) => bearsOn(mix.tests, check));
  if (due.length === 0) return NOTHING;
  const tests = commands.retired.length > 0 ? undefined : mix.tests;
  const runs: Run[] = [];
  for (const run of await runFormer(experiment, mix, due, tests)) {
    if (!(await wasMended(experiment, run.result))) runs.push(run);
  }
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
  let failures = lacking(suspects, failuresOf(current)).filter(({ check }) => !unanswered.includes(check));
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
