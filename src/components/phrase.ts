import stringWidth from 'string-width';
import type { Tone } from './theme.ts';

export interface Span {
  readonly text: string;
  readonly tone: Tone;
  readonly bold?: boolean;
  /** It is one of the footer's moving parts. */
  readonly moves?: 'field' | 'well';
}

/** A few words in several tones, as data, for where the wording is chosen by its width. */
export type Phrase = readonly Span[];

export const span = (text: string, tone: Tone = 'text', bold?: boolean): Span => ({ text, tone, bold });

export const gap = (cols: number): Span => span(' '.repeat(Math.max(0, cols)));

const UNSAFE = /[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufdd0]/g;

/** Control characters are shown rather than dropped, so that nothing can hide in a diff or a command. */
export function visible(text: string): string {
  return text.replace(UNSAFE, (char) => {
    if (char === '\t') return '    ';
    return char < ' ' ? String.fromCharCode(0x2400 + char.charCodeAt(0)) : '\ufffd';
  });
}

export function widthOf(phrase: Phrase): number {
  return phrase.reduce((sum, { text }) => sum + stringWidth(visible(text)), 0);
}
