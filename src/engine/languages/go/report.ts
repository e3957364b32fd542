import { parseJson } from '../../platform/json.ts';
import { parseDiagnostics } from '../reports/diagnostics.ts';
import { type Finding, linesAfter, linesOf, type Report, splitError } from '../reports/report.ts';

interface TestEvent {
  readonly Action?: string;
  readonly Package?: string;
  readonly Test?: string;
  readonly Output?: string;
  readonly FailedBuild?: string;
}

/** A panic's message, and the frames that are not Go's own, without their arguments. */
function panicIn(trace: string): Omit<Finding, 'code'> {
  const frames = [...trace.matchAll(/^(?!testing\.|runtime[./]|panic\(|created by)(\S+)\(.*\)\n\t(\S+\.go):(\d+)/gm)];
  const [, , file, line] = frames[0] ?? [];
  const calls = frames.map(([, name = '', path, row]) => `  at ${name.replace(/.*\//, '')} (${path}:${row})`);
  return { file, line: Number(line) || undefined, ...splitError([trace.split('\n')[0], ...calls].join('\n')) };
}

function findingOf(suite: string, code: string | undefined, output: string): Finding {
  const text = output.replace(/^[ \t]*(?:=== |--- |FAIL|exit status ).*/gm, '');
  const [, name, line, error] = /^ +([\w.-]+\.go):(\d+): ([\s\S]*)/m.exec(text) ?? [];
  const panic = /^panic: [\s\S]*/m.exec(text)?.[0];
  if (panic) return { suite, code, ...panicIn(panic) };
  // The import path ends in the package's directory, which is found when the path is resolved.
  const file = name && [suite, name].filter(Boolean).join('/');
  return { suite, file, line: line ? Number(line) : undefined, code, ...splitError(error ?? text) };
}

/** A test fails along with its subtests, which say more. */
function withoutParents(findings: readonly Finding[]): Finding[] {
  const parents = new Set(findings.map(({ suite, code }) => `${suite} ${code?.split('/').slice(0, -1).join('/')}`));
  return findings.filter(({ suite, code }) => !code || !parents.has(`${suite} ${code}`));
}

/** The events of `go test -json`. Before Go 1.24, compiler errors come between them as text. */
export function parseGoEvents(output: string): Report | undefined {
  if (!/^\{"(?:Time|Action|ImportPath)":/m.test(output)) return undefined;
  const outputs = new Map<string, string>();
  const failedPackages = new Set<string>();
  const findings: Finding[] = [];
  const passed: { suite: string; code: string }[] = [];
  let build = '';
  let ran = 0;
  for (const line of output.split('\n')) {
    const event = line.startsWith('{') ? (parseJson(line) as TestEvent | undefined) : undefined;
    const { Action, Package = '', Test, Output = '' } = event ?? { Action: 'build-output', Output: `${line}\n` };
    const key = `${Package} ${Test}`;
    if (Action === 'build-output') build += Output;
    if (Action === 'output') outputs.set(key, (outputs.get(key) ?? '') + Output);
    if (Test && (Action === 'pass' || Action === 'fail')) ran++;
    if (Test && Action === 'pass') passed.push({ suite: Package, code: Test });
    if (Action !== 'fail' || event?.FailedBuild || outputs.get(key)?.includes('[build failed]')) continue;
    if (Test || !failedPackages.has(Package)) findings.push(findingOf(Package, Test, outputs.get(key) ?? ''));
    failedPackages.add(Package);
  }
  const errors = parseDiagnostics(linesOf(build));
  // A panic ends its package's run, and a package that does not compile has none.
  const finished = errors.length === 0 && ![...outputs.values()].some((text) => /^panic: /m.test(text));
  return { findings: [...errors, ...withoutParents(findings)], ran, passed, finished };
}

export function parseGoText(lines: readonly string[]): Report | undefined {
  const findings = lines.flatMap((line, at) => {
    const name = /^ *--- FAIL: (\S+)/.exec(line)?.[1];
    return name ? [findingOf('', name, linesAfter(lines, at, /^(?: *--- |FAIL)/).join('\n'))] : [];
  });
  const ran =
    lines.some((line) => /\t\[no test files\]$/.test(line)) && !lines.some((line) => /^(?:ok|FAIL)\s/.test(line))
      ? 0
      : undefined;
  if (findings.length > 0 || ran === 0) return { findings: withoutParents(findings), ran };
  // Without `-v` there is no count.
  return lines.some((line) => /^ok {2}\t\S+\t(?!.*no tests to run)/.test(line))
    ? { findings, finished: true }
    : undefined;
}
