import type { Check } from '../languages/check.ts';
import type { Ask } from '../platform/notices.ts';
import type { Workspace } from '../platform/workspace.ts';
import { describeCheck } from './describe.ts';
import { type Answer, readTrust, recordTrust } from './trust.ts';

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
  return runnable.filter(readTrust(workspace));
}

/** The checks that may run with nobody to ask. The command that the user typed was the yes, but declined tests stay so. */
export function impliedApproval(workspace: Workspace, checks: readonly Check[]): Check[] {
  const trusted = readTrust(workspace);
  return checks.filter((check) => check.command && (check.kind !== 'test' || trusted(check) !== false));
}
