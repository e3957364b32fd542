import type { Tone } from '../../../components/theme.ts';
import { displayPath } from '../../../engine/checkpoints/paths.ts';
import type { DiffLine } from '../../../engine/platform/diff.ts';
import { count, plainText, startOf } from '../../../engine/platform/text.ts';
import type { Author } from '../../../engine/review/authors.ts';
import type { Counts } from '../../../engine/review/comparison.ts';
import type { Finding } from '../../../engine/review/findings.ts';
import { type Patch, withoutReturn } from '../../../engine/review/patch.ts';
import { describePlace, type PlacedComment } from '../../../engine/review/prompt.ts';
import type { Content, ReviewFile } from '../../../engine/review/review.ts';
import type { TokenKind } from '../../../engine/review/syntax.ts';
import { type Brush, fitLine, type Ground, type Line, type Run, wrapCode, wrapWords } from './cells.ts';
import type { Row } from './layout.ts';

/** All that the look of a row depends on, besides the row and its file. */
export interface Canvas {
  readonly brush: Brush;
  readonly cols: number;
  /** The most lines that one row may take. */
  readonly most: number;
  readonly sideBySide: boolean;
  /** Finds what is being searched for. */
  readonly query?: RegExp;
  readonly counts?: Counts;
}

/** The cursor, or the rest of a selection. */
export type Emphasis = 'cursor' | 'selected' | undefined;

const TONES: Readonly<Record<TokenKind, Tone>> = {
  keyword: 'accent',
  string: 'warning',
  comment: 'muted',
  literal: 'literal',
  name: 'name',
};

const LOOKS = {
  added: { sign: '+', tone: 'success', ground: 'added', word: 'addedWord' },
  removed: { sign: '-', tone: 'error', ground: 'removed', word: 'removedWord' },
  context: { sign: ' ', tone: 'dim', ground: 'background', word: 'background' },
} as const;

/** Narrower than this, a row has one line number instead of two. */
const TWO_NUMBERS_COLS = 90;
const DETAIL_LINES = 6;
const MAX_NOTE_COLS = 110;

const mixedEndings = new WeakMap<Patch, boolean>();

/** A carriage return is shown only in a file where some lines have one and others do not. */
function showsReturns(patch: Patch): boolean {
  const { lines } = patch;
  const has = (wanted: boolean): boolean =>
    lines.some(
      ({ kind, text }, at) => kind !== 'note' && lines[at + 1]?.kind !== 'note' && text.endsWith('\r') === wanted,
    );
  if (!mixedEndings.has(patch)) mixedEndings.set(patch, has(true) && has(false));
  return mixedEndings.get(patch) === true;
}

/** Splits a line of code wherever its syntax, its changed words or a match of the search begins or ends. */
function codeRuns({ patch, syntax, words }: Content, at: number, room: number, query?: RegExp): Run[] {
  const line = patch.lines[at] as DiffLine & { kind: keyof typeof LOOKS };
  const whole = line.kind !== 'context' && showsReturns(patch) ? line.text : withoutReturn(line.text);
  const text = startOf(whole, room);
  const changed = line.kind === 'context' ? [] : words.at(at);
  const matches = query
    ? [...text.matchAll(query)].map(({ index, 0: found }) => [index, index + found.length] as const)
    : [];
  let end = 0;
  const tokens = (syntax?.of(line) ?? []).map(({ length, kind }) => {
    end += length;
    return { end, kind };
  });
  const edges = [...tokens.map((token) => token.end), ...changed.flat(), ...matches.flat(), text.length];
  const cuts = [...new Set(edges)].filter((edge) => edge > 0 && edge <= text.length).sort((a, b) => a - b);
  const runs = cuts.map((to, index): Run => {
    const from = cuts[index - 1] ?? 0;
    const covers = ([start, stop]: readonly [number, number]): boolean => start <= from && from < stop;
    // A byte order mark is no part of the first line.
    const part = text.slice(from, to).replace(from === 0 && line.kind === 'context' ? /^\ufeff/ : /^$/, '');
    if (matches.some(covers)) return { text: part, tone: 'warning', inverse: true };
    if (changed.some(covers)) return { text: part, tone: 'text', ground: LOOKS[line.kind].word, bold: true };
    const kind = tokens.find((token) => token.end > from)?.kind;
    return { text: part, tone: kind ? TONES[kind] : 'text' };
  });
  if (line.kind !== 'context' && patch.lines[at + 1]?.kind === 'note')
    runs.push({ text: '  ∅ no final newline', tone: 'dim' });
  return runs;
}

/** One line of the patch in `cols` cells: its numbers, its sign and its code, on as many lines as that takes. */
function paintCode(
  content: Content,
  at: number,
  numbers: string,
  cols: number,
  canvas: Canvas,
  emphasis: Emphasis,
): string[] {
  const { brush, most, query } = canvas;
  const { kind, text } = content.patch.lines[at] as DiffLine & { kind: keyof typeof LOOKS };
  const { sign, tone } = LOOKS[kind];
  const ground = kind === 'context' && emphasis ? 'raised' : LOOKS[kind].ground;
  const room = Math.max(2, cols - numbers.length - 3);
  const lines = wrapCode(codeRuns(content, at, room * (most + 1), query), room, most + 1);
  if (lines.length > most)
    lines.splice(most - 1, 2, fitLine([{ text: `… ${text.length} characters in all`, tone: 'warning' }], room));
  return lines.map((line, index) => {
    const gutter: Run[] = [
      {
        text: `${index === 0 ? numbers : ' '.repeat(numbers.length)} `,
        tone: emphasis ? 'peak' : tone,
        bold: emphasis === 'cursor',
      },
      { text: `${index === 0 ? sign : '↪'} `, tone: index === 0 ? tone : 'dim' },
    ];
    return brush.draw(gutter, ground) + brush.fill(line, room, ground);
  });
}

function digitsOf({ patch: { lines } }: Content): number {
  const { oldLine = 0, newLine = 0 } = lines.at(-1) ?? {};
  return Math.max(3, String(Math.max(oldLine, newLine)).length);
}

function paintLines(
  content: Content,
  indexes: readonly number[],
  cols: number,
  canvas: Canvas,
  emphasis: Emphasis,
): string[] {
  const { lines } = content.patch;
  const digits = digitsOf(content);
  const numberOf = (at: number, side: 'old' | 'new'): string => {
    const { kind, oldLine, newLine } = lines[at] as DiffLine;
    const number = side === 'old' ? kind !== 'added' && oldLine : kind !== 'removed' && newLine;
    return String(number || '').padStart(digits);
  };
  if (!canvas.sideBySide) {
    const [at = 0] = indexes;
    const [old, now] = [numberOf(at, 'old'), numberOf(at, 'new')];
    return paintCode(
      content,
      at,
      cols >= TWO_NUMBERS_COLS ? `${old} ${now}` : now.trim() ? now : old,
      cols,
      canvas,
      emphasis,
    );
  }
  const { brush } = canvas;
  const [leftCols, rightCols] = [(cols - 1) >> 1, cols >> 1];
  const half = (side: 'old' | 'new', width: number): string[] => {
    const at = indexes.find((each) => lines[each]?.kind !== (side === 'old' ? 'added' : 'removed'));
    return at === undefined ? [] : paintCode(content, at, numberOf(at, side), width, canvas, emphasis);
  };
  const [left, right] = [half('old', leftCols), half('new', rightCols)];
  const blank = (width: number): string =>
    brush.fill({ runs: [], width: 0 }, width, emphasis ? 'raised' : 'background');
  const rule = brush.draw([{ text: '│', tone: 'rule' }]);
  return Array.from(
    { length: Math.max(left.length, right.length) },
    (_, y) => (left[y] ?? blank(leftCols)) + rule + (right[y] ?? blank(rightCols)),
  );
}

/** Something at each end of a line. The end takes at most half of it, unless the start leaves more. */
function spread(start: readonly Run[], end: readonly Run[], cols: number): Line {
  const wanted = fitLine(start, cols).width;
  const right = fitLine(end, Math.max(cols - wanted - 2, cols >> 1));
  const left = fitLine(start, cols - right.width - 1);
  const space: Run = { text: ' '.repeat(Math.max(0, cols - left.width - right.width)), tone: 'dim' };
  return { runs: [...left.runs, space, ...right.runs], width: cols };
}

/** The user's own changes stand out, since they are not the agent's to answer for. */
function authorRuns(authors: readonly Author[] = []): Run[] {
  const ordered = authors.toSorted((a, b) => Number(a.isPrompt ?? false) - Number(b.isPrompt ?? false));
  return ordered.flatMap(({ label, isPrompt }, at): Run[] => [
    { text: at === 0 ? 'by ' : ', ', tone: 'dim' },
    isPrompt ? { text: `"${label}"`, tone: 'dim' } : { text: label, tone: 'warning' },
  ]);
}

function describeFile({ before, after, oldPath, unchanged }: ReviewFile): string {
  if (unchanged) return 'not changed';
  if (!before || !after) return before ? 'deleted' : 'new';
  const mode = before.mode !== after.mode && `mode ${before.mode} → ${after.mode}`;
  return [oldPath && `was ${displayPath(oldPath)}`, mode].filter(Boolean).join(', ');
}

function fileLine(file: ReviewFile, cols: number, { counts }: Canvas, authors?: readonly Author[]): Line {
  const { path, seen } = file;
  const room = cols - 14;
  const shown = path.length > room ? `…${path.slice(1 - room)}` : path;
  const cut = shown.lastIndexOf('/') + 1;
  const start: Run[] = [
    { text: seen ? '✓ ' : '', tone: 'success' },
    { text: shown.slice(0, cut), tone: 'muted' },
    { text: shown.slice(cut), tone: seen ? 'muted' : 'peak', bold: true },
    { text: describeFile(file) && `  ${describeFile(file)}`, tone: 'muted' },
  ];
  const tally: Run[] = [
    { text: counts?.added ? ` +${counts.added}` : '', tone: 'success' },
    { text: counts?.removed ? ` -${counts.removed}` : '', tone: 'error' },
  ];
  const end = fitLine([...tally, { text: ' ', tone: 'dim' }], cols);
  const free = cols - end.width - fitLine(start, cols).width - 3;
  const line = spread(start, free >= 8 ? fitLine(authorRuns(authors), free).runs : [], cols - end.width - 1);
  return { runs: [...line.runs, { text: ' ', tone: 'dim' }, ...end.runs], width: cols };
}

function commentLines(placed: PlacedComment, cols: number): [Tone, Line[]] {
  const { comment, place } = placed;
  const what = comment.anchor ? (comment.anchor.code.length > 1 ? 'these lines' : 'this line') : 'the file';
  const [state, tone]: [string, Tone] = !comment.sentAt
    ? [place?.changed ? `not sent; ${what} changed` : 'not sent', 'accent']
    : place?.changed
      ? [`sent; ${what} changed`, 'success']
      : [`sent; ${what} did not change`, 'warning'];
  const where = describePlace(placed).slice(comment.path.length + 1);
  const head: Run[] = [
    { text: `● ${state}`, tone, bold: true },
    { text: where.includes('-') || place?.at === undefined ? `  ${where}` : '', tone: 'muted' },
  ];
  const former = place?.changed ? (comment.anchor?.code ?? []).slice(0, 2) : [];
  const was = former.map((line) => fitLine([{ text: `was: ${line.slice(1).trim()}`, tone: 'muted' }], cols));
  return [tone, [fitLine(head, cols), ...wrapWords(comment.text, cols, { tone: 'text' }), ...was]];
}

function findingLines({ kind, text, failure }: Finding, cols: number): [Tone, Line[]] {
  const tone = kind === 'failure' ? 'error' : 'warning';
  const head = kind === 'failure' ? '✗ new failure' : '◆ passes only because the checks changed';
  const detail =
    kind === 'failure'
      ? plainText(failure.detail ?? '')
          .split('\n')
          .filter((line) => line.trim())
      : [];
  return [
    tone,
    [
      fitLine([{ text: head, tone, bold: true }], cols),
      ...wrapWords(startOf(text, 600), cols, { tone: 'text' }),
      ...detail.slice(0, DETAIL_LINES).map((line) => fitLine([{ text: line, tone: 'muted' }], cols)),
    ],
  ];
}

function paintBody(file: ReviewFile, row: Row, cols: number, canvas: Canvas, emphasis: Emphasis): string[] {
  const { brush, most } = canvas;
  const { content, authors } = file;
  const ground: Ground = emphasis ? 'raised' : 'background';
  if (row.kind === 'file') {
    const startsWithHunk = content?.patch.hunks[0]?.from === 0;
    return [brush.fill(fileLine(file, cols, canvas, startsWithHunk ? authors?.[0] : undefined), cols, 'raised')];
  }
  if (row.kind === 'code') return content ? paintLines(content, row.lines, cols, canvas, emphasis) : [];
  if (row.kind === 'remark') {
    return wrapWords(row.text, cols - 3, { tone: 'muted' })
      .slice(0, most)
      .map((line) => `   ${brush.fill(line, cols - 3)}`);
  }
  if (row.kind === 'gap') {
    const start: Run[] = [
      { text: `  ⋯ ${count(row.count, 'line')}`, tone: 'dim' },
      { text: row.heading && `  ${startOf(row.heading, cols)}`, tone: 'muted' },
    ];
    return [brush.fill(spread(start, authorRuns(authors?.[row.hunk ?? -1]), cols - 1), cols, ground)];
  }
  const indent = cols >= TWO_NUMBERS_COLS ? 8 : 2;
  const width = Math.min(MAX_NOTE_COLS, cols - indent - 3);
  const [tone, lines] = row.kind === 'comment' ? commentLines(row.placed, width) : findingLines(row.finding, width);
  const bar = ' '.repeat(indent) + brush.draw([{ text: '┃ ', tone }], ground);
  return lines
    .slice(0, most)
    .map((line) => bar + brush.fill(line, width + 1, ground) + ' '.repeat(cols - indent - 3 - width));
}

/** The lines of the screen that show a row, each of exactly the canvas's width. */
export function paintRow(file: ReviewFile, row: Row, canvas: Canvas, emphasis: Emphasis): string[] {
  const mark = emphasis ? canvas.brush.draw([{ text: emphasis === 'cursor' ? '█' : '▌', tone: 'accent' }]) : ' ';
  return paintBody(file, row, canvas.cols - 1, canvas, emphasis).map((line) => mark + line);
}
