import { existsSync } from 'node:fs';
import { extname } from 'node:path';
import type { Workspace } from '../platform/workspace.ts';
import { Baselines, type VerifyTools } from './baseline.ts';
import { judgeRules } from './broken-rules.ts';
import { judgeFileSizes } from './built-in.ts';
import { CheckRun, excused } from './check-run.ts';
import { toolchainFile } from './detect.ts';
import type { Subject } from './evidence.ts';
import { type Judged, verdictOf } from './judge.ts';
import { isToolRecord, SOURCE, TEST_FILE } from './paths.ts';
import type { VerifyRequest } from './request.ts';
import { Results } from './results.ts';
import { Runner } from './runner.ts';
import { affects, listFiles } from './select.ts';
import { Surroundings, samePackages, stateOf } from './surroundings.ts';
import type { Delta, Trees } from './trees.ts';
import type { Verdict } from './types.ts';
import { findUnbuilt } from './unbuilt.ts';
import { findNewRequirements } from './uninstalled.ts';

export const NO_CHECKS = 'no checks to run';

/** Runs checks, and tells new failures from old ones. */
export class Verifier {
  readonly parts: VerifyTools;

  constructor(
    private readonly workspace: Workspace,
    trees: Trees,
  ) {
    const surroundings = new Surroundings(workspace, trees);
    this.parts = { runner: new Runner(workspace), results: new Results(workspace), trees, surroundings };
  }

  /** Runs the checks that the change can have affected, and gives the verdict on it. */
  async verify(request: VerifyRequest): Promise<Verdict> {
    const { checks, tree, bases, outstanding, whole, signal } = request;
    const baselines = new Baselines(this.parts, tree, signal, bases);
    try {
      const delta = await baselines.delta(bases[0].tree);
      const changed = delta.changes.map(({ path }) => path).filter((path) => !isToolRecord(path));
      const runnable = checks.filter(({ command }) => command);
      // With no change of the agent's, the verdict is on the whole project as the user has left it.
      const wantsAll = whole || changed.length === 0;
      const affected = runnable.filter(
        (check) => wantsAll || outstanding.some((failure) => failure.check === check.name) || affects(changed, check),
      );
      const due =
        affected.length < runnable.length && (await this.packagesChanged(bases[0].start)) ? runnable : affected;
      const judged = await new CheckRun(this.parts, request, baselines, due, changed).judgeAll();

      const sizes = await judgeFileSizes(this.workspace, this.parts.trees, delta, request);
      signal.throwIfAborted();
      const rules = judgeRules(request);
      const builtIn = [...sizes, ...rules].map((each) => excused(each, request));
      // A check that stopped at an error has not shown what it would compile.
      const results = judged.map(({ result }) => result).filter(({ finished }) => finished !== false);
      const unbuilt = await findUnbuilt(results, changed, this.parts.runner, baselines);
      const subject = { ...(await this.subjectOf(request, changed, judged)), unbuilt };
      const verdict = verdictOf(tree, judged, builtIn, subject);
      if (verdict.status === 'passed') return await this.qualified(verdict, delta, bases[0].start);
      return checks.length === 0 && verdict.status === 'unchecked' ? { ...verdict, note: NO_CHECKS } : verdict;
    } finally {
      await baselines.dispose();
    }
  }

  /** Keeps a verdict's results as the baseline of `trees`, once it is known that the files stood still. */
  async remember(
    { results }: Verdict,
    { checks, bases: [base] }: VerifyRequest,
    trees: readonly string[],
  ): Promise<void> {
    const { surroundings } = this.parts;
    const folders = await surroundings.now();
    const states = trees.map((tree) => stateOf(tree, folders));
    const ran = results.filter(({ check }) => check.command);
    const spared = checks.filter((check) => !ran.some((result) => result.check === check));
    this.parts.results.keep(ran, states);
    this.parts.results.carry(spared, stateOf(base.tree, surroundings.startOf(base.start)?.folders ?? folders), states);
  }

  get budgetMs(): number {
    return this.workspace.settings.verify.suite_budget_seconds * 1000;
  }

  async dispose(): Promise<void> {
    await Promise.all([this.parts.runner.dispose(), this.parts.surroundings.dispose()]);
  }

  /** Any check may read the installed packages. */
  async packagesChanged(startId: string): Promise<boolean> {
    const { surroundings } = this.parts;
    const start = surroundings.startOf(startId);
    return start !== undefined && !samePackages(start.folders, await surroundings.now());
  }

  /** Says what a pass does not speak for. */
  private async qualified(verdict: Verdict, delta: Delta, startId: string): Promise<Verdict> {
    const manifest = await findNewRequirements(this.parts.trees, delta);
    const isUninstalled = manifest !== undefined && (await this.keptItsPackages(startId));
    const notes = [
      verdict.note,
      isUninstalled && `${manifest} asks for other packages, and the checks ran on the old ones`,
    ];
    const hasSource = delta.changes.some(({ path }) => SOURCE.test(path));
    const status = isUninstalled && !hasSource ? 'unchecked' : verdict.status;
    return { ...verdict, status, note: notes.filter(Boolean).join('; ') || undefined };
  }

  /** Of packages outside the project, nothing is known. */
  private async keptItsPackages(startId: string): Promise<boolean> {
    const folders = this.parts.surroundings.startOf(startId)?.folders ?? [];
    return folders.some(({ packages }) => packages) && !(await this.packagesChanged(startId));
  }

  /** A project that lists its own checks has said that no others are to run. */
  private async subjectOf({ declined }: VerifyRequest, changed: string[], judged: readonly Judged[]): Promise<Subject> {
    const { workspace } = this;
    const listed = existsSync(toolchainFile(workspace.project));
    const tested = judged.some(({ result }) => result.check.kind === 'test');
    const files = listed || tested ? [] : await listFiles(workspace).catch(() => []);
    const extensions = new Set(files.filter((path) => TEST_FILE.test(path)).map((path) => extname(path)));
    return { changed, declined, hasStrayTests: (file) => extensions.has(extname(file)) };
  }
}
