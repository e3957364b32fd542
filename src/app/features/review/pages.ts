import type { BytePath } from '../../../engine/checkpoints/paths.ts';
import { isGenerated } from '../../../engine/review/file-order.ts';
import { CONTEXT_LINES } from '../../../engine/review/patch.ts';
import type { Review, ReviewFile } from '../../../engine/review/review.ts';
import { type FileView, layOut, type Row } from './layout.ts';

/** A row of the review: the index of its file, and its own among that file's rows. */
export interface Spot {
  readonly file: number;
  readonly row: number;
}

/** A spot by what is there, so that it can be found again once the files or their rows have changed. */
export interface Bookmark {
  readonly path: BytePath;
  readonly file: number;
  readonly row: Row;
}

export const compareSpots = (a: Spot, b: Spot): number => a.file - b.file || a.row - b.row;

const CONTEXTS = [CONTEXT_LINES, 10, 30, Number.MAX_SAFE_INTEGER];
/** Enter on a gap shows this many lines at each of its ends. */
const REVEALED_LINES = 15;
const NONE: ReadonlySet<number> = new Set();

/** The rows of all files as one list, which is laid out only where somebody looks. */
export class Pages {
  private context = CONTEXT_LINES;
  private split = false;
  private readonly folds = new Map<BytePath, boolean>();
  private readonly revealed = new Map<BytePath, ReadonlySet<number>>();
  private laidOut = new WeakMap<ReviewFile, Row[]>();

  constructor(private readonly review: Review) {}

  rowsOf(index: number): readonly Row[] {
    const file = this.review.files[index];
    if (!file) return [];
    const rows = this.laidOut.get(file) ?? layOut(file, this.viewOf(file));
    this.laidOut.set(file, rows);
    return rows;
  }

  at({ file, row }: Spot): Row | undefined {
    return this.rowsOf(file)[row];
  }

  /** The next row in a direction, unless the list ends. */
  step({ file, row }: Spot, direction: 1 | -1): Spot | undefined {
    if (this.rowsOf(file)[row + direction]) return { file, row: row + direction };
    const { length } = this.rowsOf(file + direction);
    return length > 0 ? { file: file + direction, row: direction > 0 ? 0 : length - 1 } : undefined;
  }

  bookmark(spot: Spot): Bookmark | undefined {
    const [file, row] = [this.review.files[spot.file], this.at(spot)];
    return file && row && { path: file.bytePath, file: spot.file, row };
  }

  /** The same row, or else the nearest. */
  find(bookmark: Bookmark | undefined): Spot {
    const file = bookmark && this.review.indexOf(bookmark.path);
    if (!bookmark || file === undefined) {
      return { file: Math.max(0, Math.min(bookmark?.file ?? 0, this.review.files.length - 1)), row: 0 };
    }
    const rows = this.rowsOf(file);
    const same = rows.findIndex(({ id }) => id === bookmark.row.id);
    const row = same >= 0 ? same : rows.findIndex(({ line }) => line >= bookmark.row.line);
    return { file, row: row >= 0 ? row : rows.length - 1 };
  }

  /** What was seen, and what a tool wrote, is folded until the user says otherwise or it has something to settle. */
  isFolded(file: ReviewFile): boolean {
    const hasNotes = file.findings.length + file.comments.length > 0;
    return this.folds.get(file.bytePath) ?? (!hasNotes && (file.seen || isGenerated(file.path)));
  }

  /** Whether it would show code that has not been read yet. */
  isWaiting(file: ReviewFile | undefined): file is ReviewFile {
    return file !== undefined && !file.content && !this.isFolded(file);
  }

  /** A file with only one side has nothing to stand beside. */
  isSideBySide({ before, after }: ReviewFile): boolean {
    return this.split && before !== undefined && after !== undefined;
  }

  /** Without `folded`, it goes back to the default. */
  setFolded(file: ReviewFile, folded?: boolean): void {
    if (folded === undefined) this.folds.delete(file.bytePath);
    else this.folds.set(file.bytePath, folded);
    this.laidOut.delete(file);
  }

  setSideBySide(split: boolean): void {
    if (split !== this.split) this.laidOut = new WeakMap();
    this.split = split;
  }

  /** Returns how many lines are now shown around a change, or `undefined` for all. */
  changeContext(direction: 1 | -1): number | undefined {
    this.context = CONTEXTS[CONTEXTS.indexOf(this.context) + direction] ?? this.context;
    if (direction < 0) this.revealed.clear();
    this.laidOut = new WeakMap();
    return this.context === CONTEXTS.at(-1) ? undefined : this.context;
  }

  /** Shows the lines at the ends of a gap that touch code, or all of a short one. */
  reveal(file: ReviewFile, { hidden: { from, to } }: Row & { kind: 'gap' }): void {
    const all = file.content?.patch.lines ?? [];
    const numbers = all.slice(from, to).map(({ newLine }) => newLine);
    const ends = [
      ...(from > 0 ? numbers.slice(0, REVEALED_LINES) : []),
      ...(to < all.length ? numbers.slice(-REVEALED_LINES) : []),
    ];
    const shown = numbers.length - ends.length <= REVEALED_LINES ? numbers : ends;
    this.revealed.set(file.bytePath, new Set([...(this.revealed.get(file.bytePath) ?? []), ...shown]));
    this.laidOut.delete(file);
  }

  private viewOf(file: ReviewFile): FileView {
    const revealed = this.revealed.get(file.bytePath) ?? NONE;
    return { folded: this.isFolded(file), context: this.context, revealed, sideBySide: this.isSideBySide(file) };
  }
}
