import { MAX_LINE_LENGTH } from '../../components/readline.ts';
import type { Pointer } from '../../components/root.ts';
import { plainText, startOf } from '../../engine/platform/text.ts';
import type { Key } from '../../engine/terminal/keys.ts';
import type { Mouse } from '../../engine/terminal/mouse.ts';

/** Keys by their final letter, by their number before `~`, and by their code in the kitty protocol. */
const LETTERS: Readonly<Record<string, string>> = { up: 'A', down: 'B', right: 'C', left: 'D', end: 'F', home: 'H' };
const NUMBERS: Readonly<Record<string, number>> = { delete: 3, pageup: 5, pagedown: 6 };
const CODES: Readonly<Record<string, number>> = { backspace: 8, tab: 9, enter: 13, escape: 27 };

const MODIFIERS: Readonly<Record<string, number>> = { shift: 1, alt: 2, ctrl: 4 };

/** Ink knows no mouse. */
const WHEEL: Readonly<Record<string, string>> = { wheelup: 'shift+up', wheeldown: 'shift+down' };

export function pointerOf({ x, y, wheel, left, action }: Mouse): Pointer | undefined {
  if (wheel) return { x, y, action: wheel };
  return left && action !== 'release' ? { x, y, action: action === 'press' ? 'press' : 'drag' } : undefined;
}

/**
 * A key as Ink reads it, whatever encoding the terminal sent it in. The kitty form is used where it can be, since Ink
 * would wait after a bare Esc to see what follows. Empty for a key that no view has a use for.
 */
export function inkInput({ name, text }: Key): string {
  if (text !== undefined) return plainText(startOf(text, MAX_LINE_LENGTH).replace(/[\r\n\t]+/g, ' '));
  const parts = (WHEEL[name] ?? name).split(/\+(?=.)/);
  const base = parts.pop() ?? '';
  if (!parts.every((part) => MODIFIERS[part])) return '';
  const held = 1 + parts.reduce((sum, part) => sum + (MODIFIERS[part] ?? 0), 0);
  if (LETTERS[base]) return `\x1b[1;${held}:1${LETTERS[base]}`;
  if (NUMBERS[base]) return `\x1b[${NUMBERS[base]};${held}:1~`;
  const code = CODES[base] ?? (base.length === 1 ? base.charCodeAt(0) : undefined);
  return code ? `\x1b[${code};${held}u` : '';
}
