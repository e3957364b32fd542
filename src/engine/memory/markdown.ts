/** The little of Markdown's structure that memory files and reflections rely on. */

export const LINE_BREAK = /\r\n|\n|\r/;
export const HEADING = /^ {0,3}(#{1,6})[ \t\u00a0]+(.*)/;
const FENCE = /^\s*(`{3,}(?!.*`)|~{3,})/;

/** The line after the fenced block that opens at `at`, or `undefined` if none opens there and closes before `end`. */
export function afterFence(lines: readonly string[], at: number, end: number): number | undefined {
  const fence = FENCE.exec(lines[at] ?? '')?.[1];
  if (!fence) return undefined;
  for (let next = at + 1; next < Math.min(end, at + MAX_FENCED_LINES); next++) {
    const line = lines[next]?.trim() ?? '';
    if (line.startsWith(fence) && /^[`~]+$/.test(line)) return next + 1;
  }
  return undefined;
}

/** Keeps a file full of unclosed fences from costing quadratic time. */
const MAX_FENCED_LINES = 500;

export function skipBlank(lines: readonly string[], at: number, end: number): number {
  let next = at;
  while (next < end && !lines[next]?.trim()) next++;
  return next;
}
