import { startOf } from '../engine/platform/text.ts';

/** A line being edited, as the text on each side of the caret. */
export interface EditedLine {
  readonly before: string;
  readonly after: string;
  /** What was last cut, for Ctrl+Y. */
  readonly cut?: string;
}

/** Longer than any command, and a bound on what a stray paste can do. */
export const MAX_LINE_LENGTH = 8000;

/** A stretch of text next to the caret: backwards if negative, in code units. */
type Reach = (line: EditedLine) => number;

const behind =
  (pattern: RegExp): Reach =>
  ({ before }) =>
    -(pattern.exec([...before].reverse().join(''))?.[0].length ?? 0);
const characterAt = (text: string, index: number): number =>
  new Intl.Segmenter().segment(text).containing(index)?.segment.length ?? 0;
const charBack: Reach = ({ before }) => -characterAt(before, before.length - 1);
const charOn: Reach = ({ after }) => characterAt(after, 0);
const WORD = /^[^\p{L}\p{N}]*[\p{L}\p{N}]*/u;
const wordOn: Reach = ({ after }) => WORD.exec(after)?.[0].length ?? 0;
const start: Reach = ({ before }) => -before.length;
const end: Reach = ({ after }) => after.length;

const EDITS: readonly (readonly [keys: string, edit: 'move' | 'erase' | 'cut', reach: Reach])[] = [
  ['left ctrl+b', 'move', charBack],
  ['right ctrl+f', 'move', charOn],
  ['alt+b ctrl+left alt+left', 'move', behind(WORD)],
  ['alt+f ctrl+right alt+right', 'move', wordOn],
  ['home ctrl+a', 'move', start],
  ['end ctrl+e', 'move', end],
  ['backspace ctrl+h shift+backspace', 'erase', charBack],
  ['delete ctrl+d', 'erase', charOn],
  ['ctrl+w', 'cut', behind(/^\s*\S*/)],
  ['alt+backspace ctrl+backspace', 'cut', behind(WORD)],
  ['alt+d', 'cut', wordOn],
  ['ctrl+u', 'cut', start],
  ['ctrl+k', 'cut', end],
];

/** The line after one of the keys that ink-text-input lacks, or `undefined` for a key that is its to handle. */
export function readlineEdit(line: EditedLine, name: string): EditedLine | undefined {
  const { before, after, cut = '' } = line;
  // It erases one code unit, which is half of an emoji.
  if (name === 'backspace' && charBack(line) >= -1) return undefined;
  if (name === 'ctrl+y') return { ...line, before: startOf(before + cut, MAX_LINE_LENGTH - after.length) };
  const [, edit, reach] = EDITS.find(([keys]) => keys.split(' ').includes(name)) ?? [];
  // It would type the letter of any other Ctrl or Alt key, and move its own caret on any other arrow.
  if (!reach) return /^(ctrl|alt)\+|left$|right$/.test(name) ? line : undefined;
  const whole = before + after;
  const target = before.length + reach(line);
  const low = edit === 'move' ? target : Math.min(target, before.length);
  const high = edit === 'move' ? target : Math.max(target, before.length);
  return {
    before: whole.slice(0, low),
    after: whole.slice(high),
    cut: edit === 'cut' && high > low ? whole.slice(low, high) : cut,
  };
}
