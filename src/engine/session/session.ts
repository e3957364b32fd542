import { randomUUID } from 'node:crypto';
import type { HeadlessOutput, HeadlessRequest } from '../agents/drivers/headless.ts';
import { findHeadlessAgent, HeadlessDriver } from '../agents/drivers/headless.ts';
import type { AgentEvent } from '../agents/events.ts';
import type { Injection } from '../memory/inject.ts';
import type { SessionAgent } from '../memory/reflections/reflect.ts';
import type { MemoryStore } from '../memory/store.ts';
import { messageOf } from '../platform/errors.ts';
import type { Question } from '../platform/notices.ts';
import { StatusWatch } from '../platform/status-watch.ts';
import type { Workspace } from '../platform/workspace.ts';
import type { Mode } from '../policy/mode.ts';
import type { Guardrail } from '../policy/rules.ts';
import type { StepList } from '../tools/steps.ts';
import type { Toolbox } from '../tools/toolbox.ts';
import type { TaskStart } from '../verify/turn-checks.ts';
import type { SessionEvent } from './events.ts';
import { keepOutcomes } from './keep-outcomes.ts';
import { LiveHost } from './live-host.ts';
import type { Parts } from './parts.ts';
import { prepareParts } from './parts.ts';
import { Places } from './places.ts';
import { Questions } from './questions.ts';
import { SessionChecks } from './session-checks.ts';
import { SessionHistory } from './session-history.ts';
import { TerminalAgent } from './terminal-agent.ts';
import { transcribe } from './transcribe.ts';
import type { TurnResult } from './turn.ts';
import type { TurnPolicy } from './turn-policy.ts';
import { POLICIES } from './turn-policy.ts';
import type { TurnOrder } from './turns.ts';
import { Turns } from './turns.ts';

export type HeadlessResult = TurnResult & HeadlessOutput;

/**
 * One agent's work in one project, and all that the app and the factory see of the engine's turn: commands come in as
 * the methods here and of `terminal`, `history` and `checking`, and what happens goes out as events.
 */
export class Session {
  /** What an agent in a terminal reports to. `terminal` hands it to that agent's hooks and screen. */
  readonly host: LiveHost;
  readonly terminal: TerminalAgent;
  readonly history: SessionHistory;
  readonly checking: SessionChecks;
  private readonly places: Places;
  private readonly turns: Turns;
  private readonly questions: Questions;
  private status: StatusWatch;
  private readonly listeners = new Set<(event: SessionEvent) => void>();
  private readonly closing = new AbortController();
  /** Whether the next turn has been prepared for. */
  private prepared = false;

  constructor(
    workspace: Workspace,
    private readonly policy: TurnPolicy,
  ) {
    const emit = (event: SessionEvent): void => this.emit(event);
    const closing = this.closing.signal;
    this.questions = new Questions(emit, closing);
    this.places = new Places({
      workspace,
      emit,
      ask: this.questions.ask,
      policy,
      closing,
      inTurn: () => this.busy,
      onMove: () => this.moved(),
    });
    this.status = this.watchStatus();
    this.turns = new Turns(this.places, {
      closing,
      // A user must not wait for git, so their prompts go with the status that is being followed.
      readStatus: async () => policy.attended || this.status.refresh(),
      onBusy: (busy) => this.setBusy(busy),
    });
    // The status is not followed during a turn, whose checks may wait a long time for an answer.
    if (policy.attended) this.on(({ type }) => type === 'changed' && void this.status.refresh());
    this.on(keepOutcomes(() => this.places.home.workspace, emit));
    this.history = new SessionHistory(this.places, () => this.status.catchUp());
    this.checking = new SessionChecks(this.places, this.history, closing);
    const report = (event: AgentEvent): void => this.report(event);
    this.host = new LiveHost(this.turns, policy, {
      report,
      interrupt: () => this.checking.interrupt(),
      tools: this.tools,
    });
    this.terminal = new TerminalAgent(this.places, this.host, {
      report,
      isBusy: () => this.busy,
      onTyping: () => this.expectTurn(),
    });
  }

  /** Of the work tree that the agent is in. */
  get workspace(): Workspace {
    return this.parts.workspace;
  }

  private get parts(): Parts {
    return this.places.here;
  }

  /** Returns the function that unsubscribes. A listener that throws disturbs nothing. */
  on(listener: (event: SessionEvent) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Whether a turn is under way. */
  get busy(): boolean {
    return this.turns.current !== undefined;
  }

  /** Resolves when no turn is under way. */
  async turnOver(): Promise<void> {
    while (this.busy) await this.turns.idle;
  }

  /** Does ahead of time what the next turn will need, which may take as long as the checks. Start it at launch. */
  async prepare(): Promise<void> {
    this.places.followRename();
    await Promise.all([prepareParts(this.parts), this.status.refresh()]);
  }

  /** Puts a question of the caller's to the user, in line with the session's own. */
  ask(question: Question): Promise<string | undefined> {
    return this.questions.ask(question, this.closing.signal);
  }

  /** Answers a `question` event with the key of one of its choices, or without one dismisses it. */
  answer(id: number, key?: string): void {
    this.questions.answer(id, key);
  }

  /** Stops the checks that are running and any that would follow, and withdraws every question. */
  cancel(): void {
    this.closing.abort();
  }

  async dispose(): Promise<void> {
    this.cancel();
    void this.host.turnEnd({ outcome: 'aborted', canContinue: false });
    await this.turns.finish();
    await this.places.dispose();
    await this.status.dispose();
    await this.terminal.dispose();
  }

  // An agent without a screen

  /** Runs one turn to its end. */
  run(request: HeadlessRequest): Promise<HeadlessResult> {
    return this.runHeadless(request, { policy: this.policy });
  }

  /** Formats all that a task changed, checks it against the task's start, and runs the fix rounds. */
  finishTask(task: TaskStart, request: HeadlessRequest): Promise<HeadlessResult> {
    return this.runHeadless(request, { policy: POLICIES.taskEnd, task });
  }

  // Plan mode and guardrails

  get mode(): Mode {
    return this.parts.gate.mode;
  }

  setMode(mode: Mode): void {
    if (mode === 'plan' && this.mode !== 'plan') this.turns.current?.turn.planModeBegan();
    for (const { gate } of this.places.all) gate.setMode(mode);
    this.terminal.route(mode);
  }

  /** Whether this guardrail is on, or without one whether any is. */
  guards(rule?: string): boolean {
    return rule ? !this.parts.gate.off.has(rule) : this.parts.gate.enabled;
  }

  setGuardrails(enabled: boolean, rule?: Guardrail): void {
    for (const { gate } of this.places.all) gate.setEnabled(enabled, rule);
  }

  /** Lets the call whose question last went unanswered run once. Returns that call, if there is one. */
  allowLapsed(): string | undefined {
    return this.parts.gate.allowLapsed();
  }

  // Memory and tools

  /** The memory files, which any command may open by itself. This store has them read and indexed already. */
  get memory(): MemoryStore {
    return this.parts.learning.store;
  }

  get agent(): SessionAgent | undefined {
    return this.places.home.learning.log.agent;
  }

  /** Takes up, or takes back, what the last `offer` event spoke of. Resolves to what the user is told. */
  answerOffer(answer: 'yes' | 'no'): Promise<string> {
    return this.places.offering.learning.offers.answer(answer);
  }

  /** What the last turn was told. */
  get lastInjection(): Injection | undefined {
    return this.parts.learning.recall.last;
  }

  /** What a prompt would bring in now. It changes nothing. */
  previewInjection(prompt: string, budget: number): Injection {
    return this.parts.learning.recall.preview(prompt, budget);
  }

  /** Reads the workspace again, and returns what the next turn will be told of it. */
  async renewSnapshot(): Promise<string> {
    await this.status.refresh();
    return this.parts.learning.recall.renewSnapshot();
  }

  /** The tools that the agent is offered. */
  get tools(): Pick<Toolbox, 'list' | 'call' | 'serve'> {
    const { toolbox } = this.places.home;
    return {
      list: () => toolbox.list(),
      call: (name, input, signal) => this.parts.toolbox.call(name, input, signal),
      serve: (stream) => toolbox.serve(stream, this.tools),
    };
  }

  /** The latest step list: that of the `tasks` tool, or the agent's own. */
  get steps(): StepList {
    return this.parts.toolbox.steps;
  }

  private async runHeadless(
    request: HeadlessRequest,
    how: Pick<TurnOrder, 'policy' | 'task'>,
  ): Promise<HeadlessResult> {
    const { tools } = this;
    const { workspace } = this.places.home;
    const { prompt, signal, role = this.mode } = request;
    signal?.throwIfAborted();
    const agent = await findHeadlessAgent(workspace, request, role);
    this.report({ type: 'agent', name: agent.adapter?.name, command: request.command });
    const driver = new HeadlessDriver(workspace, agent, request, { report: (event) => this.report(event), tools });
    try {
      const order = { ...how, prompt, signal, gated: true, conversation: randomUUID() };
      const result = await this.turns.run(order, (turn) => driver.attach(turn));
      if (driver.failure) throw driver.failure.error;
      signal?.throwIfAborted();
      return { ...result, ...driver.output };
    } finally {
      await driver.dispose();
    }
  }

  private expectTurn(): void {
    if (this.prepared) this.status.catchUp();
    else void this.prepare();
    this.prepared = true;
  }

  private report(event: AgentEvent): void {
    const { learning, toolbox } = this.parts;
    if (event.type === 'agent') this.places.home.learning.log.agent = { command: event.command, name: event.name };
    else if (event.type === 'folder') this.places.arrive(event.path);
    else if (event.type === 'hooks') this.turns.setHooks(event.state);
    else if (event.type === 'steps') toolbox.steps = { steps: event.steps };
    else if (event.type === 'compaction' && !event.active) learning.recall.forget();
    this.emit(event);
    if (event.type === 'hooks') this.terminal.adjust();
  }

  private watchStatus(): StatusWatch {
    const { workspace, learning, emit } = this.parts;
    return new StatusWatch(workspace, this.policy.attended, (status) => {
      learning.recall.setStatus(status);
      emit({ type: 'git', status });
    });
  }

  private moved(): void {
    void this.status.dispose();
    this.status = this.watchStatus();
    this.status.setPaused(this.busy);
    void this.status.refresh();
    this.emit({ type: 'moved', root: this.workspace.project.root, away: this.parts !== this.places.home });
    this.emit({ type: 'outstanding', failures: this.checking.outstanding(), review: this.checking.review() });
  }

  private setBusy(busy: boolean): void {
    this.prepared = false;
    this.status.setPaused(busy);
    this.terminal.adjust();
  }

  private emit(event: SessionEvent): void {
    const row = transcribe(event, this.workspace.project.root);
    if (row) this.places.home.learning.log.add(...row);
    for (const listener of this.listeners) {
      try {
        listener(event);
      } catch (error) {
        const message = `Reckoner could not follow a ${event.type} event: ${messageOf(error)}`;
        if (event.type !== 'notice') this.emit({ type: 'notice', level: 'warning', message });
      }
    }
  }
}
