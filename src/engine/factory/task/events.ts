import type { SessionEvent } from '../../session/events.ts';
import type { TaskState } from '../state/records.ts';

/** What a running task tells whoever started it. */
export type TaskEvent =
  | { readonly type: 'begun'; readonly id: string; readonly repo: string; readonly label: string }
  /** Nothing can refuse the task, or its watch, any more, and its record says that it is under way. */
  | { readonly type: 'under-way'; readonly id: string }
  | { readonly type: 'state'; readonly from: TaskState | null; readonly to: TaskState; readonly detail: string }
  /** `done` of the pipeline's `total` working nodes have run at least once. */
  | {
      readonly type: 'step-start';
      readonly node: string;
      readonly label: string;
      readonly done: number;
      readonly total: number;
    }
  | {
      readonly type: 'step-end';
      readonly node: string;
      readonly status: string;
      readonly verdict?: string;
      readonly reason?: string;
    }
  /** With `waits`, nothing happens until the next event. */
  | { readonly type: 'notice'; readonly level: 'info' | 'warning'; readonly message: string; readonly waits?: true }
  /** Whole lines from the agent or a command, redacted. */
  | { readonly type: 'output'; readonly text: string }
  /** The task's total so far. */
  | { readonly type: 'cost'; readonly costUsd: number }
  | { readonly type: 'session'; readonly event: SessionEvent };

export interface HumanQuestion {
  readonly title: string;
  readonly text: string;
  readonly choices: readonly string[];
}

/** Whoever started the task. */
export interface TaskObserver {
  readonly signal: AbortSignal;
  /** The task waits for its turn among the detached ones. */
  readonly queues?: boolean;
  emit(event: TaskEvent): void;
  /** Gives one of the choices, or `undefined` to leave the task waiting. Absent when nobody is there. */
  readonly ask?: (question: HumanQuestion, signal: AbortSignal) => Promise<string | undefined>;
}
