import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { foldersOf } from '../../languages/registry.ts';
import { SetupError } from '../../platform/errors.ts';
import { gitExcludes, IGNORE_FILES, type Ignores, isIgnored, withRules } from '../../platform/ignore.ts';
import { count } from '../../platform/text.ts';
import type { Workspace } from '../../platform/workspace.ts';

/** What a code tool works in. */
export interface ToolScope {
  readonly workspace: Workspace;
  /** The guardrails' word on an absolute path. */
  mayRead(path: string): boolean;
  /** Characters of output. */
  readonly budget: number;
  /** As `Date.now()`. Past it no more files are parsed, and the answer says so. */
  readonly deadline: number;
}

/** Counts the files that an answer does not cover, by reason. */
export class Omissions {
  private readonly counts = new Map<string, number>();

  add(reason: string): void {
    this.counts.set(reason, (this.counts.get(reason) ?? 0) + 1);
  }

  describe(): string[] {
    return [...this.counts].map(([reason, amount]) => `Left out ${count(amount, 'file')}: ${reason}.`);
  }
}

const MAX_FILES = 300_000;

/** The real path from the root of a file or folder that somebody named. The root itself is the empty string. */
export function resolveScope({ cwd, project }: Workspace, path?: string): string {
  if (!path) return '';
  const candidates = [resolve(realpathSync(cwd), path), resolve(project.root, path)];
  const found = candidates.find(existsSync);
  const scope = relative(project.root, found ? realpathSync.native(found) : (candidates[0] as string));
  if (scope === '..' || scope.startsWith('../')) {
    throw new SetupError(`${path} is outside the project. Give a path under ${project.root}.`);
  }
  if (!found) throw new SetupError(`There is no ${path} in ${project.root}. Give a file or folder, not a glob.`);
  return scope;
}

/** Says what paths start from, where that is not the directory that the reader is in. */
export function rootNote({ cwd, project }: Workspace): string[] {
  return realpathSync(cwd) === project.root ? [] : [`Paths are relative to ${project.root}.`];
}

/**
 * The regular files in `scope` that are neither ignored nor guarded, as paths from the root. Links are not followed.
 * A scope that is itself ignored, such as a package in node_modules, is listed all the same.
 */
export async function listFiles(around: ToolScope, scope: string, omissions: Omissions): Promise<string[]> {
  const { root } = around.workspace.project;
  const files: string[] = [];

  function take(path: string): void {
    if (around.mayRead(`${root}/${path}`)) files.push(path);
    else omissions.add('guardrails forbid reading');
    if (files.length > MAX_FILES) throw new SetupError(`${root} has over ${MAX_FILES} files. Give a narrower path.`);
  }

  function enter(base: string, outer: Ignores): { entries: Dirent[]; ignores: Ignores } {
    try {
      const entries = readdirSync(join(root, base), { withFileTypes: true });
      const own = IGNORE_FILES.filter((file) => entries.some((entry) => entry.name === file && entry.isFile()));
      const paths = own.map((file) => join(root, base, file));
      return { entries, ignores: withRules(outer, base, paths) };
    } catch {
      omissions.add('unreadable');
      return { entries: [], ignores: outer };
    }
  }

  function walk(base: string, outer: Ignores): void {
    const { entries, ignores } = enter(base, outer);
    for (const entry of entries) {
      const path = base + entry.name;
      if (entry.isFile() && !isLeftOut(ignores, path, entry.name)) take(path);
      else if (entry.isDirectory() && !isLeftOut(ignores, `${path}/`, entry.name)) walk(`${path}/`, ignores);
    }
  }

  if (statSync(join(root, scope)).isFile()) take(scope);
  else {
    let [base, ignores] = ['', await gitExcludes(around.workspace)];
    for (const name of scope.split('/').filter(Boolean)) {
      ignores = enter(base, ignores).ignores;
      base += `${name}/`;
      if (isLeftOut(ignores, base, name)) ignores = [];
    }
    walk(base, ignores);
  }
  return files.sort();
}

/** Never the project's own code, whether or not it has an ignore file that says so. */
const NEVER_LISTED = new Set(['.git', '.hg', '.jj', '.reckoner', ...foldersOf('packages', 'caches')]);

function isLeftOut(ignores: Ignores, path: string, name: string): boolean {
  return NEVER_LISTED.has(name) || isIgnored(ignores, path);
}
