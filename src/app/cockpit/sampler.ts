import type { ScreenSample } from '../../engine/agents/screen/source.ts';
import { clock } from '../../engine/terminal/clock.ts';
import type { EmbeddedTerminal } from '../../engine/terminal/embedded.ts';
import { screenText } from '../../engine/terminal/screen-text.ts';

const SAMPLE_MS = 100;
/** Output that has gone on for this many samples is sampled half as often, until it pauses. */
const BRISK_SAMPLES = 5;
/** A title can spin on every frame, and still must not be sampled on each. */
const NEWS_MS = 50;

/** Sends the panel what the agent's screen shows, while it changes. */
export class Sampler {
  everyMs = SAMPLE_MS;
  private timer?: NodeJS.Timeout;
  private news = false;
  private takenAt = 0;
  private streak = 0;

  constructor(
    private readonly terminal: EmbeddedTerminal,
    private readonly onSample: (sample: ScreenSample) => void,
  ) {
    terminal.onOutput = () => {
      if (this.timer || this.everyMs === 0) return;
      this.streak = clock() - this.takenAt < this.everyMs ? this.streak + 1 : 0;
      this.timer = setTimeout(() => this.take(), this.everyMs * (this.streak < BRISK_SAMPLES ? 1 : 2));
    };
    terminal.said.onChange = () => {
      if (this.news) return;
      this.news = true;
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.take(), NEWS_MS);
    };
  }

  take(): void {
    this.dispose();
    this.takenAt = clock();
    const { screen, said, bytes, bracketedPaste } = this.terminal;
    const { title, programStatus } = said;
    const cursor = { x: screen.buffer.x, y: screen.buffer.y };
    const { alternate } = screen;
    this.onSample({ ...screenText(screen), cursor, title, programStatus, bytes, alternate, bracketedPaste });
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.news = false;
  }
}
