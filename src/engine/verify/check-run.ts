import type { Check } from '../languages/check.ts';
import type { Baselines, VerifyTools } from './baseline.ts';
import { isBlank, without } from './compare.ts';
import { withoutFlaky } from './flaky.ts';
import { clean, type Grounds, type Judged, judge } from './judge.ts';
import { Progress } from './progress.ts';
import type { VerifyRequest } from './request.ts';
import type { Part } from './results.ts';
import { allEnded } from './runner.ts';
import { acceptedBy, liesBeside, narrowed, related } from './select.ts';
import type { CheckResult, Failure } from './types.ts';
import { needsOwnRun } from './unbuilt.ts';

/** A narrowed run adds its start-up to a sound turn, so it goes first only for a check that takes longer than this. */
const SLOW_MS = 10_000;

/** Once a fix round is sure to follow, slower checks get this share of the suite's budget to add to it. */
const GRACE_SHARE = 1 / 6;

const notRun = (check: Check): Judged => clean({ check, status: 'empty', failures: [], durationMs: 0, paths: [] });

/** Takes what the user has accepted as old. */
export function excused(judged: Judged, { accepted }: VerifyRequest): Judged {
  const introduced = without(judged.introduced, accepted);
  return { ...judged, introduced, preexisting: [...judged.preexisting, ...without(judged.introduced, introduced)] };
}

/** One run of the checks that are due on one tree. */
export class CheckRun {
  private readonly progress: Progress;
  /** Stops the checks that a fix round need not wait for. They run in the next round. */
  private readonly impatience = new AbortController();
  private readonly budgetMs: number;
  private readonly timers: NodeJS.Timeout[] = [];
  /** The checks that are running in full, or whose related tests are. */
  private readonly pending = new Map<Check, 'whole' | 'related'>();
  private readonly latest = new Map<Check, Judged>();
  private overBudget = false;

  constructor(
    private readonly parts: VerifyTools,
    private readonly request: VerifyRequest,
    private readonly baselines: Baselines,
    private readonly checks: readonly Check[],
    private readonly changed: readonly string[],
  ) {
    this.progress = new Progress(checks, request.onProgress);
    this.budgetMs = parts.runner.workspace.settings.verify.suite_budget_seconds * 1000;
  }

  /** A slow check runs for the changed files first. The whole of it follows, unless a fix round is sure to. */
  async judgeAll(): Promise<Judged[]> {
    const { checks, request } = this;
    for (const check of checks) this.pending.set(check, 'related');
    this.timers.push(
      setTimeout(() => {
        this.overBudget = true;
        this.offerProvisional();
      }, this.budgetMs),
    );
    try {
      const first = await allEnded(checks.map((check) => this.patiently(notRun(check), () => this.first(check))));
      const early = first.flatMap(({ introduced }) => introduced);
      if (this.impatience.signal.aborted || (early.length > 0 && (await request.goBack?.(early)))) return first;
      // A file's formatting depends on no other file, so a formatter's narrow run is all there is to know.
      const partial = first.filter(({ result }) => result.paths && result.check.kind !== 'format');
      for (const { result } of partial) this.pending.set(result.check, 'whole');
      this.offerProvisional();
      return await allEnded(
        first.map(async (each) => (partial.includes(each) ? this.patiently(each, () => this.widen(each)) : each)),
      );
    } finally {
      this.timers.forEach(clearTimeout);
      this.progress.dispose();
    }
  }

  /** `fallback` stands for work that was stopped for a fix round. */
  private async patiently(fallback: Judged, work: () => Promise<Judged>): Promise<Judged> {
    const { request, impatience } = this;
    const judged = await work().catch((error) => {
      if (impatience.signal.aborted && !request.signal.aborted && !this.isNeeded(fallback.result.check))
        return fallback;
      throw error;
    });
    const { result, introduced } = judged;
    this.progress.ended(result, introduced.length > 0);
    this.latest.set(result.check, judged);
    this.pending.delete(result.check);
    if (!request.whole && introduced.length > 0 && (await request.goBack?.(introduced))) {
      this.timers.push(setTimeout(() => impatience.abort(), this.budgetMs * GRACE_SHARE));
    }
    this.offerProvisional();
    return judged;
  }

  /** Says so when nothing new has failed, and all that is left is suites that are too slow to wait for. */
  private offerProvisional(): void {
    const isSlowSuite = ([check, scope]: [Check, string]): boolean =>
      check.kind === 'test' && scope === 'whole' && (this.overBudget || this.durationOf(check) > this.budgetMs);
    const known = [...this.latest.values()];
    if (this.pending.size === 0 || ![...this.pending].every(isSlowSuite)) return;
    if (known.some(({ introduced }) => introduced.length > 0)) return;
    const passed = known.some(
      ({ result }) => result.check.kind === 'test' && result.paths && result.status !== 'empty',
    );
    this.request.onProvisional?.(passed ? 'related tests pass' : 'nothing fails yet');
  }

  private durationOf(check: Check): number {
    return this.parts.results.durationOf(check) ?? 0;
  }

  private unfixedOf({ name }: Check): Failure[] {
    return this.request.outstanding.filter(({ check }) => check === name);
  }

  private isNeeded(check: Check): boolean {
    return this.request.whole || this.unfixedOf(check).length > 0;
  }

  private async first(check: Check): Promise<Judged> {
    // What the agent saw pass does not show that a test which failed has run again.
    const mustRun = this.isNeeded(check) || needsOwnRun(check, this.changed);
    const reused = mustRun ? undefined : await this.request.ranAlready?.(check);
    if (reused) return clean(reused);
    const paths = this.request.whole ? undefined : await this.pathsFor(check);
    if (paths?.length === 0) return notRun(check);
    if (paths) {
      const result = await this.run(check, { paths });
      // The narrow form is Reckoner's own, so its failure to run says nothing of the project.
      if (result.timedOut || !result.failures.some(isBlank)) return this.assess(result, this.request.outstanding);
    }
    this.pending.set(check, 'whole');
    this.offerProvisional();
    return this.assess(await this.run(check, {}), this.request.outstanding);
  }

  /** `undefined` when the whole check goes first. */
  private async pathsFor(check: Check): Promise<string[] | undefined> {
    const slow = this.durationOf(check) > Math.min(SLOW_MS, this.budgetMs);
    if (!check.narrow || (!slow && check.kind !== 'format')) return undefined;
    const unfixed = this.unfixedOf(check).map(({ file = '' }) => file);
    if (unfixed.includes('') || acceptedBy(check, unfixed).length < unfixed.length) return undefined;
    const paths = await related(check, [...this.changed, ...unfixed], this.parts.runner.workspace);
    return narrowed(check, unfixed)?.every((path) => paths?.includes(path)) ? paths : undefined;
  }

  private async widen(narrow: Judged): Promise<Judged> {
    const { outstanding } = this.request;
    const confirmed = [...outstanding, ...without(narrow.introduced, outstanding)];
    const wide = await this.assess(await this.run(narrow.result.check, {}), confirmed);
    return { ...wide, flaky: [...wide.flaky, ...without(narrow.flaky, wide.flaky)] };
  }

  /** `confirmed` are failures that are known to be new, and not flaky. */
  private async assess(result: CheckResult, confirmed: readonly Failure[]): Promise<Judged> {
    const { request, baselines } = this;
    const { check, status, ran } = result;
    if (result.failures.length > 0) this.progress.comparing(check);
    const bases = request.newChecks.includes(check) ? [] : request.bases;
    const grounds: Grounds = { baselines, bases, outstanding: request.outstanding, signal: request.signal };
    const judged = excused(await judge(result, grounds), request);
    const fresh = without(judged.introduced, confirmed);
    if (judged.introduced[0]) request.onFailure(fresh[0] ?? judged.introduced[0]);
    if (check.kind !== 'test' || status !== 'failed' || ran === 0 || fresh.length === 0) return judged;
    return withoutFlaky(judged, fresh, {
      run: (part) => this.run(check, part, true),
      judgeWhole: async () => excused(await judge(result, { ...grounds, whole: true }), request),
      settled: baselines.hasRunWhole(check) && fresh.some(({ file }) => file && liesBeside(file, this.changed)),
    });
  }

  private async run(check: Check, part: Part, again = false): Promise<CheckResult> {
    const { request, baselines, progress, parts } = this;
    const result = await parts.runner.run(check, {
      ...part,
      signal:
        this.isNeeded(check) || again ? request.signal : AbortSignal.any([request.signal, this.impatience.signal]),
      copy: check.writes ? await baselines.copy(request.tree) : undefined,
      builds: baselines.builds,
      onStart: () => again || progress.started(check, part.paths !== undefined),
      onOutput: (chunk) => progress.printed(check, chunk),
    });
    parts.results.timed(result);
    return result;
  }
}
