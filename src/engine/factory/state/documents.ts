import type { Conversation } from '../../agents/drivers/headless.ts';
import type { Step } from '../../agents/events.ts';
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
  /** The work defines the project's checks otherwise than its start did. */
  readonly changedChecks?: boolean;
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

/** A comment on the pull request that a round takes up. */
export interface RoundRequest {
  readonly url: string;
  /** The review comment that starts its thread. */
  readonly thread?: number;
  readonly author: string;
  readonly text: string;
  /** Name the remarks that count as answered afterwards. */
  readonly keys: readonly string[];
  readonly answer?: string;
}

/** More work on a task whose pipeline has ended. */
export interface Round {
  readonly label: string;
  readonly prompt: string;
  readonly requests: readonly RoundRequest[];
  /** The signatures of the failures in CI, and of the conflict, that it is to mend. */
  readonly failures: readonly string[];
  readonly conflicts: readonly string[];
  /** The tree that it began with. */
  readonly before?: string;
  /** The tree that the agent left when it gave up halfway. */
  readonly gaveUpAt?: string;
  /** The agent has done its part, and ended with this. */
  readonly said?: string;
}

export interface PastRound extends Pick<Round, 'label' | 'failures'>, Pick<StepRecord, 'status' | 'said'> {
  /** The keys of the remarks that it took up. */
  readonly remarks: readonly string[];
}

/** The JSON that is kept with a task, by name. A resume skips each stage whose document is there. */
export interface Documents {
  readonly options: TaskOptions;
  /** What the pull request says was asked for, and the issues that it closes, as in `#12`. */
  readonly intent: {
    readonly text: string;
    readonly closes: readonly string[];
    /** The text is an issue's, whose labels may give the type of a conventional commit. */
    readonly issue?: { readonly type?: string };
  };
  /** The pipeline and the variables as they were given, where masking changed them. It goes when the task is done. */
  readonly typed: { readonly source: string; readonly variables: TaskOptions['variables'] };
  /** The Beads issues to close at the end, and the clone whose database has them. */
  readonly epic: { readonly directory: string; readonly issues: readonly string[] };
  /** The worktree is checked out whole; then its set-up has run as well. */
  readonly worktree: 'checked-out' | 'prepared';
  /** The checks as the project defined them before any step ran. They are `outdated` by others' commits. */
  readonly start: Pick<TaskStart, 'checks'> & { readonly outdated?: true };
  readonly progress: Progress;
  readonly steps: readonly StepRecord[];
  /** The work that a person saw when they last answered at a gate. */
  readonly approved: { readonly node: string; readonly tree: string };
  /** The files that the task made and git ignores. They are kept with its logs. */
  readonly ignored: readonly string[];
  /** The pipeline has reached its exit. `reply` is what the agent said last. */
  readonly result: { readonly reply: string };
  readonly checked: Checked;
  /** What the next commit is for, where that is not the task as a whole. */
  readonly subject: string;
  /** The commit that the task last knew the origin to have for its branch. */
  readonly pushed: string;
  /** The latest conversation of a step that builds, for a later round to go on with. */
  readonly conversation: Conversation & { readonly agent: string; readonly node: string };
  /** What the user said on resuming a pipeline that had not ended, as typed. It goes when the task is done. */
  readonly guidance: string;
  /** The round that is under way, and those that are over. */
  readonly round: Round;
  readonly rounds: readonly PastRound[];
  /** When it joined the queue, while it is there. */
  readonly queued: number;
  /** For those who look on: the step that is running or what the task waits for, and the agent's own list of steps. */
  readonly doing: string;
  readonly plan: readonly Step[];
  /** Asks the task's process to stop. */
  readonly cancel: true;
}
