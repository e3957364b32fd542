import { closeSync, openSync, readSync } from 'node:fs';
import { type BytePath, diskPath } from '../paths.ts';
import type { CheckpointStore } from '../store.ts';
import { type DataFile, identityOf, keyOf, looksSame } from './listing.ts';

const CHUNK_BYTES = 256 * 1024;

/**
 * Whether `found`, which was seen at `path`, has the content of `file`. Size and time say so for one inode. Another
 * inode may be a restored copy, or a different file from the same archive, and only the bytes tell which.
 */
export function hasContentOf(
  { disk, vault }: CheckpointStore,
  path: BytePath,
  found: DataFile,
  file: DataFile,
): boolean {
  if (!looksSame(found, file)) return false;
  if (file.kind !== 'file' || identityOf(found) === identityOf(file) || !vault.holds(file)) return true;
  const present = disk.data(path);
  const isThere = present !== undefined && keyOf(present) === keyOf(found);
  if (!isThere && !vault.holds(found)) return true;
  return sameBytes(vault.pathOf(file), isThere ? diskPath(disk.root, path) : vault.pathOf(found));
}

function sameBytes(one: string, other: string | Buffer): boolean {
  const handles: number[] = [];
  try {
    for (const file of [one, other]) handles.push(openSync(file, 'r'));
    const buffers = handles.map(() => Buffer.allocUnsafe(CHUNK_BYTES));
    for (;;) {
      const [a, b] = buffers.map((buffer, at) => buffer.subarray(0, readSync(handles[at] as number, buffer))) as [
        Buffer,
        Buffer,
      ];
      if (!a.equals(b)) return false;
      if (a.length === 0) return true;
    }
  } catch {
    return false;
  } finally {
    for (const handle of handles) closeSync(handle);
  }
}
