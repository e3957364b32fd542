import { type BufferRow, COMBINED, type Core, EXTENDED, type Extended, WIDTH_SHIFT, XTERM_WORDS } from './internals.ts';

/** xterm's own copies the clusters of all later cells too, so a resize swaps one emoji or accent for another. */
function copyCellsFrom(
  this: BufferRow,
  source: BufferRow,
  from: number,
  to: number,
  length: number,
  backwards: boolean,
): void {
  for (let step = 0; step < length; step++) {
    const cell = backwards ? length - 1 - step : step;
    const [read, written] = [(from + cell) * XTERM_WORDS, (to + cell) * XTERM_WORDS];
    for (let word = 0; word < XTERM_WORDS; word++) this._data[written + word] = source._data[read + word] as number;
    if ((source._data[read] as number) & COMBINED) this._combined[to + cell] = source._combined[from + cell] as string;
    if ((source._data[read + 2] as number) & EXTENDED) {
      this._extendedAttrs[to + cell] = source._extendedAttrs[from + cell] as Extended;
    }
  }
}

const erasedRows = new Map<number, Uint32Array>();

/** The words of an erased row in the default colours. */
export function erasedRow(cols: number): Uint32Array {
  let words = erasedRows.get(cols);
  if (!words) {
    words = new Uint32Array(cols * XTERM_WORDS).map((_, at) => (at % XTERM_WORDS ? 0 : 1 << WIDTH_SHIFT));
    erasedRows.set(cols, words);
  }
  return words;
}

/** Makes the usual scroll, from the top row with a full history, one copy that allocates nothing. */
export function recycleRows({ _bufferService: screen, _inputHandler: handler }: Core): void {
  const scroll = screen.scroll.bind(screen);
  let erased = erasedRow(screen.cols);
  screen.scroll = (erase, wrapped = false) => {
    const buffer = handler._activeBuffer;
    const { lines, scrollTop, scrollBottom, ybase } = buffer;
    if (!lines.isFull || scrollTop > 0 || erase.bg) {
      scroll(erase, wrapped);
      // A saved cursor keeps its place on the screen. xterm lets it scroll away until the history is full.
      buffer.savedY += buffer.ybase - ybase;
      return;
    }
    const row = lines.recycle();
    if (erased.length !== row._data.length) erased = erasedRow(row.length);
    row._data.set(erased);
    row.isWrapped = wrapped;
    // Rows below the region stay where they are.
    for (let line = lines.length - 1; line > ybase + scrollBottom; line--) {
      lines.set(line, lines.get(line - 1));
      lines.set(line - 1, row);
    }
    handler._dirtyRowTracker.markRangeDirty(0, scrollBottom);
  };
}

/** Replaces methods of xterm's row class, which can only be reached through a row. */
export function mendRows(row: BufferRow): void {
  if (row.copyCellsFrom === copyCellsFrom) return;
  const replaceSlowly = row.replaceCells;
  const replaceCells: BufferRow['replaceCells'] = function (this: BufferRow, from, to, fill, sparing) {
    if (from > 0 || to < this.length || sparing || fill.fg || fill.bg)
      replaceSlowly.call(this, from, to, fill, sparing);
    else this._data.set(erasedRow(this.length));
  };
  Object.assign(Object.getPrototypeOf(row), { copyCellsFrom, replaceCells });
}

/** A row's cells, as `XTERM_WORDS` numbers each. */
export const wordsOf = (row: BufferRow): Uint32Array => row._data;

/** The text of a cell that is flagged `COMBINED`. */
export const clusterAt = (row: BufferRow, x: number): string => row._combined[x] ?? ' ';

/** Of a cell that is flagged `EXTENDED`: its underline's colour, with the style in the three bits above. */
export const underlineAt = (row: BufferRow, x: number): number => row._extendedAttrs[x]?._ext ?? 0;

/** Of a cell that is flagged `EXTENDED`: the number of its hyperlink, or 0. */
export const linkAt = (row: BufferRow, x: number): number => row._extendedAttrs[x]?._urlId ?? 0;
