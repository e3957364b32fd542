import { type Finding, linesAfter, withoutWarnings } from './report.ts';

/** One finding a line, most particular first. */
const PATTERNS = [
  // tsc, plain and pretty
  /^(?:\S+ \S+: )?(?<file>\S.*?)\((?<line>\d+),\d+\): error (?<code>TS\d+): (?<message>.*)/,
  /^(?<file>\S.*?):(?<line>\d+):\d+ - error (?<code>TS\d+): (?<message>.*)/,
  /^error (?<code>TS\d+): (?<message>.*)/,
  // GitHub annotations, which Biome writes
  /^::error title=(?<code>[^,]*),file=(?<file>[^,]*),line=(?<line>\d+)(?!\d).*?::(?<message>.*)/,
  // mypy
  /^(?<file>\S.*?\.pyi?):(?<line>\d+)(?::\d+)?: error: (?<message>.*?) {2}\[(?<code>[\w-]+)\]$/,
  // ty and rustc, in their short forms
  /^(?<file>\S.*?\.\w+):(?<line>\d+):\d+: error\[(?<code>[\w-]+)\]:? (?<message>.*)/,
  // ruff and flake8
  /^(?<file>\S.*?\.pyi?):(?<line>\d+):\d+: (?<code>[A-Z]+\d+) (?:\[\*\] )?(?<message>.*)/,
  /^(?:vet: )?(?<file>[^\s:][^:]*\.\w+):(?<line>\d+)(?::\d+)?: (?<message>.+)/,
  /^(?<file>[^\s:]+\.\w+):(?<line>\d+)(?::\d+)? (?<message>.+)/,
  // grep -n and ripgrep, but not a frame of Ruby's stack
  /^(?<file>[^\s:]+\.\w+):(?<line>\d+):(?!\d+$|in [`'])(?:\d+:)?\s*(?<message>\S.*)/,
];

/** ESLint's default format: rows under the file's name. */
const ROW = /^ +(?<line>\d+):\d+ +(?<level>error|warning) +(?<message>\S.*?)(?:(?<! ) {2,}(?<code>[\w@/-]+))?$/;
/** The long form of rustc, ruff and ty: the place follows the message. */
const ARROW = /^ *--> (?<file>.+?):(?<line>\d+):\d+$/;
const HEADLINE = /^(?:(?<level>error|warning)(?:\[(?<named>[\w-]+)\])?:|(?<code>[A-Z]+\d+)(?: \[\*\])?) (?<message>.*)/;
const ASIDE = /^(?:note|info|help|hint)\b/i;

type Groups = Partial<Record<string, string>>;

function groupsAt(lines: readonly string[], at: number, heading: string | undefined): Groups | undefined {
  const line = lines[at] as string;
  const row = ROW.exec(line)?.groups;
  if (row) return row.level === 'error' ? { ...row, file: heading } : undefined;
  const arrow = ARROW.exec(line)?.groups;
  const headline = arrow && HEADLINE.exec(lines[at - 1] ?? '')?.groups;
  if (headline) {
    const { level, code, named, message } = headline;
    return { ...arrow, code: code ?? named, message: level === 'warning' ? `warning: ${message}` : message };
  }
  return PATTERNS.find((pattern) => pattern.test(line))?.exec(line)?.groups;
}

/** The findings in what compilers and linters print for people. */
export function parseDiagnostics(lines: readonly string[]): Finding[] {
  const findings: Finding[] = [];
  let heading: string | undefined;
  lines.forEach((text, at) => {
    const groups = /\d/.test(text) ? groupsAt(lines, at, heading) : undefined;
    if (/^\S/.test(text)) heading = text;
    const { file, line, code, message } = groups ?? {};
    if (!message || ASIDE.test(message)) return;
    const detail = code?.startsWith('TS') ? linesAfter(lines, at, /^(?! {2})/, 6).join('\n') : '';
    findings.push({ file, line: Number(line) || undefined, code, message, detail: detail || undefined });
  });
  return withoutWarnings(findings, ({ message }) => /^warning\b/i.test(message));
}

/** The files that a formatter would change: bare, or as ruff, black and Prettier announce them. */
export function parseFileList(lines: readonly string[]): Finding[] {
  const files = lines.map(
    (line) => /^(?:would reformat:? |\[warn\] | *--> )?([^\s:[][^:]*\.\w+)(?::\d+:\d+)?$/i.exec(line)?.[1],
  );
  return [...new Set(files)].flatMap((file) => (file ? [{ file, message: 'is not formatted' }] : []));
}
