import type { TaskStart } from '../../verify/turn-checks.ts';
import type { Progress } from '../pipeline/progress.ts';
import type { TaskOptions } from './records.ts';

/** What the checks said about a tree, in the words of the pull request. */
export interface Checked {
  /** The git tree that may be published. */
  readonly tree: string;
  readonly summary: string;
  /** What passes only because the task changed its checks, a line each. */
  readonly review?: readonly string[];
  /** The diffstat of what the formatters, hooks and fix rounds changed. */
  readonly fixes?: string;
  readonly checks: readonly { readonly name: string; readonly command: string; readonly result: string }[];
}

/** How the latest run of an agent's step ended. */
export interface StepRecord {
  readonly node: string;
  readonly label: string;
  /** `unchanged`: a change was asked for, and the agent said that none was needed. */
  readonly status: 'done' | 'unchanged' | 'failed';
  readonly said: string;
  /** The work as the step left it, where each step has to change something. */
  readonly tree?: string;
}

/** The JSON that is kept with a task, by name. A resume skips each stage whose document is there. */
export interface Documents {
  readonly options: TaskOptions;
  /** What the pull request says was asked for, and the issues that it closes, as in `#12`. */
  readonly intent: { readonly text: string; readonly closes: readonly string[] };
  /** The pipeline and the variables as they were given, where masking changed them. It goes when the task is done. */
  readonly typed: { readonly source: string; readonly variables: TaskOptions['variables'] };
  /** The Beads issues to close at the end, and the clone whose database has them. */
  readonly epic: { readonly directory: string; readonly issues: readonly string[] };
  /** The worktree is checked out whole; then its set-up has run as well. */
  readonly worktree: 'checked-out' | 'prepared';
  /** The checks as the project defined them before any step ran. */
  readonly start: Pick<TaskStart, 'checks'>;
  readonly progress: Progress;
  readonly steps: readonly StepRecord[];
  /** The work that a person saw when they last answered at a gate. */
  readonly approved: { readonly node: string; readonly tree: string };
  /** The files that the task made and git ignores. They are kept with its logs. */
  readonly ignored: readonly string[];
  /** The pipeline has reached its exit. `reply` is what the agent said last. */
  readonly result: { readonly reply: string };
  readonly checked: Checked;
  /** Asks the task's process to stop. */
  readonly cancel: true;
}
