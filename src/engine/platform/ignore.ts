import { join, resolve } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { readText } from './files.ts';
import type { GitOptions } from './git.ts';
import { askProject } from './git.ts';
import type { Workspace } from './workspace.ts';

/** The rules of one directory. `base` is its path from the root: empty, or ending in a slash. */
interface DirectoryRules {
  readonly base: string;
  readonly rules: Ignore;
}

/** The innermost directory's rules come first, and win. */
export type Ignores = readonly DirectoryRules[];

export const IGNORE_FILES = ['.gitignore', '.ignore'];

const compile = (text: string): Ignore => ignore({ ignorecase: false, allowRelativePaths: true }).add(text);

/** Whether a path matches the text of one ignore file. A directory's path ends in a slash. */
export function ignoreMatcher(text: string): (path: string) => boolean {
  const rules = compile(text);
  return (path) => rules.ignores(path);
}

export function withRules(outer: Ignores, base: string, files: readonly string[]): Ignores {
  const text = files.map((file) => readText(file) ?? '').join('\n');
  return text.trim() ? [{ base, rules: compile(text) }, ...outer] : outer;
}

/** The user's global ignore file and the repository's own, weakest first. */
export async function excludeFiles(workspace: Workspace): Promise<string[]> {
  const { env, project, userHome } = workspace;
  const configured = (await askProject(workspace, ['config', '--path', 'core.excludesFile'])).toString().trim();
  return [
    resolve(project.root, configured || join(env.XDG_CONFIG_HOME || join(userHome, '.config'), 'git', 'ignore')),
    ...(project.commonDir ? [join(project.commonDir, 'info', 'exclude')] : []),
  ];
}

export async function gitExcludes(workspace: Workspace): Promise<Ignores> {
  return workspace.project.commonDir ? withRules([], '', await excludeFiles(workspace)) : [];
}

/**
 * Those of the paths that git's own reading of the rules matches, tracked or not. Use it where data depends on the
 * answer. `run` starts git in the repository; paths that may not be UTF-8 are given as `latin1`.
 */
export async function findIgnored(
  run: (args: readonly string[], options: GitOptions) => Promise<Buffer>,
  paths: readonly string[],
  encoding: BufferEncoding = 'utf8',
): Promise<Set<string>> {
  if (paths.length === 0) return new Set();
  // The prefix keeps a leading colon from being read as pathspec magic.
  const input = Buffer.from(paths.map((path) => `./${path}\0`).join(''), encoding);
  const options = { input, accept: [0, 1], env: { GIT_FLUSH: '0' } };
  const answer = await run(['check-ignore', '--no-index', '-z', '--stdin'], options);
  return new Set(
    answer
      .toString(encoding)
      .split('\0')
      .flatMap((path) => path.slice(2) || []),
  );
}

/** `path` is relative to the root, and ends in a slash if it is a directory. */
export function isIgnored(ignores: Ignores, path: string): boolean {
  for (const [index, { base, rules }] of ignores.entries()) {
    const { ignored, unignored } = rules.test(path.slice(base.length));
    if (ignored) return true;
    if (!unignored) continue;
    // Outer rules must not go on to hide what is inside a directory that an inner rule has brought back.
    for (const outer of path.endsWith('/') ? ignores.slice(index + 1) : []) {
      const inner = path.slice(outer.base.length);
      if (outer.rules.ignores(inner)) outer.rules.add(`!/${inner.replace(/[\\*?[\]]/g, '\\$&')}`);
    }
    return false;
  }
  return false;
}
