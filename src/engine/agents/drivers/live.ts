import type { Draft } from '../draft.ts';
import type { TurnEnd } from '../host.ts';
import type { Driver, RoundEnd } from './driver.ts';

/** An agent's stop that waits for its answer. */
interface Stop {
  readonly interruption: AbortController;
  answer(reply: { feedback?: string }): void;
}

/**
 * Drives an agent that runs in the cockpit, and tells of its stops by itself. Its hooks and its screen both report
 * them to `stop`, since a turn that a hook began may be ended by the screen, as after an Esc that no hook tells of.
 */
export class LiveDriver implements Driver {
  /** The last feedback. Some agents report it as a new prompt. */
  feedback?: string;
  private pending?: Stop;
  private endRound!: (end: RoundEnd) => void;
  private round = this.openRound();

  constructor(private readonly draft: Draft) {}

  get userIsTyping(): boolean {
    return this.draft.begun;
  }

  /** Whether the agent has stopped, and its work is being checked. */
  get stopped(): boolean {
    return this.pending !== undefined;
  }

  next(feedback?: string): Promise<RoundEnd> {
    if (feedback !== undefined) {
      this.feedback = feedback;
      this.round = this.openRound();
      this.answer(feedback);
    }
    return this.round;
  }

  /** The agent has stopped. Resolves to the feedback that it must get, if the turn goes on. */
  stop(end: TurnEnd): Promise<{ feedback?: string }> {
    if (this.pending) {
      if (end.outcome === 'aborted') this.interrupt();
      return Promise.resolve({});
    }
    return new Promise((answer) => {
      this.pending = { interruption: new AbortController(), answer };
      this.endRound({ ...end, interrupted: this.pending.interruption.signal });
    });
  }

  /** Stops the checks of the last stop, if they are still running. */
  interrupt(): void {
    this.pending?.interruption.abort();
  }

  /** Lets the agent that stopped go. Without feedback, the turn is over. */
  answer(feedback?: string): void {
    this.pending?.answer(feedback === undefined ? {} : { feedback });
    this.pending = undefined;
  }

  private openRound(): Promise<RoundEnd> {
    return new Promise((resolve) => {
      this.endRound = resolve;
    });
  }
}
