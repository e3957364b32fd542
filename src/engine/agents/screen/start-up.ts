import type { AgentEvent } from '../events.ts';
import type { Reading } from './reading.ts';

/** A menu's pointer, at a numbered row or inside a frame, or a hint at the key that goes on. */
const CHOICE = /^[│ ]*[❯›●>→] +\d\. |^ *│ +[❯›] \w|\benter (?:to )?(?:select|confirm|continue)\b/i;

/** A conversation that is being drawn again may show the same words, but only until its input box follows. */
const STANDS_MS = 1000;

/** Tells of the dialogs that come before an agent's first prompt, such as a login or whether to trust the folder. */
export class StartUp {
  private waiting = false;
  private timer?: NodeJS.Timeout;

  constructor(
    /** Whether the agent has yet to be used. */
    public watching: boolean,
    private readonly report: (event: AgentEvent) => void,
  ) {}

  read({ state, output }: Reading): void {
    if (!this.watching) return;
    const asks = state === 'waiting' || (state === 'unknown' && output.some((row) => CHOICE.test(row)));
    if (asks) this.timer ??= setTimeout(() => this.tell(true), STANDS_MS).unref();
    else this.clear();
  }

  /** From here on, a dialog belongs to a turn or is one that the user opened. */
  end(): void {
    this.watching = false;
    this.clear();
  }

  private clear(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.tell(false);
  }

  private tell(waiting: boolean): void {
    if (waiting === this.waiting) return;
    this.waiting = waiting;
    this.report({ type: 'waiting', waiting });
  }
}
