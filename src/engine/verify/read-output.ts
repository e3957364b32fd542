import type { Checking } from '../languages/language.ts';
import { CHECKED_LANGUAGES } from '../languages/registry.ts';
import { parseDiagnostics } from '../languages/reports/diagnostics.ts';
import { parseJsonReport } from '../languages/reports/json.ts';
import { linesOf, type Report } from '../languages/reports/report.ts';
import { parseTap } from '../languages/reports/tap.ts';
import { parseTestText, parseUnhandled } from '../languages/reports/test-text.ts';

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

function firstReport(read: (checking: Checking) => Report | undefined): Report | undefined {
  return CHECKED_LANGUAGES.reduce<Report | undefined>((found, { checking }) => found ?? read(checking), undefined);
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
    (document.includes('<testsuite')
      ? (await import('../languages/reports/junit.ts')).parseJunit(document)
      : undefined);
  const found =
    structured ??
    firstReport(({ readReport }) => readReport?.(all, warnings)) ??
    parseTap(lines) ??
    firstReport(({ readText }) => readText?.(lines)) ??
    parseTestText(lines);
  const findings = [...(found?.findings ?? []), ...parseUnhandled(lines)];
  // After tests that passed, a later step of the same command may have failed.
  const complete = findings.length > 0 || (found?.ran && (succeeded || report));
  // A command may print several documents, of which only one is read.
  const passed = structured && !report ? undefined : found?.passed;
  return { ran: found?.ran, passed, findings: complete ? findings : parseDiagnostics(lines) };
}
