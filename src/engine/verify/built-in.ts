import type { Workspace } from '../platform/workspace.ts';
import { without } from './compare.ts';
import { checkFileSizes, FILE_SIZE, limitOf, lineCount } from './file-size.ts';
import { clean, type Judged } from './judge.ts';
import type { VerifyScope } from './request.ts';
import type { Delta, Trees } from './trees.ts';

/** A file is at fault in the turn that takes it past the limit. */
export async function judgeFileSizes(
  workspace: Workspace,
  trees: Trees,
  delta: Delta,
  known: VerifyScope,
): Promise<Judged[]> {
  const unfixed = known.outstanding.flatMap(({ check, file }) => (check === FILE_SIZE.name && file) || []);
  const result = checkFileSizes(workspace, [...delta.changes.map(({ path }) => path), ...unfixed]);
  if (!result || (!result.findings?.length && unfixed.length === 0)) return [];
  const grown: string[] = [];
  for (const { file } of result.findings ?? []) {
    const before = await trees.readFile(delta.from, delta.renames.get(file) ?? file);
    const wasLong = before && lineCount(before.toString()) > limitOf(workspace);
    if (!wasLong || unfixed.includes(file)) grown.push(file);
  }
  if (result.failures.length === 0 && grown.length > 0) {
    return [clean({ ...result, advisory: `${grown.join(', ')} grew past ${limitOf(workspace)} lines` })];
  }
  if (result.failures.length === 0 && unfixed.length === 0) return [];
  const introduced = result.failures.filter(({ file = '' }) => grown.includes(file));
  return [{ ...clean(result), introduced, preexisting: without(result.failures, introduced) }];
}
