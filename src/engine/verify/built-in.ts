import type { Workspace } from '../platform/workspace.ts';
import { without } from './compare.ts';
import { checkFileSizes, FILE_SIZE, lineCount } from './file-size.ts';
import { clean, type Judged } from './judge.ts';
import type { VerifyScope } from './request.ts';
import type { Delta, Trees } from './trees.ts';
import type { Failure } from './types.ts';

/** A file is at fault in the turn that takes it past the limit. */
export async function judgeFileSizes(
  workspace: Workspace,
  trees: Trees,
  delta: Delta,
  known: VerifyScope,
): Promise<Judged[]> {
  const unfixed = known.outstanding.flatMap(({ check, file }) => (check === FILE_SIZE.name && file) || []);
  const result = checkFileSizes(workspace, [...delta.changes.map(({ path }) => path), ...unfixed]);
  if (!result || (result.status === 'passed' && unfixed.length === 0)) return [];
  const introduced: Failure[] = [];
  for (const failure of result.failures) {
    const { file = '' } = failure;
    const before = await trees.readFile(delta.from, delta.renames.get(file) ?? file);
    const wasLong = before && lineCount(before.toString()) > workspace.settings.linters.max_file_lines;
    if (!wasLong || unfixed.includes(file)) introduced.push(failure);
  }
  return [{ ...clean(result), introduced, preexisting: without(result.failures, introduced) }];
}
