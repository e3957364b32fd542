import type { AgentEvent } from '../events.ts';
import type { Reading } from './reading.ts';
import type { Rules } from './rules.ts';

/** A rough average for English and code. */
const CHARACTERS_PER_TOKEN = 4;

/** The screen does not name the model, so the estimate is set against a common size of window. */
const ASSUMED_WINDOW = 200_000;

/** Enough to remember what a redraw or a resize brings back. */
const REMEMBERED_ROWS = 2000;

/** Finds what is new on each screen: tokens, edits, a question for the user, and how much has been said. */
export class Activity {
  private readonly seen = new Set<string>();
  private previous: readonly string[] = [];
  private waiting = false;
  private characters = 0;

  constructor(
    private readonly rules: Rules,
    private readonly report: (event: AgentEvent) => void,
  ) {}

  /** With `hooked`, only what hooks do not tell is reported. */
  read({ state, output }: Reading, inTurn: boolean, hooked: boolean): void {
    if (this.waiting !== (inTurn && state === 'waiting')) {
      this.waiting = !this.waiting;
      this.report({ type: 'waiting', waiting: this.waiting });
    }
    const rows = output.filter((row) => !this.rules.busy?.test(row));
    const added = rows.reduce((sum, row) => sum + this.take(row, inTurn && !hooked), 0);
    this.previous = rows;
    if (added === 0 || !inTurn) return;
    if (!this.waiting) this.report({ type: 'token' });
    if (hooked) return;
    this.characters += added;
    const contextTokens = Math.ceil(this.characters / CHARACTERS_PER_TOKEN);
    this.report({ type: 'usage', usage: { contextTokens, contextWindow: ASSUMED_WINDOW, estimated: true } });
  }

  /** The number of new characters in a row. A spinner or a clock changes no letters, and adds none. */
  private take(row: string, withEdits: boolean): number {
    const letters = row.replace(/\P{L}+/gu, '');
    if (this.seen.has(letters)) return 0;
    if (this.seen.size >= REMEMBERED_ROWS) this.seen.clear();
    this.seen.add(letters);
    const path = withEdits && this.rules.edit?.exec(row)?.[1];
    if (path) this.report({ type: 'edit', path });
    const grownFrom = this.previous.findLast((before) => row.startsWith(before)) ?? '';
    return row.slice(grownFrom.length).trim().length;
  }
}
