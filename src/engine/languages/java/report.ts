import { parseDiagnostics } from '../reports/diagnostics.ts';
import { type Finding, linesAfter, NAME_SEPARATOR, type Report, splitError, totalOf } from '../reports/report.ts';

/** The first frame of a stack that lies in the test's own class. */
function placeIn(trace: string, suite: string): Pick<Finding, 'file' | 'line'> {
  // Gradle names the class without its package.
  const simple = suite.replace(/\$.*/, '');
  const outer = new RegExp(`at (?:app//)?([\\w.]+\\.${simple.replace(/\W/g, '')})[.$]`).exec(trace)?.[1] ?? simple;
  const [, name, line] =
    new RegExp(`\\b(${outer.replace(/.*\./, '').replace(/\W/g, '')}\\.\\w+):(\\d+)`).exec(trace) ?? [];
  const folder = `src/test/${name?.endsWith('.kt') ? 'kotlin' : 'java'}/${outer.split('.').slice(0, -1).join('/')}`;
  return name && outer.includes('.') ? { file: `${folder}/${name}`, line: Number(line) } : {};
}

function finding(suite: string, name: string, trace: readonly string[]): Finding {
  const own = trace.filter(
    (line) => !/^\s*at (?:app\/\/)?(?:org\.(?:junit|apache\.maven|gradle|testng)|java\.|jdk\.|sun\.)/.test(line),
  );
  const code = [suite.replace(/.*\./, ''), name].join(NAME_SEPARATOR);
  return { suite, code, ...placeIn(trace.join('\n'), suite), ...splitError(own.join('\n')) };
}

function findingAt(lines: readonly string[], at: number): Finding | undefined {
  const line = lines[at] as string;
  const gradle = /^([\w.$]+) > (.+) FAILED$/.exec(line);
  if (gradle) return finding(gradle[1] as string, gradle[2] as string, linesAfter(lines, at, /^\S/));
  const test = line.includes('<<< ')
    ? /^(?:\[ERROR\] )?(?!Tests run|\[)(\S.*?)(?: --| ) Time elapsed: .*<<< (?:FAILURE|ERROR)!/.exec(line)?.[1]
    : undefined;
  if (!test) return undefined;
  // Surefire writes `name(class)` up to version 2, and `class.name` since.
  const old = /^(\w+(?:\[.*\])?)\((\w+\.[\w.$]+)\)$/.exec(test);
  const [, suite = test, name = ''] = old ? [test, old[2], old[1]] : (/^([\w.$]+)\.(.+)/.exec(test) ?? []);
  return finding(suite, name, linesAfter(lines, at, /^\[|^Running |^Results|Time elapsed/));
}

/** The compiler names what it cannot find a few lines further down. */
function withSymbol(line: string, at: number, lines: readonly string[]): string {
  if (!line.endsWith('cannot find symbol')) return line;
  const symbol = / symbol: +(.*)/.exec(lines.slice(at + 1, at + 4).join('\n'))?.[1];
  return symbol ? `${line}: ${symbol}` : line;
}

/** A test task that is up to date prints nothing of its tests, so there may be no count. */
function gradleCount(lines: readonly string[]): number | undefined {
  const outcomes = lines.flatMap((line) => /^\S.* > .* (PASSED|SKIPPED|FAILED)$/.exec(line)?.[1] ?? []);
  const tasks = lines.filter((line) => /^> Task \S*:test(?: |$)/.test(line));
  if (tasks.some((line) => /UP-TO-DATE|FROM-CACHE/.test(line))) return undefined;
  if (outcomes.some((outcome) => outcome !== 'FAILED')) return outcomes.filter((each) => each !== 'SKIPPED').length;
  const hasNone = tasks.length > 0 && outcomes.length === 0 && tasks.every((line) => /NO-SOURCE|SKIPPED/.test(line));
  return hasNone ? 0 : totalOf(lines, /^(\d+) tests? completed/);
}

/** What Maven's Surefire and Gradle print. */
export function parseJvmText(lines: readonly string[]): Report | undefined {
  if (!lines.some((line) => /^(?:\[\w+\] )?BUILD (?:SUCCESS|FAIL)|^(?:\[\w+\] )?Tests run: /.test(line)))
    return undefined;
  const tests = lines.flatMap((_line, at) => findingAt(lines, at) ?? []);
  const totals = lines.filter((line) => /^(?:\[\w+\] )?Tests run: [\d\w ,:]+$/.test(line) && !line.includes('Time'));
  const skipped = totalOf(totals, /Skipped: (\d+)/) ?? 0;
  const completed = gradleCount(lines);
  const all =
    totalOf(totals, /Tests run: (\d+)/) ??
    completed ??
    (lines.some((line) => /No tests to run/.test(line)) ? 0 : undefined);
  const ran = all === undefined ? undefined : all - skipped;
  const stopped = lines.some((line) =>
    /COMPILATION ERROR|forked VM terminated|:compile\w* FAILED|^\[INFO\] .*\. SKIPPED$/.test(line),
  );
  // Maven prints each compiler error twice.
  const said = lines.map(withSymbol).filter((line) => !/^\[(?:WARNING|INFO)\]|^\s|^w: /.test(line));
  const errors = parseDiagnostics([...new Set(said)]);
  const findings =
    stopped || tests.length === 0
      ? [...errors.filter(({ file }) => /\.(?:java|kt|scala|groovy)$/.test(file ?? '')), ...tests]
      : tests;
  const failed = lines.some((line) => /BUILD FAIL/.test(line));
  return { findings: failed ? findings : tests, ran, finished: !stopped };
}
