import { Draft } from '../agents/draft.ts';
import type { RunningTurn } from '../agents/drivers/driver.ts';
import { LiveDriver } from '../agents/drivers/live.ts';
import type { AgentEvent, ToolCall } from '../agents/events.ts';
import type {
  AgentHost,
  CanRewrite,
  HostedTools,
  ToolAnswer,
  ToolEnd,
  TurnContext,
  TurnEnd,
  TurnStart,
} from '../agents/host.ts';
import type { TurnPolicy } from './turn-policy.ts';
import type { Turns } from './turns.ts';

const SCREEN_LAG_MS = 2000;

/** Starts and feeds turns as an agent in the cockpit reports its prompts, tools and stops. */
export class LiveHost implements AgentHost {
  private readonly draft = new Draft();
  /** The agent shows a dialog of its own. */
  private waiting = false;
  /** When the user first pressed a key in that dialog. */
  private answeredAt?: number;
  /** The prompt that began the turn. */
  private prompt = '';

  constructor(
    private readonly turns: Turns,
    private readonly policy: TurnPolicy,
    private readonly session: Pick<AgentHost, 'report' | 'interrupt' | 'tools'>,
  ) {}

  get busy(): boolean {
    return this.turns.current !== undefined;
  }

  /** Whether the user has begun a message and not sent it. */
  get hasDraft(): boolean {
    return this.draft.begun;
  }

  get tools(): HostedTools | undefined {
    return this.session.tools;
  }

  private get driver(): LiveDriver | undefined {
    const driver = this.turns.current?.driver;
    return driver instanceof LiveDriver ? driver : undefined;
  }

  /** The user typed to the agent. An answer to one of its dialogs is no draft. */
  typed(text: string): void {
    if (this.waiting) this.answeredAt ??= Date.now();
    else this.draft.typed(text);
  }

  /** A prompt during the checks cancels them, and starts a new turn. One while the agent works joins its turn. */
  async turnStart({ silent, ...start }: TurnStart): Promise<TurnContext> {
    this.interrupt();
    if (this.driver?.stopped) await this.turns.idle;
    const isFeedback = start.prompt === this.driver?.feedback;
    if (!isFeedback) this.draft.clear();
    this.waiting = false;
    const turn = this.join(start);
    return silent ? { stable: '', relevant: '' } : turn.brief(isFeedback ? this.prompt : start.prompt, start.gated);
  }

  /** A background job, or a stop hook of the user's, can set the agent to work with no prompt. */
  toolStart(call: ToolCall, canRewrite?: CanRewrite): Promise<ToolAnswer> {
    return this.join({ prompt: '', gated: true }).toolStart(call, canRewrite);
  }

  async toolEnd(end: ToolEnd): Promise<{ context?: string }> {
    return this.turns.current?.turn.toolEnd(end) ?? {};
  }

  async turnEnd(end: TurnEnd): Promise<{ feedback?: string }> {
    return this.driver?.stop(end) ?? {};
  }

  interrupt(): void {
    this.driver?.interrupt();
    this.session.interrupt();
  }

  report(event: AgentEvent): void {
    if (event.type === 'waiting') {
      this.waiting = event.waiting;
      // The screen shows only a moment later that the dialog has closed, when the tool may have begun to write.
      const answeredAt = Math.max(this.answeredAt ?? 0, Date.now() - SCREEN_LAG_MS);
      this.answeredAt = undefined;
      this.turns.current?.turn.agentWaits(event.waiting, answeredAt);
    }
    this.session.report(event);
  }

  /** Resolves once the turn's first checkpoint is safe, or has failed. */
  async checkpointed(): Promise<void> {
    await this.turns.current?.turn.checkpointed;
  }

  /** The turn that is running, or else a new one. */
  private join(start: TurnStart): RunningTurn {
    if (!this.turns.current) {
      const driver = new LiveDriver(this.draft);
      this.prompt = start.prompt;
      void this.turns.run({ ...start, policy: this.policy }, () => driver).finally(() => driver.answer());
    }
    return (this.turns.current as NonNullable<Turns['current']>).turn;
  }
}
