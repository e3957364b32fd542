import { resolve } from 'node:path';
import type { Check } from '../languages/check.ts';
import { rerunArguments } from '../languages/rerun.ts';
import { readText } from '../platform/files.ts';
import { borrowedState } from './borrowed.ts';
import { isBlank, isUnread, moved, pair, without } from './compare.ts';
import { titleOf } from './edits.ts';
import { restoreFolders } from './past-folders.ts';
import { TEST_FILE } from './paths.ts';
import type { Part, Results } from './results.ts';
import type { Builds, Runner } from './runner.ts';
import { acceptedBy, narrowed } from './select.ts';
import { type Start, type Surroundings, stateOf } from './surroundings.ts';
import { type Delta, deltaOf, type Trees } from './trees.ts';
import type { CheckResult, Failure } from './types.ts';

/** An earlier tree whose failures are not the turn's. */
export interface Base {
  readonly tree: string;
  /** Names the packages and build output of that time. */
  readonly start: string;
  /** Failures in it that an earlier turn introduced, and that therefore still count as new. */
  readonly outstanding: readonly Failure[];
}

export interface VerifyTools {
  readonly runner: Runner;
  readonly results: Results;
  readonly trees: Trees;
  readonly surroundings: Surroundings;
}

/** A result's failures, but for those that a base is sure to have had. */
export interface Comparison {
  readonly fresh: readonly Failure[];
  /** The base may have had them. */
  readonly unsure: readonly Failure[];
}

/** A test may fail on a copy for want of what the copy lacks. That does not excuse another failure of it. */
const LACKING = /ENOENT|no such file|not a git repository|cannot find module|no module named|Command failed: git/i;

const readable = (result: CheckResult): CheckResult | undefined => (result.failures.some(isBlank) ? undefined : result);

/** The least of a check that shows whether these fail. Empty if it cannot be divided. */
export function partFor(check: Check, failures: readonly Failure[]): Part {
  if (failures.some(({ opaque }) => opaque)) return {};
  const tests = rerunArguments(check, failures);
  if (tests) return { tests };
  const files = failures.map(({ file = '' }) => file);
  const divides =
    acceptedBy(check, files).length === files.length &&
    files.every((file) => file && (check.kind !== 'test' || TEST_FILE.test(file)));
  const paths = divides ? narrowed(check, files) : undefined;
  return paths?.length ? { paths } : {};
}

export const isWhole = ({ paths, tests }: Part): boolean => !paths && !tests;

/** What checks say of earlier trees, for one verification of `tree`. What is not known is run on a scratch copy. */
export class Baselines {
  /** For the project and its copies alike. */
  readonly builds: Builds = new Map();
  private readonly deltas = new Map<string, Promise<Delta>>();
  private readonly copies = new Map<string, Promise<string>>();
  /** The trees whose copies lack packages or build output of their time. */
  private readonly inexact = new Set<string>();
  /** The checks that had to run in full on a copy. */
  private readonly ranWhole = new Set<Check>();

  constructor(
    private readonly parts: VerifyTools,
    readonly tree: string,
    private readonly signal: AbortSignal,
    private readonly bases: readonly Base[] = [],
  ) {}

  delta(from: string): Promise<Delta> {
    const delta = this.deltas.get(from) ?? deltaOf(this.parts.trees, from, this.tree);
    this.deltas.set(from, delta);
    return delta;
  }

  /** The name under which results of an earlier tree are kept. */
  async stateOf(tree: string): Promise<string> {
    return stateOf(tree, this.startOf(tree)?.folders ?? (await this.parts.surroundings.now()));
  }

  /** `undefined` if the check cannot be run on that tree, or its output there cannot be read. */
  async resultAt(check: Check, tree: string, part: Part = {}): Promise<CheckResult | undefined> {
    return readable((await this.findOrRun(check, tree, part)).result);
  }

  hasRunWhole(check: Check): boolean {
    return this.ranWhole.has(check);
  }

  /** `undefined` if there is no telling. Only what failed is run on the base, unless `whole` is set. */
  async compare(result: CheckResult, base: Base, whole = false): Promise<Comparison | undefined> {
    const { check, failures } = result;
    const { renames } = await this.delta(base.tree);
    const candidates = await this.possiblyOld(failures, base.tree);
    if (candidates.length === 0 && (!check.guessed || check.kind === 'test')) return { fresh: failures, unsure: [] };

    const borrowed = this.parts.results.find(check, borrowedState(await this.stateOf(base.tree)));
    const isOld =
      borrowed && readable(borrowed) && without(failures, without(borrowed.failures, base.outstanding)).length === 0;
    if (isOld && !failures.some(isUnread)) return { fresh: [], unsure: [] };

    const asThen = candidates.map((each) => ({ ...each, file: renames.get(each.file ?? '') ?? each.file }));
    // Where a test ended the run, those that ran before it may be the cause. Errors of the build have no such order.
    const crashed = result.finished === false && result.ran !== 0 && asThen.some(({ suite, code }) => suite || code);
    const part = whole || crashed ? {} : partFor(check, asThen);
    const found = base.tree === this.tree ? { result, exact: true } : await this.findOrRun(check, base.tree, part);
    const before = readable(found.result);
    const messages = new Set(failures.map(({ message }) => message));
    const had = moved(before?.failures ?? [], renames);
    // On its own, a test may fail for want of those that run before it. It then fails in another way.
    const differs = [...pair(failures, had)].some(([now, then]) => now.message !== then.message);
    if (!isWhole(found.result) && (!before || differs)) return this.compare(result, base, true);
    if (!before) return undefined;

    const known = had.filter(
      ({ kind, code, message }) => kind !== 'test' || !code || messages.has(message) || !LACKING.test(message),
    );
    const unexplained = without(failures, without(known, base.outstanding));
    const unsure = [
      ...(had.some(isUnread) ? unexplained.filter(isUnread) : []),
      ...(found.exact ? [] : without(failures, unexplained)),
    ];
    return { fresh: unexplained.filter((failure) => !unsure.includes(failure)), unsure };
  }

  /** A copy of `tree`, which lasts as long as this verification. */
  copy(tree: string): Promise<string> {
    const { runner, trees, surroundings } = this.parts;
    const start = this.startOf(tree);
    const restore = async (copy: string): Promise<ReadonlySet<string>> => {
      const past = start && (await restoreFolders(surroundings, start, runner.workspace.project.root, copy));
      if (past && !past.exact) this.inexact.add(tree);
      return past?.settled ?? new Set();
    };
    const copy = this.copies.get(tree) ?? runner.scratch.copy(trees, tree, restore);
    this.copies.set(tree, copy);
    return copy;
  }

  async dispose(): Promise<void> {
    for (const copy of await Promise.allSettled(this.copies.values())) {
      if (copy.status === 'fulfilled') this.parts.runner.scratch.discard(copy.value);
    }
  }

  private startOf(tree: string): Start | undefined {
    if (tree === this.tree) return undefined;
    return this.parts.surroundings.startOf(this.bases.find((base) => base.tree === tree)?.start);
  }

  private async findOrRun(check: Check, tree: string, part: Part): Promise<{ result: CheckResult; exact: boolean }> {
    const { runner, results } = this.parts;
    const state = await this.stateOf(tree);
    const known = results.find(check, state, part);
    if (known) return { result: known, exact: true };
    const { signal, builds } = this;
    const result = await runner.run(check, { ...part, copy: await this.copy(tree), signal, builds });
    if (isWhole(part)) this.ranWhole.add(check);
    const exact = !this.inexact.has(tree);
    if (exact) results.keep([result], [state]);
    return { result, exact };
  }

  /** Leaves out the failures of files and tests that `tree` does not have. */
  private async possiblyOld(failures: readonly Failure[], tree: string): Promise<Failure[]> {
    const { trees, runner } = this.parts;
    const { added, changes } = await this.delta(tree);
    const edited = new Set(changes.filter(({ before, after }) => before && after).map(({ path }) => path));
    const tests = failures.filter(({ kind, code, file = '' }) => kind === 'test' && code && edited.has(file));
    const unborn = new Set<Failure>();
    for (const file of new Set(tests.map(({ file = '' }) => file))) {
      const then = (await trees.readFile(tree, file))?.toString() ?? '';
      const now = readText(resolve(runner.workspace.project.root, file)) ?? '';
      for (const test of tests.filter((each) => each.file === file)) {
        if (now.includes(titleOf(test)) && !then.includes(titleOf(test))) unborn.add(test);
      }
    }
    return failures.filter((failure) => !unborn.has(failure) && !(failure.file && added.has(failure.file)));
  }
}
