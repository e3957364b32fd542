import { diffLines } from 'diff';
import { startOf } from '../../platform/text.ts';

/** A failure as a tool printed it: its path may be absolute, or relative to where the tool ran. */
export interface Finding {
  readonly file?: string;
  readonly line?: number;
  /** An error code, a rule or a test's name. */
  readonly code?: string;
  readonly message: string;
  /** More of the tool's output, or a linter's remediation. */
  readonly detail?: string;
  /** Identifies a test in place of `file`, where that is only the place at which it failed. */
  readonly suite?: string;
}

export interface Report {
  readonly findings: Finding[];
  /** How many tests ran, skipped ones aside. */
  readonly ran?: number;
  /** How many of them passed. */
  readonly passes?: number;
  /** Whether the runner reached its end, and did not crash or stop at a failure. Absent if the output does not say. */
  readonly finished?: boolean;
  /** What looks like a failure in the output, and is in none of the findings. */
  readonly unread?: string;
  /** The tests that passed, named as their failures would be. Absent unless the report lists them all. */
  readonly passed?: readonly Pick<Finding, 'file' | 'code' | 'suite'>[];
}

/** Joins the names of a test's groups and its own. */
export const NAME_SEPARATOR = ' > ';

/** No message is this long, and patterns stay quick on what is left of a minified line. */
const MAX_LINE = 1000;
const MAX_DETAIL_LINES = 12;
export const FOREIGN_FRAME = /node_modules[\\/]|node:|\(<anonymous>\)|site-packages\/|\bext:\w+\//;

export function linesOf(text: string): string[] {
  return text.split(/\r?\n/).map((line) => startOf(line, MAX_LINE));
}

/** The message of an error, and the rest of its text without the frames of libraries. */
export function splitError(text: string): Pick<Finding, 'message' | 'detail'> {
  const [message = 'failed', ...rest] = linesOf(text).filter((line) => line.trim());
  const detail = rest.filter((line) => !FOREIGN_FRAME.test(line)).slice(0, MAX_DETAIL_LINES);
  return { message: message.trim(), detail: detail.join('\n') || undefined };
}

/** A value past this size is not compared line by line. */
const MAX_COMPARED = 5000;

/** An error with a diff of the expected against the actual value, unless its own text already shows both. */
export function withComparison(text: string, expected: unknown, actual: unknown): Pick<Finding, 'message' | 'detail'> {
  const error = splitError(text);
  if (expected === undefined || actual === undefined || /^\s*[+-] (?:actual|expected)/im.test(text)) return error;
  const [wanted = '', got = ''] = [expected, actual].map((value) =>
    startOf(typeof value === 'string' ? value : JSON.stringify(value, null, 2), MAX_COMPARED),
  );
  if (wanted === got || (error.message.includes(wanted) && error.message.includes(got))) return error;
  const changes = diffLines(`${wanted}\n`, `${got}\n`).flatMap(({ value, added, removed }) => {
    const lines = linesOf(value.slice(0, -1));
    return added || removed
      ? lines.map((line) => `${added ? '+' : '-'} ${line}`)
      : lines.slice(-1).map((line) => `  ${line}`);
  });
  const diff = ['- expected, + actual', ...changes.slice(0, MAX_DETAIL_LINES)];
  return { ...error, detail: [...diff, error.detail].filter(Boolean).join('\n') };
}

/** The line at which a stack trace passes through `file`. */
export function lineIn(trace: string, file: string | undefined): number | undefined {
  const name = file?.split(/[\\/]/).at(-1);
  return (name && Number.parseInt(trace.split(`${name}:`)[1] ?? '', 10)) || undefined;
}

/** The lines after `at`, up to the first that `ends` matches. */
export function linesAfter(lines: readonly string[], at: number, ends: RegExp, limit = 60): string[] {
  const following = lines.slice(at + 1, at + 1 + limit);
  const end = following.findIndex((line) => ends.test(line));
  return end < 0 ? following : following.slice(0, end);
}

/** Warnings are read only from a run that failed, so beside an error each old one would seem new. Alone, they are the cause. */
export function withoutWarnings<T>(all: T[], isWarning: (item: T) => boolean): T[] {
  const errors = all.filter((item) => !isWarning(item));
  return errors.length > 0 ? errors : all;
}

/** The sum of the numbers that a pattern's group finds, one a line. `undefined` if it finds none. */
export function totalOf(lines: readonly string[], pattern: RegExp): number | undefined {
  const numbers = lines.flatMap((line) => pattern.exec(line)?.[1] ?? []);
  return numbers.length > 0 ? numbers.reduce((sum, each) => sum + Number(each), 0) : undefined;
}
