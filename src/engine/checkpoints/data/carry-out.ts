import { chmodSync, constants, mkdirSync, renameSync, rmSync, symlinkSync, unlinkSync, utimesSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { codeOf, messageOf } from '../../platform/errors.ts';
import { breathe } from '../disk.ts';
import { type BytePath, diskPath, displayPath, parentsOf } from '../paths.ts';
import type { CheckpointStore } from '../store.ts';
import { type DataFile, identityOf, isFolder, looksSame } from './listing.ts';
import type { DataStep } from './wanted.ts';

// Data is restored in two halves, so that files can swap places: all that leaves is lifted, then all that arrives is
// placed. Either half can be run again after a kill. Each returns the paths that it missed, with the reason.

/** Where a file waits between the two halves of its move. Checkpoints do not see this name. */
const waitingPlace = (serial: number): BytePath => `.reckoner-restore-0${serial}`;

export async function liftData(store: CheckpointStore, steps: readonly DataStep[]): Promise<string[]> {
  const { disk, vault } = store;
  const missed = await each(steps, async ({ from, to, file }, serial) => {
    const present = from === undefined ? undefined : disk.data(from);
    if (from === undefined || !present) return;
    const isLent = to === undefined && !vault.holds(file) && looksSame(present, file);
    if (!isLent && identityOf(present) !== identityOf(file)) return;
    const source = diskPath(disk.root, from);
    if (to !== undefined) {
      if (disk.stat(waitingPlace(serial))) throw new Error(`${waitingPlace(serial)} is in the way`);
      return renameSync(source, diskPath(disk.root, waitingPlace(serial)));
    }
    if (isFolder(file)) return;
    if (!looksSame(present, file)) throw new Error('edited meanwhile');
    if (!vault.holds(file)) {
      mkdirSync(vault.files, { recursive: true });
      // A write under its other name would change the copy.
      if (disk.stat(from)?.nlink === 1 && tryRename(source, vault.pathOf(file))) return;
      await copyFile(source, vault.pathOf(file));
    }
    unlinkSync(source);
  });
  const folders = steps.flatMap(({ from, to, file }) => (to === undefined && isFolder(file) ? (from ?? []) : []));
  for (const folder of folders.sort().reverse()) disk.removeIfEmpty(folder);
  return missed;
}

export async function placeData(store: CheckpointStore, steps: readonly DataStep[]): Promise<string[]> {
  // A folder that was made on the way to a file would not have its own permissions. One that fails now is tried again.
  await each(steps, async ({ from, to, file }, serial) => {
    if (from === undefined && to !== undefined && isFolder(file)) await takeFromVault(store, to, file, serial);
  });
  return each(steps, async ({ from, to, file }, serial) => {
    if (to === undefined) return;
    if (from === undefined) return takeFromVault(store, to, file, serial);
    try {
      settle(store, serial, to);
    } catch (error) {
      settle(store, serial, from);
      throw error;
    }
  });
}

/** Reverses `liftData`. */
export function dropData(store: CheckpointStore, steps: readonly DataStep[]): Promise<string[]> {
  return each(steps, async ({ from, to, file }, serial) => {
    if (from === undefined) return;
    return to === undefined ? takeFromVault(store, from, file, serial) : settle(store, serial, from);
  });
}

async function each(steps: readonly DataStep[], work: (step: DataStep, at: number) => Promise<void>) {
  const missed: string[] = [];
  for (const [at, step] of steps.entries()) {
    await breathe(at);
    await work(step, at).catch((error) => {
      missed.push(`${displayPath(step.to ?? step.from ?? '')} (${codeOf(error) ?? messageOf(error)})`);
    });
  }
  return missed;
}

/** Gives a waiting file its name, which must be free. */
function settle({ disk }: CheckpointStore, serial: number, path: BytePath): void {
  if (!disk.stat(waitingPlace(serial))) return;
  disk.makeDirectory(parentsOf(path)[0] ?? '.');
  if (disk.stat(path)) throw new Error('something else is in its place');
  renameSync(diskPath(disk.root, waitingPlace(serial)), diskPath(disk.root, path));
}

async function takeFromVault(store: CheckpointStore, path: BytePath, file: DataFile, serial: number): Promise<void> {
  const { disk, vault } = store;
  if (isFolder(file)) return disk.makeDirectory(path, file.access);
  const present = disk.data(path);
  if (present && looksSame(present, file)) return;
  if (present) throw new Error('something else is in its place');
  const [parent = '.'] = parentsOf(path);
  disk.makeDirectory(parent);
  const target = diskPath(disk.root, path);
  if (file.kind === 'link') return symlinkSync(Buffer.from(file.target ?? '', 'latin1'), target);
  // A very large file may not fit on the disk twice.
  if (file.size <= disk.maxFileBytes || !tryRename(vault.pathOf(file), target)) {
    const draft = diskPath(disk.root, `${parent}/${waitingPlace(serial)}`);
    try {
      await copyFile(vault.pathOf(file), draft, constants.COPYFILE_FICLONE);
      renameSync(draft, target);
    } finally {
      rmSync(draft, { force: true });
    }
  }
  chmodSync(target, file.access);
  utimesSync(target, Date.now() / 1000, file.time / 1000);
}

/** False if the two lie on different disks. */
function tryRename(from: string | Buffer, to: string | Buffer): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch (error) {
    if (codeOf(error) === 'EXDEV') return false;
    throw error;
  }
}
