import * as z from 'zod/mini';
import { perProject, setting, table } from './field.ts';

const place = (what: string, fallback: string) =>
  setting(z.string(), '', `${what} Empty means ${fallback} in Reckoner's home; ~ is yours.`);

const branchPrefix = z.string().check(z.regex(/^\w[\w-]*(?:[./]\w[\w-]*)*$/, 'expected the start of a branch name'));
const author = z.string().check(z.regex(/^([^<>\n]+ <[^<>\n]+>)?$/, 'expected "Name <address>"'));

export const factorySettings = {
  general: table({
    repos_dir: place('Where the bare clones are kept.', 'repos'),
    worktrees_dir: place('Where tasks, and sessions with --worktree, work.', 'worktrees'),
    logs_dir: place('Where the logs of tasks are kept.', 'logs'),
    db_path: place('The database of repositories and tasks.', 'tasks.db'),
  }),
  pas: table({
    binary: setting(z.string(), '', 'Ignored: pipelines run inside Reckoner.'),
    default_model: setting(z.string(), '', "The model of pipeline steps that name none. Empty means the agent's own."),
    default_max_budget_usd: setting(z.number().check(z.positive()), 10, 'A task stops once it has cost this much.'),
    default_max_steps: setting(z.int().check(z.positive()), 200, 'A task stops after this many pipeline steps.'),
  }),
  git: table({
    auto_pr: setting(z.boolean(), true, 'Push and open a pull request. False makes every task a --no-pr one.'),
    pr_prefix: setting(
      branchPrefix,
      'reckoner',
      "Starts the name of a task's or worktree's branch, and a pull request's title.",
    ),
    commit_author: setting(author, '', "The author of a task's commits. Empty means you, as git knows you."),
    run_hooks: setting(z.boolean(), true, "Run the repository's commit hooks on a task's commits, in its sandbox."),
  }),
  task: table({
    // A project may set this command: registering a repository for tasks approves it, and so does asking for a worktree.
    setup: perProject(
      setting(z.string(), 'auto', 'The command that prepares a worktree. "auto" goes by lockfile; empty runs none.'),
    ),
    setup_timeout_minutes: setting(z.number().check(z.positive()), 20, 'The time limit of the set-up command.'),
    step_timeout_minutes: setting(
      z.number().check(z.positive()),
      60,
      'The time limit of an agent step that sets none.',
    ),
    max_detached: setting(z.int().check(z.positive()), 2, 'How many tasks with --detach run at once. The rest wait.'),
    watch_minutes: setting(z.number().check(z.positive()), 120, '--watch ends once nothing has come up for this long.'),
    skip_filters: setting(
      z.array(z.string()),
      [],
      'Content filters of your clone that tasks go without. Changes to their files are never pushed.',
    ),
    models: setting(z.record(z.string(), z.string()), {}, 'Renames the models of pipelines, as in sonnet = "a/b".'),
  }),
};
