import { valueAt } from '../../platform/documents.ts';
import { parseJson } from '../../platform/json.ts';
import { type Finding, lineIn, linesAfter, NAME_SEPARATOR, type Report, splitError, totalOf } from './report.ts';

type Reader = (lines: readonly string[], at: number) => Finding | undefined;

const vitest: Reader = (lines, at) => {
  const [, file, code] = /^ FAIL {2}(?:\|.*?\| )?(\S+)(?: > (.*)| \[.*\])$/.exec(lines[at] as string) ?? [];
  if (!file) return undefined;
  const error = linesAfter(lines, at, /^⎯/).filter((line) => !line.startsWith(' FAIL '));
  return { file, line: lineIn(error.join('\n'), file), code, ...splitError(error.join('\n')) };
};

const pytest: Reader = (lines, at) => {
  const [, file, name, message] =
    /^(?:FAILED|ERROR) (\S+?\.py)(?:::(.+?))?(?: - (.*))?$/.exec(lines[at] as string) ?? [];
  return file ? { file, code: name?.replaceAll('::', NAME_SEPARATOR), message: message || 'failed' } : undefined;
};

const unittest: Reader = (lines, at) => {
  const [, name, suite, subtest = ''] = /^(?:FAIL|ERROR): (\S+) \(([\w.]+)\)(.*)/.exec(lines[at] as string) ?? [];
  if (!name) return undefined;
  // A docstring's first line may stand above the rule.
  const rule = at + (lines[at + 1]?.startsWith('-----') ? 1 : 2);
  const block = linesAfter(lines, rule, /^(?:={20}|-{20})/, 200);
  const frames = block.flatMap((line) =>
    /\/lib\/python/.test(line) ? [] : [/^ *File "([^"<]+)", line (\d+)/.exec(line)],
  );
  const [, file, line] = frames.find(Boolean) ?? [];
  const error = block.slice(block.findIndex((each) => /^(?! |Traceback|$)/.test(each)));
  return { suite, file, line: Number(line) || undefined, code: name + subtest, ...splitError(error.join('\n')) };
};

const deno: Reader = (lines, at) => {
  const [, code, file, line] = /^(\S.*) => (\S+):(\d+):\d+$/.exec(lines[at] as string) ?? [];
  if (!code || !lines[at + 1]?.startsWith('error: ')) return undefined;
  return {
    file,
    line: Number(line),
    code,
    ...splitError(linesAfter(lines, at, / => \S+:\d+:\d+$|^ FAILURES/).join('\n')),
  };
};

const nextest: Reader = (lines, at) => {
  const [, suite, code] = /^ +FAIL \[.*?\] (?:\(.*?\) )?(\S+) (\S+)$/.exec(lines[at] as string) ?? [];
  const block = code ? linesAfter(lines, at, /^ +(?:FAIL|PASS|Summary) \[/).join('\n') : '';
  const [, file, line, error] = /panicked at (\S+?):(\d+):\d+:\n([\s\S]*)/.exec(block) ?? [];
  return error ? { suite, code, file, line: Number(line), ...splitError(error) } : undefined;
};

/** Bun prints a test's error above its name, and the names again at the end. */
function bun(lines: readonly string[]): Finding[] {
  const repeated = lines.findIndex((line) => /^\d+ tests? failed:$/.test(line));
  let [file, start] = [undefined as string | undefined, 0];
  return lines.slice(0, repeated < 0 ? undefined : repeated).flatMap((line, at) => {
    const heading = /^(?:::group::)?(\S+\.[cm]?[jt]sx?):$/.exec(line)?.[1];
    const [, outcome, code] = /^\((pass|fail|skip|todo)\) (.*?)(?: \[[\d.]+m?s\])?$/.exec(line) ?? [];
    const unloaded = line === '# Unhandled error between tests';
    const block =
      outcome === 'fail' ? lines.slice(start, at) : unloaded ? linesAfter(lines, at + 1, /^-{10}/) : undefined;
    file = heading ?? file;
    if (heading || outcome) start = at + 1;
    if (!block) return [];
    const error = block.filter((each) => !/^ *(?:\d+ \||\^$)/.test(each)).join('\n');
    return { file, line: lineIn(error, file), code, ...splitError(error) };
  });
}

/** Dart's JSON reporter writes an event a line. */
function dart(lines: readonly string[]): Finding[] {
  const events = lines.flatMap((line) => (/^\{.*"type":"(?:testStart|error)"/.test(line) ? [parseJson(line)] : []));
  const tests = new Map(events.map((event) => [valueAt(event, 'test', 'id'), valueAt(event, 'test')]));
  return events.flatMap((event) => {
    const test = tests.get(valueAt(event, 'testID') ?? Number.NaN);
    const at = (key: string): unknown => valueAt(test, `root_${key}`) ?? valueAt(test, key);
    const place = { file: at('url') ? String(at('url')) : undefined, line: Number(at('line')) || undefined };
    return test ? { ...place, code: String(at('name')), ...splitError(String(valueAt(event, 'error'))) } : [];
  });
}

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

const RAN_NOTHING = /^(?:No test files found|No tests found|=* ?no tests ran|error: No test modules found)/;
/** The line with which each runner ends. */
const SUMMARY =
  /^ *(?:Tests:? +\d|\d+ (?:passing|failing|pass$|fail$)|ℹ (?:pass|fail) |(?:ok|FAILED) \| |Summary \[)|\d+ (?:passed|failed).* in [\d.]+s/;
const STOPPED =
  /^!+ (?:Interrupted|stopping after|KeyboardInterrupt|_pytest\.outcomes\.Exit)|^Bailed out after|^INTERNALERROR>/;

/** How many tests passed and failed, by the runners' last lines. */
function tally(lines: readonly string[]): Pick<Report, 'ran' | 'passes'> & { failed?: number } {
  const unit = totalOf(lines, /^Ran (\d+) tests? in /);
  if (unit !== undefined) {
    const outcomes = lines.filter((line) => /^(?:OK|FAILED) \(/.test(line));
    return { ran: unit - (totalOf(outcomes, /skipped=(\d+)/) ?? 0) };
  }
  const totals = lines.filter((line) => SUMMARY.test(line)).map((line) => line.replace(/ℹ (\w+) (\d+)/, '$2 $1'));
  if (totals.length === 0) return lines.some((line) => RAN_NOTHING.test(line)) ? { ran: 0 } : {};
  const [passes = 0, failed = 0] = [/(\d+) (?:tests? )?pass/, /(\d+) (?:tests? )?fail/].map((pattern) =>
    totalOf(totals, pattern),
  );
  return { ran: passes + failed, passes, failed };
}

/** Whether a runner said that it stopped before its end. */
export const saysStopped = (lines: readonly string[]): boolean => lines.some((line) => STOPPED.test(line));

/** What test runners print for people, for commands that cannot be asked for a report. */
export function parseTestText(lines: readonly string[]): Report | undefined {
  const findings = [
    ...[vitest, pytest, unittest, spec, deno, nextest].flatMap((read) =>
      lines.flatMap((_line, at) => read(lines, at) ?? []),
    ),
    ...[jest, mocha, bun, dart].flatMap((read) => read(lines)),
  ];
  const { failed = 0, ...counts } = tally(lines);
  const unread =
    findings.length > 0 && failed > findings.length ? `${failed - findings.length} more tests failed` : undefined;
  return findings.length > 0 || counts.ran !== undefined ? { findings, ...counts, unread } : undefined;
}

/** Vitest leaves errors that were thrown outside any test out of its reports. */
export function parseUnhandled(lines: readonly string[]): Finding[] {
  return lines.flatMap((line, at) =>
    /^⎯+ (?:Unhandled (?:Rejection|Error)|Uncaught Exception) ⎯/.test(line)
      ? [splitError(linesAfter(lines, at, /^⎯/).join('\n'))]
      : [],
  );
}
