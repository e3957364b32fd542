import { existsSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { digest } from '../platform/digest.ts';
import { ifMissing } from '../platform/errors.ts';
import { namesIn, readText } from '../platform/files.ts';
import { JsonFile } from '../platform/json-file.ts';
import { directoryKey, type Project } from '../platform/project.ts';

/** A folder as the disk knows it, whatever its name. */
interface Folder {
  readonly device: number;
  readonly inode: number;
  /** Absent where the disk does not say. */
  readonly born?: number;
}

/** Which project a store serves. A path cannot say, since folders are renamed and their names used again. */
interface Identity {
  readonly root: string;
  readonly folder?: Folder;
  readonly repository?: Folder;
  /** Stands for the first line of HEAD's reflog, which survives a move to another disk. */
  readonly origin?: string;
}

const identityFile = (dir: string): JsonFile<Identity> =>
  new JsonFile(join(dir, 'project.json'), { version: 1, disposable: true, isWhole: ({ root }) => Boolean(root) });

/** Where the checkpoints of the work tree at `root` belong. */
export function storeDirectory(home: string, root: string): string {
  return join(home, 'checkpoints', directoryKey(root));
}

/**
 * The same, for use. A store that the project left under an earlier name is brought there, and one that belongs to an
 * earlier project at this path is moved out of the way, where that project can still find it.
 */
export function locateStore(home: string, project: Project): string {
  const dir = storeDirectory(home, project.root);
  const identity = identify(project);
  const stored = identityFile(dir).read();
  if (stored ? isSameProject(stored, identity) : existsSync(dir)) return dir;
  try {
    if (stored) renameSync(dir, `${dir}-${Date.now()}`);
    const stores = namesIn(join(home, 'checkpoints')).map((name) => join(home, 'checkpoints', name));
    const own = stores.find((each) => {
      const other = identityFile(each).read();
      return other && isSameProject(other, identity);
    });
    if (own) renameSync(own, dir);
  } catch (error) {
    // Another process has just done the same.
    ifMissing(error);
  }
  return dir;
}

export function recordIdentity(dir: string, project: Project): void {
  const [file, identity] = [identityFile(dir), identify(project)];
  // A folder that has just been renamed must still find its store.
  if (identity.folder && JSON.stringify(file.read()) !== JSON.stringify(identity)) file.write(identity);
}

function identify({ root, gitDir }: Project): Identity {
  const first = gitDir && readText(join(gitDir, 'logs', 'HEAD'))?.split('\n', 1)[0];
  const repository = gitDir ? folderAt(gitDir) : undefined;
  return { root, folder: folderAt(root), repository, origin: first ? digest(first) : undefined };
}

function folderAt(path: string): Folder | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  // A system without times of birth gives zero, or the time of the last change.
  const known = stats?.birthtimeMs && stats.birthtimeMs !== stats.ctimeMs;
  return stats && { device: stats.dev, inode: stats.ino, born: known ? stats.birthtimeMs : undefined };
}

function isSameProject(then: Identity, now: Identity): boolean {
  const samePlace = then.root === now.root;
  const matches = (a?: Folder, b?: Folder): boolean => {
    if (!a || !b || a.inode !== b.inode) return false;
    return a.born && b.born ? a.born === b.born : samePlace || (a.device === b.device && !existsSync(then.root));
  };
  const inGit = then.repository && now.repository;
  if (inGit ? matches(then.repository, now.repository) : matches(then.folder, now.folder)) return true;
  // On another disk, or one that is mounted anew, inodes say nothing.
  const comparable = then.folder?.device === now.folder?.device && now.folder?.born;
  if (comparable) return false;
  return samePlace ? then.origin === now.origin : !!now.origin && then.origin === now.origin && !existsSync(then.root);
}
