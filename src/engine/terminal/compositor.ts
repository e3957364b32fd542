import { blankCells, type Cells, invert, isUnchanged, readRow, sameWords, veil } from './cells.ts';
import type { Layer, Size } from './geometry.ts';
import { Layers } from './layers.ts';
import { Painter } from './painter.ts';
import type { Palette } from './palette.ts';
import { findShift } from './shift.ts';
import type { Emulator } from './xterm/emulator.ts';
import { erasedRow, wordsOf } from './xterm/rows.ts';

export type { Layer, Rect, Size } from './geometry.ts';

/** A place in the agent's history to show instead of its screen. */
export interface View {
  /** The line of the buffer in the first row. */
  readonly top: number;
  /** The columns of a line to show inverted, each pair from one up to the other. */
  marks(line: number): readonly (readonly [number, number])[];
}

/** Fewer changed rows than this are not worth searching for a scroll. */
const SHIFT_FROM_ROWS = 4;

const NOTHING = Buffer.alloc(0);

const CURSOR_SHAPES = { block: 2, underline: 4, bar: 6 };

/** Lays the instruments over the agent's screen, and works out the bytes that bring the real terminal up to date. */
export class Compositor {
  cursorAllowed = true;
  private readonly layers = new Layers((y) => this.touch(y, y));
  private readonly painter: Painter;
  private wanted: Cells[] = [];
  /** The agent's rows as they were when last composed. Most that it draws again are the same. */
  private readonly seen: Uint32Array[] = [];
  private veiled = false;
  private blank = blankCells(0);
  private dirty = new Uint8Array(0);
  private fresh = true;
  private view?: View;
  private cursorShown?: boolean;
  private cursorShape = 0;

  constructor(
    private readonly agent: Emulator,
    private size: Size,
    palette: Palette,
  ) {
    this.painter = new Painter(agent.links, palette);
    this.resize(size);
  }

  set erasesInColour(erases: boolean) {
    this.painter.erasesInColour = erases;
  }

  get palette(): Palette {
    return this.painter.pen.palette;
  }

  set palette(palette: Palette) {
    this.painter.pen.palette = palette;
    this.fresh = true;
  }

  /** Also for a terminal that something else has drawn on: the next frame paints all of it. */
  resize(size: Size): void {
    this.size = size;
    this.blank = blankCells(size.cols);
    this.wanted = Array.from({ length: size.rows }, () => this.blank.slice());
    this.dirty = new Uint8Array(size.rows);
    this.fresh = true;
    this.cursorShown = undefined;
    this.cursorShape = 0;
  }

  setLayer(id: string, layer: Layer | undefined): void {
    this.layers.set(id, layer);
  }

  setView(view: View | undefined): void {
    this.view = view;
    this.touch(0, this.size.rows);
  }

  /** Draws the agent faint, so that an overlay stands out. */
  setVeil(veiled: boolean): void {
    this.veiled = veiled;
    this.touch(0, this.size.rows);
  }

  /** One synchronized frame, or nothing if nothing changed. The bytes last until the next call. */
  frame(): Buffer {
    const { agent, painter, dirty } = this;
    const { out } = painter;
    out.ascii('\x1b[?2026h');
    const empty = out.length;
    if (this.fresh) painter.clear(this.size);
    if (this.fresh || this.view || agent.dirty.end >= agent.rows) this.touch(0, this.size.rows);
    for (let y = Math.max(0, agent.dirty.start); y <= agent.dirty.end && y < dirty.length; y++) {
      dirty[y] ||= isUnchanged(agent.row(y), this.seen[y]) ? 0 : 1;
    }
    agent.clean();

    let [changed, first, last] = [0, 0, 0];
    for (let y = 0; y < dirty.length; y++) {
      if (!dirty[y]) continue;
      if (!this.compose(y)) dirty[y] = 0;
      else if (y < agent.rows) {
        if (changed++ === 0) first = y;
        last = y;
      }
    }
    this.fresh = false;
    // Where frames are not synchronized, the cursor would be seen to race around.
    if (changed > 1) this.showCursor(false);
    if (changed >= SHIFT_FROM_ROWS) this.scroll(first, last);
    for (let y = 0; y < dirty.length; y++) if (dirty[y]) painter.row(y, this.wanted[y] as Cells);
    dirty.fill(0);
    painter.pen.setLink(0);
    this.placeCursor();

    if (out.length === empty) {
      out.length = 0;
      return NOTHING;
    }
    out.ascii('\x1b[?2026l');
    return out.take();
  }

  private touch(top: number, bottom: number): void {
    if (top >= 0) this.dirty.fill(1, top, bottom + 1);
  }

  /** True if the row differs from what is shown. */
  private compose(y: number): boolean {
    const { agent, view } = this;
    const cells = this.wanted[y] as Cells;
    const line = (view?.top ?? agent.buffer.ybase) + y;
    cells.set(this.blank);
    if (y < agent.rows && line < agent.buffer.lines.length) {
      const row = agent.buffer.lines.get(line);
      const cols = Math.min(agent.cols, row.length, this.size.cols);
      const words = wordsOf(row);
      if (!(this.fresh && sameWords(words, erasedRow(row.length)))) readRow(row, cells, cols);
      if (this.seen[y]?.length === words.length) this.seen[y].set(words);
      else this.seen[y] = words.slice();
      if (this.veiled) veil(cells, cols);
      if (view) for (const [from, to] of view.marks(line)) invert(cells, from, Math.min(to, cols));
    }
    this.layers.drawOver(cells, y);
    return !sameWords(cells, this.painter.shown[y] as Cells);
  }

  private scroll(first: number, last: number): void {
    const cols = Math.min(this.agent.cols, this.size.cols);
    const shift = findShift(this.wanted, this.painter.shown, cols, [first, last], this.blank);
    if (!shift) return;
    this.painter.shift(shift);
    this.touch(shift.top, shift.bottom);
  }

  /** A hidden cursor is parked at the caret too, since input methods open their window there. */
  private placeCursor(): void {
    const { buffer, cols, modes, cursorHidden } = this.agent;
    const { cursorStyle, cursorBlink } = modes;
    this.painter.moveTo(Math.min(buffer.x, cols - 1, this.size.cols - 1), Math.min(buffer.y, this.size.rows - 1));
    const shape = cursorStyle ? CURSOR_SHAPES[cursorStyle] - (cursorBlink ? 1 : 0) : 0;
    if (shape !== this.cursorShape) this.painter.out.ascii(`\x1b[${shape} q`);
    this.cursorShape = shape;
    this.showCursor(this.cursorAllowed && !this.view && !cursorHidden);
  }

  private showCursor(shown: boolean): void {
    if (shown !== this.cursorShown) this.painter.out.ascii(shown ? '\x1b[?25h' : '\x1b[?25l');
    this.cursorShown = shown;
  }
}
