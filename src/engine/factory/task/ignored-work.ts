import { existsSync, lstatSync, readdirSync, realpathSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { builtFolders, foldersOf, namePattern } from '../../languages/registry.ts';
import { isWithin } from '../../platform/real-path.ts';
import { firstFew } from '../../platform/text.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { OWN_FOLDERS } from '../repos/clone.ts';
import { gitInside } from '../repos/save.ts';
import type { TaskRun } from './task-run.ts';

const NOT_WORK = namePattern([...foldersOf('packages', 'caches', 'toolState', 'byProducts'), '*.pyc', '*.tsbuildinfo']);
const MAX_NAMED = 10;

export const ignoredFolderOf = ({ log }: TaskRun): string => join(log.directory, 'ignored');

export const nameIgnored = (paths: readonly string[]): string => firstFew(paths, MAX_NAMED, (path) => path).join(', ');

/** When the set-up of this worktree had ended. Whatever is newer came from the task's steps. */
function workBegan({ database, id }: TaskRun): number {
  const transitions = database.transitions(id);
  const since = transitions.slice(transitions.findLastIndex(({ to }) => to === 'provisioning'));
  return since.find(({ to }) => to === 'running' || to === 'linting')?.at ?? Number.POSITIVE_INFINITY;
}

/** What was made at or under `path` since then. Links are not followed. */
function madeSince(path: string, since: number): string[] {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats || NOT_WORK.test(basename(path))) return [];
  if (!stats.isDirectory()) return stats.isFile() && (stats.birthtimeMs || stats.ctimeMs) > since ? [path] : [];
  if (['CACHEDIR.TAG', 'pyvenv.cfg'].some((mark) => existsSync(join(path, mark)))) return [];
  return readdirSync(path).flatMap((name) => madeSince(join(path, name), since));
}

/**
 * Moves the files that the task made and git ignores to its logs, and gives their paths. No commit has them, so the
 * checks must not lean on them, and the worktree is not a place that lasts.
 */
export async function setIgnoredAside(run: TaskRun, workspace: Workspace): Promise<string[]> {
  const { root } = run.worktree;
  const list = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const since = workBegan(run);
  const notWork = [...OWN_FOLDERS, ...builtFolders(root, workspace.env)];
  const tops = (await gitInside(run.worktree, workspace)(list))
    .split('\0')
    .filter(Boolean)
    .map((path) => join(root, path.replace(/\/$/, '')))
    .filter((path) => existsSync(dirname(path)) && isWithin(realpathSync(dirname(path)), root));
  const made = [...new Set(tops.flatMap((path) => madeSince(path, since)))]
    .map((path) => relative(root, path))
    .filter((path) => !notWork.some((folder) => isWithin(join(root, path), join(root, folder))));
  if (made.length === 0) return [];
  const kept = ignoredFolderOf(run);
  for (const path of made) await cp(join(root, path), join(kept, path));
  run.store('ignored', [...new Set([...(run.stored('ignored') ?? []), ...made])]);
  for (const path of made) await rm(join(root, path));
  run.notice(`Git ignores these new files, so the branch lacks them: ${nameIgnored(made)}. They are kept in ${kept}.`);
  return made;
}
