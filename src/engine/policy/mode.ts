export type Mode = 'plan' | 'build';

/** What the agent is told of each mode. */
export const MODE_NOTICES: Readonly<Record<Mode, string>> = {
  plan: 'Plan mode is on: read, search and think, then propose a plan. Change no file and make no commit until the user switches to build mode.',
  build: 'Plan mode is over. The user switched to build mode, so you may change files again.',
};

/** What a judgement depends on besides the tool call. */
export interface Situation {
  readonly mode: Mode;
  /** Whether the project has checkpoints, so that undo can bring its files back. */
  readonly undoable: boolean;
  /** Whether undo could bring back all at these real paths if they were deleted now. Without it, git's view decides. */
  covers?(paths: readonly string[]): Promise<boolean>;
  /** The same for files that are about to be written. */
  coversWrite?(paths: readonly string[]): Promise<boolean>;
  /** The command lines of the checks that the user has approved, which plan mode may run. */
  approvedChecks?(): readonly string[];
}
