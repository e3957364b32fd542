import { Bytes } from './bytes.ts';
import { blankCells, type Cells, OWN, SPACE, sameCell, TAIL, textOf, WORDS } from './cells.ts';
import type { Size } from './geometry.ts';
import type { Palette } from './palette.ts';
import { Pen } from './pen.ts';
import type { Shift } from './shift.ts';
import { isZeroWidth, kindOf } from './widths.ts';
import { CODE_MASK, COLOUR_MASK, COMBINED, type Link, WIDTH_SHIFT } from './xterm/internals.ts';

/** From this many blanks on, erasing is shorter than printing. */
const ERASE_FROM = 8;
/** Up to this many unchanged cells, printing them again is shorter than a move. */
const REPRINT_UP_TO = 3;

const UNKNOWN = -1;
const BLANK = blankCells(1);

const isAscii = (content: number): boolean => (content & ~0x7f) === 1 << WIDTH_SHIFT;

/** Whether every terminal gives this character the width that we do: letters, box drawing, braille and ideographs. */
function hasSureWidth(content: number): boolean {
  const code = content & CODE_MASK;
  if (content & COMBINED || kindOf(code) > 2) return false;
  return code < 0x530 || (code >= 0x2500 && code < 0x25a0) || code >> 8 === 0x28 || (code >= 0x3000 && code < 0xd7a4);
}

/** Knows what the real terminal shows, and writes the fewest bytes that change it. */
export class Painter {
  /** False where erased cells do not take the current background. */
  erasesInColour = true;
  readonly out = new Bytes();
  readonly pen: Pen;
  shown: Cells[] = [];
  private blank = BLANK;
  private x = UNKNOWN;
  private y = UNKNOWN;

  constructor(links: ReadonlyMap<number, Link>, palette: Palette) {
    this.pen = new Pen(this.out, links, palette);
  }

  /** Starts again from a terminal that may show anything. */
  clear({ cols, rows }: Size): void {
    this.blank = blankCells(cols);
    if (this.pen.palette.tube && !this.erasesInColour) this.blank.fill(UNKNOWN);
    this.shown = Array.from({ length: rows }, () => this.blank.slice());
    this.pen.reset();
    this.pen.set(BLANK, 0);
    this.out.ascii('\x1b[2J');
    this.y = UNKNOWN;
  }

  /** Moves whole rows by deleting or inserting lines, which never adds to the terminal's own history. */
  shift({ top, bottom, by }: Shift): void {
    this.pen.set(BLANK, 0);
    this.out.ascii(`\x1b[${top + 1};${bottom + 1}r\x1b[${top + 1}H`);
    this.out.control(Math.abs(by), by > 0 ? 'M' : 'L');
    this.out.ascii('\x1b[r');
    this.y = UNKNOWN;
    const freed = this.shown.splice(by > 0 ? top : bottom + 1 + by, Math.abs(by));
    for (const cells of freed) cells.set(this.blank);
    this.shown.splice(by > 0 ? bottom + 1 - by : top, 0, ...freed);
  }

  row(y: number, wanted: Cells): void {
    const shown = this.shown[y] as Cells;
    const cols = wanted.length / WORDS;
    // A terminal that draws a cluster wider than we do overwrites the cells after it.
    let spoiled = 0;
    for (let x = 0; x < cols; x++) {
      const at = x * WORDS;
      if (x >= spoiled && sameCell(wanted, shown, at)) continue;
      const content = wanted[at] as number;
      if (content === TAIL) continue;
      this.approach(wanted, x, y);
      this.pen.set(wanted, at);
      const blanks = content === SPACE ? this.erasable(wanted, shown, at) : 0;
      if (blanks >= ERASE_FROM) {
        this.out.control(blanks, 'X');
        x += blanks - 1;
      } else if (isAscii(content)) {
        this.out.byte(content & 0x7f);
        this.x++;
      } else spoiled = Math.max(spoiled, x + this.character(content));
      if (this.x >= cols) this.y = UNKNOWN;
    }
    shown.set(wanted);
  }

  moveTo(x: number, y: number): void {
    if (y !== this.y) {
      this.out.control(y + 1, x === 0 ? 'H' : ';');
      if (x > 0) {
        this.out.number(x + 1);
        this.out.ascii('H');
      }
    } else if (x !== this.x) this.out.control(Math.abs(x - this.x), x > this.x ? 'C' : 'D');
    this.x = x;
    this.y = y;
  }

  private approach(cells: Cells, x: number, y: number): void {
    if (y === this.y && x - this.x <= REPRINT_UP_TO) {
      for (let at = this.x * WORDS; this.x < x; at += WORDS, this.x++) {
        if (!isAscii(cells[at] as number) || !this.pen.holds(cells, at)) break;
        this.out.byte((cells[at] as number) & 0x7f);
      }
    }
    this.moveTo(x, y);
  }

  /** How many cells from this one, up to the last that changed, an erase with the current pen would get right. */
  private erasable(wanted: Cells, shown: Cells, from: number): number {
    const bg = wanted[from + 2] as number;
    if (wanted[from + 1] || bg & ~COLOUR_MASK || (wanted[from + 3] as number) & ~OWN || wanted[from + 4]) return 0;
    if (!this.erasesInColour && (bg || this.pen.palette.tube)) return 0;
    let last = from;
    for (let at = from; wanted[at] === SPACE && this.pen.holds(wanted, at); at += WORDS) {
      if (!sameCell(wanted, shown, at)) last = at;
    }
    return (last - from) / WORDS + 1;
  }

  /** Returns how many cells the character may cover at worst. */
  private character(content: number): number {
    const text = textOf(content);
    const width = content >> WIDTH_SHIFT;
    if (hasSureWidth(content)) {
      this.out.text(text);
      this.x += width;
      return width;
    }
    // A terminal that draws it narrower must not leave the old second cell showing.
    if (width === 2) this.out.ascii('\x1b[2X');
    this.out.text(isZeroWidth(text.codePointAt(0) as number) ? ` ${text}` : text);
    this.y = UNKNOWN;
    return Math.max(2, text.length);
  }
}
