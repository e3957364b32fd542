/** A braille cell has two columns of four dots. These are the dots of each column, filled from the bottom. */
const LEFT = [0, 0x40, 0x44, 0x46, 0x47];
const RIGHT = [0, 0x80, 0xa0, 0xb0, 0xb8];
const MAX_COLUMNS = 40;

/** Oldest first. One dot is zero and four are `top`. Past 40 values, a column is the mean of several. */
export function sparkline(values: readonly number[], top: number): string {
  const columns = Math.min(values.length, MAX_COLUMNS);
  const heights = Array.from({ length: columns }, (_, at) => {
    const some = values.slice(
      Math.floor((at * values.length) / columns),
      Math.floor(((at + 1) * values.length) / columns),
    );
    const share = some.reduce((sum, value) => sum + value, 0) / some.length / top;
    return share > 0 ? 1 + Math.max(1, Math.round(3 * Math.min(1, share))) : 1;
  });
  const cell = (at: number): number =>
    0x2800 + (LEFT[heights[2 * at] ?? 0] ?? 0) + (RIGHT[heights[2 * at + 1] ?? 0] ?? 0);
  return String.fromCharCode(...Array.from({ length: Math.ceil(columns / 2) }, (_, at) => cell(at)));
}
