import { count, oneLine } from '../platform/text.ts';
import { clock } from './clock.ts';
import type { View } from './compositor.ts';
import { clamp } from './geometry.ts';
import type { Key } from './keys.ts';
import type { Mouse } from './mouse.ts';
import { around, compare, type Place, type Span, search, textIn } from './scrollback-text.ts';
import type { Emulator } from './xterm/emulator.ts';
import type { ScreenBuffer } from './xterm/internals.ts';

export interface HistoryOutputs {
  /** The place to show and a line that describes it, or nothing for the live screen. */
  show(view?: View, status?: string): void;
  copy(text: string): void;
}

export const WHEEL_LINES = 3;
/** The alternate screen has no lines beyond those in sight. */
const KEEPS_ITS_OWN = 'This agent keeps its own history. Press q, and scroll with its keys';
const DOUBLE_CLICK_MS = 400;

/** Scrolling, searching and selecting in what the agent has printed. The agent runs on meanwhile. */
export class Scrollback {
  /** Whether the user opened it by key. After the wheel or a drag, the keyboard is still the agent's. */
  hasKeyboard = false;
  /** The buffer being looked at. Lines are counted from its oldest, and renumbered as old ones are dropped. */
  private watched?: { readonly buffer: ScreenBuffer; dispose(): void };
  /** The line in the first row, unless the view follows the output. */
  private top?: number;
  private marked?: Span;
  private anchor?: Place;
  private click = { at: 0, line: 0, x: 0, count: 0 };
  private query = '';
  private typing = false;
  private note = '';

  constructor(
    private readonly screen: Emulator,
    private readonly outputs: HistoryOutputs,
  ) {
    screen.terminal.buffer.onBufferChange(() => this.close());
    screen.terminal.onResize(() => this.close());
  }

  open(): void {
    this.hasKeyboard = true;
    this.note = this.screen.alternate ? KEEPS_ITS_OWN : '';
    this.scroll(0);
  }

  close(): void {
    if (!this.watched) return;
    this.watched.dispose();
    this.watched = this.top = this.marked = this.anchor = undefined;
    this.hasKeyboard = this.typing = false;
    this.outputs.show();
  }

  press({ name, text }: Key): void {
    const page = this.screen.rows - 1;
    const steps: [string, number][] = [
      ['up k', -1],
      ['down j enter', 1],
      ['pageup b ctrl+b', -page],
      ['pagedown space f ctrl+f', page],
      ['u ctrl+u', -(page >> 1)],
      ['d ctrl+d', page >> 1],
      ['home g', Number.NEGATIVE_INFINITY],
      ['end G', Number.POSITIVE_INFINITY],
    ];
    this.note = '';
    if (this.typing) this.edit(name, text);
    else if (name === 'q' || name === 'escape' || name === 'ctrl+c') this.close();
    else if (name === '/' || name === '?') [this.typing, this.query, this.marked] = [true, '', undefined];
    else if (name === 'n' || name === 'N') this.find(name === 'n' ? -1 : 1);
    else if (name === 'y') this.yank();
    else this.scroll(steps.find(([names]) => names.split(' ').includes(name))?.[1] ?? 0);
    if (this.watched) this.draw();
  }

  point(mouse: Mouse): void {
    const { cols, rows } = this.screen;
    this.note = '';
    if (mouse.wheel) this.scroll(mouse.wheel === 'wheelup' ? -WHEEL_LINES : WHEEL_LINES);
    else if (mouse.action === 'press') {
      if (mouse.left && mouse.x < cols && mouse.y < rows) this.begin({ line: this.first + mouse.y, x: mouse.x });
    } else if (this.anchor && mouse.action === 'move') {
      const line = this.first + clamp(mouse.y, 0, rows - 1);
      const ends = [this.anchor, { line, x: clamp(mouse.x, 0, cols - 1) }].sort(compare) as [Place, Place];
      this.marked = { from: ends[0], to: ends[1] };
      this.scroll(mouse.y >= rows ? 1 : mouse.y <= 0 && line < this.anchor.line ? -1 : 0);
    } else if (this.anchor) {
      this.anchor = undefined;
      if (this.marked) this.copy(this.marked);
      this.scroll(0);
    }
  }

  private get first(): number {
    return Math.min(this.top ?? Number.POSITIVE_INFINITY, this.screen.buffer.ybase);
  }

  private begin(place: Place): void {
    const { at, line, x, count: before } = this.click;
    const again = clock() - at < DOUBLE_CLICK_MS && line === place.line && x === place.x;
    this.click = { ...place, at: clock(), count: again ? before + 1 : 1 };
    this.anchor = place;
    this.marked = again ? around(this.screen.buffer, place, this.click.count > 2) : undefined;
    this.scroll(0);
  }

  private scroll(lines: number): void {
    const { ybase } = this.screen.buffer;
    const top = clamp(this.first + lines, 0, ybase);
    this.top = top < ybase || this.hasKeyboard || this.anchor ? top : undefined;
    if (this.top === undefined && !this.marked) this.close();
    else this.draw();
  }

  private edit(name: string, text = ''): void {
    if (name === 'enter' || name === 'escape' || name === 'ctrl+c') this.typing = false;
    else if (name === 'backspace') this.query = [...this.query].slice(0, -1).join('');
    else this.query = name === 'ctrl+u' ? '' : this.query + (name === 'paste' ? oneLine(text) : text);
    if (name === 'enter') this.find(-1);
  }

  private find(direction: 1 | -1): void {
    const { buffer, rows, cols } = this.screen;
    const found = search(buffer, this.query, this.marked?.from ?? { line: this.first + rows - 1, x: cols }, direction);
    this.marked = found;
    if (!found) this.note = this.query ? `"${this.query}" not found` : 'Press / to search';
    else if (found.from.line <= this.first || found.to.line >= this.first + rows) {
      this.scroll(found.from.line - (rows >> 1) - this.first);
    }
  }

  /** Copies the line of the match, or else all that is in view. */
  private yank(): void {
    const { buffer, rows, cols } = this.screen;
    const inView = { from: { line: this.first, x: 0 }, to: { line: this.first + rows - 1, x: cols - 1 } };
    this.copy((this.marked && around(buffer, this.marked.from, true)) ?? inView);
  }

  private copy(span: Span): void {
    const text = textIn(this.screen.buffer, span).replace(/\n+$/, '');
    if (text) this.outputs.copy(text);
    if (text) this.note = `Copied ${count([...text].length, 'character')}`;
  }

  private draw(): void {
    const { buffer } = this.screen;
    this.watched ??= { buffer, dispose: buffer.lines.onTrim((lines) => this.renumber(lines)).dispose };
    const back = buffer.ybase - this.first;
    const place = `${back} of ${count(buffer.ybase, 'line')} back`;
    const hint = this.hasKeyboard
      ? `${this.screen.alternate ? 'This screen only' : place}   / search   n N next   y copy   q close`
      : back > 0
        ? place
        : '';
    const history = this;
    const view: View = {
      get top() {
        return history.first;
      },
      marks: (line) => this.marks(line),
    };
    this.outputs.show(view, this.typing ? `Search: ${this.query}▏` : this.note || hint);
  }

  private marks(line: number): [number, number][] {
    const { from, to } = this.marked ?? {};
    if (!from || !to || line < from.line || line > to.line) return [];
    return [[line === from.line ? from.x : 0, line === to.line ? to.x + 1 : this.screen.cols]];
  }

  private renumber(dropped: number): void {
    const moved = ({ line, x }: Place): Place => ({ line: line - dropped, x });
    if (this.top !== undefined) this.top = Math.max(0, this.top - dropped);
    this.anchor &&= moved(this.anchor);
    this.marked =
      this.marked && this.marked.from.line >= dropped
        ? { from: moved(this.marked.from), to: moved(this.marked.to) }
        : undefined;
  }
}
