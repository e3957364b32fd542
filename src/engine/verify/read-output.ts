import { CHECKED_LANGUAGES } from '../languages/registry.ts';
import { readDiagnostics } from '../languages/reports/diagnostics.ts';
import { parseJsonReport } from '../languages/reports/json.ts';
import { linesOf, type Report } from '../languages/reports/report.ts';
import { parseTap } from '../languages/reports/tap.ts';
import { parseTestText, parseUnhandled, saysStopped } from '../languages/reports/test-text.ts';

export interface Output {
  readonly stdout: string;
  readonly stderr?: string;
  /** The file that the tool was asked to write. */
  readonly report?: string;
  /** Whether the compiler's warnings count. */
  readonly warnings?: boolean;
  /** The tool exited with 0. */
  readonly succeeded?: boolean;
}

const sum = (numbers: (number | undefined)[]): number | undefined =>
  numbers.some((each) => each !== undefined) ? numbers.reduce((total = 0, each = 0) => total + each, 0) : undefined;

/** One command may run several tools, so every reader of text has its say. */
function readText(all: string, lines: readonly string[], warnings: boolean): Report | undefined {
  const readers = CHECKED_LANGUAGES.map(({ checking }) => checking);
  const machine = readers.reduce<Report | undefined>(
    (found, { readReport }) => found ?? readReport?.(all, warnings),
    undefined,
  );
  const reports = [
    machine ?? parseTap(lines),
    ...readers.map((each) => !machine && each.readText?.(lines)),
    parseTestText(lines),
  ];
  const [first, ...others] = reports.filter((report) => report !== undefined && report !== false);
  if (!first || others.length === 0) return first;
  const found = [first, ...others];
  return {
    findings: found.flatMap(({ findings }) => findings),
    ran: sum(found.map(({ ran }) => ran)),
    finished: found.some(({ finished }) => finished === false) ? false : first.finished,
    passed: first.passed,
    unread: found.find(({ unread }) => unread)?.unread,
  };
}

/** Reads a tool's output by its look: machine-readable reports first, then text. */
export async function parseOutput({
  stdout,
  stderr = '',
  report,
  warnings = false,
  succeeded,
}: Output): Promise<Report> {
  const document = report || stdout;
  const all = `${stdout}\n${stderr}`;
  const lines = linesOf(all);
  const structured =
    parseJsonReport(document) ??
    (/<(?:testsuite|TestRun|test-run)/.test(document)
      ? (await import('../languages/reports/xml.ts')).parseXmlReport(document)
      : undefined);
  const found = structured ?? readText(all, lines, warnings);
  const own = [...(found?.findings ?? []), ...parseUnhandled(lines)];
  const { ran, unread } = found ?? {};
  const failedTests = own.filter(({ code }) => code).length;
  const counts = {
    ran,
    passes: found?.passes ?? found?.passed?.length ?? (ran === undefined ? undefined : Math.max(ran - failedTests, 0)),
    finished: saysStopped(lines) ? false : (found?.finished ?? (ran === undefined ? undefined : true)),
    // A command may print several documents, of which only one is read.
    passed: structured && !report ? undefined : found?.passed,
  };
  if ((report && structured && (own.length > 0 || ran)) || (succeeded && ran)) return { ...counts, findings: own };
  // Another step of the same command may have failed too. Beside failed tests, a line with a place is most often a frame.
  const printed = readDiagnostics(lines);
  if (own.length === 0) return { ...counts, ...printed };
  const known = new Set(own.map(({ file, line }) => `${file}:${line}`));
  const more = printed.findings.filter(
    ({ file, line, code, message }) => (code || /^error: /.test(message)) && !known.has(`${file}:${line}`),
  );
  return { ...counts, findings: [...own, ...more], unread };
}
