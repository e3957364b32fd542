import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { parentsOf } from '../checkpoints/paths.ts';
import { foldersOf, namePattern } from '../languages/registry.ts';
import { fieldsOf, type Git } from '../platform/git.ts';

/** What a work tree holds that its HEAD does not. A folder ends in a slash. */
export interface Uncommitted {
  /** Tracked files that were changed, staged or deleted. */
  readonly changed: readonly string[];
  /** The only folders among them are repositories of their own. */
  readonly untracked: readonly string[];
  /** With installed packages and caches, which are nobody's work even where no ignore file names them. */
  readonly ignored: readonly string[];
}

const INSTALLED = namePattern(foldersOf('packages', 'caches'));

export async function readUncommitted(git: Git): Promise<Uncommitted> {
  const flags = ['--no-renames', '--untracked-files=all', '--ignored=matching', '--ignore-submodules=none'];
  const lines = fieldsOf(await git(['status', '--porcelain', '-z', ...flags]));
  const paths = (mark: RegExp): string[] => lines.filter((line) => mark.test(line)).map((line) => line.slice(3));
  const environments = new Set(paths(/^[?!].*\/pyvenv\.cfg$/).map(dirname));
  /** The installed folder that a path lies in. A link to such a folder is listed like a file. */
  const installedAt = (path: string): string | undefined => {
    const folder = [path, ...parentsOf(path)].findLast(
      (each) => environments.has(each) || INSTALLED.test(basename(each)),
    );
    return folder === undefined || folder === path ? folder : `${folder}/`;
  };
  const others = paths(/^\?/);
  const ignored = [
    ...others.flatMap((path) => installedAt(path) ?? []),
    ...paths(/^!/).map((path) => installedAt(path) ?? path),
  ];
  return {
    changed: paths(/^[^?!]/),
    untracked: others.filter((path) => !installedAt(path)),
    ignored: [...new Set(ignored)],
  };
}

/** The uncommitted paths that are somebody's work. */
export function workIn({ changed, untracked }: Uncommitted, carried: readonly string[] = []): string[] {
  const brought = new Set(carried);
  return [...changed, ...untracked].filter((path) => !brought.has(path));
}

export async function changedBetween(git: Git, from: string, to: string, filter = ''): Promise<string[]> {
  const only = filter ? [`--diff-filter=${filter}`] : [];
  return fieldsOf(await git(['diff-tree', '-r', '-z', '--name-only', '--no-renames', ...only, from, to]));
}

const OPERATIONS = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  BISECT_LOG: 'bisection',
  MERGE_HEAD: 'merge',
};

/** What git has stopped in the middle of, if anything. */
export function operationIn(gitDir: string): string | undefined {
  return Object.entries(OPERATIONS).find(([file]) => existsSync(join(gitDir, file)))?.[1];
}
