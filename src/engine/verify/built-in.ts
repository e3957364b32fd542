import { openFolder } from '../languages/registry.ts';
import type { Workspace } from '../platform/workspace.ts';
import type { Baselines } from './baseline.ts';
import { moved, without } from './compare.ts';
import { readEdits } from './edits.ts';
import { checkFileSizes, FILE_SIZE, lineCount } from './file-size.ts';
import { clean, type Judged } from './judge.ts';
import type { VerifyScope } from './request.ts';
import type { Delta, Trees } from './trees.ts';
import type { Failure } from './types.ts';
import { runsAgain, unprovenTests } from './unproven.ts';
import { findWeakenings, remarksOn, suspectKinds, WEAKENED } from './weakened.ts';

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

/** Stands for the finding that checks were weakened, among the results. */
function weakenedResult(failures: readonly Failure[]): Judged {
  const check = { name: WEAKENED, kind: 'lint', command: '' } as const;
  return { ...clean({ check, status: 'failed', failures, durationMs: 0 }), introduced: failures };
}

/** Looks at the edits since the turn's start, and since each earlier round, for ways around what then failed. */
export async function judgeWeakenings(
  { project, env }: Workspace,
  trees: Trees,
  baselines: Baselines,
  { bases: [base], seen, weakened }: VerifyScope,
  judged: readonly Judged[],
): Promise<{ weakened: Judged[]; remarks: string[] }> {
  const root = openFolder(project.root, env);
  const now = judged.flatMap(({ result }) => result.failures);
  // A check that stopped short says nothing of the failures that it did not reach.
  const finished = judged.map(({ result }) => result).filter(({ failures }) => !failures.some(({ opaque }) => opaque));
  let found = weakened.filter((failure) => !runsAgain(failure, judged));
  let remarks: string[] = [];
  for (const { tree, failures } of [{ tree: base.tree, failures: undefined }, ...seen]) {
    // An earlier round's tree may have been cleared away since.
    const delta = await baselines.delta(tree).catch(() => undefined);
    if (!delta) continue;
    const edits = await readEdits(trees, delta);
    if (!failures) remarks = remarksOn(edits);
    const kinds = suspectKinds(edits);
    const suspects = failures ? [] : finished.filter(({ check }) => kinds.has(check.kind));
    const before = await Promise.all(
      suspects.map(({ check }) => baselines.resultAt(check, tree).catch(() => undefined)),
    );
    const reported = failures ?? before.flatMap((result) => result?.failures ?? []);
    const relocated = moved(reported, delta.renames);
    const vanished = new Set(without(relocated, now));
    const gone = reported.filter((_failure, at) => vanished.has(relocated[at] as Failure));
    found = [...found, ...without(findWeakenings(edits, gone, root), found)];
    // A narrowed run is sure to cover only the failures of earlier rounds.
    const covered = ({ check }: Failure): boolean =>
      failures !== undefined || finished.some((each) => each.check.name === check && !each.paths);
    const explained = new Set(found.map(({ file }) => file));
    found.push(
      ...unprovenTests(
        gone.filter((each) => covered(each) && !explained.has(each.file)),
        judged,
        root,
      ),
    );
  }
  return { weakened: found.length > 0 ? [weakenedResult(found)] : [], remarks };
}
