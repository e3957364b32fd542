import {
  BOLD,
  type BufferRow,
  CODE_MASK,
  COLOUR_MASK,
  COMBINED,
  DIM,
  EXTENDED,
  INVERSE,
  PROTECTED,
  UNDERLINE,
  WIDTH_SHIFT,
  XTERM_WORDS,
} from './xterm/internals.ts';
import { clusterAt, linkAt, underlineAt, wordsOf } from './xterm/rows.ts';

/**
 * A row as the compositor holds it, with all of a cell in five numbers: xterm's three words, then the underline and
 * the flags below, then the hyperlink. Cells that look the same have the same numbers.
 */
export type Cells = Int32Array;
export const WORDS = 5;

export const SPACE = 32 | (1 << WIDTH_SHIFT);
/** The content of the second half of a wide character. */
export const TAIL = 0;

export const UNDERLINE_STYLE_SHIFT = 26;
const UNDERLINE_MASK = 0x1fffffff;
/** The cell belongs to a layer, whose colours are already the theme's. */
export const OWN = 1 << 29;
/** The cell is a block or a bar, so its foreground may be meant as a surface. */
export const BLOCK = 1 << 30;
/** The cell is faint because an overlay is open, not because the agent made it so. */
export const VEILED = 1 << 31;

/** Past this many different clusters, or code units in one, only the base character is drawn. */
const MAX_CLUSTERS = 50_000;
const MAX_CLUSTER_LENGTH = 64;

const clusters: string[] = [];
const clusterNumbers = new Map<string, number>();

function clusterContent(text: string): number {
  let number = clusterNumbers.get(text);
  if (number === undefined) {
    if (clusters.length === MAX_CLUSTERS || text.length > MAX_CLUSTER_LENGTH) return text.codePointAt(0) ?? 32;
    number = clusters.push(text) - 1;
    clusterNumbers.set(text, number);
  }
  return number | COMBINED;
}

export function textOf(content: number): string {
  const code = content & CODE_MASK;
  return content & COMBINED ? (clusters[code] as string) : String.fromCodePoint(code);
}

export function blankCells(cols: number): Cells {
  const cells = new Int32Array(cols * WORDS);
  for (let at = 0; at < cells.length; at += WORDS) cells[at] = SPACE;
  return cells;
}

export function sameCell(a: Cells, b: Cells, at: number): boolean {
  return (
    a[at] === b[at] &&
    a[at + 1] === b[at + 1] &&
    a[at + 2] === b[at + 2] &&
    a[at + 3] === b[at + 3] &&
    a[at + 4] === b[at + 4]
  );
}

/** Copies the first `cols` cells of one of xterm's rows. */
export function readRow(row: BufferRow, cells: Cells, cols: number, flags = 0): void {
  const data = wordsOf(row);
  for (let x = 0, from = 0, to = 0; x < cols; x++, from += XTERM_WORDS, to += WORDS) {
    const content = (data[from] as number) | 0;
    const bg = (data[from + 2] as number) | 0;
    cells[to] = content === 1 << WIDTH_SHIFT ? SPACE : content;
    cells[to + 1] = data[from + 1] as number;
    cells[to + 2] = bg & ~(EXTENDED | PROTECTED);
    cells[to + 3] = flags;
    cells[to + 4] = 0;
    if (bg & EXTENDED) readExtended(row, cells, x);
    if ((content & ~0xfff) !== 1 << WIDTH_SHIFT && readUnusual(row, cells, x, cols)) {
      x++;
      from += XTERM_WORDS;
      to += WORDS;
    }
  }
}

function readExtended(row: BufferRow, cells: Cells, x: number): void {
  const at = x * WORDS;
  const stored = underlineAt(row, x);
  // SGR 59 leaves all the colour's bits set.
  const underline = (stored & COLOUR_MASK) === COLOUR_MASK ? stored & ~COLOUR_MASK : stored;
  if ((cells[at + 1] as number) & UNDERLINE) cells[at + 3] = (cells[at + 3] as number) | (underline & UNDERLINE_MASK);
  cells[at + 4] = linkAt(row, x);
}

/** Clusters, blocks and wide characters. True if the next cell was taken too. */
function readUnusual(row: BufferRow, cells: Cells, x: number, cols: number): boolean {
  const at = x * WORDS;
  const content = cells[at] as number;
  const code = content & CODE_MASK;
  const width = content >> WIDTH_SHIFT;
  const whole = width === 2 && x + 1 < cols && (wordsOf(row)[(x + 1) * XTERM_WORDS] as number) >> WIDTH_SHIFT === 0;
  if (width !== 1 && !whole) cells[at] = SPACE;
  else if (content & COMBINED) cells[at] = clusterContent(clusterAt(row, x)) | (width << WIDTH_SHIFT);
  else if (code > 0x10ffff) cells[at] = 0xfffd | (1 << WIDTH_SHIFT);
  else if (code >= 0x2579 && code < 0x25a0) cells[at + 3] = (cells[at + 3] as number) | BLOCK;
  if (whole) cells.fill(TAIL, at + WORDS, at + 2 * WORDS);
  return whole;
}

/** Lays `source` over `cells` from column `x`. Half of a wide character cannot be drawn, and becomes a space. */
export function overlay(cells: Cells, source: Cells, x: number): void {
  const from = x * WORDS;
  const to = Math.min(cells.length, from + source.length);
  if (from >= to) return;
  if (cells[from] === TAIL) cells[from - WORDS] = SPACE;
  cells.set(to - from === source.length ? source : source.subarray(0, to - from), from);
  if (cells[to] === TAIL) cells[to] = SPACE;
  if ((cells[to - WORDS] as number) >> WIDTH_SHIFT === 2) cells[to - WORDS] = SPACE;
}

export function invert(cells: Cells, from: number, to: number): void {
  for (let at = from * WORDS; at < to * WORDS; at += WORDS) {
    if (cells[at] !== TAIL) cells[at + 1] = (cells[at + 1] as number) ^ INVERSE;
  }
}

export function veil(cells: Cells, cols: number): void {
  for (let at = 0; at < cols * WORDS; at += WORDS) {
    if (cells[at] === TAIL || cells[at] === SPACE) continue;
    cells[at + 1] = (cells[at + 1] as number) & ~BOLD;
    cells[at + 2] = (cells[at + 2] as number) | DIM;
    cells[at + 3] = (cells[at + 3] as number) | VEILED;
  }
}

/** Whether a row still has these words. Clusters, links and underlines are kept beside them, and count as changed. */
export function isUnchanged(row: BufferRow, seen: Uint32Array | undefined): boolean {
  const data = wordsOf(row);
  if (data.length !== seen?.length) return false;
  for (let at = 0; at < data.length; at += XTERM_WORDS) {
    const content = (data[at] as number) | 0;
    const bg = (data[at + 2] as number) | 0;
    const words = (content ^ (seen[at] as number)) | ((data[at + 1] as number) ^ (seen[at + 1] as number));
    if (words | (bg ^ (seen[at + 2] as number)) | (content & COMBINED) | (bg & EXTENDED)) return false;
  }
  return true;
}

/** Compares natively, which is quick before anything has been compiled, too. */
export function sameWords(a: Cells | Uint32Array, b: Cells | Uint32Array): boolean {
  const bytes = (words: Cells | Uint32Array) => new Uint8Array(words.buffer, words.byteOffset, words.byteLength);
  return Buffer.compare(bytes(a), bytes(b)) === 0;
}
