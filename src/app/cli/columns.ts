import { dollars } from '../../engine/platform/text.ts';

/** Rows as aligned columns. The last one is not padded, so it may hold text of any width. */
export function columns(rows: readonly (readonly string[])[]): string {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [index, cell] of row.entries()) widths[index] = Math.max(widths[index] ?? 0, cell.length);
  }
  const pad = (cell: string, index: number): string => cell.padEnd(widths[index] ?? 0);
  return rows.map((row) => row.map(pad).join('  ').trimEnd()).join('\n');
}

/** A length of time in its one largest unit. */
export function duration(ms: number): string {
  const units = { d: 86_400_000, h: 3_600_000, m: 60_000 };
  const [unit, size] = Object.entries(units).find(([, size]) => ms >= 2 * size) ?? ['s', 1000];
  return `${Math.round(Math.max(0, ms) / size)}${unit}`;
}

export function bytes(size: number): string {
  const units = { GB: 1e9, MB: 1e6, kB: 1e3 };
  const [unit, one] = Object.entries(units).find(([, one]) => size >= one) ?? ['B', 1];
  return `${(size / one).toFixed(one > 1 && size < 10 * one ? 1 : 0)} ${unit}`;
}

/** The local time of day. */
export const clock = (time: number | string): string => new Date(time).toTimeString().slice(0, 8);

/** A cost that the agent may not have reported. */
export const cost = (amount: number | null): string => (amount === null ? '-' : dollars(amount));
