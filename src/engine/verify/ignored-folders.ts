import {
  constants,
  copyFileSync,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  type Stats,
  symlinkSync,
  utimesSync,
} from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { foldersOf, LANGUAGES, namePattern } from '../languages/registry.ts';
import { digest } from '../platform/digest.ts';

// Checks read more than a checkpoint holds: installed packages, and what a build wrote. These are the ways to tell
// such folders apart, to notice that one has changed, and to copy one.

const PACKAGES = namePattern(foldersOf('packages', 'vendored'));
const CACHES = namePattern(['.git', ...foldersOf('caches', 'toolState')]);
const DISPENSABLE = namePattern([...foldersOf('byProducts'), '.reckoner', '.pi', 'memory', 'reflections']);

/** An installer replaces whole packages, which lie near the top. Reading this many entries takes some 20 ms. */
const MAX_STAMPED = 4000;

/** Whether this ignored folder holds installed packages, which checks only read. */
export function holdsPackages(path: string): boolean {
  return PACKAGES.test(basename(path)) || existsSync(join(path, 'pyvenv.cfg'));
}

/** Whether a copy does without this ignored folder, as with a cache. */
export function isDispensable(path: string): boolean {
  if (CACHES.test(basename(path)) || DISPENSABLE.test(basename(path))) return true;
  return LANGUAGES.some(({ fixedBuild }) => fixedBuild && existsSync(join(path, fixedBuild)));
}

/** All that is in a folder but caches, level by level, with paths from that folder. */
async function* entriesOf(folder: string): AsyncGenerator<{ path: string; stats: Stats }> {
  const directories = [''];
  for (const directory of directories) {
    const names = await readdir(join(folder, directory)).catch(() => []);
    for (const name of names.filter((each) => !CACHES.test(each)).sort()) {
      const path = join(directory, name);
      const stats = lstatSync(join(folder, path), { throwIfNoEntry: false });
      if (stats?.isDirectory()) directories.push(path);
      if (stats) yield { path, stats };
    }
  }
}

/** A text that changes when the folder's contents do. */
export async function stampOf(folder: string): Promise<string> {
  const lines: string[] = [];
  for await (const { path, stats } of entriesOf(folder)) {
    const facts = stats.isDirectory() ? [stats.birthtimeMs] : [stats.size, stats.mtimeMs];
    if (lines.push([path, stats.ino, ...facts].join(' ')) === MAX_STAMPED) break;
  }
  return digest(lines.join('\n'));
}

export interface MirrorOptions {
  /** Whether this file may be a hard link, which costs no space but follows a change that is made in place. */
  links(path: string, stats: Stats): boolean;
  /** Asked before each file. A no ends the work. */
  goesOn(stats: Stats): boolean;
}

/** Makes `to` hold what `from` does. False if it stopped early. */
export async function mirror(from: string, to: string, { links, goesOn }: MirrorOptions): Promise<boolean> {
  mkdirSync(to, { recursive: true });
  for await (const { path, stats } of entriesOf(from)) {
    const source = join(from, path);
    const target = join(to, path);
    if (stats.isDirectory()) mkdirSync(target);
    else if (stats.isSymbolicLink()) symlinkSync(readlinkSync(source), target);
    else if (stats.isFile()) {
      if (!goesOn(stats)) return false;
      if (links(path, stats) && tryLink(source, target)) continue;
      copyFileSync(source, target, constants.COPYFILE_FICLONE);
      // Build tools go by these times.
      utimesSync(target, stats.atime, stats.mtime);
    }
  }
  return true;
}

/** Not every disk has links, and none reaches another disk. */
function tryLink(source: string, target: string): boolean {
  try {
    linkSync(source, target);
    return true;
  } catch {
    return false;
  }
}
