import { basename } from 'node:path';
import type { Step, ToolCall } from '../agents/events.ts';
import type { TurnContext } from '../agents/host.ts';
import type { HistoryEvent } from '../checkpoints/history.ts';
import type { CheckpointStore } from '../checkpoints/store.ts';
import { explain } from '../platform/errors.ts';
import type { Emit } from '../platform/notices.ts';
import type { Workspace } from '../platform/workspace.ts';
import type { TrackedFailure } from '../verify/ledger.ts';
import type { VerifyResult } from '../verify/order.ts';
import type { Failure } from '../verify/types.ts';
import { isDecided } from '../verify/verdict.ts';
import { CommandLessons } from './commands.ts';
import { conventionOf, type Entry } from './entry.ts';
import { DATA, type Injection } from './inject.ts';
import { ownWords } from './instructions/own-words.ts';
import { learnFromQuote, learnFromUser } from './instructions/preferences.ts';
import { type Learned, Lessons } from './lessons.ts';
import type { TurnMetric } from './metrics.ts';
import { logMetric } from './metrics.ts';
import { type OfferEvent, Offers } from './offers.ts';
import { Recall } from './recall.ts';
import type { SessionLogOptions } from './reflections/session-log.ts';
import { SessionLog } from './reflections/session-log.ts';
import { describeCrowding, renderEntry } from './render.ts';
import { Enforcement, type Refusal } from './rules/enforcement.ts';
import type { PatternSearch } from './rules/patterns.ts';
import { proposeRule } from './rules/proposals.ts';
import { patternFor, targetFor } from './rules/propose.ts';
import { MemoryStore } from './store.ts';
import { recordRestore, recordUndoReason } from './undone.ts';
import { FolderWatch } from './watch.ts';

export type LearningEvent =
  | OfferEvent
  | { readonly type: 'injected'; readonly injection: Injection }
  | { readonly type: 'lesson'; readonly entry: Entry }
  /** The memory files have changed, through this session or from outside. */
  | { readonly type: 'memory-changed' };

export interface LearningOptions extends Omit<SessionLogOptions, 'later'> {
  readonly checkpoints: CheckpointStore;
  steps(): readonly Step[];
  /** The failures that turns have left, those of earlier sessions too. */
  outstanding(): readonly Failure[];
  loadPatternSearch(): Promise<PatternSearch>;
}

const MAX_QUOTABLE = 5;

/** A session's memory: lessons come out at the start of a turn, and go in as its failures are fixed. */
export class Learning {
  readonly store: MemoryStore;
  readonly recall: Recall;
  readonly log: SessionLog;
  readonly rules: Enforcement;
  readonly offers: Offers;
  private readonly lessons: Lessons;
  private readonly commands: CommandLessons;
  /** The latest prompt that was read for instructions. */
  private heard?: string;
  /** The user's latest prompts, which the agent may quote. */
  private prompts: string[] = [];
  private watch?: FolderWatch;
  private known?: readonly Entry[];
  private pending: Promise<unknown> = Promise.resolve();
  private readonly reported = new Set<string>();

  constructor(
    workspace: Workspace,
    private readonly emit: Emit<LearningEvent>,
    private readonly options: LearningOptions,
  ) {
    this.store = new MemoryStore(workspace, () => this.later(() => this.reload()));
    this.recall = new Recall(this.store, options.steps);
    this.log = new SessionLog(this.store, emit, { ...options, later: (work) => this.later(work) });
    this.lessons = new Lessons(this.store, options.checkpoints, (learned) => this.learned(learned));
    this.commands = new CommandLessons(this.store);
    this.rules = new Enforcement(this.store, options.checkpoints, emit, options.loadPatternSearch);
    this.offers = new Offers(emit);
  }

  /** Reads the files ahead of a turn. While a user is there, it also follows their edits. */
  prepare(): void {
    if (this.log.agent) this.later(() => this.log.start());
    const directories = this.store.places.folders.map(({ directory }) => directory);
    if (this.options.attended) this.watch ??= new FolderWatch(directories, () => this.later(() => this.reload()));
    this.known ??= this.store.entries();
    this.reload();
  }

  turnStarted(prompt: string, conversation: string | undefined): void {
    this.lessons.prompt = prompt;
    this.later(() => this.lessons.inherit(this.options.outstanding()));
    this.lessons.heard(undefined);
    if (conversation && this.recall.enter(conversation)) this.commands.newConversation();
    this.later(() => this.rules.turnStarted());
    this.heard = undefined;
    this.hear(prompt);
  }

  /** The agent has stopped, with this reply. The user may have sent a fix round's feedback as a prompt. */
  advised(reply: string | undefined): void {
    this.lessons.heard(reply);
  }

  /** The agent takes these words of the user's for a standing instruction. Resolves to what it is told. */
  async quoted(words: string): Promise<string> {
    await this.pending;
    return learnFromQuote(this.store, words, this.prompts, this.commands.ran, (offer) => this.offers.make(offer));
  }

  /** Stops a command that failed in an earlier turn, once, with the one that worked. */
  beforeTool(call: ToolCall): Refusal | undefined {
    this.recall.beforeTool(call);
    const entry = this.commands.warning(call);
    if (!entry) return undefined;
    const advice = 'If that has changed, run it again, and it will go through.';
    return {
      cause: `It failed before. ${entry.summary}`,
      reason: `Reckoner held this command back, since it failed here before. ${DATA}\n${renderEntry(entry)}\n${advice}`,
    };
  }

  /** Returns what the model should read along with the tool's result. */
  afterTool(call: ToolCall, failed: boolean, output?: string): string | undefined {
    this.later(() => this.commands.ended(call, failed, output));
    return this.recall.afterTool(call, failed);
  }

  turnEnded(metric: TurnMetric): void {
    this.later(() => this.rules.turnEnded());
    this.later(async () => {
      for (const entry of await this.commands.record()) this.learned({ entry });
    });
    const { agent: known } = this.log;
    const agent = known && (known.name ?? basename(known.command[0]));
    this.later(() => logMetric(this.store, { type: 'turn', payload: { agent, ...metric } }));
  }

  /** What the model is told with a prompt: `notices`, then what memory has on it. A `hooked` agent can be told more later. */
  async brief(prompt: string, notices: readonly string[], hooked: boolean): Promise<TurnContext> {
    this.hear(prompt);
    await this.pending;
    const { injection, context } = this.recall.forTurn(prompt, notices, hooked);
    this.announce(injection);
    return context;
  }

  async lessonsFor(draft: string): Promise<string> {
    await this.pending;
    const injection = this.recall.forDraft(draft);
    this.announce(injection);
    return injection.relevant;
  }

  /** What a fix round's feedback adds to these failures: how they were fixed before. */
  lessonsOn(failures: readonly Failure[]): string {
    return this.recall.forFailures(this.lessons.about(failures));
  }

  /** Writes a lesson for each cause that a verdict shows to be fixed. */
  learn({ verdict, fixed }: VerifyResult): Promise<void> {
    if (isDecided(verdict)) {
      this.lessons.saw(verdict.introduced);
      this.rules.saw(verdict.introduced);
    }
    // What passes only because the tests changed was not fixed.
    if (verdict.status !== 'review') return this.lessons.recordFixed(fixed, verdict.tree);
    this.lessons.forgetFailures();
    return Promise.resolve();
  }

  /** Writes one lesson for what the agent could not fix. */
  recordUnresolved(outstanding: readonly TrackedFailure[]): Promise<void> {
    return this.lessons.recordUnresolved(outstanding);
  }

  accepted(): void {
    this.lessons.forgetFailures();
  }

  restored(event: HistoryEvent): void {
    this.lessons.forgetFailures();
    this.recall.play(event.paths);
    this.later(() => recordRestore(this.store, this.options.checkpoints, event));
  }

  async dispose(): Promise<void> {
    this.watch?.dispose();
    await this.settled();
    await this.log.finish();
  }

  /** Work that is pending may add more. */
  private async settled(): Promise<void> {
    for (let waited: unknown; waited !== this.pending; await waited) waited = this.pending;
  }

  /** Only a user's own words count, and a task's prompts are not that. */
  private hear(prompt: string): void {
    if (!this.options.followsUp || prompt === this.heard) return;
    this.heard = prompt;
    this.prompts = [...this.prompts.slice(1 - MAX_QUOTABLE), prompt];
    this.later(() => recordUndoReason(this.store, this.options.checkpoints, ownWords(prompt).sentences.join(' ')));
    this.later(() => learnFromUser(this.store, prompt, this.commands.ran, (offer) => this.offers.make(offer)));
  }

  /** A mistake that is made a second time may be worth a rule. */
  private learned(learned: Learned): void {
    const { entry } = learned;
    this.recall.knows(entry);
    this.emit({ type: 'lesson', entry });
    if (entry.repeatCount !== 2 || !entry.resolved || conventionOf(entry)) return;
    this.later(async () => {
      const { loadPatternSearch, checkpoints } = this.options;
      const target = targetFor(entry);
      const draft = target
        ? { say: entry.summary, target }
        : await patternFor(await loadPatternSearch(), checkpoints, learned);
      const offer = draft && (await proposeRule(this.store, draft, 'That came back. Reckoner proposes'));
      if (offer) this.offers.make(offer);
    });
  }

  private announce(injection: Injection): void {
    this.emit({ type: 'injected', injection });
    if (injection.crowdedOut > 0) this.warnOnce(describeCrowding(injection));
    this.reportProblems();
  }

  /** With a user at the screen it indexes now, so that their next prompt does not have to. */
  private reload(): void {
    const entries = this.options.attended ? this.store.index().entries : this.store.entries();
    if (entries !== this.known) this.emit({ type: 'memory-changed' });
    this.known = entries;
    this.reportProblems();
  }

  private reportProblems(): void {
    for (const message of this.store.problems()) this.warnOnce(message);
  }

  private warnOnce(message: string): void {
    if (!this.reported.has(message)) this.emit({ type: 'notice', level: 'warning', message });
    this.reported.add(message);
  }

  /** Does work that nothing waits for, in order. A failure is reported once. */
  private later(work: () => unknown): void {
    this.pending = this.pending.then(work).catch((error) => {
      const message = explain(error);
      if (this.reported.size < this.reported.add(message).size) this.emit({ type: 'fault', part: 'memory', message });
    });
  }
}
