import { constants } from 'node:fs';
import { type Change, changeOf, isChmod, isDirectory, MODES, sameVersion, worthNaming } from './change.ts';
import { repositoryOf } from './data/repositories.ts';
import type { DataStep } from './data/wanted.ts';
import { breathe, type Disk } from './disk.ts';
import { mergeVersions } from './merge.ts';
import { type BytePath, displayPath, parentsOf, parentsOfAll } from './paths.ts';
import type { CheckpointStore } from './store.ts';

/** Who changed a path during a turn. Without hooks it is `unknown`, and treated as the agent's. */
export type Author = 'agent' | 'user' | 'both' | 'unknown';

/** A change to carry onto the present. */
export interface Wanted extends Change {
  readonly author: Author;
  /** It changed while the agent worked, which is all that speaks for its being the agent's. */
  readonly uncertain?: boolean;
  readonly note?: string;
  /** Making it would take an edit of the user's with it. */
  readonly tangled?: boolean;
  /** Git ignores it. Logs and caches change all the time, so a conflict in one must not block the rest. */
  readonly ignored?: boolean;
}

/** `before` is what is on disk, and `after` what will be. */
export interface RestoreStep extends Change, Pick<Wanted, 'uncertain' | 'ignored'> {
  /** `merge` keeps edits made since. After a `conflict` nothing may be written. A `keep` is only for showing. */
  readonly action: 'restore' | 'delete' | 'move' | 'merge' | 'conflict' | 'keep';
  readonly author: Author;
  /** Why, or how the change came about. */
  readonly note?: string;
  /** It overwrites a conflict. */
  readonly forced?: boolean;
  /** What is done, if the path is data. It then has no versions. */
  readonly data?: readonly DataStep[];
}

export interface RestorePlan {
  readonly steps: readonly RestoreStep[];
  /** The bytes that the steps would replace, by blob. */
  readonly replaced: ReadonlyMap<string, Buffer>;
}

interface PlanOptions {
  readonly force?: boolean;
  /** Paths that data is about to leave. A directory's ends in a slash. */
  readonly vacated?: readonly BytePath[];
}

/** Plans from the disk itself, so its cost follows the change and not the project. Writes nothing in the project. */
export async function planRestore(
  store: CheckpointStore,
  wanted: readonly Wanted[],
  { force = false, vacated = [] }: PlanOptions,
): Promise<RestorePlan> {
  const replaced = new Map<string, Buffer>();
  const steps: RestoreStep[] = [];
  const leaving = new Set(vacated);
  for (const [at, change] of wanted.entries()) {
    await breathe(at);
    const step = isDirectory(change)
      ? planDirectory(store.disk, change)
      : await planFile(store, change, replaced, force, leaving.has(change.bytePath));
    if (step) steps.push(step);
  }
  const going = new Set(steps.filter(({ action }) => action === 'delete').map(({ bytePath }) => bytePath));
  for (const path of vacated) going.add(path);
  const chmodded = new Set(steps.filter((step) => isChmod(step) && writes(step)).map(({ bytePath }) => bytePath));
  const checked = steps.flatMap((step): RestoreStep | [] => {
    const note = writes(step) && !isChmod(step) ? obstacleTo(store.disk, step, going, chmodded) : undefined;
    if (isDirectory(step)) return note ? [] : step;
    return note ? { ...step, action: 'conflict', note } : step;
  });
  return { steps: checked, replaced };
}

export function writes({ action }: Pick<RestoreStep, 'action'>): boolean {
  return action !== 'conflict' && action !== 'keep';
}

/** The steps worth naming. A directory that a move empties is not, and a nested repository's `.git` is one. */
export function worthShowing(all: readonly RestoreStep[]): RestoreStep[] {
  const shown = new Set<BytePath>();
  const steps = all.flatMap((step) => {
    const bytePath = repositoryOf(step.bytePath);
    if (!bytePath) return step;
    return shown.size < shown.add(bytePath).size ? { ...step, bytePath, path: displayPath(bytePath) } : [];
  });
  const left = parentsOfAll(steps.flatMap(({ data = [] }) => data.flatMap(({ from }) => from ?? [])));
  return worthNaming(steps).filter((step) => !isDirectory(step) || !left.has(step.bytePath.slice(0, -1)));
}

/** The directories that the steps would make on the way to their files. Reversing the steps removes those too. */
export function impliedDirectories(disk: Disk, steps: readonly RestoreStep[]): Change[] {
  const made = steps.flatMap(({ bytePath, after, data }) =>
    data ? data.flatMap(({ to }) => to ?? []) : after ? bytePath.replace(/\/$/, '') : [],
  );
  const named = new Set(made);
  return [...parentsOfAll(made)]
    .filter((path) => !named.has(path) && !disk.stat(path)?.isDirectory())
    .map((path) => changeOf(`${path}/`, undefined, { mode: MODES.directory, blob: '' }));
}

function planDirectory(disk: Disk, { path, bytePath, before, after, author }: Wanted): RestoreStep | undefined {
  const stats = disk.find(bytePath.slice(0, -1));
  const exists = stats?.isDirectory() ?? false;
  if (before && after) {
    const step = { path, bytePath, before, after, author };
    const access = exists && stats ? stats.mode & 0o7777 : after.access;
    if (access === after.access) return undefined;
    return access === before.access
      ? { ...step, action: 'restore' }
      : { ...step, action: 'keep', note: 'changed since' };
  }
  if (exists === Boolean(after)) return undefined;
  return { path, bytePath, before, after, author, action: after ? 'restore' : 'delete' };
}

async function planFile(
  { disk, shadow }: CheckpointStore,
  { path, bytePath, before, after, author, note: remark, tangled, ignored, uncertain }: Wanted,
  replaced: Map<string, Buffer>,
  force: boolean,
  vacated: boolean,
): Promise<RestoreStep | undefined> {
  const present = vacated ? undefined : disk.read(bytePath);
  const stuck = ignored ? 'keep' : 'conflict';
  if (present === 'opaque') {
    return { path, bytePath, after, author, action: stuck, note: 'now too large or unreadable to keep a copy of' };
  }
  const now = present?.version;
  if (sameVersion(now, after)) return undefined;
  if (present) replaced.set(present.version.blob, present.data);
  const step = {
    path,
    bytePath,
    before: now,
    after,
    author,
    uncertain,
    ignored,
    note: remark,
    action: after ? 'restore' : 'delete',
  } as const;

  const merged = tangled
    ? 'conflict'
    : await mergeVersions(shadow, { base: before, ours: now, theirs: after }, replaced);
  if (merged === 'conflict') {
    const since = now ? 'later edits overlap' : 'deleted since';
    const note = tangled ? 'you and the agent changed the same lines' : since;
    return force ? { ...step, forced: true, note: `${note}; overwritten` } : { ...step, action: stuck, note };
  }
  if (sameVersion(merged, now)) return undefined;
  return sameVersion(merged, after) ? step : { ...step, after: merged, action: 'merge', note: 'keeps later edits' };
}

/** What stands in a step's way, once the paths in `going` have been deleted and the `chmodded` folders opened. */
function obstacleTo(
  disk: Disk,
  step: RestoreStep,
  going: ReadonlySet<BytePath>,
  chmodded: ReadonlySet<BytePath>,
): string | undefined {
  const path = step.bytePath.replace(/\/$/, '');
  const blocker = step.after && disk.blockedBy(step.bytePath);
  if (blocker) return going.has(blocker) ? undefined : `${displayPath(blocker)} is no longer a directory`;

  const other = step.after && disk.stat(path) ? disk.spelling.of(path) : path;
  if (other !== path) {
    return going.has(other) || going.has(`${other}/`) ? undefined : `${displayPath(other)} has its name on this disk`;
  }

  const empties = (directory: BytePath): boolean =>
    going.has(`${directory}/`) && (disk.list(directory)?.every((child) => going.has(child) || empties(child)) ?? false);
  if (disk.stat(path)?.isDirectory() && !empties(path)) return 'a directory with other files is in the way';

  const parent = parentsOf(path).find((each) => disk.stat(each)) ?? '.';
  return chmodded.has(`${parent}/`) || disk.allows(parent, constants.W_OK) ? undefined : 'its directory is read-only';
}
