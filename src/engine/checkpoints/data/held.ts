import { closeSync, constants, fstatSync, openSync } from 'node:fs';
import { isRemote } from '../disk.ts';
import { type BytePath, diskPath } from '../paths.ts';
import { type DataFile, keyOf, readDataFile, stampOf } from './listing.ts';
import { isGitObject } from './repositories.ts';

/** Well below the number of files that a process may have open. */
const MAX_HELD = 1000;

/**
 * Data that has no copy, held open for the length of a turn. The bytes of an open file outlive its deletion, whoever
 * deletes it. Unlike a hard link, that changes nothing that a program such as gzip would see.
 */
export class HeldFiles {
  private readonly descriptors = new Map<string, number>();

  constructor(private readonly root: string) {}

  /** Opens the files in their order, as far as they fit into `bytes`. */
  hold(files: readonly (readonly [BytePath, DataFile])[], bytes: number): void {
    this.dispose();
    // A network disk only hides an open file that is deleted, so `rm -r` could not remove its folder.
    if (files.length === 0 || isRemote(this.root)) return;
    let left = bytes;
    for (const [path, file] of files) {
      if (file.size > left || this.descriptors.size >= MAX_HELD || this.descriptors.has(keyOf(file))) continue;
      try {
        this.descriptors.set(
          keyOf(file),
          openSync(diskPath(this.root, path), constants.O_RDONLY | constants.O_NONBLOCK),
        );
        left -= file.size;
      } catch {
        // It is gone already, or is not ours to read.
      }
    }
  }

  /** A path from which the file can be read, if it is held and has not been written since. */
  find(path: BytePath, file: DataFile): string | undefined {
    const descriptor = this.descriptors.get(keyOf(file));
    if (descriptor === undefined) return undefined;
    const place = `/dev/fd/${descriptor}`;
    const now = readDataFile(place, fstatSync(descriptor));
    return isGitObject(path) || (now && stampOf(now) === stampOf(file)) ? place : undefined;
  }

  dispose(): void {
    for (const descriptor of this.descriptors.values()) closeSync(descriptor);
    this.descriptors.clear();
  }
}
