import type { AgentEvent } from '../events.ts';
import type { Reading } from './reading.ts';
import type { Rules } from './rules.ts';

/** A rough average for English and code. */
const CHARACTERS_PER_TOKEN = 4;

/** The screen does not name the model, so the estimate is set against a common size of window. */
const ASSUMED_WINDOW = 200_000;

/** Enough to remember what a redraw or a resize brings back. */
const REMEMBERED_ROWS = 2000;

/** What follows an edit this closely is the program's account of it, and no answer. */
const EDIT_MS = 500;

/** Finds what is new on each screen: tokens, edits, a question for the user, and how much has been said. */
export class Activity {
  private readonly seen = new Set<string>();
  private previous: readonly string[] = [];
  private waiting = false;
  private characters = 0;
  private editedAt = 0;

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
    const added = rows.reduce((sum, row) => sum + this.take(row), 0);
    const edited = hooked ? [] : this.newEdits(rows);
    this.previous = rows;
    if (!inTurn) return;
    for (const path of edited) this.report({ type: 'edit', path });
    if (edited.length > 0) this.editedAt = Date.now();
    if (added === 0) return;
    if (!this.waiting && Date.now() - this.editedAt > EDIT_MS) this.report({ type: 'token' });
    if (hooked) return;
    this.characters += added;
    const contextTokens = Math.ceil(this.characters / CHARACTERS_PER_TOKEN);
    this.report({ type: 'usage', usage: { contextTokens, contextWindow: ASSUMED_WINDOW, estimated: true } });
  }

  /** A second edit of a file reads as the first did, so it is known by the row above it. */
  private newEdits(rows: readonly string[]): string[] {
    return rows.flatMap((row, y) => {
      const path = this.rules.edit?.exec(row)?.[1];
      return path && this.isNew(`${rows[y - 1]}\n${path}`) ? path : [];
    });
  }

  private isNew(text: string): boolean {
    if (this.seen.has(text)) return false;
    if (this.seen.size >= REMEMBERED_ROWS) this.seen.clear();
    this.seen.add(text);
    return true;
  }

  /** The number of new characters in a row. A spinner or a clock changes no letters, and adds none. */
  private take(row: string): number {
    if (!this.isNew(row.replace(/\P{L}+/gu, ''))) return 0;
    const grownFrom = this.previous.findLast((before) => row.startsWith(before)) ?? '';
    return row.slice(grownFrom.length).trim().length;
  }
}
