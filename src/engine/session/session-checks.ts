import type { Check } from '../languages/check.ts';
import { guarded } from '../platform/notices.ts';
import { TASK_START } from '../verify/surroundings.ts';
import type { Failure, ReviewItem, Verdict } from '../verify/types.ts';
import type { Parts } from './parts.ts';
import { learnFrom } from './parts.ts';
import type { Places } from './places.ts';
import type { SessionHistory } from './session-history.ts';

/** A session's checks and what they have found, in whichever work tree its agent is. */
export class SessionChecks {
  /** Cancels the checks that the user asked for. */
  private asked = new AbortController();

  constructor(
    private readonly places: Places,
    private readonly history: SessionHistory,
    private readonly closing: AbortSignal,
  ) {}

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

  isOutdated(verdict: Verdict): Promise<boolean> {
    return this.parts.verification.isOutdated(verdict);
  }

  /** The failures that turns introduced, and that nobody has fixed, accepted or undone. */
  outstanding(): Failure[] {
    return this.parts.verification.failures;
  }

  /** What passes only because turns changed their checks, until it is accepted, fixed or undone. */
  review(): readonly ReviewItem[] {
    return this.parts.verification.review;
  }

  /** Runs every check on the files as they are, outside any turn. With `asBaseline`, what fails is then accepted. */
  async verify({ asBaseline = false } = {}): Promise<Verdict> {
    const { history, verification, learning } = this.parts;
    if (this.asked.signal.aborted) this.asked = new AbortController();
    const signal = AbortSignal.any([this.asked.signal, this.closing]);
    const snapshot = await history.snapshot().catch(() => undefined);
    const result = await verification.runNow(snapshot?.tree, signal, this.history.anyTurnRuns);
    await learnFrom(this.parts, result);
    await guarded(this.parts.emit, 'checkpoints', () => this.history.keepGreen(result.verdict));
    if (!asBaseline || result.verdict.results.length === 0) return result.verdict;
    learning.accepted();
    return verification.takeAsBaseline(result.verdict);
  }

  /** Takes over the baseline of a session whose work tree has the same files and packages. */
  borrowBaseline(lender: SessionChecks): Promise<void> {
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

  /** Stops a `verify` that is under way. */
  interrupt(): void {
    this.asked.abort();
  }

  private get parts(): Parts {
    return this.places.here;
  }
}
