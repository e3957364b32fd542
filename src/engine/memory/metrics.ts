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
  /** Ids of the recorded failures that reached the agent before its first check, and bore on what it then did. */
  readonly injected: readonly string[];
  /** Those of them that the turn then made again. */
  readonly recurred: readonly string[];
  /** Those that reached it too, though it changed none of their files. They count neither way. */
  readonly unused?: readonly string[];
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
  /** A mistake too slight for a lesson, unless its key comes again. */
  | { readonly type: 'slip'; readonly payload: { readonly key: string } }
  /** A rule stopped an agent, or the user removed it. */
  | { readonly type: 'rule-held' | 'rule-removed'; readonly payload: { readonly id: string } }
  | { readonly type: 'applied'; readonly payload: { readonly changes: number } }
  | { readonly type: 'undo' | 'redo'; readonly payload: { readonly files: number } }
  | { readonly type: 'reflection' | 'retro'; readonly payload: ModelCall };

export type MetricRow = Metric & { readonly version: 1; readonly timestamp: number };

type Owner = Pick<MemoryStore, 'workspace' | 'places'>;

/** About 40,000 turns. Older rows stay in the file, and are not counted. */
const MAX_READ = 8 * 1024 * 1024;
/** A lesson that came back this often since the last retro, although it was injected, is not doing its job. */
const FLAGGED_AT = 2;
const FADED_AT = 5;
/** A conversation's first prompt waits for this read. It covers some 2,000 turns. */
const FADING_READ = 512 * 1024;

function logOf({ workspace, places }: Owner): string {
  return join(workspace.home, 'metrics', `${places.key}.jsonl`);
}

export function logMetric(owner: Owner, metric: Metric): void {
  const row: MetricRow = { version: 1, timestamp: Date.now(), ...metric };
  appendJsonLine(logOf(owner), row);
}

/** Oldest first. */
export function readMetrics(owner: Owner, bytes = MAX_READ): MetricRow[] {
  return readJsonLines<MetricRow>(logOf(owner), bytes).filter(({ version, payload }) => version === 1 && payload);
}

/** The lessons that were injected into five turns running, none of which changed their files. */
export function fadedLessons(owner: Owner): Set<string> {
  const misses = new Map<string, number>();
  for (const row of readMetrics(owner, FADING_READ)) {
    if (row.type === 'lesson') misses.delete(row.payload.id);
    if (row.type !== 'turn') continue;
    for (const id of row.payload.injected) misses.delete(id);
    for (const id of row.payload.unused ?? []) misses.set(id, (misses.get(id) ?? 0) + 1);
  }
  return new Set([...misses].flatMap(([id, times]) => (times >= FADED_AT ? id : [])));
}

/** How often each rule stopped an agent, by its id. */
export function ruleStops(rows: readonly MetricRow[]): Map<string, number> {
  const stops = new Map<string, number>();
  for (const row of rows) if (row.type === 'rule-held') stops.set(row.payload.id, (stops.get(row.payload.id) ?? 0) + 1);
  return stops;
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
  changed: readonly string[],
): TurnMetric {
  const old = new Set(inherited.map(fingerprintOf));
  const made = new Set(verdicts.flatMap(({ introduced }) => introduced).map(fingerprintOf));
  // Only a recorded failure can be seen to come back.
  const traceable = given.filter(
    ({ source, fingerprint }) => source === 'auto-verify' && fingerprint && !old.has(fingerprint),
  );
  const idsOf = (entries: readonly Entry[]): string[] => [...new Set(entries.map(({ id }) => id))];
  const recurs = ({ fingerprint = '' }: Entry): boolean => made.has(fingerprint);
  const applies = (entry: Entry): boolean => recurs(entry) || entry.files.some((file) => changed.includes(file));
  const passes = verdicts.map(isGreen);
  return {
    rounds,
    firstTry: passes[0],
    passed: passes.at(-1),
    injected: idsOf(traceable.filter(applies)),
    recurred: idsOf(traceable.filter(recurs)),
    unused: changed.length > 0 ? idsOf(traceable.filter((entry) => !applies(entry))) : [],
  };
}
