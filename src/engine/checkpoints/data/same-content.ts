import { closeSync, openSync, readSync } from 'node:fs';
import { type BytePath, diskPath } from '../paths.ts';
import type { CheckpointStore } from '../store.ts';
import { type DataFile, identityOf, keyOf, looksSame, stampOf } from './listing.ts';
import { isGitObject } from './repositories.ts';

const CHUNK_BYTES = 64 * 1024;

/**
 * Whether `found`, which was seen at `path`, has the content of `file`. A file of the same size and time may be a
 * restored copy, or a different file from the same archive, and only the bytes tell which. Without them it is a yes.
 */
export function hasContentOf(
  { disk, vault }: CheckpointStore,
  path: BytePath,
  found: DataFile,
  file: DataFile,
): boolean {
  if (isGitObject(path) && identityOf(found) === identityOf(file) && found.size === file.size) return true;
  if (!looksSame(found, file)) return false;
  if (file.kind !== 'file' || keyOf(found) === keyOf(file) || !vault.holds(file)) return true;
  if (vault.holds(found)) return sameBytes(vault.pathOf(file), vault.pathOf(found));
  const present = disk.data(path);
  const isThere = present !== undefined && stampOf(present) === stampOf(found);
  return !isThere || sameBytes(vault.pathOf(file), diskPath(disk.root, path));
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
