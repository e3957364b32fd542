import { blankCells, type Cells, OWN, overlay, readRow } from './cells.ts';
import type { Layer, Rect } from './geometry.ts';
import { Emulator } from './xterm/emulator.ts';

/** Enough for every frame of the footer's animations and a few overlays, in about a megabyte. */
const MAX_CACHED_ROWS = 400;

interface Sheet {
  readonly id: string;
  readonly rect: Rect;
  readonly z: number;
  readonly rows: readonly Cells[];
}

/** The instruments, as cells. A line of text is parsed once, however often it comes back. */
export class Layers {
  private sheets: Sheet[] = [];
  private readonly cache = new Map<string, Cells>();
  private scratch?: Emulator;

  /** `touch` is told each screen row that changes. */
  constructor(private readonly touch: (y: number) => void) {}

  set(id: string, layer: Layer | undefined): void {
    const old = this.sheets.find((sheet) => sheet.id === id);
    const sheet = layer && { id, rect: layer.rect, z: layer.z, rows: this.parse(layer) };
    const others = this.sheets.filter((each) => each !== old);
    this.sheets = sheet ? [...others, sheet].sort((a, b) => a.z - b.z || (a.id < b.id ? -1 : 1)) : others;
    const inPlace = old && sheet && old.z === sheet.z && old.rect.x === sheet.rect.x && old.rect.y === sheet.rect.y;
    for (const each of [old, sheet]) {
      each?.rows.forEach((_, row) => {
        if (!inPlace || old.rows[row] !== sheet.rows[row]) this.touch(each.rect.y + row);
      });
    }
  }

  drawOver(cells: Cells, y: number): void {
    for (const { rect, rows } of this.sheets) {
      if (y >= rect.y && y < rect.y + rows.length) overlay(cells, rows[y - rect.y] as Cells, Math.max(0, rect.x));
    }
  }

  private parse({ rect, text }: Layer): Cells[] {
    const lines = text.split('\n');
    return Array.from({ length: rect.cols > 0 ? rect.rows : 0 }, (_, y) => this.line(lines[y] ?? '', rect.cols));
  }

  private line(text: string, cols: number): Cells {
    const key = `${cols} ${text}`;
    let cells = this.cache.get(key);
    if (cells) return cells;
    // Two spare columns take whatever is too long.
    this.scratch ??= new Emulator(cols + 2, 1);
    if (this.scratch.cols < cols + 2) this.scratch.resize(cols + 2, 1);
    this.scratch.write(`\x18\x1b[?7l\x1b[m\r\x1b[2K${text}`);
    cells = blankCells(cols);
    readRow(this.scratch.row(0), cells, cols, OWN);
    if (this.cache.size === MAX_CACHED_ROWS) this.cache.clear();
    this.cache.set(key, cells);
    return cells;
  }
}
