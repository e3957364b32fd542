import { constants, type Dirent, readFileSync, statSync, writeFileSync } from 'node:fs';
import { copyFile, mkdir, readdir, readlink, stat, symlink, utimes } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import type { MovablePackages } from '../languages/language.ts';
import { foldersOf, namePattern } from '../languages/registry.ts';
import { isWithin } from '../platform/real-path.ts';
import { literalPattern } from '../platform/text.ts';
import { allEnded } from '../verify/runner.ts';

/** What tools cache among the packages holds the paths of the tree that it was made in. */
const CACHES = namePattern(foldersOf('toolState'));

/** A launcher is a short script. What is larger is a program. */
const MAX_REWRITTEN_BYTES = 1024 * 1024;

/** Returns what spells `to` in a script's bytes wherever they spell the folder `from`. */
export function withRootMoved(from: string, to: string): (bytes: Buffer) => Buffer {
  const asBytes = (path: string): string => Buffer.from(path).toString('latin1');
  const oldRoot = new RegExp(`${literalPattern(asBytes(from))}(?![\\w.-])`, 'g');
  return (bytes) =>
    Buffer.from(
      bytes.toString('latin1').replace(oldRoot, () => asBytes(to)),
      'latin1',
    );
}

/** Changes a script in place, and leaves a program alone. */
export function rewriteFile(path: string, change: (bytes: Buffer) => Buffer): void {
  if (statSync(path).size > MAX_REWRITTEN_BYTES) return;
  const before = readFileSync(path);
  const after = before.includes(0) ? before : change(before);
  if (!after.equals(before)) writeFileSync(path, after);
}

export interface Move {
  /** The tops of the two work trees. */
  readonly from: string;
  readonly to: string;
  readonly packages: MovablePackages;
  readonly signal: AbortSignal;
}

/**
 * Copies an installed folder into another work tree, by cloning its files where the disk can. Links and launchers
 * that led into the first tree lead into the second, so the copy shares nothing with it.
 */
export async function copyInstalled({ from, to, packages, signal }: Move, top: string): Promise<void> {
  const moved = withRootMoved(from, to);

  async function copyLink(source: string, target: string): Promise<void> {
    const leadsTo = resolve(dirname(source), await readlink(source));
    await symlink(isWithin(leadsTo, from) ? relative(dirname(source), leadsTo) || '.' : leadsTo, target);
  }

  async function copyOne(path: string): Promise<void> {
    const [source, target] = [join(from, path), join(to, path)];
    await copyFile(source, target, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
    if (packages.holdsPaths?.test(path)) rewriteFile(target, moved);
    else if (packages.keepsTime?.test(path)) {
      const { atime, mtime } = await stat(source);
      await utimes(target, atime, mtime);
    }
  }

  function copyEntry(folder: string, entry: Dirent): Promise<void> {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory()) return copyFolder(path);
    if (entry.isSymbolicLink()) return copyLink(join(from, path), join(to, path));
    return entry.isFile() ? copyOne(path) : Promise.resolve();
  }

  async function copyFolder(path: string): Promise<void> {
    signal.throwIfAborted();
    const [entries] = await Promise.all([readdir(join(from, path), { withFileTypes: true }), mkdir(join(to, path))]);
    const wanted = path === top ? entries.filter(({ name }) => !CACHES.test(name)) : entries;
    await allEnded(wanted.map((entry) => copyEntry(path, entry)));
  }

  await ((await stat(join(from, top))).isDirectory() ? copyFolder(top) : copyOne(top));
}
