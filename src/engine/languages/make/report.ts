import { type Finding, linesAfter, type Report, splitError, totalOf } from '../reports/report.ts';

function googleTest(lines: readonly string[], at: number): Finding | undefined {
  const code = /^\[ RUN {6}\] (\S+)/.exec(lines[at] as string)?.[1];
  const block = code ? linesAfter(lines, at, /^\[ (?: {6}OK| FAILED | SKIPPED|RUN {5}) \]/, 500) : [];
  if (!code || !lines[at + block.length + 1]?.startsWith('[  FAILED  ]')) return undefined;
  const start = block.findIndex((line) => /:\d+: Failure$/.test(line));
  const [, file, line] = /^(.*):(\d+): Failure$/.exec(block[start] ?? '') ?? [];
  return {
    suite: 'gtest',
    file,
    line: Number(line) || undefined,
    code,
    ...splitError(block.slice(start + 1).join('\n')),
  };
}

/** A test of CTest's is a whole program, so each finding in its output stands for itself where one can be read. */
function ctest(lines: readonly string[], at: number): Finding[] {
  const [, code, how] =
    /^ *\d+\/\d+ Test +#\d+: (\S+) [^*]*\*{3}(?!Skipped|Not Run \(Disabled)(\D+)/.exec(lines[at] as string) ?? [];
  if (!code) return [];
  const output = linesAfter(lines, at, /^ *Start +\d+: |^ *\d+\/\d+ Test |^\d+% tests passed/, 5000);
  const inner = output.flatMap((_line, row) => googleTest(output, row) ?? []);
  if (inner.length > 0) return inner;
  const said = output.filter((line) => !/\b(?:PASS(?:ED)?|OK|ok)\b/.test(line));
  const telling = said.slice(
    Math.max(
      said.findIndex((line) => /fail|error|assert|expect/i.test(line)),
      0,
    ),
  );
  const [, file, row] = /([^\s:]+\.(?:c|cc|cpp|cxx)):(\d+)/.exec(telling[0] ?? '') ?? [];
  return [{ suite: 'ctest', file, line: Number(row) || undefined, code, ...splitError([...telling, how].join('\n')) }];
}

const COMPILE_ERROR = /^\S+\.(?:c|cc|cpp|cxx|h|hh|hpp):\d+:\d+: (?:fatal )?error: /;

/** A build that failed has run no test. The compiler's errors are read with all other diagnostics. */
function failedBuild(lines: readonly string[]): Report | undefined {
  const symbols = new Set(lines.flatMap((line) => /: (undefined reference to .*)/.exec(line)?.[1] ?? []));
  const failed = symbols.size > 0 || lines.some((line) => COMPILE_ERROR.test(line));
  if (!failed || !lines.some((line) => /^g?make(?:\[\d+\])?: \*{3}/.test(line))) return undefined;
  return { findings: [...symbols].map((message) => ({ message })), ran: 0, finished: false };
}

/** What CTest, GoogleTest and the linker print. */
export function parseNativeText(lines: readonly string[]): Report | undefined {
  const total = totalOf(lines, /^\d+% tests passed, \d+ tests failed out of (\d+)/);
  if (total !== undefined) {
    const passes = total - (totalOf(lines, /^\d+% tests passed, (\d+)/) ?? 0);
    return { findings: lines.flatMap((_line, at) => ctest(lines, at)), ran: total, passes, finished: true };
  }
  if (lines.includes('No tests were found!!!')) return { findings: [], ran: 0 };
  if (!lines.some((line) => line.startsWith('[==========] '))) return failedBuild(lines);
  const ran = totalOf(lines, /^\[={10}\] (\d+) tests? from .* ran/);
  return { findings: lines.flatMap((_line, at) => googleTest(lines, at) ?? []), ran, finished: ran !== undefined };
}
