import type { Check } from '../../languages/check.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { findChecksOrNone } from '../detect.ts';
import { keyOf } from '../key.ts';
import { SOURCE } from '../paths.ts';
import type { TreeChange } from '../trees.ts';
import { readTrust } from '../trust.ts';

/** A project's checks on both sides of a change. */
export interface Commands {
  readonly former: readonly Check[];
  /** Those of `former` that are now defined otherwise, or not at all. */
  readonly retired: readonly Check[];
  /** The rest of `former`, and what took the place of the retired. */
  readonly current: readonly Check[];
}

export const unchanged = (checks: readonly Check[]): Commands => ({ former: checks, retired: [], current: checks });

const doesSameJob = (one: Check, other: Check): boolean =>
  one.name === other.name || (one.kind === other.kind && one.directory === other.directory);

export function compareCommands(former: readonly Check[], defined: readonly Check[]): Commands {
  const [had, has] = [new Set(former.map(keyOf)), new Set(defined.map(keyOf))];
  const retired = former.filter((check) => check.command && !has.has(keyOf(check)));
  const successors = defined.filter(
    (check) => !had.has(keyOf(check)) && retired.some((old) => doesSameJob(old, check)),
  );
  return { former, retired, current: [...former.filter((check) => !retired.includes(check)), ...successors] };
}

/** Whether any of these files can define a check. If none can, a difference in the checks is the user's doing. */
export function mayRedefine(changes: readonly TreeChange[], checks: readonly Check[]): boolean {
  return changes.some(
    ({ path }) =>
      !SOURCE.test(path) ||
      /config\.|linters\/|conftest/.test(path) ||
      checks.some(({ definition }) => definition?.includes(path)),
  );
}

/** The checks that a turn began with, beside those that its `changes` leave. */
export function commandsAfter(
  workspace: Workspace,
  checks: readonly Check[],
  changes: readonly TreeChange[],
): Commands {
  return mayRedefine(changes, checks) ? compareCommands(checks, findChecksOrNone(workspace)) : unchanged(checks);
}

/** Adds the approved checks that have come back, as when a turn is told to restore one that an earlier turn removed. */
export function withRestored(workspace: Workspace, checks: readonly Check[]): Check[] {
  const absent = findChecksOrNone(workspace).filter((check) => !checks.some((each) => doesSameJob(each, check)));
  return [...checks, ...absent.filter(readTrust(workspace))];
}

/** The check that does this one's job now: itself, if it is unchanged. */
export function successorOf(check: Check, { former, retired, current }: Commands): Check | undefined {
  if (!retired.includes(check)) return check;
  const fresh = current.filter((each) => !former.includes(each));
  return fresh.find(({ name }) => name === check.name) ?? fresh.find((each) => doesSameJob(check, each));
}
