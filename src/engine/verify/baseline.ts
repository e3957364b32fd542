import type { Check } from '../languages/check.ts';
import { moved, without } from './compare.ts';
import { TEST_FILE } from './paths.ts';
import type { Results } from './results.ts';
import type { Runner } from './runner.ts';
import { acceptedBy, narrowed } from './select.ts';
import { type Delta, deltaOf, type Trees } from './trees.ts';
import type { CheckResult, Failure } from './types.ts';

/** An earlier tree whose failures are not the turn's. */
export interface Base {
  readonly tree: string;
  /** Failures in it that an earlier turn introduced, and that therefore still count as new. */
  readonly outstanding: readonly Failure[];
}

export interface VerifyTools {
  readonly runner: Runner;
  readonly results: Results;
  readonly trees: Trees;
}

/** A test may fail on a copy for want of what the copy lacks. That does not excuse another failure of it. */
const LACKING = /ENOENT|no such file|not a git repository|cannot find module|no module named|Command failed: git/i;

const readable = (result: CheckResult): CheckResult | undefined =>
  result.failures.some(({ opaque }) => opaque) ? undefined : result;

/** What checks say of earlier trees, for one verification of `tree`. What is not known is run on a scratch copy. */
export class Baselines {
  private readonly deltas = new Map<string, Promise<Delta>>();
  private readonly copies = new Map<string, Promise<string>>();

  constructor(
    private readonly parts: VerifyTools,
    readonly tree: string,
    private readonly signal: AbortSignal,
  ) {}

  delta(from: string): Promise<Delta> {
    const delta = this.deltas.get(from) ?? deltaOf(this.parts.trees, from, this.tree);
    this.deltas.set(from, delta);
    return delta;
  }

  /** `undefined` if the check cannot be run on that tree, or its output there cannot be read. */
  async resultAt(check: Check, tree: string, paths?: readonly string[]): Promise<CheckResult | undefined> {
    const { runner, results } = this.parts;
    let result = results.find(check, tree, paths);
    if (!result) {
      result = await runner.run(check, { copy: await this.copy(tree), paths, signal: this.signal });
      results.keep([result], [tree]);
    }
    return readable(result);
  }

  /** The failures of `result` that `base` does not account for; `undefined` if there is no telling. */
  async unexplained(result: CheckResult, base: Base): Promise<Failure[] | undefined> {
    const { check, failures } = result;
    const { added, renames } = await this.delta(base.tree);
    const candidates = failures.filter(({ file }) => !file || !added.has(file));
    if (candidates.length === 0) return [...failures];
    const files = candidates.map(({ file = '' }) => renames.get(file) ?? file);
    const narrows =
      result.paths &&
      acceptedBy(check, files).length === files.length &&
      files.every((file) => file && (check.kind !== 'test' || TEST_FILE.test(file)));
    const paths = narrows ? narrowed(check, files) : undefined;
    const before = base.tree === this.tree ? readable(result) : await this.resultAt(check, base.tree, paths);
    const messages = new Set(failures.map(({ message }) => message));
    const known = before?.failures.filter(
      ({ kind, code, message }) => kind !== 'test' || !code || messages.has(message) || !LACKING.test(message),
    );
    return known && without(failures, without(moved(known, renames), base.outstanding));
  }

  async dispose(): Promise<void> {
    for (const copy of await Promise.allSettled(this.copies.values())) {
      if (copy.status === 'fulfilled') this.parts.runner.scratch.discard(copy.value);
    }
  }

  private copy(tree: string): Promise<string> {
    const { runner, trees } = this.parts;
    const copy = this.copies.get(tree) ?? runner.scratch.copy(trees, tree);
    this.copies.set(tree, copy);
    return copy;
  }
}
