import type { Argv } from '../../platform/process.ts';

export interface Repo {
  readonly name: string;
  readonly url: string;
  /** The bare clone. */
  readonly path: string;
  readonly defaultBranch: string;
  /** The clone that finished branches are checked out in. Only the user sets it. */
  readonly workingDir: string | null;
  /** The clone that `task .` was last typed in. Reckoner never writes there. */
  readonly localDir: string | null;
  /** The address of the repository that this one is a fork of, if the user wants tasks proposed there. */
  readonly upstream: string | null;
  /** Overrides the `task.setup` setting. */
  readonly setup: string | null;
  readonly createdAt: number;
  /** When the last successful fetch began. */
  readonly syncedAt: number;
}

/** The states of a task that is under way, in order. */
export const ACTIVE_STATES = ['pending', 'provisioning', 'running', 'linting', 'publishing', 'pr_open'] as const;

export type ActiveState = (typeof ACTIVE_STATES)[number];

/** `waiting`: stopped at a human node. */
export type TaskState = ActiveState | 'waiting' | 'done' | 'failed' | 'cancelled';

export function isActive(state: string): state is ActiveState {
  return (ACTIVE_STATES as readonly string[]).includes(state);
}

/** How a task was asked to run. */
export interface TaskOptions {
  readonly agent: Argv;
  /** Overrides recognition of the agent. */
  readonly agentName?: string;
  readonly model?: string;
  readonly pr: boolean;
  /** The pull request is a draft, whatever the result. */
  readonly draft?: boolean;
  /** The branch or tag to start from, in place of the default branch. */
  readonly base?: string;
  /** The repository's upstream when the task began. */
  readonly upstream?: string;
  /** The clone that the user named as the repository. */
  readonly typedIn?: string;
  readonly keepWorktree: boolean;
  /** Whether the branch goes to the repository's working clone afterwards. */
  readonly handOff: boolean;
  readonly maxBudgetUsd: number;
  readonly maxSteps: number;
  /** Values for the pipeline's variables. */
  readonly variables: Readonly<Record<string, string>>;
  /** The user's own pipeline file, if there is one. */
  readonly pipelineFile?: string;
}

/** Times are milliseconds since the epoch. */
export interface Task {
  readonly id: string;
  readonly repo: string;
  /** One line: the prompt, the spec's name or the epic. */
  readonly label: string;
  readonly state: TaskState;
  /** The last active state, which is where a resume takes up. */
  readonly stage: ActiveState;
  readonly branch: string;
  readonly baseBranch: string;
  /** The commit that the task started from, once its worktree is checked out. */
  readonly baseCommit: string | null;
  /** Null once it has been removed. */
  readonly worktree: string | null;
  /** The pipeline node that is running, or that the task stopped at. */
  readonly node: string | null;
  readonly steps: number;
  readonly fixRounds: number;
  /** Null while the agent has reported no cost. */
  readonly costUsd: number | null;
  readonly prUrl: string | null;
  /** Why it failed, or what it is waiting for. */
  readonly error: string | null;
  readonly schedule: string | null;
  readonly createdAt: number;
  readonly updatedAt: number;
}

export interface Transition {
  readonly from: TaskState | null;
  readonly to: TaskState;
  readonly at: number;
  readonly detail: string;
}
