import type { Phrase, Span } from './phrase.ts';
import { gap, widthOf } from './phrase.ts';

/**
 * One reading in a row of the footer, from its longest form to its shortest. Each form comes with the squeeze that
 * it survives; past the last one, the reading is left out.
 */
export type Readout = readonly (readonly [survives: number, form: Phrase])[];

/** What stands at the two ends of a row. */
export interface Row {
  readonly start: Phrase;
  readonly end: Phrase;
}

/** A form that is never given up. */
export const ALWAYS = 12;

/** Picks the longest forms of the readings with which both ends of the row fit. */
export function squeeze(left: readonly Readout[], right: readonly Readout[], separator: Span, cols: number): Row {
  const side = (readouts: readonly Readout[], level: number): Phrase =>
    readouts
      .flatMap((forms) => forms.filter(([survives]) => survives >= level).slice(0, 1))
      .flatMap(([, form], at) => (at === 0 ? form : [level < ALWAYS - 2 ? separator : gap(1), ...form]));
  for (let level = 0; ; level++) {
    const row = { start: side(left, level), end: side(right, level) };
    if (level === ALWAYS || widthOf(row.start) + widthOf(row.end) + 2 <= cols) return row;
  }
}
