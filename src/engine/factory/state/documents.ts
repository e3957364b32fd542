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
  readonly checks: readonly { readonly name: string; readonly command: string; readonly result: string }[];
}

/** The JSON that is kept with a task, by name. A resume skips each stage whose document is there. */
export interface Documents {
  readonly options: TaskOptions;
  /** The Beads issues to close at the end, and the clone whose database has them. */
  readonly epic: { readonly directory: string; readonly issues: readonly string[] };
  /** The worktree is checked out whole; then its set-up has run as well. */
  readonly worktree: 'checked-out' | 'prepared';
  /** The checks as the project defined them before any step ran. */
  readonly start: Pick<TaskStart, 'checks'>;
  readonly progress: Progress;
  /** The pipeline has reached its exit. `reply` is what the agent said last. */
  readonly result: { readonly reply: string };
  readonly checked: Checked;
  /** Asks the task's process to stop. */
  readonly cancel: true;
}
