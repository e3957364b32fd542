import { type Finding, linesAfter, type Report, splitError, totalOf } from '../reports/report.ts';

/** A failed test, from its name, its message and its stack. The last frame that has a source is the test's own. */
export function dotnetFinding(code: string, message: string, stack: string): Finding {
  const [, file, line] = [...stack.matchAll(/ in (.+):line (\d+)/g)].at(-1) ?? [];
  return { suite: 'dotnet', file, line: Number(line) || undefined, code, ...splitError(message) };
}

/** What `dotnet test` prints. */
export function parseDotnetText(lines: readonly string[]): Report | undefined {
  const totals = lines.filter((line) => /^(?:Passed|Failed)! +- Failed: |^ +(?:Passed|Failed): \d+$/.test(line));
  if (totals.length === 0) return undefined;
  const findings = lines.flatMap((line, at) => {
    const name = /^ {2}Failed (.+) \[[^[]*\]$/.exec(line)?.[1];
    if (!name) return [];
    const block = linesAfter(lines, at, /^ {2}(?:Failed|Passed|Skipped) |^(?:Failed|Passed)!|^\[xUnit/).join('\n');
    const [message = '', stack = ''] = block.replace(/^ *Error Message:/, '').split(/^ *Stack Trace:/m);
    return dotnetFinding(name, message, stack);
  });
  const passes = totalOf(totals, /Passed: +(\d+)/) ?? 0;
  const finished = !lines.some((line) => /test run was aborted|: error [A-Z]+\d+/i.test(line));
  return { findings, ran: passes + (totalOf(totals, /Failed: +(\d+)/) ?? 0), passes, finished };
}
