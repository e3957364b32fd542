import type { Check } from '../../languages/check.ts';
import type { Workspace } from '../../platform/workspace.ts';
import type { Trees } from '../trees.ts';
import { type Difference, differenceOf, type FileEdit } from './difference.ts';
import { type Moves, movesOf } from './moves.ts';
import { type Role, roleOf, rolesOf } from './roles.ts';

/** A difference between two trees, sorted into the code and what judges it. */
export interface SortedChange extends Difference {
  roleOf(path: string): Role;
  /** The edits to sources that are no tests, though they may hold some. */
  readonly code: readonly FileEdit[];
  readonly moves: Moves;
}

export async function sortChange(
  workspace: Workspace,
  trees: Trees,
  from: string,
  to: string,
  checks: readonly Check[],
): Promise<SortedChange> {
  const difference = await differenceOf(trees, from, to);
  const roles = await rolesOf(workspace, difference.changes, checks);
  const role = (path: string): Role => roles.get(path) ?? roleOf(path, checks);
  const code = difference.edits.filter(({ path, oldPath }) => role(oldPath ?? path) === 'code');
  return { ...difference, roleOf: role, code, moves: await movesOf(difference, code) };
}
