import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Check } from '../languages/check.ts';
import { CHECKED_LANGUAGES } from '../languages/registry.ts';
import type { Baselines } from './baseline.ts';
import type { Runner } from './runner.ts';
import type { CheckResult } from './types.ts';

// A compiled language's tests are evidence only for what was compiled for them. An example, a benchmark or a file for
// another system can hold anything, and they still pass.

/** For each check that has just run, the changed sources that it is known to have left out. */
export async function findUnbuilt(
  results: readonly CheckResult[],
  changed: readonly string[],
  runner: Runner,
  baselines: Baselines,
): Promise<Map<Check, string[]>> {
  const { root } = runner.workspace.project;
  const present = changed.map((path) => join(root, path)).filter((path) => existsSync(path));
  const unbuilt = new Map<Check, string[]>();
  for (const { check, reused, status } of results) {
    const checking = CHECKED_LANGUAGES.find(({ name }) => name === check.language)?.checking;
    const sources = present.filter((path) => checking?.source.test(path));
    if (!checking?.unbuilt || sources.length === 0 || status === 'empty' || status === 'broken') continue;
    const copy = check.writes && !reused ? await baselines.copy(baselines.tree) : undefined;
    const files = checking.unbuilt(sources, runner.describeRun(check, copy));
    unbuilt.set(
      check,
      files.map((file) => relative(root, file)),
    );
  }
  return unbuilt;
}

/** Whether only a run of Reckoner's own can show that the check takes in these files. */
export function needsOwnRun({ language }: Check, changed: readonly string[]): boolean {
  const checking = CHECKED_LANGUAGES.find(({ name }) => name === language)?.checking;
  return checking?.testsAnything === true && changed.some((path) => checking.source.test(path));
}
