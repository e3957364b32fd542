import { stripVTControlCharacters } from 'node:util';

/** Text that is safe to draw or paste: no escape sequences, and no control characters but newline and tab. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text).replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g, '');
}

export function oneLine(text: string): string {
  return plainText(text).replace(/\s+/g, ' ').trim();
}

/** No character that people write, with all its accents and joiners, has more code units than this. */
const LONGEST_CHARACTER = 32;

/** The start and end of the character that holds the code unit at `index`. A flag or a family is one character. */
function characterAt(text: string, index: number): { start: number; end: number } {
  const around = text.slice(Math.max(0, index - 1), index + 2);
  // The segmenter takes milliseconds to load, and Latin text has no need of it.
  if (!/[\u0300-\uffff]/.test(around)) return { start: index, end: index + 1 };
  const from = Math.max(0, index - 8 * LONGEST_CHARACTER);
  const found = new Intl.Segmenter().segment(text.slice(from, index + LONGEST_CHARACTER)).containing(index - from);
  const start = from + (found?.index ?? index - from);
  return { start, end: start + (found?.segment.length ?? 1) };
}

/** At most the first `length` code units, and never a part of a character. */
export function startOf(text: string, length: number): string {
  return text.length <= length ? text : text.slice(0, characterAt(text, Math.max(0, length)).start);
}

/** At most the last `length` code units, and never a part of a character. */
export function endOf(text: string, length: number): string {
  return text.length <= length ? text : text.slice(characterAt(text, text.length - length - 1).end);
}

/** `startOf`, with a mark where it cut. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${startOf(text, length - 1)}…`;
}

/** `count(1, 'file')` is "1 file"; `count(2, 'file')` is "2 files". */
export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

export function dollars(amount: number): string {
  return `$${amount.toFixed(2)}`;
}

/** The first `limit` items as `show` words them, then a line for how many more there are. */
export function firstFew<T>(items: readonly T[], limit: number, show: (item: T) => string): string[] {
  const shown = items.slice(0, limit).map((item) => show(item));
  return items.length > limit ? [...shown, `and ${items.length - limit} more`] : shown;
}

/** The source of a pattern that matches `text` and nothing else. */
export function literalPattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** Wraps recorded text in a Markdown fence that nothing inside it can close. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}

/** One word for `sh`, whatever it holds. */
export function shellQuote(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
