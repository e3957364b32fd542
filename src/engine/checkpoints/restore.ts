import { chmodSync, existsSync, renameSync, rmSync, symlinkSync, unlinkSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { codeOf, messageOf } from '../platform/errors.ts';
import type { JsonFormat } from '../platform/json-file.ts';
import { JsonFile } from '../platform/json-file.ts';
import { withLock } from '../platform/lock.ts';
import { type Change, isChmod, isDirectory, MODES, reversed, sameVersion, type Version } from './change.ts';
import { dropData, liftData, placeData } from './data/carry-out.ts';
import type { DataStep } from './data/wanted.ts';
import { breathe, type Disk } from './disk.ts';
import { readBlobs } from './objects.ts';
import { diskPath, listPaths, parentsOf } from './paths.ts';
import type { CheckpointStore } from './store.ts';
import { saveTurn, type TurnRecord } from './turns.ts';

/** A restore, written down before its first step so that another process can finish it. */
interface Journal {
  readonly steps: readonly Change[];
  readonly data?: readonly DataStep[];
  /** The timeline's entry as it stands afterwards. */
  readonly record: TurnRecord;
}

/** Paths that a restore left alone, each with the reason in brackets. */
export type Missed = readonly string[];

/** Files written at once. Each waits for the disk, and the disk serves many in one flush. */
const WRITERS = 16;

const FORMAT: JsonFormat<Journal> = { version: 4, isWhole: ({ steps, record }) => Boolean(steps && record) };

const journalOf = ({ shadow }: CheckpointStore): JsonFile<Journal> =>
  new JsonFile(join(shadow.dir, 'restore.json'), FORMAT);

/** Runs `work` while no other process restores. Only inside it may `restore` be called. */
export function whileNobodyRestores<T>(store: CheckpointStore, work: () => Promise<T>): Promise<T> {
  return withLock(join(store.shadow.dir, 'restore.lock'), work);
}

/**
 * Carries out steps whose `before` is in the store. Every blob is read first, so a damaged store changes nothing. If the
 * system refuses a step, as on a full disk, the others are taken back and it throws: the restore can then be tried again.
 */
export async function restore(store: CheckpointStore, journal: Journal): Promise<Missed> {
  const blobs = await blobsOf(store, journal.steps);
  await journalOf(store).writeDurably(journal);
  const { data = [] } = journal;
  setFolderAccess(store.disk, journal.steps, 'open');
  const unlifted = await liftData(store, data);
  const { done, missed, refused } = await carryOut(store, journal.steps, blobs);
  if (refused && (await takeBack(store, done)) && (await dropData(store, data)).length === 0) {
    setFolderAccess(store.disk, journal.steps, 'before');
    journalOf(store).remove();
    const advice = 'Free some space or allow the write, then try again.';
    throw new Error(`Nothing was changed: cannot write ${listPaths(missed)}. ${advice}`);
  }
  const unplaced = await placeData(store, data);
  return [...unlifted, ...missed, ...unplaced, ...(await conclude(store, journal))];
}

/** Completes a restore whose process died. `undefined` if there was none. */
export async function finishRestore(store: CheckpointStore): Promise<Missed | undefined> {
  if (!existsSync(journalOf(store).path)) return undefined;
  await store.open();
  return whileNobodyRestores(store, async () => {
    if (!existsSync(journalOf(store).path)) return undefined;
    const journal = journalOf(store).read(() => {});
    const blobs = journal && (await blobsOf(store, journal.steps).catch(() => undefined));
    if (!journal || !blobs) {
      // It can never be finished, and must not hold up every later checkpoint.
      journalOf(store).setAside();
      return ['the files that it had not reached, since its record is damaged'];
    }
    const { data = [] } = journal;
    setFolderAccess(store.disk, journal.steps, 'open');
    const unlifted = await liftData(store, data);
    const { missed } = await carryOut(store, journal.steps, blobs);
    const unplaced = await placeData(store, data);
    return [...unlifted, ...missed, ...unplaced, ...(await conclude(store, journal))];
  });
}

async function conclude(store: CheckpointStore, { steps, record }: Journal): Promise<Missed> {
  const missed = setFolderAccess(store.disk, steps, 'after');
  await saveTurn(store.shadow.dir, record);
  journalOf(store).remove();
  return missed;
}

/** Folders are opened to their owner from the top down while the files are written, and then closed from the bottom up. */
function setFolderAccess(disk: Disk, steps: readonly Change[], side: 'open' | 'before' | 'after'): Missed {
  const folders = steps.filter(isChmod);
  return (side === 'open' ? folders : folders.reverse()).flatMap((step) => {
    const path = step.bytePath.slice(0, -1);
    const { access = 0o755 } = step[side === 'open' ? 'before' : side] as Version;
    try {
      if (disk.find(path)?.isDirectory())
        chmodSync(diskPath(disk.root, path), side === 'open' ? access | 0o700 : access);
      return [];
    } catch (error) {
      return `${step.path} (${codeOf(error)})`;
    }
  });
}

/** Whether every one of the steps could be reversed. */
async function takeBack(store: CheckpointStore, done: readonly Change[]): Promise<boolean> {
  const steps = done.map(reversed);
  return (await carryOut(store, steps, await blobsOf(store, steps))).missed.length === 0;
}

function blobsOf({ shadow }: CheckpointStore, steps: readonly Change[]): Promise<Map<string, Buffer>> {
  return readBlobs(
    shadow,
    steps.flatMap(({ after }) => after?.blob || []),
  );
}

async function carryOut({ disk }: CheckpointStore, all: readonly Change[], blobs: Map<string, Buffer>) {
  const missed: string[] = [];
  const failed = new Set<Change>();
  let refused = false;
  const each = async (steps: readonly Change[], workers: number, work: (step: Change, at: number) => unknown) => {
    const queue = steps.entries();
    const worker = async (): Promise<void> => {
      for (const [at, step] of queue) {
        await breathe(at);
        try {
          await work(step, at);
        } catch (error) {
          failed.add(step);
          refused ||= codeOf(error) !== undefined;
          missed.push(`${step.path} (${codeOf(error) ?? messageOf(error)})`);
        }
      }
    };
    await Promise.all(Array.from({ length: workers }, worker));
  };
  const of = (directories: boolean, wanted: boolean): Change[] =>
    all.filter((step) => isDirectory(step) === directories && Boolean(step.after) === wanted);

  await each(of(false, false), 1, (step) => isDue(disk, step) && unlinkSync(diskPath(disk.root, step.bytePath)));
  await each(of(true, false).reverse(), 1, ({ bytePath }) => disk.removeIfEmpty(bytePath.slice(0, -1)));
  await each(of(true, true), 1, ({ bytePath, after }) => disk.makeDirectory(bytePath.slice(0, -1), after?.access));
  await each(of(false, true), WRITERS, (step, at) => writeFile(disk, step, blobs, at));

  return { done: all.filter((step) => !failed.has(step)), missed, refused };
}

/** Whether a step is still to do. A file that is in neither of its states holds someone's new work, and stays. */
function isDue(disk: Disk, { bytePath, before, after }: Change): boolean {
  const present = disk.read(bytePath);
  if (present !== 'opaque' && sameVersion(present?.version, after)) return false;
  if (present !== 'opaque' && sameVersion(present?.version, before)) return true;
  throw new Error('edited meanwhile');
}

/** Writes under another name and renames, so that the file is never seen, or left, half written. */
async function writeFile(disk: Disk, step: Change, blobs: Map<string, Buffer>, serial: number): Promise<void> {
  const { mode, blob, access = 0o644 } = step.after as Version;
  const [parent = '.'] = parentsOf(step.bytePath);
  const temporary = diskPath(disk.root, `${parent}/.reckoner-restore-${serial}`);
  disk.makeDirectory(parent);
  rmSync(temporary, { force: true });
  try {
    if (mode === MODES.link) symlinkSync(blobs.get(blob) as Buffer, temporary);
    else {
      const file = await open(temporary, 'wx', 0o600);
      try {
        await file.writeFile(blobs.get(blob) as Buffer);
        await file.chmod(access);
        await file.sync();
      } finally {
        await file.close();
      }
    }
    if (isDue(disk, step)) renameSync(temporary, diskPath(disk.root, step.bytePath));
  } finally {
    rmSync(temporary, { force: true });
  }
}
