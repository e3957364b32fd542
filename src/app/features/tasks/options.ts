/** The flags that `resume` shares with `task`. */
export const LIMIT_OPTIONS: Readonly<Record<string, string>> = {
  '--no-pr': 'push nothing and open no pull request',
  '--draft': 'open the pull request as a draft',
  '--keep-worktree': 'leave the worktree in place afterwards',
  '--vars <pairs>': 'values for the pipeline\'s variables, as in "area=auth,depth=2"',
  '--model <name>': 'the model for every step',
  '--max-budget-usd <amount>': 'stop once the task has cost this much in all',
  '--max-steps <count>': 'stop after this many pipeline steps in all',
  '--agent <name>': 'treat the command as this agent',
};

/** The flags of `task`. Whatever starts a task on the user's behalf takes the same ones. */
export const TASK_OPTIONS: Readonly<Record<string, string>> = {
  '--prompt <text>': 'describe the work',
  '--spec <file>': 'a Markdown spec; each of its tasks becomes a step',
  '--prd <file>': 'business context for the spec',
  '--epic <id>': 'a Beads epic; each open task becomes a step',
  '--issue <number>': 'an issue on GitHub, which the pull request closes',
  '--base <ref>': 'start from this branch or tag, and not from the default branch',
  '--pipeline <file>': 'run this .dot pipeline instead of deriving one',
  ...LIMIT_OPTIONS,
};

/** The flags of the commands that run a task at once. */
export const RUN_OPTIONS: Readonly<Record<string, string>> = {
  '--detach': 'queue it in the background, and return',
  '--watch': 'then take up review comments and failed CI as they come, for three rounds at most',
};
