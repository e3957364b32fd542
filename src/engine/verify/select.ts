import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Check } from '../languages/check.ts';
import { openFolder } from '../languages/registry.ts';
import { openGit } from '../platform/git.ts';
import { isWithin } from '../platform/real-path.ts';
import type { Workspace } from '../platform/workspace.ts';
import { isToolRecord, TEST_FILE } from './paths.ts';

/** Past this, a narrowed run saves nothing, and its command line grows too long. */
const MAX_PATHS = 200;
const MAX_DEPTH = 12;

/** Whether a change to these paths can alter what a check says. */
export function affects(changed: readonly string[], { reads, unrelated = [] }: Check): boolean {
  const pattern = new RegExp(reads ?? '');
  return changed.some(
    (path) => pattern.test(path) && !isToolRecord(path) && !unrelated.some((other) => isWithin(path, other)),
  );
}

/** The project's files, without those that git ignores. */
export async function listFiles({ project, env }: Workspace): Promise<string[]> {
  if (project.gitDir) {
    const git = await openGit({ cwd: project.root, env });
    const listed = await git.raw(['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
    return listed.split('\0').filter(Boolean);
  }
  const root = openFolder(project.root, env);
  return [root, ...root.below(MAX_DEPTH)].flatMap(({ directory, names }) =>
    names.map((name) => posix.join(directory, name)),
  );
}

/** `cart` for `cart.py`, `test_cart.py` and `cart.test.js` alike. */
function stemOf(path: string): string {
  return posix.basename(path).replace(/^test[_-]|(?:[._-](?:test|spec))?\.\w+$/g, '');
}

/** The paths that a check's narrow form accepts. */
export function acceptedBy({ narrow, directory = '' }: Check, paths: readonly string[]): string[] {
  const accepts = new RegExp(narrow?.accepts ?? '');
  return paths.filter(
    (path) => isWithin(path, directory) && accepts.test(path.slice(directory ? directory.length + 1 : 0)),
  );
}

/** What to give a check's narrow form for these files; `undefined` if it has none, or they are too many. */
export function narrowed(check: Check, files: readonly string[]): string[] | undefined {
  if (!check.narrow) return undefined;
  const { takes } = check.narrow;
  const accepted = acceptedBy(check, files).filter((path) => takes !== 'tests' || TEST_FILE.test(path));
  const paths = [...new Set(takes === 'directories' ? accepted.map((path) => posix.dirname(path)) : accepted)];
  return paths.length > MAX_PATHS ? undefined : paths.sort();
}

/** The paths for a quick first run of a check, after `changed` changed. */
export async function related(
  check: Check,
  changed: readonly string[],
  workspace: Workspace,
): Promise<string[] | undefined> {
  const stems = new Set(changed.map(stemOf));
  const candidates =
    check.narrow?.takes === 'tests'
      ? (await listFiles(workspace)).filter((path) => stems.has(stemOf(path)) && /test|spec/.test(posix.basename(path)))
      : changed;
  const present = candidates.filter((path) => !isToolRecord(path) && existsSync(join(workspace.project.root, path)));
  return narrowed(check, present);
}

/** Whether `file` is one of the changed files, or is named after one as its test is. */
export function liesBeside(file: string, changed: readonly string[]): boolean {
  return changed.some((path) => stemOf(path) === stemOf(file));
}
