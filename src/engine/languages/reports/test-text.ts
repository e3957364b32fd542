import { type Finding, lineIn, linesAfter, NAME_SEPARATOR, type Report, splitError } from './report.ts';

type Reader = (lines: readonly string[], at: number) => Finding | undefined;

const vitest: Reader = (lines, at) => {
  const [, file, code] = /^ FAIL {2}(?:\|.*?\| )?(\S+)(?: > (.*)| \[.*\])$/.exec(lines[at] as string) ?? [];
  if (!file) return undefined;
  const error = linesAfter(lines, at, /^⎯/).filter((line) => !line.startsWith(' FAIL '));
  return { file, line: lineIn(error.join('\n'), file), code, ...splitError(error.join('\n')) };
};

const pytest: Reader = (lines, at) => {
  const [, file, name, message = 'failed'] =
    /^(?:FAILED|ERROR) (\S+?\.py)(?:::(.+?))?(?: - (.*))?$/.exec(lines[at] as string) ?? [];
  return file ? { file, code: name?.replaceAll('::', NAME_SEPARATOR), message } : undefined;
};

const unittest: Reader = (lines, at) => {
  const [, code, suite] = /^(?:FAIL|ERROR): (\w+) \(([\w.]+)\)/.exec(lines[at] as string) ?? [];
  if (!code) return undefined;
  const error = linesAfter(lines, at + 1, /^(?:={20}|-{20})/).filter((line) => !/^(?: |Traceback)/.test(line));
  return { suite, code, ...splitError(error.join('\n')) };
};

/** The `spec` reporter of node:test. */
const spec: Reader = (lines, at) => {
  const [, file, line] = /^test at (.+):(\d+):\d+$/.exec(lines[at] as string) ?? [];
  const code = file && /^✖ (.*?)(?: \([\d.]+ms\))?$/.exec(lines[at + 1] ?? '')?.[1];
  if (!code) return undefined;
  return { file, line: Number(line), code, ...splitError(linesAfter(lines, at + 1, /^test at /).join('\n')) };
};

function jest(lines: readonly string[]): Finding[] {
  const repeated = lines.indexOf('Summary of all failing tests');
  let file: string | undefined;
  return lines.slice(0, repeated < 0 ? undefined : repeated).flatMap((line, at) => {
    file = /^FAIL (\S+)/.exec(line)?.[1] ?? file;
    const name = /^ {2}● (?!Console$)(.*)/.exec(line)?.[1];
    if (!name || !file) return [];
    const error = linesAfter(lines, at, /^(?: {2}● |\S)/).join('\n');
    const code = name === 'Test suite failed to run' ? undefined : name.replaceAll(' › ', NAME_SEPARATOR);
    return [{ file, line: lineIn(error, file), code, ...splitError(error) }];
  });
}

function mocha(lines: readonly string[]): Finding[] {
  const summary = lines.findIndex((line) => /^ {2}\d+ failing$/.test(line));
  return lines.flatMap((line, at) => {
    const first = summary >= 0 && at > summary && /^ {2}\d+\) (.*)/.exec(line)?.[1];
    if (!first) return [];
    const block = [first, ...linesAfter(lines, at, /^ {2}\d+\) /)];
    const named = block.findIndex((each) => each.endsWith(':')) + 1;
    const names = block.slice(0, named).map((each) => each.trim());
    return [{ code: names.join(NAME_SEPARATOR).slice(0, -1), ...splitError(block.slice(named).join('\n')) }];
  });
}

const RAN_NOTHING = /^(?:No test files found|No tests found|=* ?no tests ran|Ran 0 tests| {2}0 passing|ℹ tests 0$)/;

/** What test runners print for people, for commands that cannot be asked for a report. */
export function parseTestText(lines: readonly string[]): Report | undefined {
  const findings = [
    ...[vitest, pytest, unittest, spec].flatMap((read) => lines.flatMap((_line, at) => read(lines, at) ?? [])),
    ...jest(lines),
    ...mocha(lines),
  ];
  if (findings.length > 0) return { findings };
  const ranSome = lines.some((line) => /\b[1-9]\d* pass(?:ed|ing)/.test(line));
  return !ranSome && lines.some((line) => RAN_NOTHING.test(line)) ? { findings, ran: 0 } : undefined;
}

/** Vitest leaves errors that were thrown outside any test out of its reports. */
export function parseUnhandled(lines: readonly string[]): Finding[] {
  return lines.flatMap((line, at) =>
    /^⎯+ (?:Unhandled (?:Rejection|Error)|Uncaught Exception) ⎯/.test(line)
      ? [splitError(linesAfter(lines, at, /^⎯/).join('\n'))]
      : [],
  );
}
