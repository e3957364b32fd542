import { linesAfter, NAME_SEPARATOR, type Report, splitError, totalOf } from '../reports/report.ts';

/** What PHPUnit prints. It numbers skipped and risky tests as it does failures, under headings of their own. */
export function parsePhpunitText(lines: readonly string[]): Report | undefined {
  const all = totalOf(lines, /^(?:OK \(|Tests: )(\d+)(?: tests?, \d+ assertion|, Assertions)/);
  if (all === undefined) return undefined;
  let failing = false;
  const findings = lines.flatMap((line, at) => {
    if (/^There (?:was|were) \d+ /.test(line)) failing = /\d (?:failure|error)s?:/.test(line);
    const [, suite, name] = /^\d+\) ([\w\\]+)::(\w+(?: with data set (?:#\d+|"[^"]*"))?)/.exec(line) ?? [];
    if (!failing || !suite) return [];
    const block = linesAfter(lines, at, /^\d+\) |^(?:FAILURES|ERRORS)!|^--$/);
    const [, file, row] =
      /^(\S+\.php):(\d+)$/.exec(
        block.findLast((each) => /^\S+\.php:\d+$/.test(each) && !each.includes('/vendor/')) ?? '',
      ) ?? [];
    return {
      suite,
      file,
      line: Number(row) || undefined,
      code: suite + NAME_SEPARATOR + name,
      ...splitError(block.join('\n')),
    };
  });
  return { findings, ran: all - (totalOf(lines, /^Tests: .*Skipped: (\d+)/) ?? 0), finished: true };
}
