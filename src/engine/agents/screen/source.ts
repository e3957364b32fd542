import { setTimeout as delay } from 'node:timers/promises';
import type { HookState } from '../events.ts';
import type { AgentHost } from '../host.ts';
import { overlayHost } from '../host.ts';
import { Activity } from './activity.ts';
import { GapCover } from './gaps.ts';
import { ScreenReader } from './reader.ts';
import { promptIn, type Reading } from './reading.ts';
import type { Rules } from './rules.ts';
import { HOOK_PATIENCE_MS, SilenceWatch } from './silence.ts';
import { StartUp } from './start-up.ts';
import { ScreenTurns } from './turns.ts';
import { Typist } from './typist.ts';

/** What the agent's terminal shows, taken a few times a second while it prints. */
export interface ScreenSample {
  readonly lines: readonly string[];
  /** Each row that has faint text, with that text blanked: the row without its placeholders. */
  readonly solid?: Readonly<Record<number, string>>;
  readonly alternate?: boolean;
  readonly bracketedPaste?: boolean;
  readonly cursor: { readonly x: number; readonly y: number };
  readonly title: string;
  /** The payload of the last OSC 7501, such as `state=working`. */
  readonly programStatus?: string;
  /** Bytes printed since the launch. */
  readonly bytes: number;
}

/** The agent's terminal. */
export interface AgentKeyboard {
  paste(text: string): void;
  /** An Enter `asUser` starts a turn as the user's own would. */
  enter(asUser?: boolean): void;
  /** Asks for a call of `sampled`. */
  sample(): void;
}

/**
 * What became of a prompt. `later`: the agent is busy or starting. `blocked`: a dialog or the user's draft is in the way.
 * `pasted`: it stands in the box, and Enter is left to the user.
 */
export type Submission = 'sent' | 'later' | 'blocked' | 'pasted';

/** A program with no rules is ready when it has printed nothing for this long. An Enter follows a paste by as much. */
const PAUSE_MS = 200;

/** Whether hooks were loaded, and whether they report every end of a turn. */
export type HookReach = 'none' | 'partial' | 'complete';

/** Follows any CLI from its screen and the user's keys. While hooks are connected, it only covers their gaps. */
export class ScreenSource {
  hooks: 'expected' | 'connected' | 'absent';
  /** The host to give the hooks. */
  readonly hookHost: AgentHost;
  private readonly reader: ScreenReader;
  private readonly terminal: AgentKeyboard;
  private readonly turns: ScreenTurns;
  private readonly gaps: GapCover;
  private readonly silence: SilenceWatch;
  private readonly activity: Activity;
  private readonly startUp: StartUp;
  private readonly typist: Typist;
  private readonly lookers: ((reading: Reading) => void)[] = [];
  private verdictOnHooks?: Promise<void>;
  private screen?: ScreenSample;

  constructor(
    private readonly host: AgentHost & { readonly busy: boolean },
    private readonly rules: Rules,
    private readonly reach: HookReach,
    terminal: AgentKeyboard,
  ) {
    const reader = new ScreenReader(rules);
    this.reader = reader;
    this.terminal = {
      paste(text) {
        reader.typed(['paste']);
        terminal.paste(text);
      },
      enter(asUser) {
        // One of the user's is told of in `typed`, after the screen that it was pressed on.
        if (!asUser) reader.typed(['enter']);
        terminal.enter(asUser);
      },
      sample: () => terminal.sample(),
    };
    this.hooks = reach === 'none' ? 'absent' : 'expected';
    this.typist = new Typist({ ...this.terminal, look: () => this.look() });
    this.activity = new Activity(rules, (event) => host.report(event));
    this.startUp = new StartUp(rules.prompt !== undefined, (event) => host.report(event));
    const gaps = new GapCover(host, () => this.hear('lost'));
    this.gaps = gaps;
    this.silence = new SilenceWatch((prompt) => {
      this.hear('lost');
      this.turns.begin(prompt, false);
      terminal.sample();
    });
    const unlessHooked: Pick<AgentHost, 'turnStart' | 'turnEnd'> = {
      turnStart: async (start) => ((await this.unhooked()) ? host.turnStart(start) : { stable: '', relevant: '' }),
      turnEnd: async (end) => ((await this.unhooked()) ? host.turnEnd(end) : {}),
    };
    this.turns = new ScreenTurns(rules, unlessHooked, async (text) => (await this.typist.submit(text)) === 'sent');
    this.hookHost = overlayHost(host, {
      turnStart: (start) => {
        this.startUp.end();
        gaps.prompted = true;
        return gaps.during(host.turnStart(start), true);
      },
      toolStart: (call, canRewrite) => gaps.during(host.toolStart(call, canRewrite), true),
      toolEnd: (end) => gaps.during(host.toolEnd(end), false),
      turnEnd: (end) => gaps.during(host.turnEnd(end), true),
      report: (event) => (event.type === 'hooks' ? this.hear(event.state) : host.report(event)),
    });
  }

  /** Whether the screen is worth sampling. */
  get watching(): boolean {
    if (this.startUp.watching) return true;
    if (this.hooks !== 'connected') return this.turns.watching;
    return this.reach === 'partial' && (this.host.busy || this.silence.watching);
  }

  /** Whether the user's Enter should wait for `held`. */
  get holdsEnter(): boolean {
    return this.hooks === 'absent' && this.rules.prompt !== undefined;
  }

  /** The user's Enter is being held. True if it sends a prompt, whose turn has now started. */
  async held(): Promise<boolean> {
    if (!this.holdsEnter || this.turns.prompt === undefined) return false;
    this.turns.entered(true);
    return this.unhooked();
  }

  /** The user pressed these keys. */
  typed(keys: readonly string[]): void {
    if (this.reader.latest?.state === 'idle') this.startUp.end();
    this.reader.typed(keys);
    this.typist.touched();
    this.turns.typed();
    if (keys.includes('escape')) this.host.interrupt();
    if (keys.includes('escape') || keys.includes('ctrl+c')) {
      this.turns.interrupted();
      this.gaps.interrupted();
    }
    const entered = keys.includes('enter');
    if (this.hooks !== 'connected') {
      if (entered) this.turns.entered(false);
    } else if (this.reach === 'partial' && !this.host.busy) {
      this.silence.typed(entered && this.reader.latest ? promptIn(this.reader.latest) : undefined);
    }
  }

  sampled(screen: ScreenSample): void {
    this.screen = screen;
    const reading = this.reader.read(screen);
    for (const resolve of this.lookers.splice(0)) resolve(reading);
    if (this.host.busy) this.startUp.end();
    this.startUp.read(reading);
    const hooked = this.hooks === 'connected';
    if (hooked && this.reach === 'complete') return;
    if (hooked) for (const cover of [this.gaps, this.silence]) cover.read(reading);
    else this.turns.read(reading, screen);
    this.activity.read(reading, this.host.busy, hooked);
  }

  /** What the user has typed and not sent. */
  async draft(): Promise<string> {
    const { draft } = await this.look();
    return draft ?? this.screen?.lines[this.screen.cursor.y] ?? '';
  }

  /** False while a dialog has the keyboard, or an input box that the rules know is not to be seen. */
  async takesText(): Promise<boolean> {
    const { state, draft } = await this.look();
    if (this.hooks === 'connected' && this.reach === 'complete') return true;
    return state !== 'waiting' && (!this.rules.prompt || draft !== undefined);
  }

  /** For the send key: submits through an idle and empty box, or else pastes and leaves Enter to the user. */
  async send(text: string): Promise<void> {
    const { state, draft } = await this.look();
    if (state === 'idle' && draft === '') await this.typist.submit(text);
    else if (state !== 'waiting') this.terminal.paste(draft ? `\n\n${text}` : text);
  }

  /**
   * Types a prompt of the user's. A program that no rules describe is typed into once it is quiet, and there only the
   * user's keys tell of a draft.
   */
  async submit(text: string, userHasTyped: () => boolean, loading?: RegExp): Promise<Submission> {
    const { state, draft } = await this.look();
    if (state === 'waiting' || draft) return 'blocked';
    if (this.screen?.lines.some((line) => loading?.test(line))) return 'later';
    if (this.rules.prompt) return this.typist.submit(text, true);
    const printed = this.screen?.bytes;
    await delay(PAUSE_MS);
    if ((await this.look()).state === 'working' || printed !== this.screen?.bytes) return 'later';
    if (userHasTyped()) return 'blocked';
    // Its echo must not pass for more of the last turn.
    this.turns.typed();
    this.terminal.paste(text);
    await delay(PAUSE_MS);
    this.turns.expect(text);
    this.terminal.enter(true);
    return 'sent';
  }

  dispose(): void {
    this.startUp.end();
    this.turns.reset();
    this.gaps.dispose();
    this.silence.reset();
  }

  /** The hooks have spoken, or are lost. Turns pass from the screen to them, or back. */
  private hear(state: HookState): void {
    const hooks = state === 'connected' ? 'connected' : 'absent';
    this.silence.reset();
    if (hooks === this.hooks) return;
    this.hooks = hooks;
    this.gaps.dispose();
    this.turns.reset();
    this.host.report({ type: 'hooks', state });
    if (hooks === 'connected' || !this.host.busy) return;
    this.turns.adopt();
    this.terminal.sample();
  }

  private look(): Promise<Reading> {
    return new Promise((resolve) => {
      this.lookers.push(resolve);
      this.terminal.sample();
    });
  }

  /** Whether the screen is the only source. It waits for hooks that have not spoken yet. */
  private async unhooked(): Promise<boolean> {
    if (this.hooks === 'expected') {
      this.verdictOnHooks ??= new Promise<void>((resolve) => setTimeout(resolve, HOOK_PATIENCE_MS).unref()).then(() => {
        if (this.hooks !== 'expected') return;
        this.hooks = 'absent';
        this.host.report({ type: 'hooks', state: 'lost' });
      });
      await this.verdictOnHooks;
    }
    return this.hooks === 'absent';
  }
}
