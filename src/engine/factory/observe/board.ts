import { join } from 'node:path';
import { readText } from '../../platform/files.ts';
import { readJsonLines } from '../../platform/json.ts';
import { checkPipeline } from '../pipeline/parse.ts';
import type { Database, TaskView } from '../state/database.ts';
import type { LogRow } from '../state/log.ts';

/** The figures of the Grafana dashboard, over all tasks. */
export interface Totals {
  readonly tasks: number;
  readonly costUsd: number;
  readonly fixRounds: number;
  readonly repeatedLessons: number;
}

export interface BoardStep {
  readonly label: string;
  readonly state: 'done' | 'current' | 'ahead';
}

export interface TaskDetail {
  /** The pipeline's steps, then the later rounds. */
  readonly pipeline: readonly BoardStep[];
  /** The list that the agent keeps for the step that is running. */
  readonly plan: readonly BoardStep[];
  /** The latest rows of its events and its output, oldest first. */
  readonly log: readonly LogRow[];
}

const TAIL_BYTES = 32 * 1024;
const MAX_EVENT_BYTES = 4 * 1024 * 1024;

/** Reads what the board shows, again and again. A task's events are read afresh only after it has changed. */
export class BoardSource {
  private readonly repeats = new Map<string, { updatedAt: number; fingerprints: unknown[] }>();

  constructor(private readonly database: Database) {}

  /** Newest first. */
  overview(): { tasks: TaskView[]; totals: Totals } {
    const tasks = this.database.tasks();
    const sum = (of: (task: TaskView) => number): number => tasks.reduce((total, task) => total + of(task), 0);
    const totals = {
      tasks: tasks.length,
      costUsd: sum(({ costUsd }) => costUsd ?? 0),
      fixRounds: sum(({ fixRounds }) => fixRounds),
      repeatedLessons: new Set(tasks.flatMap((task) => this.repeatsOf(task))).size,
    };
    return { tasks, totals };
  }

  detail({ id, node, state, status }: TaskView): TaskDetail {
    const { pipeline } = checkPipeline(readText(this.fileOf(id, 'pipeline.dot')) ?? '');
    const completed = new Set(this.database.stored(id, 'progress')?.completed);
    const steps = [...(pipeline?.nodes.values() ?? [])].filter(({ kind }) => kind !== 'start' && kind !== 'exit');
    const rows = ['events', 'stdout'].flatMap((name) =>
      readJsonLines<LogRow>(this.fileOf(id, `${name}.jsonl`), TAIL_BYTES),
    );
    const stateOf = (step: string): BoardStep['state'] =>
      step === node && state !== 'done' ? 'current' : completed.has(step) ? 'done' : 'ahead';
    const [rounds, round] = [this.database.stored(id, 'rounds') ?? [], this.database.stored(id, 'round')];
    const plan = (status === 'running' && this.database.stored(id, 'plan')) || [];
    const at = plan.findIndex(({ done }) => !done);
    return {
      pipeline: [
        ...steps.map((step) => ({ label: step.label, state: stateOf(step.id) })),
        ...rounds.map(({ label }) => ({ label, state: 'done' }) as const),
        ...(round
          ? [{ label: round.label, state: node?.startsWith('round_') || round.said ? 'current' : 'ahead' } as const]
          : []),
      ],
      plan: plan.map(({ text, done }, index) => ({
        label: text,
        state: done ? 'done' : index === at ? 'current' : 'ahead',
      })),
      log: rows.sort((a, b) => a.time.localeCompare(b.time)),
    };
  }

  private repeatsOf({ id, updatedAt }: TaskView): unknown[] {
    let known = this.repeats.get(id);
    if (known?.updatedAt !== updatedAt) {
      const rows = readJsonLines<LogRow>(this.fileOf(id, 'events.jsonl'), MAX_EVENT_BYTES);
      const repeated = rows.filter(({ type, repeatCount }) => type === 'lesson' && Number(repeatCount) > 1);
      known = { updatedAt, fingerprints: repeated.map(({ fingerprint }) => fingerprint) };
      this.repeats.set(id, known);
    }
    return known.fingerprints;
  }

  private fileOf(id: string, name: string): string {
    return join(this.database.places.logs, id, name);
  }
}
