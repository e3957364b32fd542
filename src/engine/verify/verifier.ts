import type { Check } from '../languages/check.ts';
import type { Workspace } from '../platform/workspace.ts';
import { Baselines, type VerifyTools } from './baseline.ts';
import { judgeFileSizes, judgeWeakenings } from './built-in.ts';
import { without } from './compare.ts';
import { clean, type Grounds, type Judged, judge, verdictOf } from './judge.ts';
import type { VerifyRequest } from './request.ts';
import { Results } from './results.ts';
import { allEnded, Runner } from './runner.ts';
import { acceptedBy, affects, narrowed, related } from './select.ts';
import type { Trees } from './trees.ts';
import type { CheckResult, Failure, Verdict } from './types.ts';

/** A check that is done in this time gains nothing from a narrowed run before it. */
const QUICK_MS = 1500;

/** Once a fix round is sure to follow, slower checks get this share of the suite's budget to add to it. */
const GRACE_SHARE = 1 / 6;

export const NO_CHECKS = 'no checks to run';

const isUnfixed = ({ name }: Check, { outstanding }: VerifyRequest): boolean =>
  outstanding.some(({ check }) => check === name);

const notRun = (check: Check): Judged => clean({ check, status: 'empty', failures: [], durationMs: 0, paths: [] });

function excused(judged: Judged, { accepted }: VerifyRequest): Judged {
  const introduced = without(judged.introduced, accepted);
  return { ...judged, introduced, preexisting: [...judged.preexisting, ...without(judged.introduced, introduced)] };
}

/** Runs checks, and tells new failures from old ones. */
export class Verifier {
  readonly parts: VerifyTools;

  constructor(
    private readonly workspace: Workspace,
    trees: Trees,
  ) {
    this.parts = { runner: new Runner(workspace), results: new Results(workspace), trees };
  }

  /** The quick form of each affected check runs first. The whole of each follows, unless a fix round is sure to. */
  async verify(request: VerifyRequest): Promise<Verdict> {
    const { checks, tree, bases, outstanding, whole, signal } = request;
    const baselines = new Baselines(this.parts, tree, signal);
    const grounds: Grounds = { baselines, bases, outstanding, signal };
    try {
      const delta = await baselines.delta(bases[0].tree);
      const changed = delta.changes.map(({ path }) => path);
      const due = checks.filter(
        (check) => check.command && (whole || isUnfixed(check, request) || affects(changed, check)),
      );

      const first = await this.firstOfEach(due, changed, request, grounds);
      let { judged } = first;
      const early = judged.flatMap(({ introduced }) => introduced);
      if (!first.cutShort && (early.length === 0 || !(await request.goBack?.(early)))) {
        judged = await allEnded(judged.map((each) => this.widen(each, request, grounds)));
      }
      const sizes = judgeFileSizes(this.workspace, this.parts.trees, delta, request);
      const weakenings = judgeWeakenings(this.workspace, this.parts.trees, baselines, request, judged);
      await allEnded<unknown>([sizes, weakenings]);
      signal.throwIfAborted();
      const { weakened, remarks } = await weakenings;
      const builtIn = [...(await sizes), ...weakened].map((each) => excused(each, request));
      const verdict = verdictOf(tree, judged, builtIn, remarks);
      return checks.length === 0 && verdict.status === 'unchecked' ? { ...verdict, note: NO_CHECKS } : verdict;
    } finally {
      await baselines.dispose();
    }
  }

  /** Keeps a verdict's results as the baseline of `trees`, once it is known that the files stood still. */
  remember({ results }: Verdict, { checks, bases }: VerifyRequest, trees: readonly string[]): void {
    const ran = results.filter(({ check }) => check.command);
    const spared = checks.filter((check) => !ran.some((result) => result.check === check));
    this.parts.results.keep(ran, trees);
    this.parts.results.carry(spared, bases[0].tree, trees);
  }

  get budgetMs(): number {
    return this.workspace.settings.verify.suite_budget_seconds * 1000;
  }

  dispose(): Promise<void> {
    return this.parts.runner.dispose();
  }

  /** A check that is cut short runs in the next round. One with failures outstanding never is. */
  private async firstOfEach(
    checks: readonly Check[],
    changed: string[],
    request: VerifyRequest,
    grounds: Grounds,
  ): Promise<{ judged: Judged[]; cutShort: boolean }> {
    const impatience = new AbortController();
    let grace: NodeJS.Timeout | undefined;
    const run = async (check: Check): Promise<Judged> => {
      const needed = request.whole || isUnfixed(check, request);
      const signal = needed ? request.signal : AbortSignal.any([request.signal, impatience.signal]);
      try {
        const judged = await this.first(check, changed, { ...request, signal }, grounds);
        if (!grace && !request.whole && judged.introduced.length > 0 && (await request.goBack?.(judged.introduced))) {
          grace ??= setTimeout(() => impatience.abort(), this.budgetMs * GRACE_SHARE);
        }
        return judged;
      } catch (error) {
        if (signal.aborted && !request.signal.aborted) return notRun(check);
        throw error;
      }
    };
    const judged = await allEnded(checks.map(run)).finally(() => clearTimeout(grace));
    return { judged, cutShort: impatience.signal.aborted };
  }

  private async first(check: Check, changed: string[], request: VerifyRequest, grounds: Grounds): Promise<Judged> {
    const paths = request.whole ? undefined : await this.pathsFor(check, changed, request.outstanding);
    if (paths?.length === 0) return notRun(check);
    let result = await this.run(check, request.signal, paths);
    // The narrow form is Reckoner's own, so its failure to run says nothing of the project.
    if (paths && !result.timedOut && result.failures.some(({ opaque }) => opaque)) {
      result = await this.run(check, request.signal);
    }
    return this.assess(result, request, grounds);
  }

  /** `undefined` when only a whole run will do. */
  private async pathsFor(
    check: Check,
    changed: string[],
    outstanding: readonly Failure[],
  ): Promise<string[] | undefined> {
    const quick = (this.parts.results.durationOf(check) ?? Infinity) < Math.min(QUICK_MS, this.budgetMs);
    if (!check.narrow || (quick && check.kind !== 'format')) return undefined;
    const unfixed = outstanding.filter((failure) => failure.check === check.name).map(({ file = '' }) => file);
    if (unfixed.includes('') || acceptedBy(check, unfixed).length < unfixed.length) return undefined;
    const paths = await related(check, [...changed, ...unfixed], this.workspace);
    return narrowed(check, unfixed)?.every((path) => paths?.includes(path)) ? paths : undefined;
  }

  /** A file's formatting depends on no other file, so a formatter's narrow run is all there is to know. */
  private async widen(narrow: Judged, request: VerifyRequest, grounds: Grounds): Promise<Judged> {
    const { check, paths } = narrow.result;
    if (!paths || check.kind === 'format') return narrow;
    if ((this.parts.results.durationOf(check) ?? 0) > this.budgetMs) return narrow;
    const result = await this.run(check, request.signal, undefined, this.budgetMs);
    if (result.timedOut) return narrow;
    const confirmed = [...request.outstanding, ...without(narrow.introduced, request.outstanding)];
    const wide = await this.assess(result, { ...request, outstanding: confirmed }, grounds);
    return { ...wide, flaky: [...wide.flaky, ...without(narrow.flaky, wide.flaky)] };
  }

  /** A test that newly fails is run again, in the same company, since other tests may be the cause. */
  private async assess(result: CheckResult, request: VerifyRequest, grounds: Grounds): Promise<Judged> {
    const { check, paths, status, ran } = result;
    const bases = request.newChecks.includes(check) ? [] : grounds.bases;
    const judged = excused(await judge(result, { ...grounds, bases }), request);
    const fresh = without(judged.introduced, request.outstanding);
    if (judged.introduced[0]) request.onFailure(fresh[0] ?? judged.introduced[0]);
    if (check.kind !== 'test' || status !== 'failed' || ran === 0 || fresh.length === 0) return judged;

    const again = await this.run(check, request.signal, paths);
    if (again.status !== 'passed' && again.failures.every(({ opaque }) => opaque)) return judged;
    const flaky = new Set(without(fresh, again.failures));
    const failures = result.failures.filter((failure) => !flaky.has(failure));
    return {
      ...judged,
      result: { ...result, failures, status: failures.length > 0 ? 'failed' : 'passed' },
      introduced: judged.introduced.filter((failure) => !flaky.has(failure)),
      flaky: [...flaky],
    };
  }

  private async run(
    check: Check,
    signal: AbortSignal,
    paths?: readonly string[],
    budgetMs?: number,
  ): Promise<CheckResult> {
    const result = await this.parts.runner.run(check, { signal, paths, budgetMs });
    this.parts.results.timed(result);
    return result;
  }
}
