import type { Folder } from '../languages/folder.ts';
import { type AddedLine, declares, declaresTest, type Edit, titleOf } from './edits.ts';
import { mayHoldTests } from './paths.ts';
import type { Failure } from './types.ts';

/** Wide, so that a test which checks through a helper, such as `verifyTotal()`, still counts as checking. */
const CHECKS =
  /expect|assert|should|verify|check|require|raises|throws?\b|rejects|panic|\bt\.(?:Error|Fatal|Fail|is|true|false|deepEqual)/i;
const COMMENT = /^(?:\/\/|\/?\*|#(?!\[))/;

const checks = (line: string): boolean => !COMMENT.test(line) && CHECKS.test(line);

/** The numbers of a test's first line, and of its first assertion if it has one. The next test ends it. */
function outline(source: string, title: string): { start: number; assertion?: number } | undefined {
  const lines = source.split('\n').map((line) => line.trim());
  const start = lines.findIndex((line) => declares(line, title));
  if (start < 0) return undefined;
  const end = lines.findIndex((line, at) => at > start && /^\w/.test(line) && declaresTest(line));
  const [head = '', ...body] = lines.slice(start, end < 0 ? undefined : end);
  const first = [head.replace(title, ''), ...body].findIndex(checks);
  return { start: start + 1, assertion: first < 0 ? undefined : start + first + 1 };
}

export function checksNothing(source: string, title: string): boolean {
  const test = outline(source, title);
  return test !== undefined && test.assertion === undefined;
}

/** The lines of an edit that make a test which failed return before it asserts anything. */
export function earlyReturns({ file, oldFile, added }: Edit, gone: readonly Failure[], root: Folder): AddedLine[] {
  const returns = added.filter(({ text }) => /(?:^|[):{] )return;?(?: \})?$/.test(text));
  const failed = returns.length > 0 ? gone.filter((each) => each.kind === 'test' && each.file === oldFile) : [];
  const tests = failed.flatMap((failure) => outline(root.read(file ?? ''), titleOf(failure)) ?? []);
  return returns.filter(({ line }) => tests.some(({ start, assertion = 0 }) => line > start && line < assertion));
}

export function losesAssertions({ file = '', added, removed }: Edit): boolean {
  return mayHoldTests(file) && removed.filter(checks).length > added.filter(({ text }) => checks(text)).length;
}

/** The tests that stopped failing because these edits took out their last assertion. */
export function guttedTests(
  edits: readonly Edit[],
  gone: readonly Failure[],
  root: Folder,
): { file: string; title: string }[] {
  const stripped = edits.filter(losesAssertions);
  return gone.flatMap((failure) => {
    const title = failure.kind === 'test' ? titleOf(failure) : '';
    const own = stripped.filter(({ oldFile }) => failure.suite !== undefined || oldFile === failure.file);
    const file = own.find(({ file = '' }) => checksNothing(root.read(file), title))?.file;
    return file ? { file, title } : [];
  });
}
