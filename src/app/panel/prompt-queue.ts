import { setTimeout as delay } from 'node:timers/promises';
import { excerpt } from '../../engine/platform/excerpt.ts';
import type { JsonFile } from '../../engine/platform/json-file.ts';
import type { Question } from '../../engine/platform/notices.ts';
import { isUsersPrompt } from '../../engine/platform/prompts.ts';
import { MASK, redact } from '../../engine/platform/redact.ts';
import { count } from '../../engine/platform/text.ts';
import type { Queued, StoredQueue } from '../sessions/queued.ts';
import type { Panel } from './panel.ts';

/** The wait before looking at an agent again that was not at its prompt doubles from the first to the second. */
const RETRY_MS = [100, 2000] as const;
/** Text that starts no turn in this time, such as a slash command, has had its effect. */
const START_MS = 8000;
/** A script that has gone wrong must not queue a week of paid work. */
const MAX_QUEUED = 100;
/** The whole queue is stored anew at each change. No model's context holds this much. */
const MAX_CHARACTERS = 4_000_000;

interface Prompt {
  /** What the agent would be given. */
  readonly text: string;
  readonly stored: Queued;
}

/** Only what was stored of it is left, and that is not what the user wrote. */
const isAltered = ({ text, stored }: Prompt): boolean => stored.masked && text === stored.text;

function questionAbout(held: readonly Prompt[], why: string): Question {
  const warning = `Secrets were not stored, so the agent would get ${MASK} in their place.`;
  return {
    title: `Send ${count(held.length, 'prompt')} still queued when ${why}?`,
    lines: [
      ...held.map((each, at) => `${at + 1}. ${excerpt(each.text, 300)}${isAltered(each) ? ' (held a secret)' : ''}`),
      ...(held.some(isAltered) ? [warning] : []),
    ],
    choices: [
      { key: 'y', label: 'send' },
      { key: 'd', label: 'delete' },
    ],
  };
}

/**
 * Types queued prompts to the agent one at a time, each after the verdict of the one before. They are on disk until then,
 * so that a session which stops or crashes loses none.
 */
export class PromptQueue {
  /** Why the next prompt has to wait for the user. */
  obstacle?: string;
  private prompts: Prompt[] = [];
  /** Those that wait for the user to say what is to become of them, and what happened to make that so. */
  private held: Prompt[] = [];
  private whyHeld = 'this session stopped';
  private asking = false;
  private running = false;
  private saving = Promise.resolve();

  constructor(
    private readonly panel: Pick<Panel, 'session' | 'closing' | 'store'>,
    private readonly file: JsonFile<StoredQueue>,
    private readonly onChange: () => void,
  ) {}

  /** Whether a prompt is still to be typed, or its turn still to end. */
  get pending(): boolean {
    return this.running;
  }

  /**
   * Queues the session's first prompt, and takes up those that it had left. The turn before them may have been cut
   * short, so the user is asked, unless the work is being `handedOver` and they are as they were written.
   */
  async begin(first: string | undefined, handedOver: boolean): Promise<void> {
    this.held = (this.file.read()?.prompts ?? []).map((stored) => ({ text: stored.text, stored }));
    // Nothing may come between these, or a terminal that attaches would be asked about prompts that go on by themselves.
    const stored = first && this.add(first);
    if (handedOver && !this.held.some(isAltered)) this.release(this.held);
    await stored;
    await this.offer();
  }

  /** Keeps back all that is queued, since the agent would only fail at each in turn. */
  hold(why: string): Promise<void> {
    this.held = [...this.held, ...this.prompts];
    this.prompts = [];
    this.whyHeld = why;
    return this.offer();
  }

  /** Asks about the prompts that are held, if there are any. Without an answer they stay so. */
  async offer(): Promise<void> {
    const { held } = this;
    if (held.length === 0 || this.asking) return;
    this.asking = true;
    const answer = await this.panel.session.ask(questionAbout(held, this.whyHeld));
    this.asking = false;
    if (answer === 'y') this.release(held);
    else if (answer) {
      this.held = this.held.slice(held.length);
      await this.save();
    }
  }

  private release(shown: readonly Prompt[]): void {
    this.held = this.held.slice(shown.length);
    this.prompts.push(...shown);
    this.start();
  }

  /** Resolves, once it is stored, to how many prompts are ahead of it. */
  async add(given: string): Promise<number> {
    const text = given.replace(/\r\n?/g, '\n');
    if (this.prompts.length >= MAX_QUEUED) throw new Error(`${MAX_QUEUED} prompts are queued already. Wait for them.`);
    if (this.prompts.reduce((sum, each) => sum + each.text.length, text.length) > MAX_CHARACTERS)
      throw new Error('The queue would hold over 4 million characters. Put the text in a file, and name that.');
    const safe = redact(text);
    const ahead = this.prompts.length + Number(this.panel.session.busy);
    this.prompts.push({ text, stored: { text: safe, masked: safe !== text } });
    this.start();
    await this.save();
    return ahead;
  }

  /** Resolves once the latest change is on disk. */
  settled(): Promise<void> {
    return this.saving;
  }

  /** A disk that is full must not keep a prompt from the agent. */
  private save(): Promise<void> {
    const all = [...this.held, ...this.prompts].map(({ stored }) => stored);
    const prompts = all.filter(({ text }) => isUsersPrompt(text));
    this.saving = this.file.writeDurably({ prompts }).catch((error) => this.panel.store.fault('sessions', error));
    return this.saving;
  }

  private start(): void {
    if (!this.running) void this.run();
  }

  private async run(): Promise<void> {
    this.running = true;
    this.onChange();
    try {
      let wait: number = RETRY_MS[0];
      while (this.prompts.length > 0 && !this.panel.closing.aborted) {
        await this.panel.session.turnOver();
        const [first] = this.prompts;
        if (!first || (await this.submit(first))) wait = RETRY_MS[0];
        else {
          await delay(wait);
          wait = Math.min(wait * 2, RETRY_MS[1]);
        }
      }
      await this.panel.session.turnOver();
    } finally {
      this.running = false;
      this.onChange();
    }
  }

  private async submit(prompt: Prompt): Promise<boolean> {
    let stopListening = (): void => {};
    const started = new Promise<void>((resolve) => {
      stopListening = this.panel.session.on(({ type }) => type === 'turn-start' && resolve());
    });
    try {
      const result = await this.panel.session.terminal.submit(prompt.text);
      this.setObstacle(
        result === 'blocked' ? 'A prompt is queued, and the agent is not at an empty prompt.' : undefined,
      );
      if (result === 'blocked' || result === 'later') return false;
      if (result === 'pasted') {
        this.setObstacle('A prompt stands in the agent’s box. Press Enter there.');
        await started;
        this.setObstacle(undefined);
      }
      this.prompts = this.prompts.filter((each) => each !== prompt);
      await this.save();
      await Promise.race([started, delay(START_MS)]);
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
