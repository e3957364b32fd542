import { parseJson } from '../../platform/json.ts';
import { type Finding, linesAfter, type Report, splitError } from '../reports/report.ts';

interface Message {
  readonly level: string;
  readonly message: string;
  readonly code?: { readonly code: string } | null;
  readonly rendered?: string | null;
  readonly spans: readonly { readonly file_name: string; readonly line_start: number; readonly is_primary: boolean }[];
}

function compilerFindings(lines: readonly string[]): Map<string, Finding & { readonly level: string }> {
  // A file that belongs to several targets is reported once for each.
  const findings = new Map<string, Finding & { readonly level: string }>();
  for (const line of lines.filter((each) => each.startsWith('{"reason":"compiler-message"'))) {
    const { message } = (parseJson(line) ?? {}) as { message?: Message };
    const span = message?.spans.find(({ is_primary }) => is_primary);
    if (!message || !span) continue;
    findings.set(JSON.stringify([message.message, span]), {
      level: message.level,
      file: span.file_name,
      line: span.line_start,
      code: message.code?.code,
      message: message.message,
      detail: splitError(message.rendered ?? '').detail,
    });
  }
  return findings;
}

/** A panic in the standard library or a dependency is placed at the project's first frame, if there is a backtrace. */
function panicIn(output: string): Omit<Finding, 'code'> {
  const [, at = '', said = output] = /panicked at (\S+?:\d+):\d+:\n([\s\S]*)/.exec(output) ?? [];
  const [error = '', backtrace = ''] = said.split('stack backtrace:');
  const frames = [...backtrace.matchAll(/^ +at \.\/(\S+?:\d+):\d+$/gm)].map(([, place = '']) => place);
  const place = at.startsWith('/') ? (frames[0] ?? at) : at;
  const callers = [...new Set(frames)].filter((frame) => frame !== place).map((frame) => `  at ${frame}`);
  const [file, line] = place.split(':');
  return { file: file || undefined, line: Number(line) || undefined, ...splitError([error, ...callers].join('\n')) };
}

function testFindings(lines: readonly string[]): Finding[] {
  const outputs = new Map(lines.flatMap((line, at) => (line.startsWith('---- ') ? [[line, at] as const] : [])));
  return lines.flatMap((line) => {
    const name = /^test (.+?)(?: - should panic)? \.\.\. FAILED$/.exec(line)?.[1];
    if (!name) return [];
    const at = outputs.get(`---- ${name} stdout ----`);
    const output =
      at === undefined ? '' : linesAfter(lines, at, /^(?:---- |failures:|note: (?:run with|Some details))/).join('\n');
    return [{ suite: 'cargo', code: name.replace(/ \(line \d+\)/, ''), ...panicIn(output) }];
  });
}

/** Cargo's JSON messages, and the text of the test harness that follows them. */
export function parseCargo(output: string, warnings: boolean): Report | undefined {
  if (!/^(?:\{"reason":"|test result: )/m.test(output)) return undefined;
  const lines = output.split(/\r?\n/);
  const compiled = [...compilerFindings(lines).values()].flatMap(({ level, ...finding }) =>
    level === 'error' || warnings ? [finding] : [],
  );
  const totals = [...output.matchAll(/^test result: \w+\. (\d+) passed; (\d+) failed/gm)];
  const ran = totals.reduce((sum, [, passed, failed]) => sum + Number(passed) + Number(failed), 0);
  const passed = [...output.matchAll(/^test (.+?)(?: - should panic)? \.\.\. ok$/gm)].map(([, code]) => ({
    suite: 'cargo',
    code,
  }));
  // What a test prints can break its line, so not all may be listed.
  const passes = totals.reduce((sum, [, count]) => sum + Number(count), 0);
  return {
    findings: [...compiled, ...testFindings(lines)],
    ran: totals.length > 0 ? ran : undefined,
    passes: totals.length > 0 ? passes : undefined,
    passed: passed.length === passes ? passed : undefined,
    // A test program that crashes prints no result.
    finished: totals.length > 0 && totals.length >= (output.match(/^running \d+ tests?$/gm)?.length ?? 0),
  };
}
