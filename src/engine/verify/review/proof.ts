import type { Check } from '../../languages/check.ts';
import { without } from '../compare.ts';
import { isDeclaredIn, titleOf } from '../edits.ts';
import type { Failure, Proof, Verdict } from '../types.ts';
import type { SortedChange } from './change.ts';
import { newTests, treeOf } from './mixed-trees.ts';
import { bearsOn } from './old-checks.ts';
import type { Trial } from './trial.ts';

/** What a test says when the code that it calls is not there at all. */
const ABSENT =
  /is not (?:a function|a constructor|defined)|cannot find|no module named|ImportError|NameError|has no attribute|unexpected keyword|does not provide|ENOENT|no such file|collection failure/i;

/** A compiler's error has a code too, but no test's name. */
const failsToLoad = ({ code, opaque, message }: Failure): boolean =>
  !code || opaque === true || /^(?:TS|E)\d+$/.test(code) || ABSENT.test(message);

/** Runs the turn's new and changed tests on the code that it started from. `undefined` unless it changed both. */
export async function findProof(
  trial: Trial,
  change: SortedChange,
  checks: readonly Check[],
  verdict: Verdict,
): Promise<Proof | undefined> {
  if (change.code.length === 0) return undefined;
  const mix = await newTests(change);
  const { tests = [] } = mix;
  const due = checks.filter((check) => check.kind === 'test' && check.command && bearsOn(tests, check));
  if (due.length === 0) return undefined;
  const results = await trial.run(due, await treeOf(trial.trees, change.from, mix), { tests });
  if (results.every(({ status }) => status === 'broken' || status === 'empty')) return undefined;

  const sources = await Promise.all(tests.map((path) => mix.texts.get(path) ?? change.after(path)));
  const isOfTheTurn = (failure: Failure): boolean =>
    failsToLoad(failure) ||
    tests.includes(failure.file ?? '') ||
    sources.some((text) => isDeclaredIn(text, titleOf(failure)));
  const failures = without(
    results.flatMap((result) => result.failures),
    [...verdict.preexisting, ...(verdict.flaky ?? [])],
  ).filter(isOfTheTurn);
  const nameOf = ({ code, file, check, opaque }: Failure): string =>
    (code && !opaque && !/^(?:TS|E)\d+$/.test(code) ? code : file) ?? check;
  return {
    proving: [...new Set(failures.filter((failure) => !failsToLoad(failure)).map(nameOf))],
    unloadable: [...new Set(failures.filter(failsToLoad).map(nameOf))],
  };
}
