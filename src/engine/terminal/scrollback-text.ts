import type { ScreenBuffer } from './xterm/internals.ts';

/** A cell of the buffer, history included. */
export interface Place {
  readonly line: number;
  readonly x: number;
}

/** From one cell up to and including another. */
export interface Span {
  readonly from: Place;
  readonly to: Place;
}

export const compare = (a: Place, b: Place): number => a.line - b.line || a.x - b.x;

/** The first and last row of the line, as it was printed, that this row is part of. */
function extent({ lines }: ScreenBuffer, line: number): [number, number] {
  let [first, last] = [line, line];
  while (first > 0 && lines.get(first).isWrapped) first--;
  while (last + 1 < lines.length && lines.get(last + 1).isWrapped) last++;
  return [first, last];
}

/** The text of a span. Rows that wrapped are joined again, and other rows lose their trailing blanks. */
export function textIn({ lines }: ScreenBuffer, { from, to }: Span): string {
  let text = '';
  for (let line = Math.max(0, from.line); line <= to.line && line < lines.length; line++) {
    const part = lines
      .get(line)
      .translateToString(true, line === from.line ? from.x : 0, line === to.line ? to.x + 1 : undefined);
    const continues = line < to.line && line + 1 < lines.length && lines.get(line + 1).isWrapped;
    text += continues ? part : `${part.trimEnd()}${line < to.line ? '\n' : ''}`;
  }
  return text;
}

/** Every match of a global pattern in the rows from `first` to `last`, read as one line. */
function matchesIn(buffer: ScreenBuffer, [first, last]: [number, number], pattern: RegExp): Span[] {
  const rows = Array.from({ length: last - first + 1 }, (_, at) => buffer.lines.get(first + at));
  const text = rows.map((row) => row.translateToString(true)).join('');
  const matches = [...text.matchAll(pattern)];
  if (matches.length === 0) return [];
  const places = rows.flatMap((row, at) => {
    const columns: number[] = [];
    row.translateToString(true, undefined, undefined, columns);
    return columns.slice(0, -1).map((x) => ({ line: first + at, x }));
  });
  return matches.map(({ index, 0: found }) => ({
    from: places[index] as Place,
    to: places[index + found.length - 1] as Place,
  }));
}

/** The nearest match before (-1) or after (1) a place, going round the ends. Case counts if the query has capitals. */
export function search(buffer: ScreenBuffer, query: string, start: Place, direction: 1 | -1): Span | undefined {
  const pattern = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), query === query.toLowerCase() ? 'gi' : 'g');
  const { length } = buffer.lines;
  let line = Math.max(0, Math.min(start.line, length - 1));
  for (let seen = 0; query && seen <= length; ) {
    const [first, last] = extent(buffer, line);
    const spans = matchesIn(buffer, [first, last], pattern);
    const ahead = seen > 0 ? spans : spans.filter(({ from }) => compare(from, start) * direction > 0);
    if (ahead.length > 0) return ahead.at(direction > 0 ? 0 : -1);
    seen += last - first + 1;
    line = ((direction > 0 ? last + 1 : first - 1) + length) % length;
  }
  return undefined;
}

/** The word, path or address at a place, or with `wholeLine` all of its line. */
export function around(buffer: ScreenBuffer, place: Place, wholeLine: boolean): Span | undefined {
  const spans = matchesIn(buffer, extent(buffer, place.line), wholeLine ? /.+/g : /[^\s"'`()<>[\]{},;│]+/g);
  return spans.find(({ from, to }) => wholeLine || (compare(from, place) <= 0 && compare(place, to) <= 0));
}
