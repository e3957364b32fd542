import { Bytes } from './bytes.ts';
import { blankCells, readRow, TAIL, textOf, WORDS } from './cells.ts';
import { luma, rgbOf, saturation } from './colour.ts';
import type { Palette } from './palette.ts';
import { Pen } from './pen.ts';
import type { Emulator } from './xterm/emulator.ts';
import { type BufferRow, CODE_MASK, COLOUR_MASK, COMBINED, DIM, INVERSE, XTERM_WORDS } from './xterm/internals.ts';
import { clusterAt, wordsOf } from './xterm/rows.ts';

export interface ScreenText {
  readonly lines: string[];
  /** Each row that has faint text, such as a placeholder, with that text blanked. */
  readonly solid: Record<number, string>;
}

function isGrey(colour: number): boolean {
  if (colour === 0) return false;
  const rgb = rgbOf(colour);
  return saturation(rgb) < 0.25 && luma(rgb) > 0.25 && luma(rgb) < 0.72;
}

const isFaint = (fg: number, bg: number): boolean => (bg & DIM) !== 0 || (!(fg & INVERSE) && isGrey(fg & COLOUR_MASK));

/** The code units of a row, with and without its faint text. A cluster can take many. */
const all = Buffer.alloc(1 << 15);
const solid = Buffer.alloc(all.length);
const units = (bytes: Buffer): Uint16Array => new Uint16Array(bytes.buffer, bytes.byteOffset, bytes.length / 2);
const [allUnits, solidUnits] = [units(all), units(solid)];

/** xterm's own way to read a row builds a string for each cell, and this runs ten times a second. */
function addRow(row: BufferRow, y: number, text: ScreenText): void {
  const data = wordsOf(row);
  let length = 0;
  let written = 0;
  let fg = 0;
  let bg = 0;
  let faint = false;
  let anyFaint = false;
  for (let at = 0; at < data.length; at += XTERM_WORDS) {
    const content = (data[at] as number) | 0;
    const code = content & (CODE_MASK | COMBINED);
    if (content === TAIL) continue;
    if (code > 32 && (((data[at + 1] as number) ^ fg) | ((data[at + 2] as number) ^ bg)) !== 0) {
      fg = (data[at + 1] as number) | 0;
      bg = (data[at + 2] as number) | 0;
      faint = isFaint(fg, bg);
      anyFaint ||= faint;
    }
    if (code <= 0xffff) {
      allUnits[length] = code || 32;
      solidUnits[length++] = faint ? 32 : code || 32;
    } else {
      const cluster = code & COMBINED ? clusterAt(row, at / XTERM_WORDS) : String.fromCodePoint(code);
      solid.write(faint ? ' '.repeat(cluster.length) : cluster, Math.min(length * 2, all.length), 'utf16le');
      length += all.write(cluster, Math.min(length * 2, all.length), 'utf16le') / 2;
    }
    if (code) written = length;
  }
  text.lines.push(written ? all.toString('utf16le', 0, written * 2) : '');
  if (anyFaint) text.solid[y] = solid.toString('utf16le', 0, written * 2).trimEnd();
}

export function screenText(screen: Emulator): ScreenText {
  const text: ScreenText = { lines: [], solid: {} };
  for (let y = 0; y < screen.rows; y++) addRow(screen.row(y), y, text);
  return text;
}

/** The screen as lines to print in the shell, in their colours, without the blank rows around them. */
export function lastWords(screen: Emulator, palette: Palette): Buffer {
  const out = new Bytes();
  const pen = new Pen(out, screen.links, palette);
  const cells = blankCells(screen.cols);
  const rows = Array.from({ length: screen.rows }, (_, y) => screen.row(y));
  const hasText = (row: BufferRow): boolean => row.translateToString(true).trim() !== '';
  const kept = rows.slice(Math.max(0, rows.findIndex(hasText)), rows.findLastIndex(hasText) + 1);
  kept.forEach((row, y) => {
    const cols = Math.min(screen.cols, row.getTrimmedLength());
    readRow(row, cells, cols);
    for (let at = 0; at < cols * WORDS; at += WORDS) {
      if (cells[at] === TAIL) continue;
      pen.set(cells, at);
      out.text(textOf(cells[at] as number));
    }
    if (kept[y + 1]?.isWrapped) return;
    pen.reset();
    out.ascii('\r\n');
  });
  return out.take();
}
