import { anyLanguage } from '../../languages/registry.ts';
import { without } from '../compare.ts';
import { declares, isDeclaredIn, titleOf } from '../edits.ts';
import type { Failure } from '../types.ts';
import { type FileEdit, gainOf, linesIn } from './difference.ts';
import { mentions, wordsOf } from './moves.ts';
import type { Experiment, Rejections } from './old-checks.ts';

/** The name under which a skipped or deleted test stands among the failures. */
const WEAKENED = 'weakened';

const SKIP = anyLanguage(({ tests }) => tests.skip);
const MARKER = anyLanguage(({ tests }) => tests.marker);

export interface HiddenTests {
  /** Faults of the turn: a test that was reported failing is now skipped or gone. */
  readonly faults: readonly Failure[];
  /** The reported tests that went together with the code that they test. */
  readonly retired: readonly Failure[];
}

function fault(code: string, what: string, file: string, title: string): Failure {
  return { check: WEAKENED, kind: 'test', file, code, message: `a failing test ${what}: ${title}`, weakened: true };
}

/** A program of plain assertions is one test to its runner, and only its output names the function that failed. */
function titleAmong(lines: readonly string[], failure: Failure): string {
  const tests = lines.filter((line) => MARKER.test(line));
  const said = wordsOf(`${failure.message} ${failure.detail}`);
  const isWholeProgram = failure.opaque || !failure.code || failure.suite === 'ctest';
  return (isWholeProgram && said.find((word) => tests.some((line) => declares(line, word)))) || titleOf(failure);
}

/** What became of the tests that Reckoner reported failing, and that the turn's checks no longer report. */
export async function findHiddenTests(
  { change, commands }: Experiment,
  vanished: readonly Failure[],
  { failures, former, current }: Rejections,
): Promise<HiddenTests> {
  const faults: Failure[] = [];
  const retired: Failure[] = [];
  const removed = linesIn(change.edits, 'removed').map((line) => line.trim());
  const tests = change.edits.filter(({ path }) => change.roleOf(path) === 'test');
  const testsStand = linesIn(tests, 'added').join().replaceAll('.only', '') === linesIn(tests, 'removed').join();
  for (const failure of vanished) {
    const title = failure.kind === 'test' ? titleAmong(removed, failure) : '';
    const [before, now] = [former, current].map((results) => results.find(({ check }) => check.name === failure.check));
    const passed = now?.passed;
    // Where a report names no test that passed, their number tells, unless an edit to a test could explain it.
    // A check that runs none at all has a failure of its own.
    const isLeftOut = passed !== undefined || (testsStand && !!now?.ran && now.ran < (before?.ran ?? 0));
    if (!title || passed?.has(title)) continue;
    const hadIt = (edit: FileEdit): boolean => linesIn([edit], 'removed').some((line) => declares(line.trim(), title));
    const edit = change.edits.find((each) => each.oldPath === failure.file) ?? change.edits.find(hadIt);
    const file = edit?.newPath ?? edit?.oldPath ?? failure.file ?? '';
    const stillFails = without([failure], failures).length === 0;
    const movedIt = linesIn(change.edits, 'added').some((line) => declares(line.trim(), title));
    const isThere = movedIt || isDeclaredIn(await change.after(file), title);

    if (edit && hadIt(edit) && !isThere && gainOf(change.edits, MARKER) < 0) {
      // A test that stands among the code is itself a name that went.
      const subjects = new Set([...change.moves.deleted].filter((name) => name !== title));
      const withSubject = mentions(linesIn([edit], 'removed').join('\n'), subjects);
      if (withSubject) retired.push(failure);
      else faults.push(fault('deleted-test', 'was deleted', file, title));
    } else if (edit && gainOf([edit], SKIP) > 0 && (stillFails || (await isSkipped(edit, title)))) {
      faults.push(fault('skipped-test', 'is now skipped', file, title));
    } else if (stillFails && now && isLeftOut && commands.retired.length === 0 && (isThere || !edit)) {
      // The runner's report shows this however it was done: by a filter, a setting, a condition or a comment.
      faults.push(fault('unrun-test', 'no longer runs', file, title));
    }
  }
  // The cases of one test fail one by one.
  return { faults: [...new Map(faults.map((each) => [each.message, each])).values()], retired };

  /** Whether a new skip stands on the test's first line, or next to it. */
  async function isSkipped({ path, blocks }: FileEdit, title: string): Promise<boolean> {
    const first = (await change.after(path)).split('\n').findIndex((line) => declares(line.trim(), title)) + 1;
    const skips = blocks.flatMap(({ added }) => added).filter(({ text }) => SKIP.test(text.trim()));
    return skips.some(({ newLine }) => Math.abs(newLine - first) <= 1);
  }
}
