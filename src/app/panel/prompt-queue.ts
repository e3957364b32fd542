import { setTimeout as delay } from 'node:timers/promises';
import type { Session } from '../../engine/session/session.ts';

/** The wait before looking at an agent again that was not at its prompt doubles from the first to the second. */
const RETRY_MS = [100, 2000] as const;
/** Text that starts no turn in this time, such as a slash command, has had its effect. */
const START_MS = 8000;
/** A script that has gone wrong must not queue a week of paid work. */
const MAX_QUEUED = 100;

/** Types queued prompts to the agent one at a time, each after the verdict of the one before. */
export class PromptQueue {
  /** Why the next prompt has to wait for the user. */
  obstacle?: string;
  private readonly prompts: string[] = [];
  private running = false;

  constructor(
    private readonly session: Session,
    private readonly closing: AbortSignal,
    private readonly onChange: () => void,
  ) {}

  /** Whether a prompt is still to be typed, or its turn still to end. */
  get pending(): boolean {
    return this.running;
  }

  /** Returns how many prompts are ahead of it. */
  add(text: string): number {
    if (this.prompts.length >= MAX_QUEUED) throw new Error(`${MAX_QUEUED} prompts are queued already. Wait for them.`);
    const ahead = this.prompts.push(text.replace(/\r\n?/g, '\n')) - 1 + Number(this.session.busy);
    if (!this.running) void this.run();
    return ahead;
  }

  private async run(): Promise<void> {
    this.running = true;
    this.onChange();
    try {
      let wait: number = RETRY_MS[0];
      while (this.prompts.length > 0 && !this.closing.aborted) {
        await this.session.turnOver();
        if (await this.submitFirst()) wait = RETRY_MS[0];
        else {
          await delay(wait);
          wait = Math.min(wait * 2, RETRY_MS[1]);
        }
      }
      await this.session.turnOver();
    } finally {
      this.running = false;
      this.onChange();
    }
  }

  private async submitFirst(): Promise<boolean> {
    let stopListening = (): void => {};
    const started = new Promise<void>((resolve) => {
      stopListening = this.session.on(({ type }) => type === 'turn-start' && resolve());
    });
    try {
      const result = await this.session.submit(this.prompts[0] as string);
      this.setObstacle(
        result === 'blocked' ? 'A prompt is queued, and the agent is not at an empty prompt.' : undefined,
      );
      if (result === 'blocked' || result === 'later') return false;
      this.prompts.shift();
      if (result === 'pasted') this.setObstacle('A prompt stands in the agent’s box. Press Enter there.');
      await Promise.race([started, ...(result === 'sent' ? [delay(START_MS)] : [])]);
      this.setObstacle(undefined);
      return true;
    } finally {
      stopListening();
    }
  }

  private setObstacle(obstacle: string | undefined): void {
    if (obstacle === this.obstacle) return;
    this.obstacle = obstacle;
    this.onChange();
  }
}
