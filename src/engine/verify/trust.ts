import { join } from 'node:path';
import type { Check } from '../languages/check.ts';
import { digest } from '../platform/digest.ts';
import type { JsonFormat } from '../platform/json-file.ts';
import { JsonFile } from '../platform/json-file.ts';
import { directoryKey } from '../platform/project.ts';
import type { Workspace } from '../platform/workspace.ts';
import { keyOf } from './key.ts';
import { withOtherSteps } from './other-steps.ts';

interface Answers {
  /** Whether each definition may run, by its hash. */
  checks: Record<string, boolean>;
  /** The tests were declined on their own, whatever their commands become. */
  withoutTests: boolean;
}

export type Answer = 'yes' | 'without-tests' | 'no';

const FORMAT: JsonFormat<Answers> = { version: 1, isWhole: ({ checks }) => checks instanceof Object };
const unasked = (): Answers => ({ checks: {}, withoutTests: false });

function fileOf({ home, project }: Workspace): JsonFile<Answers> {
  return new JsonFile(join(home, 'trust', `${directoryKey(project.mainRoot)}.json`), FORMAT);
}

const stepsKeyOf = (check: Check): string => digest(`other steps of ${keyOf(check)}`);

/** Whether the user allowed each check as it is now defined; `undefined` if they have not been asked. */
export function readTrust(workspace: Workspace): (check: Check) => boolean | undefined {
  const { checks, withoutTests } = fileOf(workspace).read() ?? unasked();
  return (check) => {
    if (withoutTests && check.kind === 'test') return false;
    return checks[keyOf(check)] && (!check.unrecognised || checks[stepsKeyOf(check)] === true);
  };
}

/** The same for the steps of a check that are no test, linter or build. No command that the user types implies this yes. */
export function readStepTrust(workspace: Workspace): (check: Check) => boolean | undefined {
  const { checks } = fileOf(workspace).read() ?? unasked();
  return (check) => checks[stepsKeyOf(check)];
}

export function recordStepTrust(workspace: Workspace, checks: readonly Check[], allowed: boolean): void {
  if (checks.length === 0) return;
  fileOf(workspace).update(unasked(), (answers) => {
    for (const check of checks) answers.checks[stepsKeyOf(check)] = allowed;
  });
}

/** The checks, each with its other steps if those have had their yes. */
export function withApprovedSteps(workspace: Workspace, checks: readonly Check[]): Check[] {
  if (!checks.some(({ leftOut }) => leftOut)) return [...checks];
  const allowed = readStepTrust(workspace);
  return checks.map((check) => (allowed(check) ? withOtherSteps(check) : check));
}

/** Without an answer, it records that a command the user typed was the yes, which leaves declined tests declined. */
export function recordTrust(workspace: Workspace, checks: readonly Check[], answer?: Answer): void {
  if (checks.length === 0) return;
  fileOf(workspace).update(unasked(), (answers) => {
    for (const check of checks) answers.checks[keyOf(check)] = answer !== 'no';
    if (answer && answer !== 'no' && checks.some(({ kind }) => kind === 'test')) {
      answers.withoutTests = answer === 'without-tests';
    }
  });
}
