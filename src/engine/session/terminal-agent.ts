import type { ConnectionRequest } from '../agents/connection.ts';
import { AgentConnection } from '../agents/connection.ts';
import type { AgentEvent } from '../agents/events.ts';
import type { Protection } from '../agents/profile.ts';
import { protectionsOf } from '../agents/profile.ts';
import type { ScreenSample, Submission } from '../agents/screen/source.ts';
import { guarded } from '../platform/notices.ts';
import { markCockpit } from '../platform/presence.ts';
import type { Mode } from '../policy/mode.ts';
import { feedbackFor } from '../verify/describe.ts';
import { sendBackText } from '../verify/review/wording.ts';
import type { LiveHost } from './live-host.ts';
import type { Parts } from './parts.ts';
import type { Places } from './places.ts';

export interface TerminalAgentOptions {
  report(event: AgentEvent): void;
  isBusy(): boolean;
  /** The user is typing the next prompt. */
  onTyping(): void;
}

/** A session's agent, where that runs in a terminal: its hooks, its screen, and what is typed to it. */
export class TerminalAgent {
  private connection?: AgentConnection;
  private unmark?: () => void;

  constructor(
    private readonly places: Places,
    private readonly host: LiveHost,
    private readonly options: TerminalAgentOptions,
  ) {}

  /** If its hooks cannot be served, that is a fault, and its screen stands in for them. */
  async connect(request: ConnectionRequest): Promise<void> {
    const { home, project } = this.parts.workspace;
    this.options.report({ type: 'agent', name: request.agentName, command: request.launch.command });
    await guarded(this.parts.emit, 'hooks', async () => {
      this.connection = await AgentConnection.open(this.host, request);
      await this.connection.listen();
      this.route(this.parts.gate.mode);
      this.unmark = markCockpit(home, project.root);
    });
  }

  /** What the session can count on. */
  protections(): readonly Protection[] {
    return protectionsOf(this.connection?.hooked ?? true);
  }

  /** The user typed `text` to the agent, with these keys, at `time`. */
  typed(text: string, keys: readonly string[] = [], time = Date.now()): void {
    if (keys.includes('enter')) this.parts.history.entered(time);
    this.host.typed(text);
    this.connection?.typed(keys);
    if (!this.options.isBusy()) this.options.onTyping();
  }

  sampled(screen: ScreenSample): void {
    this.connection?.sampled(screen);
  }

  /** Resolves when the user's Enter may go on: if it sends a prompt, once the checkpoint is taken. */
  async enterHeld(): Promise<void> {
    if (await this.connection?.enterHeld()) await this.host.checkpointed();
  }

  /** Types a prompt for the user, if the agent is ready for one and the user has not begun another. */
  async submit(text: string): Promise<Submission> {
    const { connection, host, parts } = this;
    if (!connection || this.options.isBusy()) return 'later';
    // An agent without hooks may write at once, so the checkpoint cannot wait for its turn to begin.
    if (!connection.hooked) await guarded(parts.emit, 'checkpoints', () => parts.history.snapshot());
    return connection.submit(text, () => host.hasDraft);
  }

  /** The send key. False if there was nothing to send. */
  async sendPending(): Promise<boolean> {
    return (await this.connection?.send((draft) => this.pendingText(draft))) ?? false;
  }

  /** The outstanding failures, or else the review, or else the lessons that bear on `draft`. */
  async pendingText(draft: string): Promise<string | undefined> {
    const { verification, learning, emit } = this.parts;
    const failures = verification.failures;
    if (failures.length === 0 && verification.review.length > 0) {
      verification.reviewSentBack();
      return sendBackText(verification.review);
    }
    if (failures.length === 0) return (await learning.lessonsFor(draft)) || undefined;
    emit({ type: 'held' });
    return feedbackFor(failures);
  }

  /** Has the agent use the model of that mode. */
  route(mode: Mode): void {
    this.connection?.route(mode === 'plan');
  }

  /** A turn has begun or ended, or the hooks have come or gone. */
  adjust(): void {
    this.connection?.adjust();
  }

  async dispose(): Promise<void> {
    await guarded(this.parts.emit, 'hooks', () => this.connection?.dispose());
    this.connection = undefined;
    this.unmark?.();
    this.unmark = undefined;
  }

  private get parts(): Parts {
    return this.places.here;
  }
}
