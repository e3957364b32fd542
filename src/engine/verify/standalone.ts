import type { Check } from '../languages/check.ts';
import type { Workspace } from '../platform/workspace.ts';
import { impliedApproval } from './approval.ts';
import { findChecks } from './detect.ts';
import { diskTree } from './disk-tree.ts';
import { checkFileSizes } from './file-size.ts';
import { allEnded, type Builds, Runner } from './runner.ts';
import { listFiles } from './select.ts';
import type { CheckResult } from './types.ts';

/** Runs checks on the files as they are, with no baseline. It needs no checkpoints, and rewrites nothing. */
export async function runChecks(
  workspace: Workspace,
  checks: readonly Check[],
  signal: AbortSignal,
): Promise<CheckResult[]> {
  const runner = new Runner(workspace);
  try {
    const runnable = checks.filter(({ command }) => command);
    const copy = runnable.some(({ writes }) => writes) ? await runner.scratch.copy(diskTree(workspace), '') : undefined;
    const builds: Builds = new Map();
    return await allEnded(
      runnable.map((check) => runner.run(check, { signal, builds, copy: check.writes ? copy : undefined })),
    );
  } finally {
    await runner.dispose();
  }
}

/** Every check but the tests, and the file-size rule, which is left out if it alone would make the project look checked. */
export async function lintProject(workspace: Workspace, signal: AbortSignal): Promise<CheckResult[]> {
  const checks = impliedApproval(workspace, findChecks(workspace)).filter(({ kind }) => kind !== 'test');
  const results = await runChecks(workspace, checks, signal);
  const sizes = checkFileSizes(workspace, await listFiles(workspace));
  return sizes && (results.length > 0 || sizes.status === 'failed') ? [...results, sizes] : results;
}
