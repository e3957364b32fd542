import stringWidth from 'string-width';
import type { Tone } from './theme.ts';
import { visible } from './visible.ts';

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

export function widthOf(phrase: Phrase): number {
  return phrase.reduce((sum, { text }) => sum + stringWidth(visible(text)), 0);
}
