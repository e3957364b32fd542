import { join } from 'node:path';
import { resolveRepo } from '../../../engine/factory/repos/registry.ts';
import { requireSetup } from '../../../engine/factory/repos/setup.ts';
import { Worktree } from '../../../engine/factory/repos/worktree.ts';
import { withDatabase } from '../../../engine/factory/state/database.ts';
import { enterWorktree } from '../../../engine/factory/task/sandbox.ts';
import { whileLocked } from '../../../engine/platform/lock.ts';
import { describeResults } from '../../../engine/verify/describe.ts';
import { verdictOnResults } from '../../../engine/verify/judge.ts';
import { lintProject } from '../../../engine/verify/standalone.ts';
import { isGreen } from '../../../engine/verify/verdict.ts';
import { setupCommand } from '../../../engine/worktrees/setup.ts';
import type { Handler } from '../types.ts';

export const lint: Handler = ({ workspace, args: [target = ''], signal }) =>
  withDatabase(workspace, async (database) => {
    const since = Date.now();
    const repo = await resolveRepo(database, target, workspace, signal);
    // One place for each repository, so that the next run clears what a killed one left.
    const name = `lint-${repo.name.replaceAll('.', '_')}`;
    const worktree = new Worktree(database, repo, join(database.places.worktrees, name), workspace.env);
    const work = async () => {
      try {
        const { branch, commit } = await worktree.createFresh(since, signal);
        const inside = await enterWorktree(workspace, worktree);
        await requireSetup(repo, inside, setupCommand(inside, [], repo.setup ?? undefined), { signal });
        const results = await lintProject(inside, signal);
        const failed = !isGreen(verdictOnResults(results));
        const text = `${repo.name}, ${branch} at ${commit.slice(0, 8)}\n${describeResults(results) || 'It has no checks.'}`;
        return { text, data: { repo: repo.name, branch, commit, results }, exitCode: failed ? 1 : 0 };
      } finally {
        await worktree.discard();
      }
    };
    return whileLocked(join(database.places.locks, name), work, signal);
  });
