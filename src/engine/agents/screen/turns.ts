import type { TurnOutcome } from '../events.ts';
import type { AgentHost } from '../host.ts';
import { promptIn, type Reading } from './reading.ts';
import type { Rules } from './rules.ts';
import type { ScreenSample } from './source.ts';

/** An idle prompt ends the turn once it has stood this long, since it may flash by between two steps. */
const SETTLE_MS = 500;
/** The time that an agent has to show that it is working, after Enter. */
const START_MS = 4000;
/** Silence for this long ends the turn of a program that has no rules and reports no status. */
const QUIET_MS = 1000;

interface Turn {
  readonly prompt: string;
  /** Those that the screen showed when the turn began. */
  readonly marks: Reading['marks'];
  worked: boolean;
  interrupted: boolean;
}

/** Finds the turns of a program that has no hooks, from its screen and the user's Enter. */
export class ScreenTurns {
  private turn?: Turn;
  private reading: Reading = { state: 'unknown', failed: false, marks: { aborted: 0, error: 0 }, output: [] };
  private screen?: ScreenSample;
  private timer?: NodeJS.Timeout;
  /** The prompt of a turn that silence ended with no prompt on the screen. More output takes it up again. */
  private dormant?: string;
  /** A prompt that showed no work in time. An agent that is still starting takes it up later. */
  private queued?: string;
  private expected?: string;

  constructor(
    private readonly rules: Rules,
    private readonly host: Pick<AgentHost, 'turnStart' | 'turnEnd'>,
    private readonly submit: (text: string) => Promise<boolean>,
  ) {}

  /** Whether the screen is worth sampling. */
  get watching(): boolean {
    return this.turn !== undefined || this.dormant !== undefined || this.rules.prompt !== undefined;
  }

  /** The prompt that an Enter would send now, if a rule recognises one. */
  get prompt(): string | undefined {
    return promptIn(this.reading);
  }

  /** The next Enter sends this text, which a program's own prompt string would otherwise be read as a part of. */
  expect(prompt: string): void {
    this.expected = prompt;
  }

  /** The user pressed Enter. With `held`, it has not reached the program yet. */
  entered(held: boolean): void {
    const atCursor = (this.screen?.lines[this.screen.cursor.y] ?? '').trim();
    const prompt = this.rules.prompt ? this.prompt : (this.expected ?? atCursor);
    this.expected = undefined;
    if (this.turn) {
      this.turn.interrupted = false;
      if (!this.rules.prompt) this.endIn(QUIET_MS);
      else if (prompt !== undefined) this.follow(this.turn.prompt);
    } else if (prompt !== undefined) this.begin(prompt, held);
  }

  /** The user pressed Esc or Ctrl+C. */
  interrupted(): void {
    if (this.turn) this.turn.interrupted = true;
  }

  read(reading: Reading, screen: ScreenSample): void {
    const printed = screen.bytes !== this.screen?.bytes;
    [this.reading, this.screen] = [reading, screen];
    const { state } = reading;
    if (!this.turn && state === 'working') this.begin(this.queued ?? '', false);
    else if (!this.turn && printed && this.dormant !== undefined) this.begin(this.dormant, false);
    if (!this.turn) return;

    if (state === 'unknown' && !this.rules.prompt) {
      if (printed) this.endIn(QUIET_MS);
    } else if (state !== 'idle') {
      this.turn.worked = true;
      this.endIn(undefined);
    } else if (!this.timer) this.endIn(SETTLE_MS);
  }

  /** The user is typing, so the next output is an echo. */
  typed(): void {
    this.dormant = undefined;
  }

  /** Forgets the turn, as when hooks take over. */
  reset(): void {
    this.endIn(undefined);
    this.turn = this.dormant = undefined;
  }

  /** Watches for the end of a turn that hooks began, now that they are gone. */
  adopt(): void {
    this.follow('');
  }

  begin(prompt: string, gated: boolean): void {
    this.follow(prompt);
    void this.host.turnStart({ prompt, gated, silent: true });
  }

  private follow(prompt: string): void {
    this.dormant = undefined;
    this.turn = { prompt, marks: this.reading.marks, worked: false, interrupted: false };
    this.endIn(this.rules.prompt || this.screen?.programStatus ? START_MS : QUIET_MS);
  }

  private endIn(ms: number | undefined): void {
    clearTimeout(this.timer);
    this.timer = ms === undefined ? undefined : setTimeout(() => void this.end(), ms);
  }

  private outcomeOf({ marks, interrupted }: Turn): TurnOutcome {
    const now = this.reading.marks;
    if (now.aborted > marks.aborted || (interrupted && this.rules.prompt)) return 'aborted';
    return now.error > marks.error || this.reading.failed ? 'error' : 'completed';
  }

  private async end(): Promise<void> {
    const { turn, reading } = this;
    this.reset();
    if (!turn) return;
    this.queued = turn.worked ? undefined : turn.prompt;
    if (reading.state === 'unknown' && this.screen?.cursor.x === 0 && !this.screen.alternate)
      this.dormant = turn.prompt;
    const canContinue = reading.state === 'idle' && reading.draft === '';
    const { feedback } = await this.host.turnEnd({ outcome: this.outcomeOf(turn), canContinue });
    if (!feedback || this.turn) return;
    if (await this.submit(feedback)) this.follow(turn.prompt);
    else if (!this.turn) await this.host.turnEnd({ outcome: 'completed', canContinue: false });
  }
}
