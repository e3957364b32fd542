import { profileOf } from '../../engine/agents/known.ts';
import { canResume } from '../../engine/agents/resume.ts';
import { messageOf } from '../../engine/platform/errors.ts';
import { count } from '../../engine/platform/text.ts';
import type { SessionEvent } from '../../engine/session/events.ts';
import { adoptWorktree } from '../../engine/worktrees/agents-own.ts';
import type { AgentExit, PanelStart } from '../cockpit/protocol.ts';
import { dropOldBuilds } from '../sessions/pinned-build.ts';
import { queueFile } from '../sessions/queued.ts';
import type { SessionRecord } from '../sessions/records.ts';
import { listSessions } from '../sessions/records.ts';
import type { PanelRequest, Reply } from '../sessions/wire.ts';
import { SessionCost } from './cost.ts';
import { Neighbours } from './neighbours.ts';
import type { Panel } from './panel.ts';
import { PromptQueue } from './prompt-queue.ts';
import type { QuestionQueue } from './questions.ts';
import { RecordKeeper } from './record-keeper.ts';

const HOUR_MS = 60 * 60 * 1000;

/** How agents say that the user's plan has run out. */
const USAGE_LIMIT = /usage limit|limit reached|hit your (\w+ )?limit|quota|credit balance|out of credits/i;

/** The side of a session that needs no terminal: its record, its queue, and what other processes ask of it. */
export class DetachedLife {
  private readonly queue: PromptQueue;
  private readonly keeper: RecordKeeper;
  private readonly neighbours: Neighbours;
  private readonly cost: SessionCost;
  private readonly waiting: ((reply: Reply) => void)[] = [];
  /** What happened since the user last had the session on screen. */
  private meanwhile = { turns: 0, lessons: 0, vetoes: 0 };
  private idleTimer?: NodeJS.Timeout;
  private exited = false;

  constructor(
    private readonly panel: Panel,
    private readonly start: PanelStart,
    private readonly questions: QuestionQueue,
  ) {
    this.queue = new PromptQueue(panel, queueFile(start.request.listedIn, start.record.id), () => this.keeper.save());
    this.keeper = new RecordKeeper(start, panel.store, questions, this.queue);
    this.keeper.onChange = () => this.settle();
    this.neighbours = new Neighbours(panel);
    const { costUsd = 0, agentName, conversation } = start.record;
    this.cost = new SessionCost(costUsd, Boolean(conversation && profileOf(agentName)?.resuming?.keepsCost));
  }

  get record(): SessionRecord {
    return this.keeper.record;
  }

  /** Call it once the agent is connected. */
  begin(): void {
    const { prompt, workspace, again } = this.start.request;
    void this.panel.store.attempt(() => this.queue.begin(prompt, again === 'handover'));
    this.keeper.save();
    void this.panel.store.attempt(() =>
      dropOldBuilds(
        workspace.home,
        listSessions(workspace.home).map(({ build }) => build),
      ),
    );
  }

  withEarlierCost(event: SessionEvent): SessionEvent {
    if (event.type !== 'usage' || event.usage.costUsd === undefined) return event;
    return { ...event, usage: { ...event.usage, costUsd: this.cost.count(event.usage.costUsd) } };
  }

  hear(event: SessionEvent): void {
    if (event.type === 'turn-end') this.meanwhile.turns++;
    if (event.type === 'moved' && event.away) adoptWorktree(this.start.request.workspace, event.root);
    if (event.type === 'moved' || event.type === 'folder')
      this.keeper.change({ path: this.panel.session.workspace.project.root });
    if (event.type === 'moved' && !event.away) this.keeper.change({ cwd: this.panel.session.workspace.cwd });
    if (event.type === 'lesson') this.meanwhile.lessons++;
    if (event.type === 'vetoed') this.meanwhile.vetoes++;
    if (event.type === 'turn-end' && event.outcome === 'error' && USAGE_LIMIT.test(event.reply ?? '')) {
      this.panel.store.say(
        `${this.panel.agent} is at its limit. To carry on with another: /handover -- AGENT`,
        'warning',
      );
      void this.queue.hold('the agent reached its limit');
    }
    this.keeper.hear(event);
  }

  setAttached(attached: boolean, notice?: string): void {
    const { store } = this.panel;
    const news = attached && !store.state.attached ? this.news() : undefined;
    this.meanwhile = { turns: 0, lessons: 0, vetoes: 0 };
    // What the user saw before they left is no news when they come back.
    if (store.state.attached && !attached) store.set({ notice: undefined });
    store.set({ attached });
    this.keeper.change(attached ? { attached, unseen: false } : { attached });
    this.keeper.save();
    if (!this.start.request.ephemeral) this.neighbours.follow(attached);
    if (notice) store.say(notice, 'error');
    else if (news) store.say(news, 'accent');
    if (attached) void this.queue.offer();
    else this.panel.overlays.closeAll();
  }

  async answer(request: PanelRequest): Promise<Reply> {
    try {
      return await this.carryOut(request);
    } catch (error) {
      return { error: messageOf(error) };
    }
  }

  /** Call it once the last turn is over. */
  async end(exit: AgentExit): Promise<void> {
    await this.queue.settled();
    this.exited = true;
    this.keeper.agentExited(exit);
    this.settle();
  }

  private async carryOut(request: PanelRequest): Promise<Reply> {
    const { name } = this.record;
    switch (request.type) {
      case 'send': {
        const ahead = await this.queue.add(request.text);
        return { text: ahead > 0 ? `Queued for ${name}, behind ${count(ahead, 'prompt')}.` : `Sent to ${name}.` };
      }
      case 'wait':
        return new Promise((resolve) => {
          this.waiting.push(resolve);
          this.settle();
        });
      case 'answer':
        if (this.questions.current !== request.question) return { error: 'That question is no longer open.' };
        this.panel.session.answer(request.question, request.key);
        return {};
      case 'say':
        this.panel.store.say(request.text, 'accent');
        if (request.landed) this.keeper.change({ unseen: false, files: [], firstTurn: undefined });
        this.keeper.save();
        return {};
      case 'rename':
        this.keeper.rename(request.name);
        return {};
    }
  }

  /** Answers those who wait, and has a session that nobody comes back to stop by itself. */
  private settle(): void {
    const { state, attached, agentName, conversation, command, exitCode = 0 } = this.record;
    const { session, post } = this.panel;
    if (state === 'idle' || state === 'waiting' || this.exited) {
      // Work that waits for an answer is not done, and a script must not go on as if it were.
      const reply = { exitCode: state === 'waiting' && !this.exited ? 1 : exitCode };
      for (const resolve of this.waiting.splice(0)) resolve(reply);
    }
    clearTimeout(this.idleTimer);
    const hours = session.workspace.settings.sessions.stop_after_idle_hours;
    if (
      hours > 0 &&
      state === 'idle' &&
      !attached &&
      command &&
      canResume(agentName, conversation) &&
      !session.host.hasDraft
    ) {
      this.idleTimer = setTimeout(() => post({ type: 'quit', idle: true }), hours * HOUR_MS);
    }
  }

  private news(): string | undefined {
    const { turns, lessons, vetoes } = this.meanwhile;
    if (turns === 0) return undefined;
    const { verdict } = this.record;
    const parts = [
      `${count(turns, 'turn')} ended${verdict ? `, and the verdict is ${verdict}` : ''}`,
      lessons > 0 && `${count(lessons, 'lesson')} learned`,
      vetoes > 0 && `${count(vetoes, 'call')} stopped`,
    ];
    return `While you were away: ${parts.filter(Boolean).join('; ')}.`;
  }
}
