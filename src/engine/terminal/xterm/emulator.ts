import xterm, { type Terminal } from '@xterm/headless';
import { graphemeWidths } from '../widths.ts';
import { FastParser, lengthOf } from './fast-parser.ts';
import type { BufferRow, Core, CsiId, Link, Parameters, ScreenBuffer } from './internals.ts';
import { mendRows, recycleRows } from './rows.ts';

/** Past this many different hyperlinks, the oldest become plain text. */
const MAX_LINKS = 10_000;
const MAX_LINK_LENGTH = 4096;

/** No repeat or scroll count means more than this, and xterm would loop over each. */
const MAX_COUNT = 2000;

/**
 * A screen model that parses at once, where xterm's own `write` waits for a timer. It is the only way into xterm's
 * private parts, and no code outside this folder names one.
 */
export class Emulator {
  readonly terminal: Terminal;
  readonly links = new Map<number, Link>();
  /** The rows that may have changed since `clean`. An `end` past the last row means all, and those beside them. */
  readonly dirty: Core['_inputHandler']['_dirtyRowTracker'];
  private readonly core: Core;
  private readonly parser: FastParser;
  private unfinished?: Uint8Array;

  constructor(cols: number, rows: number, scrollback = 0) {
    const windowOptions = { getWinSizePixels: true, getCellSizePixels: true, getWinSizeChars: true };
    const options = { cols, rows, scrollback, windowOptions: { ...windowOptions, pushTitle: true, popTitle: true } };
    this.terminal = new xterm.Terminal({ ...options, allowProposedApi: true, logLevel: 'off' });
    this.core = (this.terminal as unknown as { _core: Core })._core;
    this.terminal.unicode.register(graphemeWidths);
    this.terminal.unicode.activeVersion = graphemeWidths.version;
    this.terminal.buffer.onBufferChange(() => this.touchAll());
    this.parser = new FastParser(this.core);
    this.dirty = this.core._inputHandler._dirtyRowTracker;
    // xterm would forget them at each parse.
    this.dirty.clearRange = () => {};
    recycleRows(this.core);
    mendRows(this.row(0));
    this.shareLinks();
    this.mendSequences();
  }

  get buffer(): ScreenBuffer {
    return this.core._inputHandler._activeBuffer;
  }

  get cols(): number {
    return this.core._bufferService.cols;
  }

  get rows(): number {
    return this.core._bufferService.rows;
  }

  get alternate(): boolean {
    return this.buffer !== this.core._bufferService.buffers.normal;
  }

  /** The DEC private modes that the program has set. */
  get modes(): Core['coreService']['decPrivateModes'] {
    return this.core.coreService.decPrivateModes;
  }

  get mouse(): Core['coreMouseService'] {
    return this.core.coreMouseService;
  }

  get cursorHidden(): boolean {
    return this.core.coreService.isCursorHidden;
  }

  /** As xterm's `registerCsiHandler`, which copies each sequence's parameters. Return false to pass the sequence on. */
  onCsi(id: CsiId, handler: (parameters: Parameters) => boolean): void {
    this.core._inputHandler._parser.registerCsiHandler(id, handler);
  }

  write(data: Uint8Array | string): void {
    try {
      this.parser.parse(typeof data === 'string' ? new TextEncoder().encode(data) : this.wholeCharacters(data));
    } catch {
      // Output that xterm chokes on costs the rest of that read, not the session.
      this.core._inputHandler._parser.reset();
      this.touchAll();
    }
  }

  resize(cols: number, rows: number): void {
    this.terminal.resize(cols, rows);
    // xterm leaves an unused alternate screen its old height, and the rest would then act as history.
    this.core._bufferService.buffers.alt.lines.maxLength = rows;
    this.touchAll();
  }

  row(y: number): BufferRow {
    return this.buffer.lines.get(this.buffer.ybase + y);
  }

  clean(): void {
    this.dirty.start = this.dirty.end = this.buffer.y;
  }

  private touchAll(): void {
    this.dirty.markRangeDirty(0, this.rows);
  }

  /** Keeps back a character that the read cut short. xterm loses one whose last byte so far is 0x80, as in "…". */
  private wholeCharacters(read: Uint8Array): Uint8Array {
    const data = this.unfinished ? new Uint8Array(Buffer.concat([this.unfinished, read])) : read;
    this.unfinished = undefined;
    for (let back = 1; back <= 3 && back <= data.length; back++) {
      const byte = data[data.length - back] as number;
      if (byte < 0x80) break;
      if (byte < 0xc0) continue;
      if (lengthOf(byte) <= back) break;
      this.unfinished = Uint8Array.from(data.subarray(-back));
      return data.subarray(0, -back);
    }
    return data;
  }

  /** xterm keeps a marker for each time that a link is drawn, so an agent that redraws would grow without end. */
  private shareLinks(): void {
    const numbers = new Map<string, number>();
    const keyOf = ({ id = '', uri }: Link): string => `${id};${uri}`;
    let last = 0;
    this.core._oscLinkService.addLineToLink = () => {};
    this.core._oscLinkService.registerLink = (link) => {
      const key = keyOf(link);
      if (key.length > MAX_LINK_LENGTH) return 0;
      if (!numbers.has(key)) {
        numbers.set(key, ++last);
        this.links.set(last, link);
        const oldest = this.links.get(last - MAX_LINKS);
        if (oldest) numbers.delete(keyOf(oldest));
        this.links.delete(last - MAX_LINKS);
      }
      return numbers.get(key) as number;
    };
  }

  private mendSequences(): void {
    const { _inputHandler: handler, _bufferService: screen } = this.core;
    // Lines that `CSI S` pushes off the top belong in history, as they do after a line feed. xterm drops them.
    handler._parser.registerCsiHandler({ final: 'S' }, ({ params }) => {
      const { scrollTop, scrollBottom } = this.buffer;
      const lines = Math.min(params[0] || 1, scrollBottom - scrollTop + 1);
      for (let line = 0; line < lines; line++) screen.scroll(handler._eraseAttrData());
      return true;
    });
    // Erasing up to the very last cell makes xterm reach for a row below the screen.
    handler._parser.registerCsiHandler({ final: 'J' }, ({ params }) => {
      if (params[0] === 1 && this.buffer.y === this.rows - 1 && this.buffer.x >= this.cols - 1) params[0] = 2;
      return false;
    });
    for (const final of 'ILMTZb') {
      handler._parser.registerCsiHandler({ final }, ({ params }) => {
        params[0] = Math.min(params[0] as number, MAX_COUNT);
        return false;
      });
    }
  }
}
