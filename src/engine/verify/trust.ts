import { join } from 'node:path';
import type { Check } from '../languages/check.ts';
import type { JsonFormat } from '../platform/json-file.ts';
import { JsonFile } from '../platform/json-file.ts';
import { directoryKey } from '../platform/project.ts';
import type { Workspace } from '../platform/workspace.ts';
import { keyOf } from './key.ts';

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

/** Whether the user allowed each check as it is now defined; `undefined` if they have not been asked. */
export function readTrust(workspace: Workspace): (check: Check) => boolean | undefined {
  const { checks, withoutTests } = fileOf(workspace).read() ?? unasked();
  return (check) => (withoutTests && check.kind === 'test' ? false : checks[keyOf(check)]);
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
