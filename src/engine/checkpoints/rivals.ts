import type { Disk } from './disk.ts';
import { TICK_MS } from './disk.ts';
import { otherOwners } from './owners.ts';
import { type BytePath, parentsOf } from './paths.ts';
import type { CheckpointStore } from './store.ts';

// A change that no edit tool named is known only by its time. If two agents could write unseen at that time, because
// they have no hooks or were both running a command, nobody can tell whose it is. It is then "contested".

/** A time in which an agent could write any file. It has no end while it lasts. */
export interface Period {
  readonly start: number;
  readonly end?: number;
}

/** Some file systems keep only even seconds. */
const COARSE_MS = 2000;

/** When a path last changed, by the disk's clock. */
export interface ChangeTime {
  readonly at: number;
  /** How much later it may really have been. */
  readonly slack: number;
  /** A deletion leaves only its directory's time, which later changes there move on. */
  readonly orEarlier: boolean;
}

export function changeTimeOf(disk: Disk, path: BytePath): ChangeTime {
  const stats = disk.find(path);
  const at = (stats ?? disk.stat(parentsOf(path).find((each) => disk.stat(each)) ?? '.'))?.ctimeMs ?? 0;
  return { at, slack: at % 1000 === 0 ? COARSE_MS : TICK_MS, orEarlier: !stats };
}

export function fallsIn({ at, slack, orEarlier }: ChangeTime, { start, end = Date.now() }: Period): boolean {
  return at >= start - slack && (orEarlier || at <= end + 1);
}

/** Gives the other running turns that may have made a path's change, in a turn that began at `since`. */
export function rivalFinder({ shadow, disk }: CheckpointStore, since: number): (path: BytePath) => string[] {
  const others = otherOwners(shadow).flatMap(({ turn, unseen = [] }) => {
    const periods = unseen.filter(({ end = since }) => end >= since);
    return turn && periods.length > 0 ? { id: turn.id, periods } : [];
  });
  return (path) => {
    if (others.length === 0) return [];
    const time = changeTimeOf(disk, path);
    // A file keeps its time when its directory is moved.
    const mayHave = (period: Period): boolean => time.at < since - time.slack || fallsIn(time, period);
    return others.filter(({ periods }) => periods.some(mayHave)).map(({ id }) => id);
  };
}
