import { existsSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { foldersOf, isToolCache } from '../../languages/registry.ts';
import { runProcess } from '../../platform/process.ts';
import { TICK_MS } from '../disk.ts';
import { type BytePath, displayPath, listPaths, parentsOf, parentsOfAll, splitPaths } from '../paths.ts';
import type { CheckpointStore } from '../store.ts';
import type { Snapshot } from '../turns.ts';
import { type DataFile, isClosed } from './listing.ts';
import { unitOf } from './repositories.ts';

// Installed packages, and data past the limit, hold too many files to list at each checkpoint. They are looked through
// only when the user asks for an undo, which then names what it cannot take back.

const PACKAGES = new Set(foldersOf('packages'));

/** Tools write these among the packages whenever they run. */
const CACHES = [...foldersOf('caches'), '.cache', '.vite', '.vite-temp', '.vitest', '.tmp'];

/** An undo waits no longer, and says that the search was cut short. */
const SEARCH_MS = 2000;

/** Its time is the start of the first turn since the newest entry that could write, and yet left no entry. */
const markOf = ({ shadow }: CheckpointStore): string => join(shadow.dir, 'unlisted-turn');

function writeMark(file: string, time: number): void {
  writeFileSync(file, '');
  utimesSync(file, time / 1000, time / 1000);
}

/** Notes a turn that began at `time`. One that is not `saved` in the timeline may still have changed packages. */
export function noteTurn(store: CheckpointStore, time: number, saved: boolean): void {
  if (saved) rmSync(markOf(store), { force: true });
  else if (!existsSync(markOf(store))) writeMark(markOf(store), time);
}

/** If the latest turns left no entry, names the data that is new since they began, and what `describeClosedChanges` does. */
export async function describeUnlistedTurns(store: CheckpointStore): Promise<string[]> {
  const since = statSync(markOf(store), { throwIfNoEntry: false })?.mtimeMs;
  if (since === undefined) return [];
  const now = await store.snapshot();
  const listing = [...(store.vault.listing(now.data) ?? [])];
  const made = new Set(
    listing.flatMap(([path, file]) => (!isClosed(file) && file.born >= since - TICK_MS ? path : [])),
  );
  const tops = [...made].filter((path) => !made.has(parentsOf(path)[0] ?? ''));
  const names = listPaths([...new Set(tops.map(unitOf))].map(displayPath));
  return [...(names ? [`New ignored files stay: ${names}.`] : []), ...(await describeClosedChanges(store, now, since))];
}

/** Names what has been written, added or removed since a time in the folders that a snapshot did not look into. */
export async function describeClosedChanges(
  store: CheckpointStore,
  { data }: Snapshot,
  since: number,
): Promise<string[]> {
  const { disk, vault, shadow, workspace } = store;
  const isWorthSearching = (path: BytePath, { kind }: DataFile): boolean =>
    kind === 'unlisted' ||
    (kind === 'cache' && (PACKAGES.has(path.replace(/.*\//, '')) || Boolean(disk.stat(`${path}/pyvenv.cfg`))));
  const folders = [...(vault.listing(data) ?? [])].flatMap(([path, file]) =>
    isWorthSearching(path, file) && disk.stat(path) ? displayPath(path) : [],
  );
  if (folders.length === 0) return [];

  const reference = shadow.scratch();
  const caches = CACHES.flatMap((name) => ['-o', '-name', name]).slice(1);
  const ifNewer = ['-newer', reference, '-print0'];
  const tests = ['(', ...caches, ')', '-prune', ...ifNewer, '-o', ...ifNewer];
  try {
    writeMark(reference, since - TICK_MS);
    const { stdout, timedOut } = await runProcess(['find', ...folders.map((path) => `./${path}`), ...tests], {
      cwd: disk.root,
      env: workspace.env,
      timeoutMs: SEARCH_MS,
    });
    const found = splitPaths(stdout).map((path) => path.slice('./'.length));
    // A folder is named only if nothing in it explains its time, as after a deletion.
    const explained = parentsOfAll(found);
    const changed = found.filter(
      (path) => !explained.has(path) && !isToolCache(path) && !CACHES.includes(path.replace(/.*\//, '')),
    );
    const names = listPaths(changed.sort().map(displayPath));
    return [
      ...(names ? [`Changed since, and not covered by checkpoints: ${names}.`] : []),
      ...(timedOut ? [`Too large to look through for other changes: ${listPaths(folders)}.`] : []),
    ];
  } catch {
    return [`Could not be looked through for changes: ${listPaths(folders)}.`];
  } finally {
    rmSync(reference, { force: true });
  }
}
