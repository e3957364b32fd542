import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Check } from '../languages/check.ts';
import type { Loading } from '../languages/loading.ts';
import { CHECKED_LANGUAGES } from '../languages/registry.ts';
import { once } from '../platform/once.ts';
import type { Baselines } from './baseline.ts';
import { speaksFor } from './evidence.ts';
import { mayBeScript } from './paths.ts';
import type { Runner } from './runner.ts';
import { listFiles } from './select.ts';
import { indexSources, type SourceIndex } from './source-index.ts';
import type { CheckResult } from './types.ts';
import { findUnloaded } from './unloaded.ts';
import { findUnrun } from './unrun.ts';

// Tests are evidence only for what was compiled or loaded for them. An example, a benchmark or a file for another system
// can hold anything, and they still pass.

/** A build or a compiler reads sources whether or not a test loads them. */
const buildsFirst = ({ kind, compiles, prepare }: Check): boolean =>
  kind === 'typecheck' || compiles === true || Boolean(prepare?.length);

/** A program in any language, which says itself what runs it. */
function isScript(path: string): boolean {
  return mayBeScript(path) && lstatSync(path).isFile() && readFileSync(path).subarray(0, 2).toString() === '#!';
}

/** For each check that has just run, the changed sources that it is known to have left out. */
export async function findUnbuilt(
  results: readonly CheckResult[],
  changed: readonly string[],
  runner: Runner,
  baselines: Baselines,
): Promise<Map<Check, string[]>> {
  const { workspace } = runner;
  const { root } = workspace.project;
  const present = changed.filter((path) => existsSync(join(root, path)));
  const answered = results.filter(({ status }) => status !== 'empty' && status !== 'broken');
  const isBuilt = (path: string): boolean => answered.some(({ check }) => buildsFirst(check) && speaksFor(check, path));
  const files = once(() => listFiles(workspace));
  const indexes = new Map<Loading, SourceIndex>();
  const indexFor = async (loading: Loading): Promise<SourceIndex> => {
    const index = indexes.get(loading) ?? (await indexSources(root, await files(), loading));
    indexes.set(loading, index);
    return index;
  };
  const unbuilt = new Map<Check, string[]>();
  for (const result of answered) {
    const { check, reused } = result;
    const checking = CHECKED_LANGUAGES.find(({ name }) => name === check.language)?.checking;
    const sources = present.filter((path) => checking?.source.test(path));
    if (checking?.loading && check.kind === 'test') {
      const programs = [...sources, ...present.filter((path) => isScript(join(root, path)))];
      const loose = programs.filter((path) => speaksFor(check, path) && !isBuilt(path));
      const unloaded = await findUnloaded(loose, check, checking, checking.loading, { root, indexFor });
      unbuilt.set(check, [...unloaded, ...findUnrun(loose, result, root)]);
    } else if (checking?.unbuilt && sources.length > 0) {
      const copy = check.writes && !reused ? await baselines.copy(baselines.tree) : undefined;
      const left = checking.unbuilt(
        sources.map((path) => join(root, path)),
        runner.describeRun(check, copy),
      );
      unbuilt.set(
        check,
        left.map((file) => relative(root, file)),
      );
    }
  }
  return unbuilt;
}

/** Whether only a run of Reckoner's own can show that the check takes in these files. */
export function needsOwnRun({ language }: Check, changed: readonly string[]): boolean {
  const checking = CHECKED_LANGUAGES.find(({ name }) => name === language)?.checking;
  return checking?.testsAnything === true && changed.some((path) => checking.source.test(path));
}
