import { type Finding, linesAfter, type Report, withoutWarnings } from './report.ts';
import { unreadLines } from './unread.ts';

/** One finding a line, most particular first. */
const PATTERNS = [
  // tsc, plain and pretty
  /^(?:\S+ \S+: )?(?<file>\S.*?)\((?<line>\d+),\d+\): error (?<code>TS\d+): (?<message>.*)/,
  /^(?<file>\S.*?):(?<line>\d+):\d+ - error (?<code>TS\d+): (?<message>.*)/,
  /^error (?<code>TS\d+): (?<message>.*)/,
  // MSBuild, which ends the line with the project
  /^\s*(?<file>[^\s(][^(]*)\((?<line>\d+),\d+(?:,\d+,\d+)?\): (?<level>error|warning) (?<code>[A-Z]+\d+): (?<message>.*?)(?: \[[^[\]]*proj[^[\]]*\])?$/,
  // Maven, sbt and Kotlin, which put the level first
  /^(?:\[(?<level>error|warn|ERROR|WARN|WARNING)\]|e:) (?:file:\/\/)?(?<file>[^\s:]+\.\w+):(?:\[|(?=\d))(?<line>\d+)(?:[,:]\d+)?\]?:? (?<message>.+)/,
  // ESLint's compact format, TSLint, protolint, puppet-lint and isort
  /^(?<file>[^\s:]+): line (?<line>\d+), col \d+, (?:(?<level>Error|Warning) - )?(?<message>.*)/,
  /^(?:ERROR: )?(?<file>[^\s[]+)\[(?<line>\d+), \d+\]: (?<message>.*)/,
  /^\[(?<file>[^\s:]+):(?<line>\d+):\d+\] (?<message>.*)/,
  /^(?<file>\S+) - (?<level>ERROR|WARNING): (?<message>.*) on line (?<line>\d+)$/,
  /^ERROR: (?<file>\S+) (?<message>Imports are incorrectly sorted.*)/,
  // PHP itself
  /^(?:PHP )?(?<message>(?:Parse|Fatal) error: .*) in (?<file>\S+) on line (?<line>\d+)$/,
  // GitHub annotations, which Biome writes
  /^::error title=(?<code>[^,]*),file=(?<file>[^,]*),line=(?<line>\d+)(?!\d).*?::(?<message>.*)/,
  // mypy
  /^(?<file>\S.*?\.pyi?):(?<line>\d+)(?::\d+)?: error: (?<message>.*?) {2}\[(?<code>[\w-]+)\]$/,
  // ty and rustc, in their short forms
  /^(?<file>\S.*?\.\w+):(?<line>\d+):\d+: error\[(?<code>[\w-]+)\]:? (?<message>.*)/,
  // ruff and flake8
  /^(?<file>\S.*?\.pyi?):(?<line>\d+):\d+: (?<code>[A-Z]+\d+) (?:\[\*\] )?(?<message>.*)/,
  /^(?:vet: )?(?<file>[^\s:][^:]*\.\w+):(?<line>\d+)(?::\d+)?: (?<message>.+)/,
  // standard indents its findings, and some files have no extension
  /^ {0,2}(?<file>[^\s:]*[A-Za-z][^\s:]*):(?<line>\d+):\d+: (?<message>.+)/,
  /^(?<file>[A-Za-z][\w/-]*(?<!make|Makefile|sh|dash)):(?<line>\d+): (?<message>.+)/,
  /^(?<file>[^\s:]*\.[A-Za-z]\w*):(?<line>\d+)(?::\d+)? (?<message>.+)/,
  // grep -n and ripgrep, but not a frame of Ruby's stack
  /^(?<file>[^\s:]+\.\w+):(?<line>\d+):(?!\d+$|in [`'])(?:\d+:)?\s*(?<message>\S.*)/,
];

/** ESLint's default format: rows under the file's name. */
const ROW = /^ +(?<line>\d+):\d+ +(?<level>error|warning) +(?<message>\S.*?)(?:(?<! ) {2,}(?<code>[\w@/-]+))?$/;
/** The same with signs for the levels: stylelint puts them after the place, and xo and tsd before it. */
const SIGNED_ROW =
  /^ +(?:(?<before>[✖⚠]) +)?(?<line>\d+):\d+ +(?:(?<after>[✖⚠×]) +)?(?<message>\S.*?)(?:(?<! ) {2,}(?<code>[\w@/-]+))? *$/;
/** TSTyche and Deno give the place some lines after the message. */
const TRAILING_PLACE = /^ +at (?:file:\/\/)?(?<file>[^\s:()]+\.[cm]?tsx?):(?<line>\d+):\d+(?: ❭ .*)?$/;
const LEADING_MESSAGE = /^(?:Error:|(?:error: )?(?<code>TS\d+) \[ERROR\]:) (?<message>.*)/;
/** The long form of rustc, ruff and ty: the place follows the message. */
const ARROW = /^ *(?:-->|╭[─-]\[|,-\[) ?(?<file>.+?):(?<line>\d+):\d+\]?$/;
const HEADLINE = /^(?:(?<level>error|warning)(?:\[(?<named>[\w-]+)\])?:|(?<code>[A-Z]+\d+)(?: \[\*\])?) (?<message>.*)/;
const ASIDE = /^(?:note|info|help|hint)\b/i;

type Groups = Partial<Record<string, string>>;

function groupsAt(lines: readonly string[], at: number, heading: string | undefined): Groups | undefined {
  const line = lines[at] as string;
  const row = ROW.exec(line)?.groups;
  if (row) return { ...row, file: heading };
  const signed = /[✖⚠×]/.test(line) ? SIGNED_ROW.exec(line)?.groups : undefined;
  if (signed) return { ...signed, file: heading, level: (signed.before ?? signed.after) === '⚠' ? 'warning' : 'error' };
  const place = /❭|at \.\/|at file/.test(line) ? TRAILING_PLACE.exec(line)?.groups : undefined;
  if (place && !/^ +at /.test(lines[at + 1] ?? '') && !/^ +at /.test(lines[at - 1] ?? '')) {
    const said = lines.slice(Math.max(at - 30, 0), at).findLast((each) => LEADING_MESSAGE.test(each));
    if (said) return { ...place, ...LEADING_MESSAGE.exec(said)?.groups };
  }
  const arrow = ARROW.exec(line)?.groups;
  const headline = arrow && HEADLINE.exec(lines[at - 1] ?? '')?.groups;
  if (headline) {
    const { level, code, named, message } = headline;
    return { ...arrow, code: code ?? named, message: level === 'warning' ? `warning: ${message}` : message };
  }
  return PATTERNS.find((pattern) => pattern.test(line))?.exec(line)?.groups;
}

/** The findings in what compilers and linters print for people, and what else looks like one. */
export function readDiagnostics(lines: readonly string[]): Report {
  const all: (Finding & { readonly warning: boolean })[] = [];
  const read = new Set<number>();
  let heading: string | undefined;
  lines.forEach((text, at) => {
    const groups = /\d|^ERROR/.test(text) ? groupsAt(lines, at, heading) : undefined;
    // xo and tsd indent their headings, and end them with the first place.
    if (!groups) heading = /^ {2}([^\s✖⚠]+?\.\w+)(?::\d+:\d+)?$/.exec(text)?.[1] ?? (/^\S/.test(text) ? text : heading);
    const { file, line, code, message, level = '' } = groups ?? {};
    if (!message) return;
    read.add(at);
    if (/^ +at /.test(text)) read.add(lines.findLastIndex((each, row) => row < at && LEADING_MESSAGE.test(each)));
    // A C compiler calls a warning an error where it is the cause of a failure.
    if (ASIDE.test(message) || /^warning: .*\[-W\S+\]$/.test(message)) return;
    const ends = code?.startsWith('TS') ? /^(?! {2})/ : file?.endsWith('.go') ? /^(?!\t)/ : /^/;
    const detail = linesAfter(lines, at, ends, 6).join('\n');
    const warning = /^warn/i.test(level) || /^\[?warning\b/i.test(message);
    all.push({ file, line: Number(line) || undefined, code, message, detail: detail || undefined, warning });
  });
  // MSBuild repeats each finding in its summary.
  const distinct = lines.includes('Build FAILED.')
    ? [...new Map(all.map((each) => [JSON.stringify(each), each])).values()]
    : all;
  const findings = withoutWarnings(distinct, ({ warning }) => warning).map(
    ({ warning: _warning, ...finding }) => finding,
  );
  return { findings, unread: findings.length > 0 ? unreadLines(lines, (at) => read.has(at)) : undefined };
}

export const parseDiagnostics = (lines: readonly string[]): Finding[] => readDiagnostics(lines).findings;

/** The files that a formatter would change: bare, or as ruff, black and Prettier announce them. */
export function parseFileList(lines: readonly string[]): Finding[] {
  const files = lines.map(
    (line) => /^(?:would reformat:? |\[warn\] | *--> )?([^\s:[][^:]*\.\w+)(?::\d+:\d+)?$/i.exec(line)?.[1],
  );
  return [...new Set(files)].flatMap((file) => (file ? [{ file, message: 'is not formatted' }] : []));
}
