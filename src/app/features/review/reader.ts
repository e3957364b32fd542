import { setImmediate } from 'node:timers/promises';
import type { Palette } from '../../../components/theme.ts';
import type { BytePath } from '../../../engine/checkpoints/paths.ts';
import type { Review, ReviewFile } from '../../../engine/review/review.ts';
import { Observable } from '../../panel/observable.ts';
import { Brush } from './cells.ts';
import type { Row } from './layout.ts';
import { type Bookmark, compareSpots, Pages, type Spot } from './pages.ts';
import { type Emphasis, paintRow } from './paint.ts';
import type { Search } from './search.ts';

/** Where the reader stands. */
interface Places<Place> {
  readonly cursor: Place;
  /** The first row in the window. */
  readonly top: Place;
  /** The other end of the selection. */
  readonly anchor?: Place;
}

/** A line of the window, and the row that it is part of. */
interface ScreenLine {
  readonly text: string;
  readonly spot: Spot;
}

/** The cursor keeps this many rows in sight ahead of it. */
const MARGIN = 2;
/** A minified file is one line. This many lines of it say enough. */
const MAX_ROW_LINES = 40;
/** How many files past the window are read before anyone asks. */
const READ_AHEAD = 2;
/** Long enough for a frame to be on its way first. */
const PAUSE_MS = 5;

/** A window on a review, with a cursor. It reads the files that come into sight. */
export class Reader {
  readonly pages: Pages;
  /** Counts the changes to what the window shows. */
  readonly changes = new Observable(0);
  /** What is being searched for. Its matches are marked. */
  search?: Search;
  private places: Places<Spot> = { cursor: { file: 0, row: 0 }, top: { file: 0, row: 0 } };
  private bookmarks: Partial<Places<Bookmark>> = {};
  private size = { cols: 80, rows: 24 };
  private brush?: Brush;
  private painted = new WeakMap<Row, string[]>();
  private paintedWith: readonly unknown[] = [];
  private window?: ScreenLine[];
  private ahead?: NodeJS.Timeout;

  constructor(readonly review: Review) {
    this.pages = new Pages(review);
    review.onChange = () => this.relayOut();
  }

  get cursor(): Spot {
    return this.places.cursor;
  }

  get file(): ReviewFile | undefined {
    return this.review.files[this.cursor.file];
  }

  get row(): Row | undefined {
    return this.pages.at(this.cursor);
  }

  /** The cursor's row, or for a comment or a finding the row that it stands under. */
  get subject(): Row | undefined {
    const above = this.pages.rowsOf(this.cursor.file).slice(0, this.cursor.row + 1);
    return above.findLast(({ kind }) => kind !== 'comment' && kind !== 'finding');
  }

  get isSelecting(): boolean {
    return this.places.anchor !== undefined;
  }

  /** The rows from the selection's anchor to the cursor, or else the cursor's own. */
  get selection(): readonly Row[] {
    const { cursor, anchor = cursor } = this.places;
    return this.pages.rowsOf(cursor.file).slice(Math.min(cursor.row, anchor.row), Math.max(cursor.row, anchor.row) + 1);
  }

  get pathsInSight(): BytePath[] {
    return this.filesInSight().flatMap((file) => (this.pages.isFolded(file) ? [] : file.bytePath));
  }

  /** Tells it of the room that it has. It tells no listener, since a view calls it while it is drawn. */
  fit(cols: number, rows: number, colors: Palette, sideBySide: boolean): void {
    if (colors !== this.brush?.colors) this.brush = new Brush(colors);
    this.size = { cols, rows };
    this.pages.setSideBySide(sideBySide);
    this.restore();
  }

  /** Each line of the window. What it shows counts as looked at. */
  lines(): string[] {
    const window = this.layOutWindow();
    for (const { spot } of window) {
      const file = this.review.files[spot.file] as ReviewFile;
      if (spot.row > 0 && !this.pages.isWaiting(file)) this.review.markShown(file);
    }
    this.ahead ??= setTimeout(() => void this.readAhead(), PAUSE_MS);
    return window.map(({ text }) => text);
  }

  spotAt(y: number): Spot | undefined {
    return this.layOutWindow()[y]?.spot;
  }

  /** Resolves once every file in the window has been read. `undefined` if that is so already. */
  ready(): Promise<void> | undefined {
    const waiting = this.filesInSight().filter((file) => this.pages.isWaiting(file));
    // The first few may well fill the window.
    const reads = waiting.slice(0, 3).map(({ bytePath }) => this.review.load(bytePath));
    return reads.length > 0 ? Promise.all(reads).then(() => this.ready()) : undefined;
  }

  /** Call it after anything but the cursor has changed which rows there are, or how they look. */
  relayOut(): void {
    this.restore();
    this.changes.set(this.changes.value + 1);
  }

  /** A selection stays within its file. */
  move(rows: number): void {
    const { cursor, anchor } = this.places;
    const next = this.walk(cursor, rows);
    const row = rows < 0 ? 0 : this.pages.rowsOf(cursor.file).length - 1;
    this.settle({ ...this.places, cursor: anchor && next.file !== cursor.file ? { file: cursor.file, row } : next });
  }

  /** Moves the window by lines, and the cursor along with it. */
  scroll(lines: number): void {
    const { top, cursor, anchor } = this.places;
    const last = this.layOutWindow().at(-1)?.spot ?? top;
    const moved = lines > 0 && !this.pages.step(last, 1) ? top : this.advance(top, lines);
    const next = this.advance(cursor, lines);
    this.settle({ top: moved, cursor: next, anchor: next.file === anchor?.file ? anchor : undefined }, 0);
  }

  /** A file's name goes to the top of the window, and any other row that is out of sight a third of the way down. */
  jump(spot: Spot): void {
    const window = this.layOutWindow();
    const inSight = window.slice(0, (this.size.rows * 2) / 3).some((line) => compareSpots(line.spot, spot) === 0);
    const above = spot.row === 0 ? spot : this.advance(spot, -Math.floor(this.size.rows / 3));
    const top = above.file === spot.file ? above : { file: spot.file, row: 0 };
    this.settle({ cursor: spot, top: inSight && spot.row > 0 ? this.places.top : top });
  }

  /** Puts the cursor on a row that is in sight. With `extending`, the selection reaches there. */
  point(spot: Spot, extending = false): void {
    const { cursor, top, anchor = cursor } = this.places;
    if (extending && (spot.file !== cursor.file || compareSpots(spot, cursor) === 0)) return;
    this.settle({ top, cursor: spot, anchor: extending ? anchor : undefined }, 0);
  }

  setSelecting(selecting: boolean): void {
    this.settle({ ...this.places, anchor: selecting ? this.cursor : undefined }, 0);
  }

  dispose(): void {
    clearTimeout(this.ahead);
  }

  private filesInSight(): ReviewFile[] {
    const last = this.layOutWindow().at(-1)?.spot.file ?? 0;
    return this.review.files.slice(this.places.top.file, last + 1);
  }

  /** Between keys, gets ready what the next one may show: the files on either side, the next page, the next file. */
  private async readAhead(): Promise<void> {
    const { review, pages } = this;
    await this.ready();
    const { top, cursor } = this.places;
    const last = this.layOutWindow().at(-1)?.spot ?? top;
    const near = [...review.files.slice(last.file + 1, last.file + 1 + READ_AHEAD), review.files[top.file - 1]];
    const reads = near.flatMap((file) => (pages.isWaiting(file) ? review.load(file.bytePath) : []));
    this.ahead = undefined;
    await Promise.all([...this.pathsInSight.map((path) => review.attribute(path)), ...reads]);
    for (const start of [last, { file: cursor.file + 1, row: 0 }]) {
      let spot: Spot | undefined = start;
      for (let row = 0; row < this.size.rows && spot && this.places.cursor.row === cursor.row; row++) {
        this.paint(spot);
        spot = pages.step(spot, 1);
        await setImmediate();
      }
    }
  }

  /** Stops in a file that has not been read, since its length is not known. */
  private walk(from: Spot, rows: number): Spot {
    let spot = from;
    for (let left = Math.abs(rows); left > 0; left--) {
      spot = this.pages.step(spot, rows > 0 ? 1 : -1) ?? spot;
      if (spot.file !== from.file && this.pages.isWaiting(this.review.files[spot.file])) break;
    }
    return spot;
  }

  /** The row that lies this many lines of the screen away. */
  private advance(from: Spot, lines: number): Spot {
    let spot = from;
    for (let left = Math.abs(lines); left > 0; ) {
      const next = this.walk(spot, Math.sign(lines));
      left -= this.paint(lines > 0 ? spot : next).length;
      if (compareSpots(next, spot) === 0 || (left < 0 && spot !== from)) break;
      spot = next;
      if (this.pages.isWaiting(this.review.files[spot.file])) break;
    }
    return spot;
  }

  private restore(): void {
    const { cursor, top, anchor } = this.bookmarks;
    const { pages } = this;
    this.place({ cursor: pages.find(cursor), top: pages.find(top), anchor: anchor && pages.find(anchor) }, 0);
  }

  private settle(places: Places<Spot>, margin = MARGIN): void {
    this.place(places, margin);
    this.changes.set(this.changes.value + 1);
  }

  /** Moves the window just enough to show the cursor and the rows around it. */
  private place({ cursor, top: wanted, anchor }: Places<Spot>, margin: number): void {
    const { pages } = this;
    const reach = Math.min(margin, Math.floor(this.size.rows / 8));
    const own = (row: number): Spot => ({
      file: cursor.file,
      row: Math.max(0, Math.min(row, pages.rowsOf(cursor.file).length - 1)),
    });
    const highest = own(cursor.row - reach);
    let top = compareSpots(highest, wanted) < 0 ? highest : wanted;
    // One line is kept for the name of the file at the top.
    let room = this.size.rows - 1;
    for (
      let spot: Spot | undefined = own(cursor.row + reach);
      spot && compareSpots(spot, top) >= 0;
      spot = pages.step(spot, -1)
    ) {
      room -= this.paint(spot).length;
      if (room >= 0) continue;
      const below = pages.step(spot, 1) ?? cursor;
      top = compareSpots(below, cursor) < 0 ? below : cursor;
      break;
    }
    this.places = { cursor, top, anchor };
    this.bookmarks = {
      cursor: pages.bookmark(cursor),
      top: pages.bookmark(top),
      anchor: anchor && pages.bookmark(anchor),
    };
    this.window = undefined;
  }

  private layOutWindow(): ScreenLine[] {
    if (this.window) return this.window;
    const { top, cursor, anchor = cursor } = this.places;
    const window: ScreenLine[] = [];
    const add = (spot: Spot, emphasis?: Emphasis): unknown =>
      window.push(...this.paint(spot, emphasis).map((text) => ({ text, spot })));
    if (top.row > 0) add({ file: top.file, row: 0 });
    for (let spot: Spot | undefined = top; spot && window.length < this.size.rows; spot = this.pages.step(spot, 1)) {
      const isSelected = Math.sign(compareSpots(spot, cursor)) * Math.sign(compareSpots(spot, anchor)) <= 0;
      add(spot, compareSpots(spot, cursor) === 0 ? 'cursor' : isSelected ? 'selected' : undefined);
    }
    this.window = window.slice(0, this.size.rows);
    return this.window;
  }

  /** The last row of a file that shows more than its name has a blank line after it. */
  private paint(spot: Spot, emphasis?: Emphasis): string[] {
    const { brush, review, pages, size } = this;
    const query = this.search?.pattern;
    const [file, row] = [review.files[spot.file], pages.at(spot)];
    if (!brush || !file || !row) return [];
    const inputs = [brush, query, size.cols, size.rows];
    if (inputs.some((input, at) => input !== this.paintedWith[at])) this.painted = new WeakMap();
    this.paintedWith = inputs;
    const known = emphasis || row.kind === 'file' ? undefined : this.painted.get(row);
    if (known) return known;
    const most = Math.max(2, Math.min(MAX_ROW_LINES, size.rows - 2));
    const counts = review.counts?.get(file.bytePath);
    const lines = paintRow(
      file,
      row,
      { brush, cols: size.cols, most, sideBySide: pages.isSideBySide(file), query, counts },
      emphasis,
    );
    if (spot.row > 0 && !pages.rowsOf(spot.file)[spot.row + 1]) lines.push(' '.repeat(size.cols));
    if (!emphasis) this.painted.set(row, lines);
    return lines;
  }
}
