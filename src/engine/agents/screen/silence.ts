import type { Reading } from './reading.ts';

/** Some hooks first speak at the first prompt. If they are silent this long after one, they are not running. */
export const HOOK_PATIENCE_MS = 5000;

/** Notices a prompt that the agent took and no hook told of, as when its hooks were switched off in mid-session. */
export class SilenceWatch {
  /** The text on which the user pressed Enter. A menu of completions may have taken that key. */
  private prompt?: string;
  private timer?: NodeJS.Timeout;

  constructor(private readonly onSilence: (prompt: string) => void) {}

  get watching(): boolean {
    return this.prompt !== undefined;
  }

  /** The user pressed keys. `prompt` is given if they may have sent one. */
  typed(prompt: string | undefined): void {
    if (!this.timer) this.prompt = prompt;
  }

  read({ state, draft }: Reading): void {
    const { prompt } = this;
    if (prompt === undefined || (state !== 'working' && draft !== '')) return;
    this.timer ??= setTimeout(() => {
      this.reset();
      this.onSilence(prompt);
    }, HOOK_PATIENCE_MS);
  }

  reset(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.prompt = undefined;
  }
}
