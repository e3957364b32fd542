import * as z from 'zod/mini';
import { perProject, setting, table } from './field.ts';

const text = z.optional(z.string());
const list = z.optional(z.array(z.string()));
const flag = z.optional(z.boolean());
const globs = z.optional(z.array(z.string().check(z.minLength(1))).check(z.minLength(1)));

/** A check with all that a built-in one can have. docs/checks.md explains each key. */
const check = z.strictObject({
  command: text,
  flags: text,
  directory: text,
  env: z.optional(z.record(z.string(), z.string())),
  prepare: list,
  in_copy: flag,
  reads: globs,
  covers: globs,
  scope: globs,
  advisory: flag,
  compiles: flag,
  findings_fail: flag,
  prints: z.optional(z.enum(['files', 'findings'])),
  write: text,
  same_as: list,
  related: z.optional(
    z.strictObject({
      command: z.string(),
      takes: z.optional(z.enum(['files', 'tests', 'directories'])),
      accepts: globs,
    }),
  ),
  rerun: z.optional(
    z.strictObject({
      command: z.string(),
      by: z.enum(['files', 'node-ids', 'dotted-names', 'go-names', 'exact-names', 'classes']),
    }),
  ),
});
const command = z.optional(z.union([z.string(), check]));
const rounds = z.int().check(z.minimum(0));
const seconds = z.number().check(z.positive());

const commands = z.strictObject({ format: command, lint: command, typecheck: command, test: command });

/** The whole of `toolchain.toml`: commands under any heading. */
export const toolchainSchema = z.record(z.string(), commands);

export const verifySettings = {
  verify: table({
    enabled: setting(z.boolean(), true, 'Run the checks after each turn that changed files.'),
    max_fix_rounds: perProject(setting(rounds, 3, 'How often new failures go back to the agent in one turn.')),
    timeout_seconds: perProject(setting(seconds, 300, 'The time limit of one check.')),
    suite_budget_seconds: perProject(
      setting(seconds, 60, 'In the cockpit, a suite that takes longer runs on after its turn.'),
    ),
    warm_baseline: perProject(
      setting(z.boolean(), true, 'Run approved checks at launch and while you type, to have the baseline ready.'),
    ),
  }),
  linters: table({
    enabled: setting(z.boolean(), true, 'Run drop-in linters and the file-size rule.'),
    max_fix_iterations: perProject(setting(rounds, 3, 'How often failures go back to the agent at the end of a task.')),
    max_file_lines: perProject(
      z
        .optional(rounds)
        .check(z.describe('The most lines that a source file may grow to; 0 for no limit. Unset, 500 only warns.')),
    ),
    fail_on_warning: perProject(setting(z.boolean(), false, 'Count the `warn` findings of drop-in linters too.')),
  }),
  toolchain: table({
    defaults: setting(
      z.record(z.string().check(z.lowercase()), commands),
      {},
      'Your own `format`, `lint`, `typecheck` and `test` commands for a language, such as `typescript` or `python`.',
    ),
  }),
};
