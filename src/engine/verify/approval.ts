import type { Check } from '../languages/check.ts';
import type { Ask } from '../platform/notices.ts';
import type { Workspace } from '../platform/workspace.ts';
import { describeCheck } from './describe.ts';
import { otherStepsOf } from './other-steps.ts';
import { type Answer, readStepTrust, readTrust, recordStepTrust, recordTrust, withApprovedSteps } from './trust.ts';

const ANSWERS: Readonly<Record<string, Answer>> = { y: 'yes', w: 'without-tests', n: 'no' };

/**
 * The checks that may run, or `undefined` if the user closed the question.
 * `again` asks once more after a no.
 */
export async function approve(
  workspace: Workspace,
  ask: Ask,
  checks: readonly Check[],
  signal: AbortSignal,
  again: boolean,
): Promise<Check[] | undefined> {
  const runnable = checks.filter(({ command }) => command);
  const trusted = readTrust(workspace);
  const refused = again && !runnable.some(trusted);
  const unasked = runnable.filter((check) => refused || trusted(check) === undefined);
  if (unasked.length > 0) {
    const hasTests = unasked.some(({ kind }) => kind === 'test');
    const key = await ask(
      {
        title: "Run this project's checks?",
        lines: unasked.flatMap(describeCheck),
        choices: [
          { key: 'y', label: 'yes' },
          ...(hasTests ? [{ key: 'w', label: 'without tests' }] : []),
          { key: 'n', label: 'no' },
        ],
      },
      signal,
    );
    signal.throwIfAborted();
    if (!key) return undefined;
    recordTrust(workspace, unasked, ANSWERS[key]);
  }
  // Whether it would run if its other steps had their yes.
  const wanted = runnable.filter((check) => readTrust(workspace)({ ...check, unrecognised: undefined }));
  if (!(await askAboutSteps(workspace, ask, wanted, signal, refused))) return undefined;
  return withApprovedSteps(workspace, runnable.filter(readTrust(workspace)));
}

/** `false` if the user closed the question. */
async function askAboutSteps(
  workspace: Workspace,
  ask: Ask,
  checks: readonly Check[],
  signal: AbortSignal,
  again: boolean,
): Promise<boolean> {
  const answered = readStepTrust(workspace);
  const unasked = checks.filter((check) => otherStepsOf(check).length > 0 && (again || answered(check) === undefined));
  if (unasked.length === 0) return true;
  const key = await ask(
    {
      title: 'These steps are no tests, linters or builds. Run them too, on every turn?',
      lines: [...new Set(unasked.flatMap(otherStepsOf))],
      // Not `y`, so that a key which was meant for the question before cannot answer this one.
      choices: [
        { key: 'n', label: 'no' },
        { key: 'r', label: 'run them' },
      ],
    },
    signal,
  );
  signal.throwIfAborted();
  if (key) recordStepTrust(workspace, unasked, key === 'r');
  return Boolean(key);
}

/** The checks that may run with nobody to ask. The command that the user typed was the yes, but declined tests stay so. */
export function impliedApproval(workspace: Workspace, checks: readonly Check[]): Check[] {
  const trusted = readTrust(workspace);
  const stepsAllowed = readStepTrust(workspace);
  return checks.filter(
    (check) =>
      check.command &&
      (!check.unrecognised || stepsAllowed(check)) &&
      (check.kind !== 'test' || trusted(check) !== false),
  );
}
