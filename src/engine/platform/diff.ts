import { parsePatch, type StructuredPatchHunk } from 'diff';

export interface DiffLine {
  /** A `note` is git's "No newline at end of file". */
  readonly kind: 'added' | 'removed' | 'context' | 'note';
  /** Without its sign. */
  readonly text: string;
  /** Where it stands, or would stand, in the old file and in the new one. */
  readonly oldLine: number;
  readonly newLine: number;
}

export interface Hunk {
  /** The whole `@@` line. */
  readonly header: string;
  /** What git put after the line numbers, usually the function that the hunk is in. */
  readonly heading: string;
  readonly lines: readonly DiffLine[];
}

export interface FileDiff {
  /** The new path, or the old one of a file that was deleted. */
  readonly path: string;
  /** Absent when the file is new. */
  readonly oldPath?: string;
  /** Absent when the file was deleted. */
  readonly newPath?: string;
  readonly isBinary: boolean;
  /** Set when the file's mode changed. */
  readonly newMode?: string;
  readonly hunks: readonly Hunk[];
}

const KINDS: Readonly<Record<string, DiffLine['kind']>> = { '+': 'added', '-': 'removed', '\\': 'note' };

/** Reads what git prints for `--patch`, with its usual `a/` and `b/` before the paths. */
export function parseDiff(text: string): FileDiff[] {
  // The parser keeps a hunk's numbers and drops the rest of that line. No line of content starts with `@@`.
  const headers = text.split('\n').filter((line) => line.startsWith('@@ '));
  let at = 0;
  const pathOf = (name: string | undefined): string | undefined => (name === '/dev/null' ? undefined : name?.slice(2));
  return parsePatch(text).flatMap((file) => {
    const oldPath = file.isCreate ? undefined : pathOf(file.oldFileName);
    const newPath = file.isDelete ? undefined : pathOf(file.newFileName);
    const path = newPath ?? oldPath;
    const hunks = file.hunks.map((hunk) => readHunk(hunk, headers[at++] ?? ''));
    const newMode = oldPath && newPath && file.oldMode !== file.newMode ? file.newMode : undefined;
    return path === undefined ? [] : { path, oldPath, newPath, isBinary: file.isBinary === true, newMode, hunks };
  });
}

/** The hunks in the patch of one file, which may be cut short. A last line without its line break is left out. */
export function parseHunks(text: string): Hunk[] {
  return text.split(/(?<=\n)(?=@@ )/).flatMap((part) => {
    const [header = '', ...lines] = part.split('\n').slice(0, -1);
    const [, oldStart, oldLines, newStart, newLines] = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/.exec(header) ?? [];
    // An empty side is numbered by the line before it.
    const starts = {
      oldStart: Number(oldStart) + Number(oldLines === '0'),
      newStart: Number(newStart) + Number(newLines === '0'),
    };
    return oldStart ? readHunk({ ...starts, lines }, header) : [];
  });
}

function readHunk(hunk: Pick<StructuredPatchHunk, 'oldStart' | 'newStart' | 'lines'>, header: string): Hunk {
  let oldLine = hunk.oldStart;
  let newLine = hunk.newStart;
  const lines = hunk.lines.map((signed): DiffLine => {
    const kind = KINDS[signed.charAt(0)] ?? 'context';
    const line = { kind, text: signed.slice(kind === 'note' ? 2 : 1), oldLine, newLine };
    if (kind === 'context' || kind === 'removed') oldLine++;
    if (kind === 'context' || kind === 'added') newLine++;
    return line;
  });
  return { header, heading: header.slice(header.indexOf(' @@') + 4), lines };
}

export function linesOfKind({ hunks }: FileDiff, kind: DiffLine['kind']): DiffLine[] {
  return hunks.flatMap(({ lines }) => lines.filter((line) => line.kind === kind));
}

const SIGNS = { added: '+', removed: '-', context: ' ' };

/** A hunk as text again, without git's notes. */
export function formatHunk({ header, lines }: Hunk): string {
  const signed = lines.flatMap(({ kind, text }) => (kind === 'note' ? [] : SIGNS[kind] + text));
  return `${[header, ...signed].join('\n')}\n`;
}
