import type { Check } from '../../languages/check.ts';
import type { Workspace } from '../../platform/workspace.ts';
import type { VerifyTools } from '../baseline.ts';
import type { Part } from '../results.ts';
import { allEnded } from '../runner.ts';
import { narrowed } from '../select.ts';
import { stateOf } from '../surroundings.ts';
import type { Trees } from '../trees.ts';
import type { CheckResult } from '../types.ts';

/** Runs checks on trees that are not the user's, for one verification. */
export interface Trial {
  readonly workspace: Workspace;
  readonly trees: Trees;
  /** With `tests`, a check that can be narrowed runs only those files. With `fresh`, no earlier result stands in. */
  run(
    checks: readonly Check[],
    tree: string,
    options?: { tests?: readonly string[]; fresh?: boolean },
  ): Promise<CheckResult[]>;
  /** Runs a part of a check once more. */
  repeat(check: Check, tree: string, part: Part): Promise<CheckResult>;
  /** Lends a copy of a tree. */
  inCopy<T>(tree: string, work: (directory: string) => Promise<T> | T): Promise<T>;
}

export function openTrial(workspace: Workspace, tools: VerifyTools, signal: AbortSignal): Trial {
  const { runner, results, surroundings, trees } = tools;
  const inCopy: Trial['inCopy'] = async (tree, work) => {
    const copy = await runner.scratch.copy(trees, tree);
    try {
      return await work(copy);
    } finally {
      runner.scratch.discard(copy);
    }
  };
  const run: Trial['run'] = async (checks, tree, { tests, fresh } = {}) => {
    if (checks.length === 0) return [];
    const state = stateOf(tree, await surroundings.now());
    const builds = new Map();
    const runs = checks.map((check) => {
      const paths = tests && narrowed(check, tests);
      const part = paths?.length ? { paths } : {};
      return { check, part, known: fresh ? undefined : results.find(check, state, part) };
    });
    if (runs.every(({ known }) => known)) return runs.flatMap(({ known }) => known ?? []);
    // Each run gets a new copy, since a compiler that shares its cache between copies goes by the age of files.
    return inCopy(tree, (copy) =>
      allEnded(
        runs.map(async ({ check, part, known }) => known ?? runner.run(check, { ...part, copy, signal, builds })),
      ),
    );
  };
  const repeat: Trial['repeat'] = (check, tree, part) =>
    inCopy(tree, (copy) => runner.run(check, { ...part, copy, signal }));
  return { workspace, trees, run, repeat, inCopy };
}
