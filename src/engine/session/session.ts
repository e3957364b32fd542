import { randomUUID } from 'node:crypto';
import type { ConnectionRequest } from '../agents/connection.ts';
import { AgentConnection } from '../agents/connection.ts';
import type { HeadlessOutput, HeadlessRequest } from '../agents/drivers/headless.ts';
import { findHeadlessAgent, HeadlessDriver } from '../agents/drivers/headless.ts';
import type { AgentEvent } from '../agents/events.ts';
import type { Protection } from '../agents/profile.ts';
import { protectionsOf } from '../agents/profile.ts';
import type { ScreenSample, Submission } from '../agents/screen/source.ts';
import type { History } from '../checkpoints/history.ts';
import type { Direction, Preview } from '../checkpoints/preview.ts';
import type { RestoreChoices, RestoreOutcome, RestoreRequest } from '../checkpoints/reversal.ts';
import type { CheckpointStore } from '../checkpoints/store.ts';
import type { TurnRecord } from '../checkpoints/turns.ts';
import type { Check } from '../languages/check.ts';
import type { Injection } from '../memory/inject.ts';
import type { SessionAgent } from '../memory/reflections/reflect.ts';
import type { MemoryStore } from '../memory/store.ts';
import { messageOf } from '../platform/errors.ts';
import { guarded, type Question } from '../platform/notices.ts';
import { markCockpit } from '../platform/presence.ts';
import { StatusWatch } from '../platform/status-watch.ts';
import type { Workspace } from '../platform/workspace.ts';
import type { Mode } from '../policy/mode.ts';
import type { Guardrail } from '../policy/rules.ts';
import type { StepList } from '../tools/steps.ts';
import type { Toolbox } from '../tools/toolbox.ts';
import { feedbackFor } from '../verify/describe.ts';
import { sendBackText } from '../verify/review/wording.ts';
import { TASK_START } from '../verify/surroundings.ts';
import type { TaskStart } from '../verify/turn-checks.ts';
import type { Failure, ReviewItem, Verdict } from '../verify/types.ts';
import { isGreen } from '../verify/verdict.ts';
import type { SessionEvent } from './events.ts';
import { keepOutcomes } from './keep-outcomes.ts';
import { LiveHost } from './live-host.ts';
import type { Parts } from './parts.ts';
import { learnFrom, prepareParts } from './parts.ts';
import { Places } from './places.ts';
import { Questions } from './questions.ts';
import { transcribe } from './transcribe.ts';
import type { TurnResult } from './turn.ts';
import type { TurnPolicy } from './turn-policy.ts';
import { POLICIES } from './turn-policy.ts';
import type { TurnOrder } from './turns.ts';
import { Turns } from './turns.ts';

export type HeadlessResult = TurnResult & HeadlessOutput;

/**
 * One agent's work in one project, and all that the app and the factory see of the engine's turn: commands come in as
 * the methods here, and what happens goes out as events.
 */
export class Session {
  /** What an agent in a terminal reports to. `connect` hands it to that agent's hooks and screen. */
  readonly host: LiveHost;
  private readonly places: Places;
  private readonly turns: Turns;
  private readonly questions: Questions;
  private status: StatusWatch;
  private readonly listeners = new Set<(event: SessionEvent) => void>();
  private readonly closing = new AbortController();
  /** Cancels the checks that the user asked for. */
  private asked = new AbortController();
  private connection?: AgentConnection;
  private unmark?: () => void;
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
    const interrupt = (): void => this.asked.abort();
    this.host = new LiveHost(this.turns, policy, {
      report: (event) => this.report(event),
      interrupt,
      tools: this.tools,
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
    await guarded(this.parts.emit, 'hooks', () => this.connection?.dispose());
    this.connection = undefined;
    this.unmark?.();
    this.unmark = undefined;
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

  // An agent in a terminal

  /** If its hooks cannot be served, that is a fault, and its screen stands in for them. */
  async connect(request: ConnectionRequest): Promise<void> {
    const { home, project } = this.workspace;
    this.report({ type: 'agent', name: request.agentName, command: request.launch.command });
    await guarded(this.parts.emit, 'hooks', async () => {
      this.connection = await AgentConnection.open(this.host, request);
      await this.connection.listen();
      this.connection.route(this.mode === 'plan');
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
    if (this.busy) return;
    if (this.prepared) this.status.catchUp();
    else void this.prepare();
    this.prepared = true;
  }

  sampled(screen: ScreenSample): void {
    this.connection?.sampled(screen);
  }

  /** Resolves when the user's Enter may go on: if it sends a prompt, once the checkpoint is taken. */
  async enterHeld(): Promise<void> {
    if (await this.connection?.enterHeld()) await this.host.checkpointed();
  }

  /** Resolves when no turn is under way. */
  async turnOver(): Promise<void> {
    while (this.busy) await this.turns.idle;
  }

  /** Types a prompt for the user, if the agent is ready for one and the user has not begun another. */
  async submit(text: string): Promise<Submission> {
    const { connection, host, parts } = this;
    if (!connection || this.busy) return 'later';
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
    const failures = this.outstanding();
    if (failures.length === 0 && this.review().length > 0) {
      this.parts.verification.reviewSentBack();
      return sendBackText(this.review());
    }
    if (failures.length === 0) return (await this.parts.learning.lessonsFor(draft)) || undefined;
    this.emit({ type: 'held' });
    return feedbackFor(failures);
  }

  // Plan mode and guardrails

  get mode(): Mode {
    return this.parts.gate.mode;
  }

  setMode(mode: Mode): void {
    if (mode === 'plan' && this.mode !== 'plan') this.turns.current?.turn.planModeBegan();
    for (const { gate } of this.places.all) gate.setMode(mode);
    this.connection?.route(mode === 'plan');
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

  // Checkpoints

  private get history(): History {
    this.places.followRename();
    return this.parts.history;
  }

  /** False while checkpoints cannot be taken. */
  get undoable(): boolean {
    return this.parts.history.working;
  }

  /** Every entry, newest first. */
  timeline(): TurnRecord[] {
    return this.history.timeline();
  }

  /** Takes a checkpoint that the user can go back to. */
  mark(label: string): Promise<TurnRecord> {
    return this.history.mark(label);
  }

  /** What a turn changed, or all that has changed since a checkpoint that the user took. */
  diff(turn: TurnRecord): Promise<string> {
    return this.history.diff(turn);
  }

  /** Finishes a restore that was cut short. Returns what the user was told, if there was one. */
  recover(): Promise<string | undefined> {
    return this.history.recover();
  }

  /** Why no files can be restored now, if that is so. */
  restoreRefusal(request?: RestoreRequest): string | undefined {
    return this.history.refusal(request);
  }

  /** Whether undo could bring back what is at these real paths, if a command deleted it now. */
  covers(paths: readonly string[]): Promise<boolean> {
    return this.history.covers(paths, { keep: false });
  }

  /** The next undo or redo, if there is one. */
  nextRestore(direction: Direction): RestoreRequest | undefined {
    return this.history.next(direction);
  }

  /** What to tell the user when there is no next undo or redo. */
  nothingToRestore(direction: Direction): Promise<string> {
    return this.history.describeNothing(direction);
  }

  /** What a restore would do. It writes nothing in the project. */
  previewRestore(request: RestoreRequest, choices?: RestoreChoices): Promise<Preview> {
    return this.history.describe(request, choices);
  }

  /** Carries a restore out, or refuses before anything is written. */
  async restore(request: RestoreRequest, { leaveOut, ...how }: RestoreChoices = {}): Promise<RestoreOutcome> {
    const outcome = await this.history.apply(request, leaveOut, how);
    this.status.catchUp();
    return outcome;
  }

  /** The store of checkpoints, to read from. Only `restore` may write in the project. */
  get checkpoints(): CheckpointStore {
    return this.history.store;
  }

  /** Lends the checkpoint store to `make`, which builds a tree in it for `finishTask` to judge against. */
  buildTree(make: (store: CheckpointStore) => Promise<string>): Promise<string> {
    return make(this.history.store);
  }

  // Checks

  /** The project's checks as they are defined now. */
  checks(): Check[] {
    return this.parts.verification.detect();
  }

  get verifies(): boolean {
    return this.parts.verification.enabled;
  }

  setVerifies(enabled: boolean): void {
    for (const { verification } of this.places.all) verification.setEnabled(enabled);
  }

  /** Whether new failures wait for the send key, where they would go back to the agent by themselves. */
  get holdsFeedback(): boolean {
    return this.parts.verification.holdsFeedback;
  }

  setHoldsFeedback(holds: boolean): void {
    for (const { verification } of this.places.all) verification.setHoldsFeedback(holds);
  }

  /** Keeps the packages and build output that a task starts with, for `finishTask` to judge against. */
  async beginTask(): Promise<void> {
    await guarded(this.parts.emit, 'verify', () => this.parts.verification.noteStart(TASK_START));
  }

  /** The latest verdict of this session, until a restore outdates it. */
  get verdict(): Verdict | undefined {
    return this.parts.verification.last;
  }

  /** The failures that turns introduced, and that nobody has fixed, accepted or undone. */
  outstanding(): Failure[] {
    return this.parts.verification.failures;
  }

  /** What passes only because turns changed their checks, until it is accepted, fixed or undone. */
  review(): readonly ReviewItem[] {
    return this.parts.verification.review;
  }

  /** Whether an agent is at work in this project, under this session or any other. */
  get anyTurnRuns(): boolean {
    return this.restoreRefusal() !== undefined;
  }

  /** Runs every check on the files as they are, outside any turn. With `asBaseline`, what fails is then accepted. */
  async verify({ asBaseline = false } = {}): Promise<Verdict> {
    const { history, verification, learning } = this.parts;
    if (this.asked.signal.aborted) this.asked = new AbortController();
    const signal = AbortSignal.any([this.asked.signal, this.closing.signal]);
    const snapshot = await history.snapshot().catch(() => undefined);
    const result = await verification.runNow(snapshot?.tree, signal, this.anyTurnRuns);
    await learnFrom(this.parts, result);
    await guarded(this.parts.emit, 'checkpoints', () => this.keepGreen(result.verdict));
    if (!asBaseline || result.verdict.results.length === 0) return result.verdict;
    learning.accepted();
    return verification.takeAsBaseline(result.verdict);
  }

  /** Takes over the baseline of a session whose work tree has the same files and packages. */
  borrowBaseline(lender: Session): Promise<void> {
    return this.parts.verification.borrowFrom(lender.parts.verification);
  }

  /** The verdict on what `change` does to the files, with every check in full. No agent takes part. */
  verifyChange(change: () => Promise<void>, signal: AbortSignal): Promise<Verdict> {
    return this.parts.verification.runOnChange(change, signal);
  }

  /** Takes the outstanding failures and the review as expected. Neither makes a lesson, or counts from now on. */
  accept(): void {
    this.parts.learning.accepted();
    this.parts.verification.accept();
  }

  /** Takes one outstanding failure as expected, and leaves the others. */
  acceptFailure(failure: Failure): void {
    this.parts.verification.acceptFailure(failure);
  }

  /** The user has objected to a change to the checks, so the agent's next turn is held to the old ones again. */
  reviewSentBack(): void {
    this.parts.verification.reviewSentBack();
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

  /** Files that the user has edited since a turn, and that pass, are a place for `undo --to green` to go back to. */
  private async keepGreen(verdict: Verdict): Promise<void> {
    const [latest] = verdict.status === 'passed' && isGreen(verdict) && !this.anyTurnRuns ? this.timeline() : [];
    const isKept = [latest?.before.tree, latest?.after.tree].includes(verdict.tree);
    if (latest && verdict.tree && !isKept) await this.mark('passed the checks');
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

  private report(event: AgentEvent): void {
    const { learning, toolbox } = this.parts;
    if (event.type === 'agent') this.places.home.learning.log.agent = { command: event.command, name: event.name };
    else if (event.type === 'folder') this.places.arrive(event.path);
    else if (event.type === 'hooks') this.turns.setHooks(event.state);
    else if (event.type === 'steps') toolbox.steps = { steps: event.steps };
    else if (event.type === 'compaction' && !event.active) learning.recall.forget();
    this.emit(event);
    if (event.type === 'hooks') this.connection?.adjust();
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
    this.emit({ type: 'outstanding', failures: this.outstanding(), review: this.review() });
  }

  private setBusy(busy: boolean): void {
    this.prepared = false;
    this.status.setPaused(busy);
    this.connection?.adjust();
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
