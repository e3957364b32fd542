/**
 * The top of a window on a list of items of any height: `offset` rows below the top of item `index`. The offset may be
 * negative, or longer than that item, until the items around it have been measured.
 */
export interface Position {
  readonly index: number;
  readonly offset: number;
}

/** What is known of a list. Only the items in and near the window have a height. */
export interface Extent {
  readonly count: number;
  readonly heights: ReadonlyMap<number, number>;
  /** The height of the window. */
  readonly rows: number;
}

export const TOP: Position = { index: 0, offset: 0 };

/** The same place, counted from the item that it lies in, as far as the heights are known. */
export function normalise({ index, offset }: Position, { count, heights }: Extent): Position {
  for (let above = heights.get(index - 1); offset < 0 && above !== undefined; above = heights.get(index - 1)) {
    offset += above;
    index--;
  }
  for (
    let own = heights.get(index);
    own !== undefined && offset >= own && index < count - 1;
    own = heights.get(index)
  ) {
    offset -= own;
    index++;
  }
  return index === 0 && offset < 0 ? TOP : { index, offset };
}

/** The rows from the top of the window to the bottom of item `last`, if that is known. */
export function rowsThrough(last: number, { index, offset }: Position, { heights }: Extent): number | undefined {
  let rows = -offset;
  for (let at = index; at <= last; at++) {
    const height = heights.get(at);
    if (height === undefined) return undefined;
    rows += height;
  }
  return rows;
}

/** The window whose last row is that of item `last`. */
export function endingAt(last: number, extent: Extent): Position {
  return normalise({ index: last + 1, offset: -extent.rows }, extent);
}

/** Pulls back from the end, so that the window is full if it can be, and moves just enough to show `selected`. */
export function settle(position: Position, extent: Extent, selected?: number): Position {
  const { count, rows } = extent;
  let settled = normalise(position, extent);
  const below = rowsThrough(count - 1, settled, extent);
  if (settled.index >= count || (below !== undefined && below < rows)) settled = endingAt(count - 1, extent);
  if (selected === undefined) return settled;
  if (selected > settled.index && (rowsThrough(selected, settled, extent) ?? rows + 1) > rows) {
    settled = endingAt(selected, extent);
  }
  const cut = selected < settled.index || (selected === settled.index && settled.offset > 0);
  // A negative offset has rows above its item, which are yet to be measured.
  return cut && settled.offset >= 0 ? { index: selected, offset: 0 } : settled;
}
