import type { Check } from '../../languages/check.ts';
import { withoutFlaky } from '../flaky.ts';
import { clean } from '../judge.ts';
import type { Part } from '../results.ts';
import type { CheckResult, Failure } from '../types.ts';
import { successorOf } from './commands.ts';
import { type Mix, treeOf, withNewLayout } from './mixed-trees.ts';
import type { Experiment } from './old-checks.ts';
import type { Trial } from './trial.ts';

// An old check can fail for reasons that say nothing against the new code. These are ruled out here.

/** What a build or a tool says when a file that it was told of is not there, or one that it needs is not listed. */
const MISSING_PART =
  /No rule to make|No such file|Cannot find|undefined reference|No (?:files|inputs|tests) (?:matching|(?:were )?found)|does not exist|not found|can't read|No module named/i;

const cannotStart = ({ failures, ran }: CheckResult): boolean =>
  failures.length > 0 &&
  (ran === 0 || failures.every(({ opaque, detail = '' }) => opaque && MISSING_PART.test(detail)));

/** An old check's result, and the tree that gave it. */
export interface FormerRun {
  readonly result: CheckResult;
  readonly tree: string;
  /** The check that ran, which is the old one unless that lists the sources as they were. */
  readonly ranAs: Check;
}

/** Runs the old checks. One that cannot start, since sources came or went, gets the turn's own lists of them. */
export async function runFormer(
  experiment: Experiment,
  mix: Mix,
  checks: readonly Check[],
  tests: Mix['tests'],
): Promise<FormerRun[]> {
  const { trial, change, commands } = experiment;
  const tree = await treeOf(trial.trees, change.to, mix);
  const results = await trial.run(checks, tree, { tests });
  const relaid = results.some(cannotStart) ? await withNewLayout(change, mix) : undefined;
  const runs: FormerRun[] = [];
  for (const [at, check] of checks.entries()) {
    const result = results[at] as CheckResult;
    if (await wasMended(experiment, result)) continue;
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
export async function flakyAmong(
  trial: Trial,
  { result, tree, ranAs }: FormerRun,
  failures: readonly Failure[],
): Promise<Failure[]> {
  const own = failures.filter(({ check }) => check === result.check.name);
  if (result.check.kind !== 'test' || own.length === 0 || result.ran === 0) return [];
  const first = { ...clean(result), introduced: own };
  const run = (part: Part): Promise<CheckResult> => trial.repeat({ ...ranAs, name: result.check.name }, tree, part);
  const { flaky } = await withoutFlaky(first, own, { run, judgeWhole: async () => first, settled: false });
  return [...flaky];
}
