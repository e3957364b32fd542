import { mkdir, rm } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { dirname, join, posix } from 'node:path';
import type { Check } from '../languages/check.ts';
import { readText } from '../platform/files.ts';
import { type Argv, runProcess } from '../platform/process.ts';
import { directoryKey } from '../platform/project.ts';
import type { Workspace } from '../platform/workspace.ts';
import { environmentOf } from './environment.ts';
import { keyOf } from './key.ts';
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
  /** A time limit shorter than the setting's. */
  readonly budgetMs?: number;
}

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

  run(check: Check, options: RunOptions): Promise<CheckResult> {
    const run = (): Promise<CheckResult> => this.inSlot(() => this.execute(check, options));
    return check.kind === 'test' ? this.tests.holding(options.signal, run) : run();
  }

  dispose(): Promise<void> {
    return this.scratch.dispose();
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

  private async execute(check: Check, { signal, copy, paths, budgetMs }: RunOptions): Promise<CheckResult> {
    const { workspace, scratch } = this;
    const { directory = '', narrow, flags } = check;
    const root = copy ?? workspace.project.root;
    const [report, cache] = [scratch.next('report'), this.cacheOf(check, copy)];
    await mkdir(dirname(cache), { recursive: true });
    const env = environmentOf(check, workspace, root, scratch.directory);
    const where = { cwd: join(root, directory), env: { ...env, RECKONER_REPORT: report, RECKONER_CACHE: cache } };
    const written = [paths && narrow ? narrow.command : check.command, flags].filter(Boolean).join(' ');
    const script = copy ? relocated(written, workspace.project.root, copy) : written;
    // With `./` in front, no name can pass for an option.
    const args = paths?.map((path) => `./${posix.relative(`/${directory}`, `/${path}`)}`) ?? [];
    const command: Argv = ['sh', '-c', script, 'sh', ...args];
    const timeoutMs = Math.min(workspace.settings.verify.timeout_seconds * 1000, budgetMs ?? Infinity);

    const started = performance.now();
    try {
      const readers = import('./interpret.ts');
      const options = { ...where, signal, timeoutMs, maxOutput: MAX_OUTPUT, confine: workspace.confine };
      const ended = await runProcess(command, options).catch((error: Error) => {
        signal.throwIfAborted();
        // As when its directory is gone.
        const stderr = Buffer.from(`could not start in ./${directory}: ${error.message}`);
        return { code: 127, stdout: Buffer.alloc(0), stderr, timedOut: false, truncated: false };
      });
      const durationMs = Math.round(performance.now() - started);
      const failOnWarning = workspace.settings.linters.fail_on_warning;
      const result = await (await readers).interpret({
        ...ended,
        check,
        root,
        report: readText(report),
        failOnWarning,
      });
      return { ...result, durationMs, paths };
    } finally {
      await rm(report, { force: true });
    }
  }
}

/** Like `Promise.all`, but nothing is still running when it rejects. */
export async function allEnded<T>(work: readonly Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
