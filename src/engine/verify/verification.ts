import { randomUUID } from 'node:crypto';
import type { Check } from '../languages/check.ts';
import { type Emit, guarded } from '../platform/notices.ts';
import type { Workspace } from '../platform/workspace.ts';
import { AgentRuns } from './agent-runs.ts';
import { impliedApproval } from './approval.ts';
import { borrowResults } from './borrowed.ts';
import { pair, signatureOf, without } from './compare.ts';
import { ConcurrentEdits } from './concurrent-edits.ts';
import { findChecks, findChecksOrNone } from './detect.ts';
import { ofNewTests, readEdits } from './edits.ts';
import { formatChanges } from './format.ts';
import { verdictOnResults } from './judge.ts';
import { readLast, saveLast } from './last.ts';
import { LateVerdict } from './late-verdict.ts';
import { type ChangeSet, follow, Ledger, type TrackedFailure } from './ledger.ts';
import type { CheckProgress } from './progress.ts';
import { scopeOf, type VerifyRequest } from './request.ts';
import { AcceptedReview } from './review/accepted.ts';
import { type Commands, commandsAfter, unchanged, withRestored } from './review/commands.ts';
import { reviewVerdict } from './review/review.ts';
import { openTrial } from './review/trial.ts';
import { WaitingReview } from './review/waiting.ts';
import { watchSharedState } from './shared-state.ts';
import { runChecks } from './standalone.ts';
import type { Trees } from './trees.ts';

import { deltaOf } from './trees.ts';
import { readTrust } from './trust.ts';
import type { CheckResult, Failure, ReviewItem, Verdict } from './types.ts';
import { NO_CHECKS, Verifier } from './verifier.ts';
import { WarmUp } from './warm-up.ts';

export type VerificationEvent =
  | { readonly type: 'verify-start' }
  /** A new failure is known, though other checks are still running. It may yet prove flaky. */
  | { readonly type: 'verify-failure'; readonly failure: Failure }
  /** Each check of the run, a few times a second. Only where a person is watching. */
  | { readonly type: 'verify-progress'; readonly checks: readonly CheckProgress[] }
  /** Nothing new has failed so far. The turn ends, and a slow suite runs on until it is done or a file is edited. */
  | { readonly type: 'verify-provisional'; readonly note: string }
  /** Another Reckoner in this tree has given a verdict. */
  | { readonly type: 'verdict-shared'; readonly verdict: Verdict }
  /** Without a verdict, the run was cancelled or could not be made. */
  | { readonly type: 'verify-end'; readonly verdict?: Verdict }
  | { readonly type: 'verify-enabled'; readonly enabled: boolean }
  | { readonly type: 'feedback-held'; readonly holds: boolean }
  /** The failures that are outstanding, when no verdict says so: at launch, and after an undo or a redo. */
  | { readonly type: 'outstanding'; readonly failures: readonly Failure[]; readonly review: readonly ReviewItem[] }
  /** A task's formatters have run. */
  | { readonly type: 'formatted'; readonly results: readonly CheckResult[] }
  | { readonly type: 'accepted'; readonly failures: readonly Failure[] };

export interface VerifyOrder {
  readonly checks: readonly Check[];
  /** Absent without checkpoints. */
  readonly span?: ChangeSet;
  /** Who wants it. All but a turn get every check in full. */
  readonly by: 'turn' | 'user' | 'task' | 'landing';
  /** Checks that came with the change, and may run. All that they find is new. */
  readonly added?: readonly Check[];
  /** The user asked while an agent was at work, or the agent did. */
  readonly midTurn?: boolean;
  readonly signal: AbortSignal;
  readonly goBack?: VerifyRequest['goBack'];
  readonly onProvisional?: VerifyRequest['onProvisional'];
}

export interface VerificationOptions {
  /** A person is at the screen, to see the checks run and to be told of a verdict that comes late. */
  readonly attended: boolean;
  /** What a change from one tree to another does against the user's own rules. */
  rules?(from: string, to: string): Promise<Failure[]>;
}

export interface VerifyResult {
  readonly verdict: Verdict;
  readonly fixed: readonly TrackedFailure[];
}

/** The checks that may run, or `undefined` if the user closed the question. `again` asks once more after a no. */
export type Approve = (checks: readonly Check[], signal: AbortSignal, again: boolean) => Promise<Check[] | undefined>;

/** How often the checks start over because files changed under them. */
const MAX_ATTEMPTS = 3;

const bare = (status: Verdict['status'], tree: string, note?: string): Verdict => ({
  status,
  tree,
  note,
  introduced: [],
  preexisting: [],
  results: [],
});

/** Runs the checks for a session, one verification at a time, and keeps the account of what they found. */
export class Verification {
  enabled: boolean;
  holdsFeedback = false;
  /** The latest verdict of this process. */
  last?: Verdict;
  readonly ledger: Ledger;
  readonly agentRuns: AgentRuns;
  readonly late = new LateVerdict();
  private readonly waiting: WaitingReview;
  private readonly accepted: AcceptedReview;
  private readonly verifier: Verifier;
  private readonly concurrentEdits: ConcurrentEdits;
  private readonly warmUp: WarmUp;
  private queue: Promise<unknown> = Promise.resolve();
  private orders = 0;
  private unwatch?: () => void;
  /** When the last verdict that this process knows of was given. */
  private lastTime?: number;

  constructor(
    readonly workspace: Workspace,
    readonly trees: Trees,
    private readonly emit: Emit<VerificationEvent>,
    private readonly approve: Approve,
    private readonly options: VerificationOptions,
  ) {
    this.enabled = workspace.settings.verify.enabled;
    this.ledger = new Ledger(workspace);
    this.waiting = new WaitingReview(workspace);
    this.accepted = new AcceptedReview(workspace);
    this.verifier = new Verifier(workspace, trees);
    this.concurrentEdits = new ConcurrentEdits(trees);
    this.warmUp = new WarmUp(this.verifier, this.concurrentEdits);
    this.agentRuns = new AgentRuns(this.verifier.parts, this.concurrentEdits);
  }

  /** Runs the approved checks ahead of a turn, so that its baseline is ready. */
  async prepare(): Promise<void> {
    const { workspace } = this;
    this.lastTime ??= readLast(workspace).time;
    this.unwatch ??= watchSharedState(workspace, () => void guarded(this.emit, 'verify', () => this.catchUp()));
    if (!this.last && this.failures.length + this.review.length > 0) this.announce();
    if (!this.enabled || !workspace.settings.verify.warm_baseline || this.orders > 0) return;
    await this.warmUp.start(this.detect().filter(readTrust(workspace)));
  }

  /** Takes over what another work tree with the same files knows of them. */
  borrowFrom(lender: Verification): Promise<void> {
    return borrowResults(lender.verifier.parts, this.verifier.parts, this.detect());
  }

  /** The files are about to change, so a baseline that is still being taken, or a suite that runs on, would be of no tree. */
  stopPreparing(): void {
    void this.warmUp.stop();
    this.late.cancel();
  }

  /** Keeps the packages and build output as they are now, for the baseline of the turn or task with this id. */
  noteStart(id: string): Promise<void> {
    return this.verifier.parts.surroundings.keep(id);
  }

  /** Whether packages that were installed at that start have been changed or removed since. */
  packagesChanged(id: string): Promise<boolean> {
    return this.verifier.packagesChanged(id);
  }

  /** Brings the account up to an undo, a redo or a return to a checkpoint. */
  restored(direction: 'undo' | 'redo' | 'return', turnId: string, paths: readonly string[], entryId?: string): void {
    this.late.cancel();
    this.ledger.restored(direction, turnId, paths, entryId);
    this.waiting.restored(direction, turnId);
    this.last = undefined;
    this.announce();
  }

  async dispose(): Promise<void> {
    this.unwatch?.();
    this.late.cancel();
    await Promise.all([this.warmUp.stop(), this.queue]);
    await this.verifier.dispose();
  }

  get outstanding(): TrackedFailure[] {
    return this.ledger.open;
  }

  get failures(): Failure[] {
    return this.outstanding.map(({ failure }) => failure);
  }

  /** What passes only because turns changed their checks, and waits for a person. */
  get review(): readonly ReviewItem[] {
    const { items } = this.waiting;
    return [
      ...items,
      ...this.accepted.asked.filter((asked) => !items.some(({ summary }) => summary === asked.summary)),
    ];
  }

  /** The review has gone back to the agent, so its next turn is held to the old checks again. */
  reviewSentBack(): void {
    this.waiting.reopen();
  }

  setEnabled(enabled: boolean): void {
    this.enabled = enabled;
    if (!enabled) this.stopPreparing();
    this.emit({ type: 'verify-enabled', enabled });
  }

  setHoldsFeedback(holds: boolean): void {
    this.holdsFeedback = holds;
    this.emit({ type: 'feedback-held', holds });
  }

  /** The project's checks as they are defined now. */
  detect(): Check[] {
    return findChecks(this.workspace);
  }

  /** Takes the outstanding failures and the review as expected. Neither makes a lesson, or counts from now on. */
  accept(): void {
    const { failures } = this;
    this.ledger.accept();
    this.accepted.accept(this.review);
    this.waiting.accept();
    const { verdict } = readLast(this.workspace);
    if (verdict?.status === 'review') {
      this.last = { ...verdict, status: 'passed', review: undefined, note: 'accepted after review' };
      this.lastTime = saveLast(this.workspace, this.last);
    }
    this.emit({ type: 'accepted', failures });
  }

  /** Takes one of the outstanding failures as expected. */
  acceptFailure(failure: Failure): void {
    const [known] = pair([failure], this.failures).values();
    this.ledger.revise((sighting) => sighting.failure === known && { state: 'accepted' });
    this.announce();
  }

  /** With a person there, a slow suite does not hold the turn up. The result is then `undefined`, and comes as an event. */
  async runForTurn(order: VerifyOrder & { readonly span: ChangeSet }): Promise<VerifyResult | undefined> {
    if (!this.options.attended || order.by !== 'turn') return this.run(order);
    const { tree } = order.span;
    const isEdited = async (): Promise<boolean> => (await this.concurrentEdits.since(tree)).edited;
    const late = this.late.open<VerifyResult>(tree, order.signal, isEdited);
    const work = this.run({
      ...order,
      signal: late.signal,
      goBack: async (introduced) => !late.detached && (await order.goBack?.(introduced)) === true,
      onProvisional: (note) => {
        this.emit({ type: 'verify-provisional', note });
        late.detach();
      },
    });
    work.catch((error) => late.detached && guarded(this.emit, 'verify', () => Promise.reject(error), late.signal));
    return late.race(work);
  }

  run(order: VerifyOrder): Promise<VerifyResult> {
    this.late.cancel();
    this.orders++;
    const checked = this.queue.then(() => this.runAlone(order)).finally(() => this.orders--);
    this.queue = checked.catch(() => {});
    return checked;
  }

  /** Checks `tree`, which is on disk. Only unchecked changes of the agent's can have brought new failures. */
  async runNow(tree: string | undefined, signal: AbortSignal, midTurn: boolean): Promise<VerifyResult> {
    const { unchecked } = this.ledger;
    const pending = tree && unchecked && (await follow(this.trees, unchecked, tree).catch(() => undefined));
    const span = pending || (tree ? { id: randomUUID(), turnId: '', base: tree, tree } : undefined);
    return this.run({ checks: this.detect(), span, by: 'user', midTurn, signal });
  }

  /** Checks in full what `change` does to the files, against the files as they are now. */
  async runOnChange(change: () => Promise<void>, signal: AbortSignal): Promise<Verdict> {
    const { trees, workspace } = this;
    const id = randomUUID();
    const checks = this.detect();
    const base = await trees.current();
    await this.noteStart(id);
    await change();
    const fresh = findChecksOrNone(workspace).filter(({ name }) => !checks.some((check) => check.name === name));
    const span = { id, turnId: id, base, tree: await trees.current() };
    return (await this.run({ checks, added: impliedApproval(workspace, fresh), span, by: 'landing', signal })).verdict;
  }

  /** Takes all that a run found as the baseline, and returns its verdict as it then stands. */
  takeAsBaseline(verdict: Verdict): Verdict {
    this.accept();
    const preexisting = [...verdict.preexisting, ...verdict.introduced];
    const status = verdict.status === 'failed' || verdict.status === 'review' ? 'passed' : verdict.status;
    const settled: Verdict = { ...verdict, status, strict: false, introduced: [], review: undefined, preexisting };
    this.lastTime = saveLast(this.workspace, settled);
    return settled;
  }

  /** Gives a verdict that took no run. */
  declare(status: Verdict['status'], tree: string, note: string): VerifyResult {
    const review = status === 'review' ? this.review : undefined;
    this.last = { ...bare(status, tree, note), introduced: status === 'failed' ? this.failures : [], review };
    this.emit({ type: 'verify-end', verdict: this.last });
    return { verdict: this.last, fixed: [] };
  }

  async format(checks: readonly Check[], base: string, signal: AbortSignal): Promise<void> {
    const results = await formatChanges(this.verifier.parts, checks, base, signal);
    if (results.length > 0) this.emit({ type: 'formatted', results });
  }

  /** Whether all that a span itself broke is tests that it added, and all from before is such tests too. */
  async onlyNewTests(span: ChangeSet, introduced: readonly Failure[]): Promise<boolean> {
    const { trees } = this;
    const wanted = this.outstanding.filter((each) => each.span.id !== span.id && each.silent);
    const own = without(
      introduced,
      wanted.map(({ failure }) => failure),
    );
    if (!own.some(({ kind }) => kind === 'test')) return false;
    const edits = await readEdits(trees, await deltaOf(trees, span.base, span.tree));
    return ofNewTests(own, edits).length === own.length;
  }

  private announce(): void {
    this.emit({ type: 'outstanding', failures: this.failures, review: this.review });
  }

  /** Takes in what another Reckoner in this tree has found, accepted or undone. */
  private catchUp(): void {
    const { verdict, time } = readLast(this.workspace);
    if (verdict && time !== this.lastTime && this.orders === 0) {
      this.lastTime = time;
      this.last = verdict;
      this.emit({ type: 'verdict-shared', verdict });
    }
    this.announce();
  }

  private tellOfAdvisory({ results }: Verdict): void {
    for (const { check, advisory } of results) {
      if (!advisory || !this.verifier.parts.results.isNewlyAdvisory(check)) continue;
      this.emit({ type: 'notice', level: 'warning', message: `${advisory}. Until it runs, it fails no turn.` });
    }
  }

  private async runAlone(order: VerifyOrder): Promise<VerifyResult> {
    const { workspace, emit } = this;
    const { span, by, signal } = order;
    await this.warmUp.stop();
    if (by === 'turn') this.accepted.withdraw();
    const commands = await this.approvedCommands(order);
    const checks = commands?.current;
    const unfixed = this.ledger.unfixed.length > 0 || commands?.retired.length || this.waiting.current;
    const idle = checks?.length === 0 && by !== 'task' && !unfixed && !order.added?.length;
    if (!commands || !checks || (idle && (!span || (await this.brokenRules(span)).length === 0))) {
      if (!checks && span) this.ledger.setUnchecked({ ...span, due: false });
      else this.ledger.dropUnchecked(span?.id);
      const note = order.checks.some(({ command }) => command) ? 'the checks are not approved' : NO_CHECKS;
      return this.declare('unchecked', span?.tree ?? '', note);
    }
    let checked: VerifyResult | undefined;
    emit({ type: 'verify-start' });
    try {
      if (span) checked = await this.untilUnchanged(order, commands, span);
      else checked = { verdict: verdictOnResults(await runChecks(workspace, checks, signal)), fixed: [] };
      if (by === 'user') checked = { ...checked, verdict: { ...checked.verdict, strict: true } };
      this.last = checked.verdict;
      this.lastTime = saveLast(workspace, checked.verdict);
      this.tellOfAdvisory(checked.verdict);
      return checked;
    } finally {
      emit({ type: 'verify-end', verdict: checked?.verdict });
    }
  }

  /** A command that the turn changed runs both ways, so both need approval. `undefined` if the user closed the question. */
  private async approvedCommands({ checks, span, by, signal }: VerifyOrder): Promise<Commands | undefined> {
    const changes = span && by !== 'user' ? await this.trees.changes(span.base, span.tree) : undefined;
    const known = this.waiting.current ? withRestored(this.workspace, checks) : checks;
    const { former, retired, current } = changes ? commandsAfter(this.workspace, known, changes) : unchanged(known);
    const approved = await this.approve([...new Set([...former, ...current])], signal, by === 'user');
    const allowed = (some: readonly Check[]): Check[] => some.filter((check) => approved?.includes(check));
    return approved && { former: allowed(former), retired: allowed(retired), current: allowed(current) };
  }

  /** A breach that an earlier span left is on no line of this one, so its file is judged from where that span began. */
  private async rulesStillBroken(span: ChangeSet): Promise<Failure[]> {
    const keyOf = ({ check, code, file }: Failure): string => [check, code, file].join('\n');
    const since = new Map(this.outstanding.toReversed().map(({ failure, span: { base } }) => [keyOf(failure), base]));
    const found = await Promise.all(
      [...new Set([span.base, ...since.values()])].map(async (base) =>
        (await this.brokenRules({ ...span, base })).filter((each) => (since.get(keyOf(each)) ?? span.base) === base),
      ),
    );
    return found.flat();
  }

  private async brokenRules({ base, tree }: ChangeSet): Promise<Failure[]> {
    return (await this.options.rules?.(base, tree)) ?? [];
  }

  /** A verdict is dropped if files changed or failures were accepted meanwhile, and the checks run again. */
  private async untilUnchanged(
    { by, signal, goBack, onProvisional, midTurn = false, checks: defined, added }: VerifyOrder,
    commands: Commands,
    from: ChangeSet,
  ): Promise<VerifyResult> {
    const { workspace, emit } = this;
    const checks = commands.current;
    let span = from;
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const request: VerifyRequest = {
        ...scopeOf(workspace, this.ledger, span, checks, by === 'task', added),
        whole: by !== 'turn',
        signal,
        // What a changed command finds may be for review, and then no fix round follows.
        goBack: commands.retired.length > 0 ? undefined : goBack,
        onProvisional,
        declined: defined.filter(({ name }) => !commands.former.some((check) => check.name === name)),
        brokenRules: await this.rulesStillBroken(span),
        ranAlready: (check) => this.agentRuns.resultOf(check, span.tree),
        onProgress: this.options.attended ? (rows) => emit({ type: 'verify-progress', checks: rows }) : undefined,
        onFailure: (failure) => emit({ type: 'verify-failure', failure }),
      };
      const plain = await this.verifier.verify(request);
      const { verdict, waiting } = await reviewVerdict(plain, {
        trial: openTrial(workspace, this.verifier.parts, signal),
        span,
        commands,
        sightings: this.ledger.sightings,
        waiting: this.waiting.current,
        asked: by === 'user',
        midTurn,
      });
      const { now, still } = await this.concurrentEdits.since(span.tree, { learn: true });
      signal.throwIfAborted();
      if (still) await this.verifier.remember(plain, request, [span.tree, now]);
      if (still && signatureOf(this.ledger.unfixed) === signatureOf(request.outstanding)) {
        this.waiting.save(waiting);
        return { verdict, fixed: this.ledger.settle(verdict, span) };
      }
      span = by === 'task' ? { ...span, tree: now } : await follow(this.trees, span, now);
    }
    return { verdict: bare('unknown', span.tree, 'files kept changing while the checks ran'), fixed: [] };
  }
}
