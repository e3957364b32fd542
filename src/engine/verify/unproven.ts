import type { Folder } from '../languages/folder.ts';
import { isDeclaredIn, titleOf } from './edits.ts';
import type { Judged } from './judge.ts';
import type { CheckResult, Failure } from './types.ts';
import { WEAKENED } from './weakened.ts';

const hasRun = ({ passed, failures }: CheckResult, title: string): boolean =>
  passed?.has(title) || failures.some((each) => titleOf(each) === title);

/**
 * The tests that failed, are still in their files, and now neither fail nor pass. The report shows that however it was
 * done: by a filter, a setting, a condition or a comment.
 */
export function unprovenTests(gone: readonly Failure[], judged: readonly Judged[], root: Folder): Failure[] {
  return gone.flatMap((failure) => {
    const { check, file, listed } = failure;
    const title = titleOf(failure);
    const now = judged.find(({ result }) => result.check.name === check);
    // A new failure, such as a file that does not load, may be what kept it from running.
    if (!listed || !file || !now?.result.passed || now.introduced.length > 0) return [];
    if (hasRun(now.result, title) || !isDeclaredIn(root.read(file), title)) return [];
    const message = `a failing test no longer runs: ${title}`;
    return {
      check: WEAKENED,
      kind: 'test',
      file,
      code: 'unrun-test',
      message,
      weakened: { passes: title, check },
    } as const;
  });
}

/** Whether this is such a finding, and its test has run since. */
export function runsAgain({ weakened }: Failure, judged: readonly Judged[]): boolean {
  if (!weakened || !('passes' in weakened)) return false;
  return judged.some(({ result }) => result.check.name === weakened.check && hasRun(result, weakened.passes));
}
