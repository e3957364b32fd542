import { pack } from '../colour.ts';
import { isZeroWidth, joinState, kindOf } from '../widths.ts';
import { COLOUR_MASK, type Core, EXTENDED, RGB, WIDTH_SHIFT, XTERM_WORDS } from './internals.ts';

const NARROW = 1 << WIDTH_SHIFT;
const ESC = 0x1b;
const LINE_FEED = 0x0a;
const BRACKET = 0x5b;
const SEMICOLON = 0x3b;
const SGR = 0x6d;
const MAX_PARAMETERS = 32;

/** The code point that these bytes spell in so many bytes of UTF-8, or 0 if they are not printable text. */
function decode(bytes: Uint8Array, at: number, length: number): number {
  if (length < 2 || length > 4 || at + length > bytes.length) return 0;
  let code = (bytes[at] as number) & (0x7f >> length);
  for (let next = at + 1; next < at + length; next++) {
    const byte = bytes[next] as number;
    if (byte >> 6 !== 2) return 0;
    code = (code << 6) | (byte & 0x3f);
  }
  const least = length === 2 ? 0xa0 : length === 3 ? 0x800 : 0x10000;
  return code < least || code > 0x10ffff || code >> 11 === 0x1b || code === 0xfeff ? 0 : code;
}

/** Stores printable ASCII from `start` on, and returns where it ends. Most of a flood's time is spent here. */
function storeAscii(
  bytes: Uint8Array,
  start: number,
  end: number,
  data: Uint32Array,
  first: number,
  fg: number,
  bg: number,
): number {
  const narrow = NARROW | 0;
  let at = start | 0;
  for (let word = first | 0; at < end; at = (at + 1) | 0, word = (word + 3) | 0) {
    const code = bytes[at] as number;
    if (code < 0x20 || code > 0x7e) break;
    data[word] = code | narrow;
    data[word + 1] = fg;
    data[word + 2] = bg;
  }
  return at;
}

/** How many bytes the character that starts with this one has. */
export const lengthOf = (lead: number): number => Math.clz32(~lead << 24);

/**
 * Takes what makes up nearly all output (text, control characters and plain CSI sequences) straight from the bytes to
 * xterm's rows and handlers, at several times xterm's speed. Anything else, or cut short, goes to xterm's parser.
 */
export class FastParser {
  private readonly handler: Core['_inputHandler'];
  private readonly values = new Int32Array(MAX_PARAMETERS);
  private readonly one = new Uint32Array(1);

  constructor(private readonly core: Core) {
    this.handler = core._inputHandler;
    this.handler._parser.setPrintHandler((codes, start, end) => {
      for (let at = start; at < end; at++) this.printSlowly(codes[at] as number);
    });
  }

  parse(bytes: Uint8Array): void {
    const parser = this.handler._parser;
    for (let at = 0; at < bytes.length; ) {
      const byte = bytes[at] as number;
      let next = at;
      const ground = parser.currentState === 0;
      if (ground && byte === ESC) next = this.sequence(bytes, at);
      else if (ground && byte >= 0x20) next = this.text(bytes, at);
      else if (ground) {
        parser._executeHandlers[byte]?.();
        parser.precedingJoinState = 0;
        next++;
      }
      at = next > at ? next : this.handOver(bytes, at);
    }
  }

  private handOver(bytes: Uint8Array, start: number): number {
    let end = start + 1;
    while (end < bytes.length && bytes[end] !== ESC && bytes[end] !== LINE_FEED) end++;
    this.handler.parse(bytes.subarray(start, end));
    return end;
  }

  /** Like `sequence`, returns the position after what it took. */
  private text(bytes: Uint8Array, start: number): number {
    const { core } = this;
    const ordinary = !core._charsetService.charset && !core.coreService.modes.insertMode;
    const stored = ordinary ? this.store(bytes, start) : start;
    if (stored > start) return stored;
    const byte = bytes[start] as number;
    const length = byte < 0x7f ? 1 : lengthOf(byte);
    const code = byte < 0x7f ? byte : decode(bytes, start, length);
    if (code === 0) return start;
    this.printSlowly(code);
    return start + length;
  }

  /** For whatever wraps, joins, inserts or needs a character set. */
  private printSlowly(code: number): void {
    this.one[0] = code;
    // A mark with nothing before it would take a cell of no width.
    if (this.handler._activeBuffer.x > 0 || !isZeroWidth(code)) this.handler.print(this.one, 0, 1);
  }

  private store(bytes: Uint8Array, start: number): number {
    const { handler } = this;
    const buffer = handler._activeBuffer;
    const row = buffer.lines.get(buffer.ybase + buffer.y);
    const data = row._data;
    const attributes = handler._curAttrData;
    const fg = attributes.fg | 0;
    const bg = attributes.bg | 0;
    const first = buffer.x * XTERM_WORDS;
    const limit = this.core._bufferService.cols * XTERM_WORDS;
    const end = bytes.length;
    let word = first;
    let width = 1;
    let at = start;
    while (at < end && word < limit) {
      if ((bytes[at] as number) < 0x80) {
        const room = ((limit - word) / XTERM_WORDS) | 0;
        const next = storeAscii(bytes, at, Math.min(end, at + room), data, word, fg, bg);
        if (next === at) break;
        width = 1;
        word += (next - at) * XTERM_WORDS;
        at = next;
        continue;
      }
      const length = lengthOf(bytes[at] as number);
      const code = decode(bytes, at, length);
      const kind = code && kindOf(code);
      if (kind !== 1 && (kind !== 2 || word + XTERM_WORDS === limit)) break;
      width = kind;
      at += length;
      for (let half = 0; half < kind; half++) {
        data[word++] = half ? 0 : code | (kind << WIDTH_SHIFT);
        data[word++] = fg;
        data[word++] = bg;
      }
    }
    if (at === start) return at;
    const next = (word / XTERM_WORDS) | 0;
    if (bg & EXTENDED) for (let x = buffer.x; x < next; x++) row._extendedAttrs[x] = attributes.extended;
    // Wide characters that were half overwritten.
    if (first > 0 && (data[first - XTERM_WORDS] as number) >= 2 * NARROW) {
      row.setCellFromCodepoint(buffer.x - 1, 0, 1, attributes);
    }
    if (word < limit && data[word] === 0) row.setCellFromCodepoint(next, 0, 1, attributes);
    buffer.x = next;
    handler._parser.precedingJoinState = joinState(0, width, false);
    handler._dirtyRowTracker.markDirty(buffer.y);
    return at;
  }

  private sequence(bytes: Uint8Array, start: number): number {
    const { values } = this;
    const end = bytes.length;
    if (start + 2 >= end || bytes[start + 1] !== BRACKET) return start;
    const prefix = (bytes[start + 2] as number) >> 2 === 0xf ? (bytes[start + 2] as number) : 0;
    let count = 0;
    let value = 0;
    for (let at = start + (prefix ? 3 : 2); at < end && count < MAX_PARAMETERS && value < 0xffff; at++) {
      const byte = bytes[at] as number;
      if (byte >= 0x30 && byte <= 0x39) {
        value = value * 10 + byte - 0x30;
        continue;
      }
      values[count++] = value;
      value = 0;
      if (byte === SEMICOLON) continue;
      if (byte < 0x40 || byte > 0x7e) break;
      if (byte !== SGR || prefix || !this.colour(count)) this.dispatch((prefix << 8) | byte, count);
      this.handler._parser.precedingJoinState = 0;
      return at + 1;
    }
    return start;
  }

  /** The two commonest styles: none, and one true colour. xterm allocates for each. */
  private colour(count: number): boolean {
    const { values } = this;
    const attributes = this.handler._curAttrData;
    const slot = values[0];
    if (count === 1 && slot === 0 && attributes.extended._ext === 0 && attributes.extended._urlId === 0) {
      attributes.fg = attributes.bg = 0;
      return true;
    }
    if (count !== 5 || values[1] !== 2) return false;
    const rgb = RGB | pack((values[2] as number) & 255, (values[3] as number) & 255, (values[4] as number) & 255);
    if (slot === 38) attributes.fg = (attributes.fg & ~COLOUR_MASK) | rgb;
    else if (slot === 48) attributes.bg = (attributes.bg & ~COLOUR_MASK) | rgb;
    return slot === 38 || slot === 48;
  }

  private dispatch(id: number, count: number): void {
    const { _params: parameters, _csiHandlers: all } = this.handler._parser;
    const handlers = all[id];
    if (!handlers) return;
    parameters.reset();
    for (let at = 0; at < count; at++) parameters.addParam(this.values[at] as number);
    for (let at = handlers.length - 1; at >= 0; at--) if (handlers[at]?.(parameters)) break;
  }
}
