import { type Finding, linesAfter, NAME_SEPARATOR, type Report, splitError, totalOf } from '../reports/report.ts';

/** The first place in a trace that is not in a gem, and a test's own if there is one. */
function placeIn(block: readonly string[]): Pick<Finding, 'file' | 'line'> {
  const places = block.flatMap((line) => (line.includes('/gems/') ? [] : [/([^\s[\]#:]+\.rb):(\d+)/.exec(line)]));
  const [, file, line] =
    places.find((place) => place && /test|spec/.test(place[1] ?? '')) ?? places.find(Boolean) ?? [];
  return { file, line: Number(line) || undefined };
}

function minitest(lines: readonly string[], at: number): Finding | undefined {
  if (!/^ *(?:\d+\) )?(?:Failure|Error):$/.test(lines[at] as string)) return undefined;
  const [heading = '', ...rest] = linesAfter(
    lines,
    at,
    /^ *(?:\d+\) )?(?:Failure|Error|Skipped):$|^\d+ runs, |^(?:bin\/)?rails test /,
  );
  const [, suite, name] = /^(.+?)#(.+?)(?: \[.*\])?:$/.exec(heading) ?? [];
  if (!suite) return undefined;
  return { suite, code: suite + NAME_SEPARATOR + name, ...placeIn([heading, ...rest]), ...splitError(rest.join('\n')) };
}

function testUnit(lines: readonly string[], at: number): Finding | undefined {
  const [, name, suite, said = ''] = /^(?:Failure|Error): (.+?)\(([\w:]+)\)(?::(.*))?$/.exec(lines[at] as string) ?? [];
  if (!suite) return undefined;
  const rest = linesAfter(lines, at, /^={20}/);
  const error = [said, ...rest.filter((line) => !/^\S+\.rb:\d+:in |^(?: +|.*=> )\d+:/.test(line))];
  return { suite, code: suite + NAME_SEPARATOR + name, ...placeIn(rest), ...splitError(error.join('\n')) };
}

/** RSpec ends with a line that reruns each failure, in the order in which it described them. */
function rspec(lines: readonly string[]): Finding[] {
  const failures = lines.indexOf('Failures:');
  const blocks = lines.flatMap((line, at) =>
    at > failures && /^ {2}\d+\) /.test(line) ? [linesAfter(lines, at, /^ {2}\d+\) |^\S/)] : [],
  );
  const reruns = lines.flatMap((line) =>
    [/^rspec '?(\S+?\.rb)(?::(\d+)|\[[\d:]+\])'? # (.*)/.exec(line)].filter((match) => match !== null),
  );
  return reruns.map(([, file, line, code], at) => ({
    file,
    line: Number(line) || undefined,
    code,
    ...splitError(blocks[at]?.join('\n') ?? ''),
  }));
}

/** What Minitest, test-unit and RSpec print. */
export function parseRubyText(lines: readonly string[]): Report | undefined {
  const totals = lines.filter((line) => /^\d+ (?:runs|tests), \d+ assertions|^\d+ examples?, \d+ failures?/.test(line));
  if (totals.length === 0) return undefined;
  const skipped = [/(\d+) skips/, /(\d+) pending/, /(\d+) omissions/].reduce(
    (sum, pattern) => sum + (totalOf(totals, pattern) ?? 0),
    0,
  );
  return {
    findings: [...lines.flatMap((_line, at) => minitest(lines, at) ?? testUnit(lines, at) ?? []), ...rspec(lines)],
    ran: (totalOf(totals, /^(\d+)/) ?? 0) - skipped,
    finished: !totals.some((line) => line.includes('outside of examples')),
  };
}
