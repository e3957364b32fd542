import type { Rules } from './rules.ts';
import type { ScreenSample } from './source.ts';

/** The first and last row of an input box, without its borders. */
export type Box = readonly [first: number, last: number];

/** The most rows of hints and status that a program draws under its box. */
const FOOTER_ROWS = 6;

/** The sides of a box, and the space of no width with which some programs keep their cursor from being trimmed. */
const DECORATION = /^\s*│|│\s*$|\u200b/g;

/** A border is matched from the start of its row, and its rule may look on into the next. */
export const isBorder = (rule: RegExp, lines: readonly string[], y: number): boolean =>
  rule.exec(`${lines[y]}\n${lines[y + 1] ?? ''}`)?.index === 0;

function boxAround(
  { prompt, above, below }: Rules,
  lines: readonly string[],
  { x, y }: ScreenSample['cursor'],
): Box | undefined {
  const top = above ? lines.findLastIndex((_, row) => row < y && isBorder(above, lines, row)) : y - 1;
  const bottom = below ? lines.findIndex((_, row) => row > y && isBorder(below, lines, row)) : y + 1;
  // A long draft pushes the top of a box off the screen. Where every row has the prompt, that does no harm.
  if (bottom < 0 || (top < 0 && above && below)) return undefined;
  return prompt?.test((lines[top + 1] ?? '').padEnd(x)) ? [top + 1, bottom - 1] : undefined;
}

/**
 * The box that holds the cursor. Many programs draw a cursor of their own, and leave the real one after all that they
 * have drawn. Their box is the lowest on the screen, and must have borders.
 */
export function findBox(rules: Rules, { lines, cursor }: ScreenSample): Box | undefined {
  const { above, below } = rules;
  const atCursor = boxAround(rules, lines, cursor);
  const lastText = lines.findLastIndex((line) => line.trim());
  if (atCursor || !above || !below || cursor.y < lastText) return atCursor;
  const bottom = lines.findLastIndex((_, y) => isBorder(below, lines, y));
  return bottom > 0 && bottom >= lastText - FOOTER_ROWS ? boxAround(rules, lines, { x: 0, y: bottom - 1 }) : undefined;
}

/** A box without borders, into which more was typed than one row holds. Its prompt may have left the screen. */
export function grownBox({ prompt, above, below }: Rules, { lines, cursor }: ScreenSample): Box | undefined {
  if (!prompt || above || below) return undefined;
  const first = lines.findLastIndex((line, y) => y < cursor.y && prompt.test(line));
  return [Math.max(0, first), cursor.y];
}

/** Faint text is a placeholder, unless the cursor has moved past it, as it does past the label of a paste. */
export function draftIn([first, last]: Box, prompt: RegExp, { lines, solid, cursor }: ScreenSample): string {
  const rows = lines.slice(first, last + 1).map((line, index) => {
    const y = first + index;
    const typed = y === cursor.y ? cursor.x : 0;
    const row = line.slice(0, typed).padEnd(typed) + (solid?.[y] ?? line).slice(typed);
    return row
      .slice(prompt.exec(line.padEnd(typed))?.[0].length ?? 0)
      .replace(DECORATION, '')
      .trim();
  });
  return rows.join('\n').trim();
}
