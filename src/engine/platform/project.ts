import { createHash } from 'node:crypto';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { namesIn, readText } from './files.ts';

export interface Project {
  /** The top of the git work tree, or the starting directory outside git. */
  readonly root: string;
  /** The main work tree of a linked worktree; otherwise `root`. */
  readonly mainRoot: string;
  /** This work tree's own git directory, which holds HEAD. */
  readonly gitDir?: string;
  /** The git directory that all work trees share, which holds the objects. */
  readonly commonDir?: string;
}

/** Finds the project around `cwd` from the file system alone, which is ten times quicker than asking git. */
export function locateProject(cwd: string): Project {
  const start = realpathSync(cwd);
  for (let root = start; ; root = dirname(root)) {
    const marker = join(root, '.git');
    if (existsSync(marker)) return describe(root, marker);
    if (root === dirname(root)) return { root: start, mainRoot: start };
  }
}

function describe(root: string, marker: string): Project {
  const pointer = statSync(marker).isFile() ? readText(marker)?.replace('gitdir:', '').trim() : undefined;
  const gitDir = pointer ? resolve(root, pointer) : marker;
  const commonDir = resolve(gitDir, readText(join(gitDir, 'commondir'))?.trim() ?? '.');
  return { root, mainRoot: basename(commonDir) === '.git' ? dirname(commonDir) : root, gitDir, commonDir };
}

/** A readable file name that stands for a directory, for state kept under Reckoner's home. */
export function directoryKey(path: string): string {
  const name = basename(path).replace(/[^\w-]/g, '_');
  return `${name.slice(0, 40)}-${createHash('sha256').update(path).digest('hex').slice(0, 12)}`;
}

/** The git directories of a repository's linked worktrees, each with the top of its files. */
export function linkedWorktrees({ commonDir }: Project): { gitDir: string; root: string }[] {
  if (!commonDir) return [];
  return namesIn(join(commonDir, 'worktrees')).flatMap((name) => {
    const gitDir = join(commonDir, 'worktrees', name);
    const pointer = readText(join(gitDir, 'gitdir'))?.trim();
    return pointer ? [{ gitDir, root: dirname(resolve(gitDir, pointer)) }] : [];
  });
}
