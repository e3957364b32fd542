import { constants, existsSync, lstatSync, statSync } from 'node:fs';
import { copyFile, mkdir } from 'node:fs/promises';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { foldersOf, namePattern } from '../languages/registry.ts';
import { SetupError } from '../platform/errors.ts';
import { namesIn, readText } from '../platform/files.ts';
import { type Git, gitAt } from '../platform/git.ts';
import { ignoreMatcher } from '../platform/ignore.ts';
import type { Env } from '../platform/process.ts';
import { isWithin, realPath } from '../platform/real-path.ts';
import { holdsPackages } from '../verify/ignored-folders.ts';
import type { Uncommitted } from './status.ts';

const LIST = '.worktreeinclude';

/** What a session gets where the project has no list. */
export const ENV_FILES = ['.env', '.env.*'];

/** These say how the project is checked, so a worktree has them whether or not they are committed. */
const SETTINGS = ['/.reckoner/config.toml', '/.reckoner/toolchain.toml', '/.reckoner/linters/', '/.lintignore'];

const MAX_FILES = 100_000;
/** Each pattern is tried on each ignored file. A long `.gitignore` has some hundreds. */
const MAX_PATTERNS = 1000;
const MAX_CHARACTERS = 100_000;

/** A pattern such as `.env` is not meant to reach into these. One that names the folder does. */
const PASSED_OVER = namePattern(foldersOf('packages', 'caches', 'toolState', 'byProducts', 'output'));

/** The files of the user's work tree that git does not track. */
export interface Donor extends Uncommitted {
  readonly root: string;
}

/** Hook managers keep their launchers in an ignored folder. Without it, a commit would skip every hook in silence. */
async function hooksPattern(git: Git): Promise<string[]> {
  const path = await git(['config', '--type=path', '--default=', 'core.hooksPath'], { hooks: true });
  return path && !isAbsolute(path) ? [`/${join(path, '/')}`] : [];
}

function patternsIn(list: string): string[] {
  const patterns =
    list.length > MAX_CHARACTERS ? undefined : list.split(/\r\n|\r|\n/).filter((line) => /^[^#]/.test(line));
  if (patterns && patterns.length <= MAX_PATTERNS) return patterns;
  throw new SetupError(`${LIST} has over ${MAX_PATTERNS} patterns or 100 KB. Name folders, or use wildcards.`);
}

function listIncluded({ root, untracked, ignored }: Donor, patterns: string): string[] {
  const matches = ignoreMatcher(patterns);
  const lines = patterns.split('\n').map((line) => line.replace(/^\//, ''));
  const found: string[] = [];
  const visit = (path: string): void => {
    const full = join(root, path);
    const stats = statSync(full, { throwIfNoEntry: false });
    if (stats?.isFile() && matches(path) && found.push(path) > MAX_FILES) {
      throw new SetupError(`${LIST} names over ${MAX_FILES} files. Leave out installed packages and build output.`);
    }
    if (!stats?.isDirectory() || existsSync(join(full, '.git'))) return;
    const isNamed = lines.some((line) => line.startsWith(`${path}/`) || (line === path && !holdsPackages(full)));
    const isLink = lstatSync(full).isSymbolicLink();
    if (!isNamed && (isLink || PASSED_OVER.test(basename(path)) || holdsPackages(full))) return;
    if (!holdsPackages(full) || !matches(`${path}/`)) for (const name of namesIn(full)) visit(`${path}/${name}`);
  };
  const loose = untracked.filter(
    (path) =>
      !dirname(path)
        .split('/')
        .some((name) => PASSED_OVER.test(name)),
  );
  for (const path of [...loose, ...ignored]) visit(path.replace(/\/$/, ''));
  return found;
}

/** Whether `path` is free in the work tree at `root`, and no link on the way to it leads out. */
export function isFreeIn(root: string, path: string): boolean {
  const target = join(root, path);
  try {
    return isWithin(realPath(target), root) && !lstatSync(target, { throwIfNoEntry: false });
  } catch {
    // A file stands where a folder would be.
    return false;
  }
}

/**
 * Copies the files that `.worktreeinclude` names, or without it those of `fallback`, and returns their paths. A link is
 * copied as the file that it leads to, so that nothing writable is shared.
 */
export async function bringIncluded(
  donor: Donor,
  root: string,
  env: Env,
  fallback: readonly string[],
): Promise<string[]> {
  const list = readText(join(donor.root, LIST)) ?? readText(join(root, LIST));
  const wanted = list === undefined ? fallback : patternsIn(list);
  const always = [...(fallback.length > 0 ? SETTINGS : []), ...(await hooksPattern(gitAt(donor.root, env)))];
  const paths = listIncluded(donor, [...wanted, ...always].join('\n')).filter((path) => isFreeIn(root, path));
  for (const folder of new Set(paths.map(dirname))) await mkdir(join(root, folder), { recursive: true });
  const mode = constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL;
  await Promise.all(paths.map((path) => copyFile(join(donor.root, path), join(root, path), mode)));
  return paths;
}
