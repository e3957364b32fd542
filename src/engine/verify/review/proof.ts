import type { Check } from '../../languages/check.ts';
import { without } from '../compare.ts';
import { isDeclaredIn, titleOf } from '../edits.ts';
import type { CheckResult, Failure, Proof, Verdict } from '../types.ts';
import type { SortedChange } from './change.ts';
import { testPatternsOf } from './inline-tests.ts';
import { newTests, treeOf } from './mixed-trees.ts';
import { bearsOn } from './old-checks.ts';
import type { Trial } from './trial.ts';

/** What a test says when the code that it calls is not there at all. */
const ABSENT =
  /is not (?:a function|a constructor|defined)|cannot find|no module named|ImportError|NameError|has no attribute|unexpected keyword|does not provide|ENOENT|no such file|collection failure/i;

/** A compiler's error has a code too, but no test's name. */
const failsToLoad = ({ code, opaque, message }: Failure): boolean =>
  !code || opaque === true || /^(?:TS|E)\d+$/.test(code) || ABSENT.test(message);

/** Output that no reader understood is the same failure before and after, whatever new test fails in it. */
const ranToItsEnd = ({ status, finished, failures }: CheckResult): boolean =>
  status === 'passed' || (status === 'failed' && finished !== false && !failures.some(({ opaque }) => opaque));

/** A fixture may be read by a test that did not change, and a new source may hold tests of its own. */
const hasUntriedTests = ({ changes, code, roleOf }: SortedChange): boolean =>
  changes.some(({ path }) => roleOf(path) === 'support') ||
  code.some(({ oldPath, path }) => !oldPath && testPatternsOf(path)?.block);

/**
 * Runs the turn's new and changed tests on the code that it started from. `undefined` unless it changed both, and where
 * those runs show neither that a test fails there nor that none does.
 */
export async function findProof(
  trial: Trial,
  change: SortedChange,
  checks: readonly Check[],
  verdict: Verdict,
): Promise<Proof | undefined> {
  if (change.code.length === 0) return undefined;
  const mix = await newTests(change);
  const { tests = [] } = mix;
  const due = (kind: Check['kind']): Check[] =>
    checks.filter((check) => check.kind === kind && check.command && bearsOn(tests, check));
  if (due('test').length === 0) return undefined;
  const tree = await treeOf(trial.trees, change.from, mix);
  const results = await trial.run(due('test'), tree, { tests });
  const known = [...verdict.preexisting, ...(verdict.flaky ?? [])];
  const newIn = (runs: readonly CheckResult[]): Failure[] =>
    without(
      runs.flatMap((result) => result.failures),
      known,
    );

  const sources = await Promise.all(tests.map((path) => mix.texts.get(path) ?? change.after(path)));
  const isOfTheTurn = (failure: Failure): boolean =>
    failsToLoad(failure) ||
    tests.includes(failure.file ?? '') ||
    sources.some((text) => isDeclaredIn(text, titleOf(failure)));
  const failures = newIn(results.filter(({ status }) => status === 'failed')).filter(isOfTheTurn);
  if (failures.length === 0) {
    const isQuiet = (runs: readonly CheckResult[]): boolean => runs.every(ranToItsEnd) && newIn(runs).length === 0;
    if (!isQuiet(results) || hasUntriedTests(change)) return undefined;
    // A test of types fails only in a compiler.
    if (!isQuiet(await trial.run(due('typecheck'), tree))) return undefined;
  }
  const nameOf = ({ code, file, check, opaque }: Failure): string =>
    (code && !opaque && !/^(?:TS|E)\d+$/.test(code) ? code : file) ?? check;
  return {
    proving: [...new Set(failures.filter((failure) => !failsToLoad(failure)).map(nameOf))],
    unloadable: [...new Set(failures.filter(failsToLoad).map(nameOf))],
  };
}
