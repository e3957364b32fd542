import { realpathSync, rmSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { dropCheckpoints } from '../../checkpoints/store.ts';
import { gitAt } from '../../platform/git.ts';
import { directoryKey, linkedWorktrees } from '../../platform/project.ts';
import { atDeath } from '../../platform/tether.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { linkNeighbours } from '../../verify/scratch.ts';
import { stateDirectory } from '../../verify/state.ts';
import type { Verdict } from '../../verify/types.ts';
import { addWorktree, checkOut, deleteWorktree } from '../checkout.ts';
import { enterWorktree } from '../create.ts';
import { bringIncluded, ENV_FILES } from '../included.ts';
import { dropOutdated } from '../packages.ts';
import { freePort } from '../port.ts';
import { install, type Progress, readDonor } from '../prepare.ts';
import { isPackageList } from '../setup.ts';
import { changedBetween } from '../status.ts';

/** Gives the verdict on what `change` does to the files of a workspace. */
export type Judge = (workspace: Workspace, change: () => Promise<void>) => Promise<Verdict>;

export interface MergedCheck extends Progress {
  /** The user's own work tree, with their environment. */
  readonly user: Workspace;
  /** The top of the session's worktree. */
  readonly session: string;
  readonly base: string;
  readonly merged: string;
  readonly judge: Judge;
}

async function remove(user: Workspace, root: string): Promise<void> {
  await deleteWorktree(user.project, root, dirname(dirname(root)));
  await rm(dirname(root), { recursive: true, force: true, maxRetries: 3 });
  await dropCheckpoints(user.home, root);
  rmSync(stateDirectory({ ...user, project: { ...user.project, root } }), { recursive: true, force: true });
}

/**
 * Runs the checks on `merged` against `base`, in a worktree that lasts only as long as they do. It holds what a fresh
 * session would, so work that leans on a file which no commit has fails here. Call it from the landing queue.
 */
export async function checkMerged(order: MergedCheck): Promise<Verdict> {
  const { user, session, base, merged, judge } = order;
  const { home, project, env } = user;
  const prefix = `reckoner-landing-${directoryKey(home).slice(-12)}-`;
  for (const { root } of linkedWorktrees(project)) {
    if (basename(dirname(root)).startsWith(prefix)) await remove(user, root);
  }
  const folder = realpathSync(await mkdtemp(join(tmpdir(), prefix)));
  const root = join(folder, basename(project.root));
  const keep = atDeath(['rm', '-rf', '--', folder]);
  try {
    const [own, agents] = await Promise.all([readDonor(project.root, env), readDonor(session, env)]);
    await addWorktree({ origin: project, root, commit: base, env });
    await Promise.all([linkNeighbours(project.root, root), bringIncluded(own, root, env, ENV_FILES)]);
    const port = await freePort(home);
    const scratch = (): Workspace => enterWorktree(user, { root, origin: project.root, port });
    const before = await install(scratch(), project.root, [own, agents], order);
    return await judge(scratch(), async () => {
      await checkOut(root, merged, [session, project.root], env);
      const have = await dropOutdated(before.copied, root);
      const changed = await changedBetween(gitAt(root, env), base, merged);
      const isDue = have.length < before.copied.length || changed.some(isPackageList);
      const { failure } = isDue ? await install(scratch(), project.root, [agents, own], order, have) : {};
      // One that fails on the base too is not the work's doing. The checks then say what they lack.
      if (failure && !before.failure) throw new SetupFailure(failure);
    });
  } finally {
    await remove(user, root);
    keep();
  }
}

/** The merged files could not be set up, so no check could run on them. */
export class SetupFailure extends Error {}
