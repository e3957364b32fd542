import { closeSync, openSync, readSync } from 'node:fs';
import { isDirectory } from './change.ts';
import { isGitObject, repositoryOf } from './data/repositories.ts';
import type { Disk } from './disk.ts';
import { findOpenFiles } from './open-files.ts';
import { type BytePath, diskPath, displayPath, parentsOf } from './paths.ts';
import type { RestoreStep } from './restore-plan.ts';
import type { CheckpointStore } from './store.ts';

// A database file with a journal of another moment is corrupt. So the files of one database are a unit: they are
// restored all or none, and none while a process has one of them open. A nested repository's `.git` is such a database.

/** What SQLite and DuckDB add to a database's name. SQLite builds `-shm` again, so its state does not matter. */
const JOURNALS = ['-wal', '-journal', '-shm', '.wal'];

const DATABASE_NAME = /\.(db3?|sqlite3?|duckdb)$/i;

const SQLITE_HEADER = 'SQLite format 3\0';

/** A folder with one of these sets of files is a database as a whole: PostgreSQL, MySQL, MongoDB, LevelDB or RocksDB, and LMDB. */
const FOLDER_MARKS = [['PG_VERSION'], ['ibdata1'], ['WiredTiger'], ['CURRENT', 'LOCK'], ['data.mdb']];

function baseOf(path: BytePath): BytePath {
  const suffix = JOURNALS.find((each) => path.endsWith(each));
  return suffix ? path.slice(0, -suffix.length) : path;
}

function isDatabase(disk: Disk, path: BytePath): boolean {
  if (DATABASE_NAME.test(path)) return true;
  if (!disk.stat(path)?.isFile()) return false;
  try {
    const [header, handle] = [Buffer.alloc(SQLITE_HEADER.length), openSync(diskPath(disk.root, path), 'r')];
    readSync(handle, header);
    closeSync(handle);
    return header.toString('latin1') === SQLITE_HEADER;
  } catch {
    return false;
  }
}

export const isJournal = (disk: Disk, path: BytePath): boolean => baseOf(path) !== path && isDatabaseFile(disk, path);

/** Whether it is a database, or the journal of one. */
export const isDatabaseFile = (disk: Disk, path: BytePath): boolean => isDatabase(disk, baseOf(path));

export interface UnitContext {
  /** Paths that differ from the state to go back to, and that no step will touch. */
  readonly staying: readonly BytePath[];
  /** When that state was. A file of a unit that has been written since, and has no step, is of another moment. */
  readonly since: number;
}

/** Takes back the steps that would tear a database, or write an ignored file under a running program. */
export async function protectFilesInUse(
  store: CheckpointStore,
  steps: readonly RestoreStep[],
  { staying, since }: UnitContext,
): Promise<RestoreStep[]> {
  const { disk } = store;
  const pathsOf = ({ bytePath, data = [] }: RestoreStep): BytePath[] => [
    bytePath,
    ...data.flatMap(({ from }) => from ?? []),
  ];
  const unitOf = unitFinder(disk, new Set([...staying, ...steps.flatMap(pathsOf)]));
  const isWritten = ({ action }: RestoreStep): boolean => action !== 'keep' && action !== 'conflict';
  // A folder that moves back in one piece cannot be torn.
  const isWhole = (step: RestoreStep): boolean => step.action === 'move' && isDirectory(step);
  const units = new Map(
    steps.map((step) => [step, isWhole(step) ? [] : pathsOf(step).flatMap((path) => unitOf(path) ?? [])]),
  );
  if (!steps.some((step) => isWritten(step) && (step.ignored || units.get(step)?.length))) return [...steps];

  const open = await findOpenFiles(store);
  const inUse = new Map<BytePath | undefined, string>([...open].map(([path, pid]) => [unitOf(path), pid]));
  const exact = new Set(steps.filter(isWritten).flatMap(pathsOf));
  const isLater = (path: BytePath): boolean => !isGitObject(path) && (disk.stat(path)?.mtimeMs ?? 0) > since;
  const members = [...new Set([...units.values()].flat())].flatMap((unit) =>
    unit.endsWith('/') ? filesBeneath(disk, unit.slice(0, -1)) : [unit, ...JOURNALS.map((suffix) => unit + suffix)],
  );
  const strays = [...staying, ...steps.flatMap(pathsOf), ...members.filter(isLater)].filter(
    (path) => !exact.has(path) && !path.endsWith('-shm') && !path.endsWith('/'),
  );
  const torn = new Map(strays.map((path) => [unitOf(path), path]));

  return steps.map((step): RestoreStep => {
    if (!isWritten(step)) return step;
    const own = units.get(step) ?? [];
    const user = own.map((unit) => inUse.get(unit)).find(Boolean);
    const stray = own.map((unit) => torn.get(unit)).find(Boolean);
    const action = step.ignored ? 'keep' : 'conflict';
    if (user) {
      // A database that is gone must not be passed over: it can come back once the process has ended.
      const isGone = own.some((unit) => !disk.stat(unit));
      return {
        ...step,
        action: isGone ? 'conflict' : action,
        note: `a database that process ${user} has open; stop that first`,
      };
    }
    if (stray) return { ...step, action, note: `one database with ${displayPath(stray)}, which cannot go back` };
    const writer = step.ignored && disk.stat(step.bytePath) && open.get(step.bytePath);
    return writer ? { ...step, action, note: `process ${writer} has it open` } : step;
  });
}

function filesBeneath(disk: Disk, path: BytePath): BytePath[] {
  return disk.stat(path)?.isDirectory()
    ? (disk.list(path) ?? []).flatMap((child) => filesBeneath(disk, child))
    : [path];
}

/** Gives the database that a path belongs to, if any. A folder's name ends in a slash. `known` files may be gone. */
function unitFinder(disk: Disk, known: ReadonlySet<BytePath>): (path: BytePath) => BytePath | undefined {
  const marked = new Map<BytePath, boolean>();
  const isMarked = (folder: BytePath): boolean => {
    const has = (name: string): boolean => known.has(`${folder}/${name}`) || Boolean(disk.stat(`${folder}/${name}`));
    const answer = marked.get(folder) ?? FOLDER_MARKS.some((marks) => marks.every(has));
    marked.set(folder, answer);
    return answer;
  };
  return (path) => {
    const folder = repositoryOf(path) ?? parentsOf(path).findLast(isMarked);
    if (folder) return `${folder}/`;
    return isDatabaseFile(disk, path) ? baseOf(path) : undefined;
  };
}
