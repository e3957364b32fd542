import { type Finding, linesAfter, type Report, splitError, totalOf } from '../reports/report.ts';

// AVA's TAP names no file and no line, so its report for people is read. That lists the tests, draws a rule, and
// describes each failure under the test's title, with three empty lines between one and the next.

const RULE = '  ─';
const TOTAL = /^ {2}\d+ (?:tests? (?:passed|failed|skipped|todo)|hooks? failed|uncaught exceptions?)$/;
const STRAY = /^ {2}(?:Uncaught exception|Unhandled rejection) in (\S+)$/;
const CUT_SHORT = /^ {2}✘ (?:\d+ tests? remaining|Timed out|\S+ exited (?:with|due to))/;
/** A place on a line of its own, the source around it, and what only introduces an error. */
const ORNAMENT = /^ {2}\S+:\d+$|^ +\d+: |^ {2}(?:Error thrown in test|Rejected promise returned by test\. Reason):$/;

/** The outermost frame in the project is the test's own. */
function placeIn(block: readonly string[]): Pick<Finding, 'file' | 'line'> {
  const frames = block.filter((line) => /^ +(?:›|at) /.test(line) && !/node_modules|node:/.test(line));
  const [, file, line] = /([^\s(]+):(\d+):\d+\)?$/.exec(frames.findLast((frame) => /:\d+:\d+/.test(frame)) ?? '') ?? [];
  return { file: file?.replace(/^file:\/\/(?!\/)/, ''), line: Number(line) || undefined };
}

function errorIn(block: readonly string[]): Pick<Finding, 'message' | 'detail'> {
  const said = block.filter((line) => !ORNAMENT.test(line) && !line.startsWith('  › '));
  // A thrown error is printed as an object, and then again with its stack.
  const thrown = said.findLastIndex((line) => /^ {2}\w*Error\b.*: /.test(line));
  return splitError(said.slice(Math.max(thrown, 0)).join('\n'));
}

/** With several files, a title starts with its file's name. That is left out, since one file alone has none. */
const titleOf = (text: string): string => text.replace(/^.* › /, '');

function failedTests(lines: readonly string[]): Finding[] {
  const start = lines.indexOf(RULE);
  const end = lines.lastIndexOf(RULE);
  if (start === end) return [];
  const listed = lines.slice(0, start).flatMap((line) => /^ {2}✘ (?:\[fail\]: )?(.*)/.exec(line)?.[1] ?? []);
  const blocks = lines.slice(start + 2, end).join('\n');
  return blocks.split(/\n{4}(?= {2}\S)/).flatMap((text) => {
    const [heading = '', ...block] = text.split('\n');
    const title = heading.trim();
    if (!title || !listed.some((each) => each.startsWith(title))) return [];
    return { suite: 'ava', code: titleOf(title), ...placeIn(block), ...errorIn(block) };
  });
}

function strayErrors(lines: readonly string[]): Finding[] {
  return lines.flatMap((line, at) => {
    const file = STRAY.exec(line)?.[1];
    return file ? { file, ...errorIn(linesAfter(lines, at, /^ {2}(?:[✔✘─]|- \[|Uncaught |Unhandled )/)) } : [];
  });
}

export function parseAvaText(lines: readonly string[]): Report | undefined {
  if (!lines.includes(RULE) || !lines.some((line) => TOTAL.test(line))) return undefined;
  const passed = lines.flatMap((line) => {
    const title = /^ {2}✔ (?!\[expected fail\])(.*?)(?: \([\d.]+m?s\))?$/.exec(line)?.[1];
    return title ? { suite: 'ava', code: titleOf(title) } : [];
  });
  // The number that passed is only given if none failed.
  const passes = totalOf(lines, /^ {2}(\d+) tests? passed$/) ?? passed.length;
  return {
    findings: [...strayErrors(lines), ...failedTests(lines)],
    ran: passes + (totalOf(lines, /^ {2}(\d+) tests? failed$/) ?? 0),
    passes,
    passed: passed.length === passes ? passed : undefined,
    finished: !lines.some((line) => CUT_SHORT.test(line)),
  };
}
