import { randomUUID } from 'node:crypto';
import type { Check } from '../languages/check.ts';
import { type Emit, guarded } from '../platform/notices.ts';
import type { Workspace } from '../platform/workspace.ts';
import { AgentRuns } from './agent-runs.ts';
import { impliedApproval } from './approval.ts';
import { verifyUntilUnchanged } from './attempts.ts';
import { borrowResults } from './borrowed.ts';
import type { FindBreaches } from './broken-rules.ts';
import { rulesStillBroken } from './broken-rules.ts';
import { pair, without } from './compare.ts';
import { ConcurrentEdits } from './concurrent-edits.ts';
import { findChecks, findChecksOrNone } from './detect.ts';
import { ofNewTests, readEdits } from './edits.ts';
import type { VerificationEvent } from './events.ts';
import { formatChanges } from './format.ts';
import { verdictOnResults } from './judge.ts';
import { readLast, saveLast } from './last.ts';
import { LateVerdict } from './late-verdict.ts';
import { type ChangeSet, follow, Ledger, type TrackedFailure } from './ledger.ts';
import type { Approve, VerifyOrder, VerifyResult } from './order.ts';
import { commandsToRun } from './order.ts';
import { AcceptedReview } from './review/accepted.ts';
import { WaitingReview } from './review/waiting.ts';
import { watchSharedState } from './shared-state.ts';
import { runChecks } from './standalone.ts';
import type { Trees } from './trees.ts';
import { deltaOf } from './trees.ts';
import { readTrust } from './trust.ts';
import type { Failure, ReviewItem, Verdict } from './types.ts';
import { bareVerdict } from './verdict.ts';
import { NO_CHECKS, Verifier } from './verifier.ts';
import { WarmUp } from './warm-up.ts';

export interface VerificationOptions {
  /** A person is at the screen, to see the checks run and to be told of a verdict that comes late. */
  readonly attended: boolean;
  readonly rules?: FindBreaches;
}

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

  /** Runs the approved checks ahead of a turn, so that its baseline is ready. A test may write, so not if `readOnly`. */
  async prepare({ readOnly }: { readonly readOnly: boolean }): Promise<void> {
    const { workspace } = this;
    this.lastTime ??= readLast(workspace).time;
    this.unwatch ??= watchSharedState(workspace, () => void guarded(this.emit, 'verify', () => this.catchUp()));
    if (!this.last && this.failures.length + this.review.length > 0) this.announce();
    if (readOnly || !this.enabled || !workspace.settings.verify.warm_baseline || this.orders > 0) return;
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

  /** Whether anyone has changed the files since this verdict. Where no checkpoint can be taken, there is no telling. */
  async isOutdated({ tree }: Verdict): Promise<boolean> {
    if (!tree || tree === (await this.trees.current().catch(() => tree))) return false;
    // The store may have dropped a tree that is no longer on disk.
    const since = await this.concurrentEdits.since(tree).catch(() => undefined);
    return !since?.still;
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
    this.last = { ...bareVerdict(status, tree, note), introduced: status === 'failed' ? this.failures : [], review };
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
    const { workspace, trees, approve, emit, verifier, ledger, waiting, agentRuns, concurrentEdits, options } = this;
    const { span, by, signal } = order;
    await this.warmUp.stop();
    if (by === 'turn') this.accepted.withdraw();
    const commands = await commandsToRun(order, { workspace, trees, approve }, waiting.current !== undefined);
    const checks = commands?.current;
    const unfixed = ledger.unfixed.length > 0 || commands?.retired.length || waiting.current;
    const idle = checks?.length === 0 && by !== 'task' && !unfixed && !order.added?.length;
    if (!commands || !checks || (idle && (!span || (await rulesStillBroken(options.rules, span, [])).length === 0))) {
      if (!checks && span) ledger.setUnchecked({ ...span, due: false });
      else ledger.dropUnchecked(span?.id);
      const note = order.checks.some(({ command }) => command) ? 'the checks are not approved' : NO_CHECKS;
      return this.declare('unchecked', span?.tree ?? '', note);
    }
    let checked: VerifyResult | undefined;
    emit({ type: 'verify-start' });
    try {
      const tools = { ...options, workspace, emit, verifier, ledger, waiting, agentRuns, concurrentEdits };
      if (span) checked = await verifyUntilUnchanged(tools, order, commands, span);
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
}
