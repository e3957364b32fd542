import { mkdir, rm } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { dirname, join, posix } from 'node:path';
import type { Check } from '../languages/check.ts';
import { withFlags } from '../languages/definition.ts';
import type { FinishedRun } from '../languages/language.ts';
import { CHECKED_LANGUAGES } from '../languages/registry.ts';
import { startAwakeClock } from '../platform/awake.ts';
import { readText } from '../platform/files.ts';
import { type Argv, type ProcessResult, runProcess } from '../platform/process.ts';
import { directoryKey } from '../platform/project.ts';
import type { Workspace } from '../platform/workspace.ts';
import { checkRunOf, environmentOf } from './environment.ts';
import { keyOf } from './key.ts';
import { amidOtherSteps } from './other-steps.ts';
import { Scratch } from './scratch.ts';
import { stateDirectory } from './state.ts';
import { TestLock } from './test-lock.ts';
import type { CheckResult } from './types.ts';

export interface RunOptions {
  readonly signal: AbortSignal;
  /** A copy of the project to run in. */
  readonly copy?: string;
  /** Runs the check's narrow form on these paths, which are relative to the root. */
  readonly paths?: readonly string[];
  /** Runs only the tests that these arguments name, with the check's `rerun` form. */
  readonly tests?: readonly string[];
  /** The builds that have run on these same files, so that none runs twice. */
  readonly builds?: Builds;
  /** It has its turn, and a process has started. */
  onStart?(): void;
  onOutput?(chunk: Buffer): void;
  /** A time limit shorter than the setting's. */
  readonly budgetMs?: number;
}

export type Builds = Map<string, Promise<CheckResult>>;

const MAX_OUTPUT = 32 * 1024 * 1024;
/** Enough for a type check, a linter, a formatter and tests to overlap on the smallest machine. */
const MIN_SLOTS = 4;

/** A command that names the project by its full path would otherwise check the project, and not the copy. */
function relocated(command: string, root: string, copy: string): string {
  return command.split(root).reduce((head, rest) => head + (/^[\w.-]/.test(rest) ? root : copy) + rest);
}

/** Runs checks side by side, as many as the machine has room for. */
export class Runner {
  readonly scratch: Scratch;
  private readonly tests: TestLock;
  private readonly waiting: (() => void)[] = [];
  private slots = Math.max(MIN_SLOTS, availableParallelism());

  constructor(readonly workspace: Workspace) {
    this.scratch = new Scratch(workspace);
    this.tests = new TestLock(join(workspace.home, 'locks', `tests-${directoryKey(workspace.project.mainRoot)}`));
  }

  /** Runs the check's builds, and then the check. A build that fails is the check's failure. */
  async run(check: Check, options: RunOptions): Promise<CheckResult> {
    let buildMs = 0;
    for (const command of check.prepare ?? []) {
      const built = await this.build(check, command, options);
      buildMs += built.durationMs;
      if (built.status === 'failed' || built.status === 'broken') {
        const failures = built.failures.map((failure) => ({ ...failure, check: check.name, kind: check.kind }));
        return { ...built, check, failures, ran: check.kind === 'test' ? 0 : undefined, finished: false };
      }
    }
    const run = (): Promise<CheckResult> => this.inSlot(() => this.execute(check, options));
    const result = await (check.kind === 'test' ? this.tests.holding(options.signal, run) : run());
    return { ...result, durationMs: buildMs + result.durationMs };
  }

  /** What this output says, from a run of the check in the project that exited with 0. */
  async read(check: Check, output: string): Promise<Omit<CheckResult, 'durationMs'>> {
    const ended = { code: 0, stdout: Buffer.from(output), stderr: Buffer.alloc(0), timedOut: false, truncated: false };
    return this.interpret(check, ended, this.workspace.project.root);
  }

  /** Where a check runs, and where it keeps its caches. */
  describeRun(check: Check, copy: string | undefined): FinishedRun {
    return { ...checkRunOf(check, this.workspace, copy, this.scratch.directory), cache: this.cacheOf(check, copy) };
  }

  dispose(): Promise<void> {
    return this.scratch.dispose();
  }

  private async build(check: Check, command: string, options: RunOptions): Promise<CheckResult> {
    const { name, language, directory, env, missing } = check;
    const { builds, copy, signal } = options;
    const key = JSON.stringify([copy, directory, env, command]);
    // The check that started it may have been stopped since.
    const earlier = builds?.has(key) && (await builds.get(key)?.catch(() => signal.throwIfAborted()));
    if (earlier) return earlier;
    const step: Check = { name, kind: 'typecheck', command, language, directory, env, missing };
    const built = this.inSlot(() => this.execute(step, { ...options, paths: undefined, tests: undefined }));
    builds?.set(key, built);
    return built;
  }

  private async interpret(
    check: Check,
    ended: ProcessResult,
    root: string,
    report?: string,
  ): Promise<Omit<CheckResult, 'durationMs'>> {
    const { interpret } = await import('./interpret.ts');
    return interpret({
      ...ended,
      check,
      root,
      project: this.workspace.project.root,
      report,
      failOnWarning: this.workspace.settings.linters.fail_on_warning,
    });
  }

  private async inSlot<T>(work: () => Promise<T>): Promise<T> {
    if (this.slots-- <= 0) await new Promise<void>((resolve) => this.waiting.push(resolve));
    try {
      return await work();
    } finally {
      this.slots++;
      this.waiting.shift()?.();
    }
  }

  /** Caches outlast the process, except where a confined check could not write them. */
  private cacheOf(check: Check, copy: string | undefined): string {
    if (copy) return join(dirname(copy), keyOf(check));
    return join(
      this.workspace.confine ? this.scratch.directory : stateDirectory(this.workspace),
      'cache',
      keyOf(check),
    );
  }

  private async execute(check: Check, request: RunOptions): Promise<CheckResult> {
    const { signal, copy, paths, tests, budgetMs, onStart, onOutput } = request;
    const { workspace, scratch } = this;
    const { directory = '', narrow, rerun, flags } = check;
    const root = copy ?? workspace.project.root;
    const report = scratch.next('report');
    const run = this.describeRun(check, copy);
    const { cache } = run;
    await mkdir(dirname(cache), { recursive: true });
    for (const { checking } of copy ? CHECKED_LANGUAGES : []) await scratch.take(checking.lendBuilt?.(run));
    const env = environmentOf(run);
    const where = { cwd: join(root, directory), env: { ...env, RECKONER_REPORT: report, RECKONER_CACHE: cache } };
    const form = (tests && rerun) || (paths && narrow) || check;
    const written = amidOtherSteps(withFlags(form.command, flags), check);
    const script = copy ? relocated(written, workspace.project.root, copy) : written;
    // With `./` in front, no name can pass for an option.
    const args = tests ?? paths?.map((path) => `./${posix.relative(`/${directory}`, `/${path}`)}`) ?? [];
    const command: Argv = ['sh', '-c', script, 'sh', ...args];
    const timeoutMs = Math.min(workspace.settings.verify.timeout_seconds * 1000, budgetMs ?? Infinity);

    const clock = startAwakeClock();
    try {
      const options = {
        ...where,
        signal,
        timeoutMs,
        maxOutput: MAX_OUTPUT,
        confine: workspace.confine,
        onStart,
        onOutput,
      };
      const ended = await runProcess(command, options).catch((error: Error) => {
        signal.throwIfAborted();
        // As when its directory is gone.
        const stderr = Buffer.from(`could not start in ./${directory}: ${error.message}`);
        return { code: 127, stdout: Buffer.alloc(0), stderr, timedOut: false, truncated: false };
      });
      const durationMs = Math.round(clock.elapsed());
      const result = await this.interpret(check, ended, root, readText(report));
      return { ...result, durationMs, paths, tests };
    } finally {
      clock.stop();
      await rm(report, { force: true });
    }
  }
}

/** Like `Promise.all`, but nothing is still running when it rejects. */
export async function allEnded<T>(work: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
