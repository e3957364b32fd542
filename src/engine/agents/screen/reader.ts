import { type Reading, readScreen } from './reading.ts';
import type { Rules } from './rules.ts';
import type { ScreenSample } from './source.ts';

/** Keys that may send the draft, or drop it. */
const ENDS_DRAFT = /enter|escape|^(?:ctrl|alt)\+[cdjm]$/;

/** Reads screen after screen. It follows what is typed, since a long draft may look like any other output. */
export class ScreenReader {
  latest?: Reading;
  private composing = false;

  constructor(readonly rules: Rules) {}

  read(screen: ScreenSample): Reading {
    this.latest = readScreen(this.rules, screen, this.composing);
    this.composing &&= this.latest.state === 'idle';
    return this.latest;
  }

  /** These keys went to the program, from the user or from Reckoner. */
  typed(keys: readonly string[]): void {
    this.composing = this.latest?.state === 'idle' && !keys.some((key) => ENDS_DRAFT.test(key));
  }
}
