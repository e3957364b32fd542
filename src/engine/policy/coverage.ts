import { readdirSync, type Stats } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { FOLDER_KINDS } from '../languages/language.ts';
import { foldersOf, namePattern } from '../languages/registry.ts';
import { statOf } from '../platform/files.ts';
import { projectRepository, runGit } from '../platform/git.ts';
import { findIgnored } from '../platform/ignore.ts';
import { isWithin } from '../platform/real-path.ts';
import type { Workspace } from '../platform/workspace.ts';
import type { Situation } from './mode.ts';

/** What a build or an install makes again. Deleting it is everyday work, although no checkpoint holds it. */
const REBUILT = namePattern([...foldersOf(...FOLDER_KINDS), '*.log']);

/** As in the checkpoint store: a larger ignored file is not kept. */
const MAX_IGNORED_BYTES = 1024 * 1024;

/** Looking further would hold the agent up, and so large a deletion deserves a question anyway. */
const MAX_ENTRIES = 5000;

export const isRebuilt = (relativePath: string): boolean => relativePath.split('/').some((name) => REBUILT.test(name));

/** Has the checkpoints keep the project's files at these real paths, which are about to be written. Says what they cannot. */
export async function keepBeforeWrite(
  { project: { root } }: Workspace,
  { undoable, coversWrite }: Situation,
  paths: readonly string[],
): Promise<string | undefined> {
  const hasContent = (stats?: Stats): boolean => Boolean(stats?.isFile() && stats.size > 0);
  const [file, ...more] = paths.filter((path) => isWithin(path, root) && hasContent(statOf(path)));
  if (!file || !undoable || !coversWrite || (await coversWrite([file, ...more]))) return undefined;
  return `${more.length > 0 ? 'data' : relative(root, file)}, of which undo can keep no copy`;
}

/** Why undo could not bring back all of these real paths inside the project, or `undefined` if it could. */
export async function findUncovered(workspace: Workspace, paths: readonly string[]): Promise<string | undefined> {
  const { project, settings } = workspace;
  const name = (path: string): string => relative(project.root, path);
  const suspects = new Set<string>();
  const queue = paths.filter((path) => !isRebuilt(name(path)) && statOf(path));
  for (const path of queue) {
    for (
      let parent = dirname(path);
      parent !== project.root && isWithin(parent, project.root);
      parent = dirname(parent)
    ) {
      suspects.add(name(parent));
    }
  }
  for (const path of queue) {
    if (queue.length > MAX_ENTRIES) return `over ${MAX_ENTRIES} files`;
    if (/(^|\/)\.git(\/|$)/.test(name(path)) && !path.endsWith('.lock'))
      return `${name(path)}, which is git's own data`;
    const stats = statOf(path);
    if (!stats) continue;
    if (stats.size > settings.checkpoints.max_file_mb * 1024 * 1024)
      return `${name(path)}, which is too large for checkpoints`;
    if (stats.isDirectory() || stats.size > MAX_IGNORED_BYTES) suspects.add(name(path));
    if (stats.isDirectory())
      for (const child of readdirSync(path)) if (!isRebuilt(basename(child))) queue.push(join(path, child));
  }
  if (suspects.size === 0 || !project.gitDir) return undefined;
  const [first] = await findIgnored(
    (args, options) => runGit(projectRepository(workspace), args, options),
    [...suspects],
  );
  return first && `${first}, which git ignores and checkpoints do not hold`;
}
