/** The parts of xterm that its public API does not reach. The version is pinned, and tests cover each of them. */

/** A cell is three words: content, foreground and flags, background and flags. */
export const XTERM_WORDS = 3;

export const CODE_MASK = 0x1fffff;
export const COMBINED = 0x200000;
export const WIDTH_SHIFT = 22;

/** The low bits of the second and third words. A colour of 0 is the terminal's default. */
export const COLOUR_MASK = 0x3ffffff;
export const PALETTE = 0x2000000;
export const RGB = 0x3000000;

/** Flags of the foreground word. */
export const INVERSE = 0x4000000;
export const BOLD = 0x8000000;
export const UNDERLINE = 0x10000000;

/** Flags of the background word. */
export const DIM = 0x8000000;
export const EXTENDED = 0x10000000;
export const PROTECTED = 0x20000000;

export interface Extended {
  /** The underline's colour, with its style in the three bits above. */
  readonly _ext: number;
  readonly _urlId: number;
}

export interface Attributes {
  fg: number;
  bg: number;
  readonly extended: Extended;
}

export interface BufferRow {
  readonly _data: Uint32Array;
  _combined: Record<number, string>;
  _extendedAttrs: Record<number, Extended>;
  readonly length: number;
  /** Whether this row continues the one above. */
  isWrapped: boolean;
  setCellFromCodepoint(column: number, code: number, width: number, attributes: Attributes): void;
  translateToString(trim: boolean, from?: number, to?: number, columns?: number[]): string;
  getTrimmedLength(): number;
  replaceCells(from: number, to: number, fill: Attributes & { content: number }, sparing?: boolean): void;
  copyCellsFrom(source: BufferRow, from: number, to: number, length: number, backwards: boolean): void;
}

export interface ScreenBuffer {
  x: number;
  y: number;
  /** The line of the saved cursor, history included. */
  savedY: number;
  /** The number of lines in history. */
  readonly ybase: number;
  readonly scrollTop: number;
  readonly scrollBottom: number;
  readonly lines: {
    readonly length: number;
    maxLength: number;
    readonly isFull: boolean;
    /** Drops the oldest line, and returns it as the newest. */
    recycle(): BufferRow;
    get(line: number): BufferRow;
    set(line: number, row: BufferRow): void;
    onTrim(listener: (lines: number) => void): { dispose(): void };
  };
}

export interface Parameters {
  readonly params: Int32Array;
  readonly length: number;
}

export interface CsiId {
  readonly prefix?: string;
  readonly intermediates?: string;
  readonly final: string;
}

export type Print = (codes: Uint32Array, start: number, end: number) => void;

export interface Link {
  readonly id?: string;
  readonly uri: string;
}

interface Parser {
  /** What the last printed character allows to join it. Any control sequence resets it to 0. */
  precedingJoinState: number;
  /** 0 between sequences. */
  readonly currentState: number;
  readonly _params: Parameters & { reset(): void; addParam(value: number): void };
  readonly _executeHandlers: Readonly<Record<number, () => void>>;
  /** By prefix and final byte. The last one comes first, and returns false to pass the sequence on. */
  readonly _csiHandlers: Readonly<Record<number, readonly ((parameters: Parameters) => boolean)[]>>;
  setPrintHandler(print: Print): void;
  registerCsiHandler(id: CsiId, handler: (parameters: Parameters) => boolean): void;
  reset(): void;
}

export interface Core {
  readonly _inputHandler: {
    readonly _parser: Parser;
    readonly _activeBuffer: ScreenBuffer;
    readonly _curAttrData: Attributes;
    readonly _dirtyRowTracker: {
      start: number;
      end: number;
      markDirty(y: number): void;
      markRangeDirty(top: number, bottom: number): void;
      clearRange(): void;
    };
    parse(data: Uint8Array | string): void;
    print: Print;
    _eraseAttrData(): Attributes;
  };
  readonly _bufferService: {
    readonly cols: number;
    readonly rows: number;
    readonly buffers: { readonly normal: ScreenBuffer; readonly alt: ScreenBuffer };
    scroll(erase: Attributes, wrapped?: boolean): void;
  };
  readonly _charsetService: { readonly charset?: object };
  readonly _oscLinkService: { registerLink(link: Link): number; addLineToLink(): void };
  readonly coreService: {
    readonly isCursorHidden: boolean;
    readonly modes: { readonly insertMode: boolean };
    readonly decPrivateModes: {
      readonly applicationCursorKeys: boolean;
      readonly applicationKeypad: boolean;
      readonly bracketedPasteMode: boolean;
      readonly sendFocus: boolean;
      readonly cursorStyle?: 'block' | 'underline' | 'bar';
      readonly cursorBlink?: boolean;
      synchronizedOutput: boolean;
    };
  };
  readonly coreMouseService: {
    readonly activeProtocol: 'NONE' | 'X10' | 'VT200' | 'DRAG' | 'ANY';
    activeEncoding: 'DEFAULT' | 'SGR' | 'SGR_PIXELS';
  };
}
