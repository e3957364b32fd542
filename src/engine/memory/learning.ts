import { basename } from 'node:path';
import type { Step } from '../agents/events.ts';
import type { TurnContext } from '../agents/host.ts';
import type { HistoryEvent } from '../checkpoints/history.ts';
import type { CheckpointStore } from '../checkpoints/store.ts';
import { explain } from '../platform/errors.ts';
import type { Emit } from '../platform/notices.ts';
import type { Workspace } from '../platform/workspace.ts';
import type { TrackedFailure } from '../verify/ledger.ts';
import { isDecided } from '../verify/verdict.ts';
import type { VerifyResult } from '../verify/verification.ts';
import type { Entry } from './entry.ts';
import type { Injection } from './inject.ts';
import { Lessons } from './lessons.ts';
import type { TurnMetric } from './metrics.ts';
import { logMetric } from './metrics.ts';
import { Recall } from './recall.ts';
import type { SessionLogOptions } from './reflections/session-log.ts';
import { SessionLog } from './reflections/session-log.ts';
import { MemoryStore } from './store.ts';
import { FolderWatch } from './watch.ts';

export type LearningEvent =
  | { readonly type: 'injected'; readonly injection: Injection }
  | { readonly type: 'lesson'; readonly entry: Entry }
  /** The memory files have changed, through this session or from outside. */
  | { readonly type: 'memory-changed' };

export interface LearningOptions extends Omit<SessionLogOptions, 'later'> {
  readonly checkpoints: CheckpointStore;
  steps(): readonly Step[];
}

/** A session's memory: lessons come out at the start of a turn, and go in as its failures are fixed. */
export class Learning {
  readonly store: MemoryStore;
  readonly recall: Recall;
  readonly log: SessionLog;
  private readonly lessons: Lessons;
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
    this.lessons = new Lessons(this.store, options.checkpoints, (entry) => {
      this.recall.knows(entry);
      emit({ type: 'lesson', entry });
    });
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
    if (conversation) this.recall.enter(conversation);
  }

  turnEnded(metric: TurnMetric): void {
    const { agent: known } = this.log;
    const agent = known && (known.name ?? basename(known.command[0]));
    this.later(() => logMetric(this.store, { type: 'turn', payload: { agent, ...metric } }));
  }

  /** What the model is told with a prompt: `notices`, then what memory has on it. */
  async brief(prompt: string, notices: readonly string[]): Promise<TurnContext> {
    await this.pending;
    const { injection, context } = this.recall.forTurn(prompt, notices, this.log.reminder());
    this.announce(injection);
    return context;
  }

  async lessonsFor(draft: string): Promise<string> {
    await this.pending;
    const injection = this.recall.forDraft(draft);
    this.announce(injection);
    return injection.relevant;
  }

  /** Writes a lesson for each failure that a verdict shows to be fixed. */
  learn({ verdict, fixed }: VerifyResult): Promise<void> {
    if (isDecided(verdict)) this.lessons.saw(verdict.introduced);
    return this.lessons.record(fixed, verdict.tree);
  }

  /** Writes a lesson for each failure that the agent could not fix. */
  recordUnresolved(outstanding: readonly TrackedFailure[]): Promise<void> {
    return this.lessons.record(outstanding.filter(({ silent }) => !silent));
  }

  accepted(): void {
    this.lessons.forgetFailures();
  }

  restored(event: HistoryEvent): void {
    this.lessons.forgetFailures();
    this.recall.play(event.paths);
    this.later(() => this.lessons.restored(event));
  }

  async dispose(): Promise<void> {
    this.watch?.dispose();
    await this.pending;
    await this.log.finish();
  }

  private announce(injection: Injection): void {
    this.emit({ type: 'injected', injection });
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
    for (const message of this.store.problems()) {
      if (!this.reported.has(message)) this.emit({ type: 'notice', level: 'warning', message });
      this.reported.add(message);
    }
  }

  /** Does work that nothing waits for, in order. A failure is reported once. */
  private later(work: () => unknown): void {
    this.pending = this.pending.then(work).catch((error) => {
      const message = explain(error);
      if (this.reported.size < this.reported.add(message).size) this.emit({ type: 'fault', part: 'memory', message });
    });
  }
}
