import { join } from 'node:path';
import { appendJsonLine, readJsonLines } from '../platform/json.ts';
import type { Failure, Verdict } from '../verify/types.ts';
import { isGreen } from '../verify/verdict.ts';
import type { Entry } from './entry.ts';
import { fingerprintOf } from './evidence.ts';
import type { MemoryStore } from './store.ts';

/** A turn, once it has ended. */
export interface TurnMetric {
  readonly agent?: string;
  readonly rounds: number;
  /** Whether its first and its last check passed. Absent when no check gave a verdict. */
  readonly firstTry?: boolean;
  readonly passed?: boolean;
  /** Ids of the recorded failures that reached the agent before its first check. */
  readonly injected: readonly string[];
  /** Those of them that the turn then made again. */
  readonly recurred: readonly string[];
}

export interface ModelCall {
  readonly by: string;
  /** Absent when the backend does not report it. */
  readonly costUsd?: number;
  readonly error?: string;
}

export type Metric =
  | { readonly type: 'turn'; readonly payload: TurnMetric }
  | { readonly type: 'lesson'; readonly payload: { readonly id: string; readonly repeatCount: number } }
  | { readonly type: 'applied'; readonly payload: { readonly changes: number } }
  | { readonly type: 'undo' | 'redo'; readonly payload: { readonly files: number } }
  | { readonly type: 'reflection' | 'retro'; readonly payload: ModelCall };

export type MetricRow = Metric & { readonly version: 1; readonly timestamp: number };

type Owner = Pick<MemoryStore, 'workspace' | 'places'>;

/** About 40,000 turns. Older rows stay in the file, and are not counted. */
const MAX_READ = 8 * 1024 * 1024;
/** A lesson that came back this often since the last retro, although it was injected, is not doing its job. */
const FLAGGED_AT = 2;

function logOf({ workspace, places }: Owner): string {
  return join(workspace.home, 'metrics', `${places.key}.jsonl`);
}

export function logMetric(owner: Owner, metric: Metric): void {
  const row: MetricRow = { version: 1, timestamp: Date.now(), ...metric };
  appendJsonLine(logOf(owner), row);
}

/** Oldest first. */
export function readMetrics(owner: Owner): MetricRow[] {
  return readJsonLines<MetricRow>(logOf(owner), MAX_READ).filter(({ version, payload }) => version === 1 && payload);
}

export interface Recurrence {
  injected: number;
  recurred: number;
  flagged: boolean;
}

/** By lesson id, over the turns that were checked: in no other could a mistake have been seen. */
export function recurrences(rows: readonly MetricRow[]): Map<string, Recurrence> {
  const byLesson = new Map<string, Recurrence>();
  const sinceRetro = new Map<string, number>();
  for (const row of rows) {
    if (row.type === 'applied') sinceRetro.clear();
    if (row.type !== 'turn' || row.payload.firstTry === undefined) continue;
    for (const id of row.payload.injected) {
      const { injected = 0, recurred = 0 } = byLesson.get(id) ?? {};
      const returned = Number(row.payload.recurred.includes(id));
      byLesson.set(id, { injected: injected + 1, recurred: recurred + returned, flagged: false });
      sinceRetro.set(id, (sinceRetro.get(id) ?? 0) + returned);
    }
  }
  for (const [id, each] of byLesson) each.flagged = (sinceRetro.get(id) ?? 0) >= FLAGGED_AT;
  return byLesson;
}

export interface Spend {
  readonly calls: number;
  readonly costUsd: number;
  /** Calls whose backend reported no cost. */
  readonly unpriced: number;
  /** Why the latest call failed, if it did. */
  readonly error?: string;
}

export function spendOf(rows: readonly MetricRow[]): Spend {
  const calls = rows.flatMap((row) => (row.type === 'reflection' || row.type === 'retro' ? row.payload : []));
  return {
    calls: calls.length,
    costUsd: calls.reduce((sum, { costUsd = 0 }) => sum + costUsd, 0),
    unpriced: calls.filter(({ costUsd }) => costUsd === undefined).length,
    error: calls.at(-1)?.error,
  };
}

/**
 * What a turn adds to the log. `given` holds the entries that came before its first check, and so in time to prevent
 * something. `inherited` holds the failures that earlier turns left, which this one did not make again.
 */
export function turnMetric(
  rounds: number,
  given: readonly Entry[],
  inherited: readonly Failure[],
  verdicts: readonly Verdict[],
): TurnMetric {
  const old = new Set(inherited.map(fingerprintOf));
  const made = new Set(verdicts.flatMap(({ introduced }) => introduced).map(fingerprintOf));
  // Only a recorded failure can be seen to come back.
  const traceable = given.filter(
    ({ source, fingerprint }) => source === 'auto-verify' && fingerprint && !old.has(fingerprint),
  );
  const idsOf = (entries: readonly Entry[]): string[] => [...new Set(entries.map(({ id }) => id))];
  const passes = verdicts.map(isGreen);
  return {
    rounds,
    firstTry: passes[0],
    passed: passes.at(-1),
    injected: idsOf(traceable),
    recurred: idsOf(traceable.filter(({ fingerprint = '' }) => made.has(fingerprint))),
  };
}
