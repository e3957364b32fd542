import { type BytePath, displayPath } from '../paths.ts';
import type { RestoreStep } from '../restore-plan.ts';
import type { CheckpointStore } from '../store.ts';
import { identityOf, isFolder, looksSame } from './listing.ts';
import { hasContentOf } from './same-content.ts';
import type { DataStep } from './wanted.ts';

export interface DataPlanOptions {
  /** Paths that the tree's own steps delete. */
  readonly going: ReadonlySet<BytePath>;
  /** Replaces what has changed since. It goes into the vault. */
  readonly force?: boolean;
  authorOf(path: BytePath): Pick<RestoreStep, 'author' | 'uncertain'>;
}

/** The path by which a step is shown. A folder's ends in a slash. */
function placeOf({ from, to, file }: DataStep): BytePath {
  return `${to ?? from}${isFolder(file) ? '/' : ''}`;
}

/** Sets the wanted steps against the disk. One that would overwrite anything without a copy becomes a `keep`. */
export function planData(store: CheckpointStore, wanted: readonly DataStep[], options: DataPlanOptions): RestoreStep[] {
  const { disk, vault } = store;
  const obstacles = new Map<BytePath, string>();
  const leaving = new Set(wanted.map(({ from }) => from));
  let steps = wanted.flatMap((step): DataStep | DataStep[] => {
    const { from, to, file } = step;
    const there = to === undefined ? undefined : disk.data(to);
    const present = from === undefined ? undefined : disk.data(from);
    const isDone = to !== undefined && there && !present && !leaving.has(to) && hasContentOf(store, to, there, file);
    if (isDone || (to === undefined && !present)) return [];
    if (from === undefined) {
      if (!vault.holds(file)) obstacles.set(placeOf(step), 'its copy is gone');
      const isInTheWay = to !== undefined && there && !isFolder(there) && !leaving.has(to) && !options.going.has(to);
      return options.force && isInTheWay ? [{ from: to, file: there }, step] : step;
    }
    const isMoved = to !== undefined && present && identityOf(present) === identityOf(file);
    const isForced = options.force && present && !isFolder(present);
    const fits = present && (isMoved || isForced || hasContentOf(store, from, present, file));
    if (!fits) obstacles.set(placeOf(step), present ? 'changed since' : `${displayPath(from)} is gone`);
    // A very large file is lent out of the vault, not copied. It must go back under the name that its turn knows.
    const isLent = present && to === undefined && !vault.holds(file) && looksSame(present, file);
    return present && !isLent
      ? { ...step, file: { ...present, kind: isFolder(present) ? file.kind : present.kind } }
      : step;
  });

  // A step that cannot be taken leaves its place occupied, which may hold up another.
  for (let known = -1; known < obstacles.size; ) {
    known = obstacles.size;
    const vacated = new Set(steps.flatMap((step) => (obstacles.has(placeOf(step)) ? [] : (step.from ?? []))));
    const isFree = (path: BytePath | undefined): boolean =>
      path === undefined || vacated.has(path) || options.going.has(path) || options.going.has(`${path}/`);
    for (const step of steps) {
      if (step.to === undefined || obstacles.has(placeOf(step))) continue;
      const blocker = disk.blockedBy(step.to) ?? (disk.stat(step.to) ? disk.spelling.of(step.to) : undefined);
      if (!isFree(blocker)) obstacles.set(placeOf(step), 'something else is in its place');
    }
  }
  steps = withoutFilledFolders(store, steps, obstacles);

  const byPlace = new Map<BytePath, DataStep[]>();
  for (const step of steps) byPlace.set(placeOf(step), [...(byPlace.get(placeOf(step)) ?? []), step]);
  return [...byPlace].map(([bytePath, data]) => {
    const shown = { path: displayPath(bytePath), bytePath, ignored: true, data, ...options.authorOf(bytePath) };
    const obstacle = obstacles.get(bytePath);
    const arriving = data.find(({ to }) => to !== undefined);
    const isAside = arriving?.from !== undefined && disk.stat(arriving.from);
    const where = isAside ? `; the earlier one is at ${displayPath(arriving.from ?? '')}` : '';
    if (obstacle) return { ...shown, action: 'keep', note: obstacle + where };
    if (arriving?.from !== undefined) return { ...shown, action: 'move', note: `from ${displayPath(arriving.from)}` };
    return { ...shown, action: arriving ? 'restore' : 'delete' };
  });
}

/** A new folder is removed only if the other steps leave it empty. */
function withoutFilledFolders(
  { disk }: CheckpointStore,
  steps: readonly DataStep[],
  obstacles: ReadonlyMap<BytePath, string>,
): DataStep[] {
  const isRemoval = ({ to, file }: DataStep): boolean => to === undefined && isFolder(file);
  const leaving = new Set(steps.flatMap((step) => (isRemoval(step) || obstacles.has(placeOf(step)) ? [] : step.from)));
  const folders = steps.flatMap((step) => (isRemoval(step) ? (step.from ?? []) : []));
  for (const folder of folders.sort().reverse()) {
    if (disk.list(folder)?.every((child) => leaving.has(child))) leaving.add(folder);
  }
  return steps.filter((step) => !isRemoval(step) || leaving.has(step.from));
}
