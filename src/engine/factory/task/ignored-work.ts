import { cp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { fieldsOf } from '../../platform/git.ts';
import { isWithin } from '../../platform/real-path.ts';
import { firstFew } from '../../platform/text.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { findIgnoredData } from '../../worktrees/ignored-data.ts';
import { OWN_FOLDERS } from '../repos/clone.ts';
import { gitInside } from '../repos/save.ts';
import type { TaskRun } from './task-run.ts';

const MAX_NAMED = 10;

export const ignoredFolderOf = ({ log }: TaskRun): string => join(log.directory, 'ignored');

export const nameIgnored = (paths: readonly string[]): string => firstFew(paths, MAX_NAMED, (path) => path).join(', ');

/** When the set-up of this worktree had ended. Whatever is newer came from the task's steps. */
function workBegan({ database, id }: TaskRun): number {
  const transitions = database.transitions(id);
  const since = transitions.slice(transitions.findLastIndex(({ to }) => to === 'provisioning'));
  return since.find(({ to }) => to === 'running' || to === 'linting')?.at ?? Number.POSITIVE_INFINITY;
}

/**
 * Moves the files that the task made and git ignores to its logs, and gives their paths. No commit has them, so the
 * checks must not lean on them, and the worktree is not a place that lasts.
 */
export async function setIgnoredAside(run: TaskRun, workspace: Workspace): Promise<string[]> {
  const { root } = run.worktree;
  const list = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const since = workBegan(run);
  const ignored = fieldsOf(await gitInside(run.worktree, workspace)(list));
  const found = findIgnoredData(
    root,
    workspace.env,
    ignored,
    ({ birthtimeMs, ctimeMs }) => (birthtimeMs || ctimeMs) > since,
  );
  const made = found.filter((path) => !OWN_FOLDERS.some((folder) => isWithin(path, folder)));
  if (made.length === 0) return [];
  const kept = ignoredFolderOf(run);
  for (const path of made) await cp(join(root, path), join(kept, path));
  run.store('ignored', [...new Set([...(run.stored('ignored') ?? []), ...made])]);
  for (const path of made) await rm(join(root, path));
  run.notice(`Git ignores these new files, so the branch lacks them: ${nameIgnored(made)}. They are kept in ${kept}.`);
  return made;
}
