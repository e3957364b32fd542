import type { Row } from './layout.ts';
import type { Reader } from './reader.ts';
import type { Quarry } from './search.ts';

/** Moves the cursor to the next row in a direction that holds the quarry. False if there is none. */
export async function seek(reader: Reader, quarry: Quarry, direction: 1 | -1): Promise<boolean> {
  const { review, pages, cursor } = reader;
  const { length } = review.files;
  for (let passed = 0; passed <= length; passed++) {
    const unwrapped = cursor.file + passed * direction;
    const index = quarry.wraps ? (unwrapped + length) % length : unwrapped;
    const listed = review.files[index];
    if (!listed) return false;
    const wasFolded = pages.isFolded(listed);
    if (!quarry.mayBeIn(listed) || (wasFolded && !quarry.unfolds)) continue;
    await review.load(listed.bytePath);
    const file = review.files[index] ?? listed;
    if (wasFolded) pages.setFolded(file, false);
    const rows = pages.rowsOf(index);
    const isWanted = (row: Row, at: number): boolean =>
      (passed > 0 || (at - cursor.row) * direction > 0) && quarry.isAt(row, file);
    const row = direction > 0 ? rows.findIndex(isWanted) : rows.findLastIndex(isWanted);
    if (row >= 0) {
      reader.jump({ file: index, row });
      return true;
    }
    if (wasFolded) pages.setFolded(file, true);
  }
  return false;
}

/** The first changed row of each hunk. */
export const HUNK: Quarry = {
  mayBeIn: ({ unchanged }) => !unchanged,
  isAt(row, { content }) {
    if (row.kind !== 'code' || !content) return false;
    const { lines, hunks } = content.patch;
    let first = hunks[row.hunk ?? -1]?.from ?? -1;
    while (lines[first]?.kind === 'context') first++;
    return row.lines.includes(first);
  },
};

export const NOTE: Quarry = {
  mayBeIn: ({ findings, comments }) => findings.length + comments.length > 0,
  isAt: ({ kind }) => kind === 'finding' || kind === 'comment',
  unfolds: true,
  wraps: true,
};
