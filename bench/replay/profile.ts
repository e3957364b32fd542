import type { ChildProcess } from 'node:child_process';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { readFileSync } from 'node:fs';
import { ConcurrentEdits } from '../../src/engine/verify/concurrent-edits.ts';
import { Verifier } from '../../src/engine/verify/verifier.ts';

export interface Cost {
  readonly cpuMs: number;
  readonly wallMs: number;
}

/** One command of the project's that Reckoner ran. */
export interface Run {
  readonly command: string;
  readonly cpuMs: number;
  readonly forReview: boolean;
}

export interface Profile {
  readonly all: Cost;
  /** The experiments on changed tests and settings, which have a budget of their own. */
  readonly review: Cost;
  readonly runs: readonly Run[];
  readonly gitProcesses: number;
}

const TICK_MS = 10;

/** What the children that this process has waited for have used. Linux alone tells. */
function childrenMs(): number {
  const fields = readFileSync('/proc/self/stat', 'utf8').split(') ')[1]?.split(' ') ?? [];
  return fields.slice(13, 15).reduce((sum, ticks) => sum + Number(ticks) * TICK_MS, 0);
}

function spent(): Cost {
  const { user, system } = process.cpuUsage();
  return { cpuMs: (user + system) / 1000 + childrenMs(), wallMs: performance.now() };
}

export const minus = (a: Cost, b: Cost): Cost => ({ cpuMs: a.cpuMs - b.cpuMs, wallMs: a.wallMs - b.wallMs });

/** Returns what tells the cost since this call. */
export function startMeter(): () => Cost {
  const start = spent();
  return () => minus(spent(), start);
}

/** Says what `work`, which leads to one verdict, costs and what it runs. */
export async function profiled<T>(work: () => Promise<T>): Promise<[T, Profile]> {
  const runs: Run[] = [];
  let review: Cost = { cpuMs: 0, wallMs: 0 };
  let reviewMeter: (() => Cost) | undefined;
  let gitProcesses = 0;
  let counted = childrenMs();

  const onChild = (message: unknown): void => {
    const child = (message as { process: ChildProcess }).process;
    const forReview = reviewMeter !== undefined;
    child.on('exit', () => {
      const cpuMs = childrenMs() - counted;
      counted += cpuMs;
      const [program, , script, , ...args] = child.spawnargs;
      if (program === 'sh') runs.push({ command: [script, ...args].join(' '), cpuMs, forReview });
      else gitProcesses++;
    });
  };
  // Review lies between the checks' own verdict and the look at whether the files stood still.
  const { verify } = Verifier.prototype;
  const { since } = ConcurrentEdits.prototype;
  Verifier.prototype.verify = function (...args) {
    return verify.apply(this, args).finally(() => {
      reviewMeter = startMeter();
    });
  };
  ConcurrentEdits.prototype.since = function (...args) {
    if (runs.some(({ forReview }) => forReview)) review = reviewMeter?.() ?? review;
    reviewMeter = undefined;
    return since.apply(this, args);
  };
  subscribe('child_process', onChild);
  try {
    const meter = startMeter();
    const result = await work();
    return [result, { all: meter(), review, runs, gitProcesses }];
  } finally {
    unsubscribe('child_process', onChild);
    Verifier.prototype.verify = verify;
    ConcurrentEdits.prototype.since = since;
  }
}

/** The CPU that went to no command of the project's: Reckoner itself, and its git. */
export const overheadOf = ({ all, runs }: Profile): number => runs.reduce((rest, run) => rest - run.cpuMs, all.cpuMs);

export function describeProfile(profile: Profile): string {
  const line = (ms: number, what: string): string => `  ${ms.toFixed(0).padStart(6)} ms  ${what.slice(0, 150)}`;
  return [
    ...profile.runs.map(({ command, cpuMs, forReview }) => line(cpuMs, forReview ? `(review) ${command}` : command)),
    line(overheadOf(profile), `Reckoner, with ${profile.gitProcesses} git processes`),
  ].join('\n');
}
