import type { Rules } from './rules.ts';
import type { ScreenSample } from './source.ts';

/** What a screen says of the program. A screen that matches no rule is `unknown`, never `idle`. */
export interface Reading {
  readonly state: 'working' | 'waiting' | 'idle' | 'unknown';
  /** The program's status says that its last turn failed. */
  readonly failed: boolean;
  /** How many rows tell of a turn that was aborted, and of one that ended in an error. */
  readonly marks: { readonly aborted: number; readonly error: number };
  /** The text in the input box. Absent unless the cursor is in one. */
  readonly draft?: string;
  /** The rows outside the input box that hold text. */
  readonly output: readonly string[];
}

/** Spinners and dialogs are near the end. Further up, the same words may be part of the conversation. */
const LAST_ROWS = 16;

const STATES: Readonly<Record<string, Reading['state']>> = { working: 'working', blocked: 'waiting' };

/** The first and last row of the input box that holds the cursor. */
function findBox({ prompt, above, below }: Rules, { lines, cursor }: ScreenSample): [number, number] | undefined {
  // A border is matched from the start of its row, and its rule may look on into the next.
  const isBorder = (rule: RegExp, y: number): boolean => rule.exec(`${lines[y]}\n${lines[y + 1] ?? ''}`)?.index === 0;
  const top = above ? lines.findLastIndex((_, y) => y < cursor.y && isBorder(above, y)) : cursor.y - 1;
  const bottom = below ? lines.findIndex((_, y) => y > cursor.y && isBorder(below, y)) : cursor.y + 1;
  if ((above && top < 0) || bottom < 0) return undefined;
  return prompt?.test((lines[top + 1] ?? '').padEnd(cursor.x)) ? [top + 1, bottom - 1] : undefined;
}

/** Faint text is a placeholder, unless the cursor has moved past it, as it does past the label of a paste. */
function draftIn([first, last]: [number, number], prompt: RegExp, { lines, solid, cursor }: ScreenSample): string {
  const rows = lines.slice(first, last + 1).map((line, index) => {
    const y = first + index;
    const typed = y === cursor.y ? cursor.x : 0;
    const row = line.slice(0, typed).padEnd(typed) + (solid?.[y] ?? line).slice(typed);
    return row.slice(prompt.exec(line.padEnd(typed))?.[0].length ?? 0).trim();
  });
  return rows.join('\n').trim();
}

/** The prompt that an Enter would send now. An agent's own commands are not prompts. */
export function promptIn({ state, draft }: Reading): string | undefined {
  return state === 'idle' && draft && !/^[/!]/.test(draft) ? draft : undefined;
}

export function readScreen(rules: Rules, screen: ScreenSample): Reading {
  const box = findBox(rules, screen);
  const draft = box && rules.prompt && draftIn(box, rules.prompt, screen);
  const output = screen.lines.filter((line, y) => line.trim() && !(box && y >= box[0] && y <= box[1]));
  const status = /(?:^|:)state=(\w+)/.exec(screen.programStatus ?? '')?.[1];
  const rowsOf = (rule?: RegExp): number => output.filter((row) => rule?.test(row)).length;
  const marks = { aborted: rowsOf(rules.aborted), error: rowsOf(rules.error) };
  const reading = { draft, output, marks, failed: status === 'error' };
  if (status && status !== 'clear') return { ...reading, state: STATES[status] ?? 'idle' };

  const end = [screen.title, ...output.slice(-LAST_ROWS)].join('\n');
  if (!box && rules.waiting?.test(end)) return { ...reading, state: 'waiting' };
  if (rules.busy?.test(end)) return { ...reading, state: 'working' };
  return { ...reading, state: box ? 'idle' : 'unknown' };
}
