import { statOf } from '../platform/files.ts';
import { isWithin } from '../platform/real-path.ts';
import { isDatabaseFile } from './databases.ts';
import type { Disk } from './disk.ts';
import { type BytePath, displayPath } from './paths.ts';

/** A file that changed while a command ran. */
export interface ChangedFile {
  /** Relative to the project root. */
  readonly path: string;
  /** It is ignored data, or a database. */
  readonly data: boolean;
  readonly gone: boolean;
  /** An edit tool has written it in this turn. */
  readonly edited: boolean;
}

/** What a command can change, as far as its line tells. Whatever else changes while it runs is somebody else's doing. */
export interface Reach {
  /** The real paths that the line writes, moves or deletes. A folder stands for all that is in it. */
  readonly writes: readonly string[];
  /** Whether it may have changed a file besides those. Absent if it may have changed any. */
  alsoChanges?(file: ChangedFile): boolean;
}

/** Whether a command's line names a path as one that it writes. */
export function names(disk: Disk, { writes }: Reach, bytePath: BytePath): boolean {
  const real = `${disk.root}/${displayPath(bytePath)}`;
  // The folders above a file are made on the way to it, and `sed -i.bak` leaves a copy beside it.
  const isNamed = (write: string): boolean =>
    isWithin(real, write) || isWithin(write, real) || (real.startsWith(write) && /^\W/.test(real.slice(write.length)));
  if (writes.some(isNamed)) return true;
  // A file with hard links changes under all its names.
  const stats = writes.length > 0 ? disk.stat(bytePath) : undefined;
  return Boolean(stats?.isFile() && stats.nlink > 1 && writes.some((write) => statOf(write)?.ino === stats.ino));
}

/** Whether a command may have changed a path. Without a `reach`, it may have. */
export function reaches(
  disk: Disk,
  reach: Reach | undefined,
  bytePath: BytePath,
  { data = false, edited = false } = {},
): boolean {
  if (!reach?.alsoChanges || names(disk, reach, bytePath)) return true;
  const path = displayPath(bytePath);
  return reach.alsoChanges({ path, edited, gone: !disk.stat(bytePath), data: data || isDatabaseFile(disk, bytePath) });
}
