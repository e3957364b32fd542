import { type Box, draftIn, findBox, grownBox } from './input-box.ts';
import type { Rules } from './rules.ts';
import type { ScreenSample } from './source.ts';

/** What a screen says of the program. A screen that matches no rule is `unknown`, never `idle`. */
export interface Reading {
  readonly state: 'working' | 'waiting' | 'idle' | 'unknown';
  /** The program's status says that its last turn failed. */
  readonly failed: boolean;
  /** How many rows tell of a turn that was aborted, and of one that ended in an error. */
  readonly marks: { readonly aborted: number; readonly error: number };
  /** The text in the input box. Absent unless there is one. */
  readonly draft?: string;
  readonly box?: Box;
  /** The rows outside the input box that hold text. */
  readonly output: readonly string[];
}

/** Spinners and dialogs are near the end. Further up, the same words may be part of the conversation. */
const LAST_ROWS = 16;

const STATES: Readonly<Record<string, Reading['state']>> = { working: 'working', blocked: 'waiting' };

/** The prompt that an Enter would send now. An agent's own commands are not prompts. */
export function promptIn({ state, draft }: Reading): string | undefined {
  return state === 'idle' && draft && !/^[/!]/.test(draft) ? draft : undefined;
}

/** The text that the rules `busy` and `waiting` are matched against. */
export function endOfScreen({ title }: ScreenSample, output: readonly string[]): string {
  return [title, ...output.slice(-LAST_ROWS)].join('\n');
}

/** `composing` says that text has gone into the input box since it was last seen, and nothing has been sent. */
export function readScreen(rules: Rules, screen: ScreenSample, composing = false): Reading {
  const reading = readWith(findBox(rules, screen), rules, screen);
  const mayHaveGrown = composing && !reading.box && reading.state === 'unknown';
  return mayHaveGrown ? readWith(grownBox(rules, screen), rules, screen) : reading;
}

function readWith(box: Box | undefined, rules: Rules, screen: ScreenSample): Reading {
  const draft = box && rules.prompt && draftIn(box, rules.prompt, screen);
  const output = screen.lines.filter((line, y) => line.trim() && !(box && y >= box[0] && y <= box[1]));
  const status = /(?:^|:)state=(\w+)/.exec(screen.programStatus ?? '')?.[1];
  const rowsOf = (rule?: RegExp): number => output.filter((row) => rule?.test(row)).length;
  const marks = { aborted: rowsOf(rules.aborted), error: rowsOf(rules.error) };
  const reading = { draft, box, output, marks, failed: status === 'error' };
  if (status && status !== 'clear') return { ...reading, state: STATES[status] ?? 'idle' };

  const end = endOfScreen(screen, output);
  if (!box && rules.waiting?.test(end)) return { ...reading, state: 'waiting' };
  if (rules.busy?.test(end)) return { ...reading, state: 'working' };
  return { ...reading, state: box ? 'idle' : 'unknown' };
}
