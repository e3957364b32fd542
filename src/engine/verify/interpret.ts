import { existsSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Check, Missing } from '../languages/check.ts';
import { CHECKED_LANGUAGES, openFolder } from '../languages/registry.ts';
import { parseDiagnostics, parseFileList } from '../languages/reports/diagnostics.ts';
import { type Finding, linesOf, type Report } from '../languages/reports/report.ts';
import { quoteFailure } from '../languages/reports/unread.ts';
import { digest } from '../platform/digest.ts';
import { readText } from '../platform/files.ts';
import type { ProcessResult } from '../platform/process.ts';
import { isWithin } from '../platform/real-path.ts';
import { redact } from '../platform/redact.ts';
import { clip, endOf, oneLine, plainText, shellQuote, startOf } from '../platform/text.ts';
import { titleOf } from './edits.ts';
import { parseLintFindings } from './lint-findings.ts';
import { lintIgnored } from './lintignore.ts';
import { parseOutput } from './read-output.ts';
import type { CheckResult, Failure, LintFinding } from './types.ts';

export interface Run extends ProcessResult {
  readonly check: Check;
  /** The project, or the copy that it ran in. */
  readonly root: string;
  /** The project itself, which a copy's linked packages lead back to. */
  readonly project: string;
  readonly report?: string;
  readonly failOnWarning: boolean;
}

/** How much of each end of an output is searched for something to quote. */
const MAX_SEARCHED = 1_000_000;
const MAX_MESSAGE = 400;
const MAX_DETAIL = 1500;
const MAX_SOURCE_BYTES = 2 * 1024 * 1024;
/** `sh` exits with 126 or 127 when it cannot run a command, and above 128 when a signal ended it. */
const cannotRun = (code: number | null): boolean => code === null || (code >= 126 && code < 160);

/** Reckoner writes these, so what a formatter thinks of them is no concern of the agent's. */
const MEMORY = /^(?:\.reckoner\/(?:memory|reflections)|\.pi\/memory)\//;

function locate({ root, project, check }: Run, { file, suite }: Pick<Finding, 'file' | 'suite'>): string | undefined {
  if (!file) return undefined;
  const cwd = join(root, check.directory ?? '');
  const parts = (file.startsWith('file:///') ? fileURLToPath(file) : file).split('/');
  const tails = suite ? parts.map((_part, at) => resolve(cwd, parts.slice(at).join('/'))) : [];
  const path = tails.find((each) => existsSync(each)) ?? resolve(cwd, parts.join('/'));
  const base = [root, project].find((each) => isWithin(path, each));
  return plainText(base ? relative(base, path) : path);
}

/** The program that a failed run says is not installed. */
function missingIn({ check, code, project }: Run, stderr: string): Missing | undefined {
  if (code === 0) return undefined;
  if (code === 127 && check.missing) return check.missing;
  for (const { checking } of CHECKED_LANGUAGES) {
    const what = checking.missingTool && new RegExp(checking.missingTool, 'm').exec(stderr)?.[1];
    if (what) return checking.detection.missing?.(what, openFolder(project, {}, check.directory)) ?? { what };
  }
  return undefined;
}

function howToFormat({ write }: Check, { file = 'FILE' }: Finding): Pick<Finding, 'message' | 'detail' | 'line'> {
  return {
    message: 'is not formatted',
    line: undefined,
    detail: write && `  Run: ${write.replace('"$@"', () => shellQuote(file))}`,
  };
}

/** Makes findings fit to compare, store and send: paths from the root, no secrets, no control characters. */
function toFailures(run: Run, findings: readonly Finding[], listed?: boolean): Failure[] {
  const { root, project, check } = run;
  // A tool may reach a copy's linked packages by a relative path that climbs out of it.
  const bases = [root, relative(join(root, check.directory ?? ''), project), project].filter((base) =>
    /^(?:\/|\.\.\/.*[^./])/.test(base),
  );
  const fromRoot = (text: string, base: string): string =>
    text.replaceAll(`file://${base}/`, '').replaceAll(`${base}/`, '').replaceAll(base, '.');
  const clean = (text: string, length: number): string => clip(bases.reduce(fromRoot, redact(plainText(text))), length);
  const sources = new Map<string, string[]>();
  const sourceOf = (file: string): string[] => {
    const stats = existsSync(resolve(root, file)) ? statSync(resolve(root, file)) : undefined;
    const text = stats?.isFile() && stats.size < MAX_SOURCE_BYTES ? readText(resolve(root, file)) : undefined;
    sources.set(file, text?.split('\n') ?? []);
    return sources.get(file) ?? [];
  };
  return findings.map((finding) => {
    const unformatted = /^(?:is not formatted|Formatter would have printed)/.test(finding.message);
    const { line, code, message, detail, suite } = unformatted
      ? { ...finding, ...howToFormat(check, finding) }
      : finding;
    const file = locate(run, finding);
    const source = file && line ? (sources.get(file) ?? sourceOf(file))[line - 1] : undefined;
    return {
      check: check.name,
      kind: check.kind,
      file,
      line,
      code: code && oneLine(clean(code, MAX_MESSAGE)),
      message: oneLine(clean(message, MAX_MESSAGE)),
      detail: detail && clean(detail, MAX_DETAIL),
      suite,
      listed,
      anchor: source && digest(source.trim()).slice(0, 8),
    };
  });
}

function readLinter(run: Run, stdout: string): Report & { records: LintFinding[] } {
  const ignored = lintIgnored(run.root);
  const parsed = parseLintFindings(stdout);
  const clean = (text: string): string => redact(plainText(text));
  const records = parsed.records
    .map((each) => ({ ...each, message: clean(each.message), remediation: clean(each.remediation) }))
    .map((each) => ({ ...each, file: locate(run, each) ?? '' }))
    .filter(({ file }) => !ignored(file));
  const findings = records
    .filter(({ status }) => status === 'fail' || (status === 'warn' && run.failOnWarning))
    .map(({ file, line, rule, message, remediation }) => ({
      file,
      line: line ?? undefined,
      code: rule,
      message,
      detail: remediation,
    }));
  return { records, findings: [...findings, ...parsed.malformed] };
}

async function read(run: Run, stdout: string, stderr: string): Promise<Report & { records?: LintFinding[] }> {
  const { check, report } = run;
  if (check.prints === 'findings') return readLinter(run, stdout);
  if (check.prints !== 'files')
    return parseOutput({ stdout, stderr, report, warnings: check.lenient, succeeded: run.code === 0 });
  const errors = parseDiagnostics(linesOf(stderr.replace(/^\[error\] /gm, '')));
  return { findings: [...parseFileList(linesOf(stdout)), ...errors] };
}

/** What a finished process says about the project. */
export async function interpret(run: Run): Promise<Omit<CheckResult, 'durationMs'>> {
  const { check, code, timedOut, truncated } = run;
  const [stdout, stderr] = [plainText(run.stdout.toString()), plainText(run.stderr.toString())];
  const known = { check, exitCode: code, timedOut };
  const opaque = (status: 'failed' | 'broken', cause: string): Omit<CheckResult, 'durationMs'> => {
    const searched = (text: string): string =>
      text.length > 2 * MAX_SEARCHED ? startOf(text, MAX_SEARCHED) + endOf(text, MAX_SEARCHED) : text;
    // Where a run was cut off, its end says how far it got.
    const output = timedOut
      ? endOf(redact(endOf(`${stdout}\n${stderr}`, MAX_SEARCHED)).trim(), MAX_DETAIL)
      : quoteFailure(redact([stdout, stderr].map(searched).join('\n')));
    const finding = { message: `${check.command || check.write} ${cause}`, detail: output };
    return { ...known, status, failures: toFailures(run, [finding]).map((each) => ({ ...each, opaque: true })) };
  };
  const exited = code === null ? 'was killed' : `exited with code ${code}`;

  if (timedOut) return opaque('broken', 'ran out of time');
  const missing = missingIn(run, stderr);
  if (missing) {
    const cause = `needs ${missing.what}, which is not installed${missing.install ? `. Run: ${missing.install}` : ''}`;
    return { ...opaque('broken', cause), check: { ...check, missing } };
  }
  if ((cannotRun(code) && !run.report) || (check.prints === 'findings' && code === 2)) return opaque('broken', exited);
  if (truncated && code !== 0 && !run.report) return opaque('broken', `${exited}, and printed too much to read`);
  if (code === 0 && check.kind !== 'test' && !check.lenient) return { ...known, status: 'passed', failures: [] };

  const report = await read(run, stdout, stderr);
  // A runner's own count outranks its exit code, which `|| true` or a pipe may have replaced.
  const findings = code !== 0 || check.lenient || report.ran ? report.findings : [];
  // Code under test can end its runner with an exit code of 0, before any report is written.
  const vanished =
    code === 0 && !run.report && check.flags?.includes('$RECKONER_REPORT') && !/\d pass/.test(stdout + stderr);
  const stopped = vanished || (check.flags && report.findings.length > 0 && code !== 0);
  const ran = check.kind === 'test' ? (report.ran ?? (stopped ? 0 : undefined)) : undefined;
  const passed =
    check.kind === 'test' && report.passed && (run.report || !truncated)
      ? new Set(report.passed.map(titleOf))
      : undefined;
  const counts = check.kind === 'test' ? { ran, passed, passes: report.passes, finished: report.finished } : {};
  if (findings.length > 0) {
    const scope = new RegExp(check.scope ?? '');
    const unread = (report.unread?.split('\n') ?? []).map((message) => ({ code: 'unread', message }));
    const failures = [
      ...toFailures(run, findings, passed && true).filter(
        ({ file }) => !file || (!MEMORY.test(file) && scope.test(file)),
      ),
      ...toFailures(run, unread).map((failure) => ({ ...failure, opaque: true })),
    ];
    return {
      ...known,
      status: failures.length > 0 ? 'failed' : 'passed',
      ...counts,
      failures,
      findings: report.records,
    };
  }
  // Vitest and Jest exit with 1 when they find no tests, and pytest with 5.
  if (ran === 0 && (code === 0 || /no tests? (?:files )?(?:found|ran)|\b\d+ deselected/i.test(stdout + stderr))) {
    return { ...known, status: 'empty', ran, passed, failures: [] };
  }
  const explained = check.prints === 'findings' && code === 1 && stdout.trim() !== '';
  if (code !== 0 && !explained) return opaque('failed', exited);
  return { ...known, status: 'passed', ...counts, failures: [], findings: report.records };
}
