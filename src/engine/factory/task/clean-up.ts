import { existsSync, lstatSync, realpathSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { dropCheckpoints } from '../../checkpoints/store.ts';
import { messageOf } from '../../platform/errors.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { NOTE_FOLDERS } from '../repos/clone.ts';
import { bareGit } from '../repos/git.ts';
import { gitInside, whyUnsaved } from '../repos/save.ts';
import { setIgnoredAside } from './ignored-work.ts';
import type { TaskRun } from './task-run.ts';

/** Copies what pipelines and gates noted in the worktree to the logs. Links are left behind: they could lead out. */
async function keepNotes({ worktree, log }: TaskRun): Promise<void> {
  const filter = (path: string): boolean => lstatSync(path).isFile() || lstatSync(path).isDirectory();
  for (const folder of NOTE_FOLDERS) {
    const path = join(worktree.root, folder);
    if (!existsSync(path) || realpathSync(path) !== path) continue;
    await cp(path, join(log.directory, 'notes', folder), { recursive: true, filter });
  }
}

/** A task's stash goes with its worktree, and the agent may have forgotten work in it. */
async function keepStash(run: TaskRun, workspace: Workspace): Promise<void> {
  if (!existsSync(join(run.worktree.gitDir, 'own-refs', 'stash'))) return;
  const stashes = await gitInside(run.worktree, workspace)(['stash', 'list', '--format=%H']);
  for (const commit of stashes.match(/^[0-9a-f]+$/gm) ?? []) {
    await bareGit(run.repo.path, run.host.env)(['update-ref', `refs/reckoner/stash/${commit}`, commit]);
    run.notice(`A stash was left, and is in no branch. It is kept as ${commit} in ${run.repo.path}.`);
  }
}

/**
 * Removes the worktree if git confirms that its work is on the branch. Otherwise says why not. Without a workspace,
 * nothing of the task's can have run there. Once it is `checked`, its ignored files are only what the checks left.
 */
export async function removeWorktree(
  run: TaskRun,
  workspace: Workspace | undefined,
  { checked = false } = {},
): Promise<string | undefined> {
  const { worktree } = run;
  try {
    if (worktree.exists && run.stored('start') && run.stored('worktree')) {
      const reason = workspace
        ? await whyUnsaved(worktree, workspace, run.task.baseCommit ?? '')
        : 'it could not be read';
      if (reason) return reason;
      await keepNotes(run);
      if (workspace) await keepStash(run, workspace);
      if (workspace && !checked && run.task.state !== 'done') await setIgnoredAside(run, workspace);
    }
    // From here on, what is left at the path is not the task's work, and a resume starts from the branch.
    run.store('worktree', undefined);
    await worktree.discard();
    await dropCheckpoints(run.host.home, worktree.root);
    run.update({ worktree: null });
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}
