import type { Workspace } from '../platform/workspace.ts';
import { findChecks } from './detect.ts';
import { readTrust } from './trust.ts';

/** The command lines of the checks that the user has approved, without those that rewrite files of the project. */
export function approvedCommands(workspace: Workspace): string[] {
  const trusted = readTrust(workspace);
  return findChecks(workspace)
    .filter((check) => check.command && !check.writes && trusted(check))
    .flatMap(({ command, declaredAs = [], prepare = [] }) => [command, ...(prepare.length > 0 ? [] : declaredAs)]);
}
