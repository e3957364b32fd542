import type { AgentHost } from '../host.ts';
import type { Reading } from './reading.ts';

/** How long an idle screen must stand, with no hook at work, before it ends the turn. */
const AFTER_INTERRUPT_MS = 800;
const UNEXPLAINED_MS = 10_000;

/** Ends the turns that hooks leave open: after an Esc, a refused permission or an API error. */
export class GapCover {
  private reading?: Reading;
  private timer?: NodeJS.Timeout;
  /** The hooks that are waiting for an answer. */
  private pending = 0;
  private stopped = false;
  /** The screen has shown work in this turn, so an error on it is not that of the last one. */
  private worked = false;
  /** The fewest rows of errors that the screen has shown in this turn. */
  private errorsBefore = 0;

  /** A hook told of this turn's prompt, so another should tell of its end. */
  prompted = false;

  /** `onSilence` is called, in place of ending the turn, when the agent has finished its work and no hook has said so. */
  constructor(
    private readonly host: Pick<AgentHost, 'turnEnd'> & { readonly busy: boolean },
    private readonly onSilence: () => void,
  ) {}

  /** Wraps the answer to a hook. With `goesOn`, the hook shows that no Esc has stopped the agent. */
  async during<T>(answer: Promise<T>, goesOn: boolean): Promise<T> {
    this.pending++;
    if (goesOn) this.stopped = false;
    this.dispose();
    const result = await answer;
    this.worked &&= this.host.busy;
    this.prompted &&= this.host.busy;
    this.pending--;
    this.watch();
    return result;
  }

  /** The user pressed Esc or Ctrl+C. */
  interrupted(): void {
    this.stopped = true;
    this.dispose();
    this.watch();
  }

  read(reading: Reading): void {
    const failedBefore = this.failed;
    this.reading = reading;
    this.errorsBefore = Math.min(reading.marks.error, this.worked ? this.errorsBefore : Number.POSITIVE_INFINITY);
    this.worked = this.host.busy && (this.worked || reading.state === 'working');
    // If no hook follows a permission dialog, the user refused.
    if (reading.state === 'waiting') this.stopped = true;
    if (reading.state !== 'idle' || (this.failed && !failedBefore)) this.dispose();
    this.watch();
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }

  private get failed(): boolean {
    return this.reading !== undefined && (this.reading.failed || this.reading.marks.error > this.errorsBefore);
  }

  private watch(): void {
    if (this.timer || !this.host.busy || this.pending > 0 || this.reading?.state !== 'idle') return;
    const outcome = this.failed && this.worked ? 'error' : this.stopped ? 'aborted' : 'completed';
    const end = (): void => {
      this.dispose();
      const unexplained = outcome === 'completed' && this.reading?.marks.error === 0;
      if (unexplained && this.prompted && this.worked) this.onSilence();
      else void this.during(this.host.turnEnd({ outcome, canContinue: false }), true);
    };
    this.timer = setTimeout(end, outcome === 'completed' ? UNEXPLAINED_MS : AFTER_INTERRUPT_MS);
  }
}
