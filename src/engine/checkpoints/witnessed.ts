import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../platform/files.ts';
import { JsonFile } from '../platform/json-file.ts';
import { withLock } from '../platform/lock.ts';
import { sameVersion, type Version } from './change.ts';
import { mergeVersions } from './merge.ts';
import { otherOwners, readOwners } from './owners.ts';
import type { BytePath } from './paths.ts';
import type { Shadow } from './shadow.ts';

// The Reckoners in one work tree tell each other which changes are theirs, so that a change belongs to one turn at most.
// An edit tool's is told at once. One that is known only by its time goes to the first turn that records it,
// which names the turns that may have made it instead.

/** A change that a turn or a restore has taken as its own. Data has no versions. */
export interface Deed {
  readonly bytePath: BytePath;
  readonly time: number;
  readonly before?: Version;
  readonly after?: Version;
  /** An edit tool is writing the file, so `after` is not known yet. */
  readonly underWay?: boolean;
  /** The other turns that may have made it. */
  readonly rivals?: readonly string[];
}

const folderOf = ({ dir }: Shadow): string => join(dir, 'witnessed');

const fileOf = (shadow: Shadow, name: string): JsonFile<{ deeds: readonly Deed[] }> =>
  new JsonFile(join(folderOf(shadow), name), {
    version: 1,
    disposable: true,
    isWhole: ({ deeds }) => Array.isArray(deeds),
  });

const nameOf = (id: string): string => `${encodeURIComponent(id)}.json`;

/** Whether another Reckoner is running a turn in this work tree. */
export const hasCompany = (shadow: Shadow): boolean => otherOwners(shadow).some(({ turn }) => turn);

/** Replaces what the turn or restore `id` has told the others. */
export function tellDeeds(shadow: Shadow, id: string, deeds: readonly Deed[]): void {
  fileOf(shadow, nameOf(id)).write({ deeds });
}

/** What all but the turn `id` have told since `time`, by path and oldest first. */
export function readDeeds(shadow: Shadow, id: string, time: number): Map<BytePath, Deed[]> {
  const names = namesIn(folderOf(shadow)).filter((name) => name.endsWith('.json') && name !== nameOf(id));
  const deeds = names.flatMap((name) => fileOf(shadow, name).read()?.deeds ?? []);
  const byPath = new Map<BytePath, Deed[]>();
  for (const deed of deeds.filter((each) => each.time >= time).sort((a, b) => a.time - b.time)) {
    byPath.set(deed.bytePath, [...(byPath.get(deed.bytePath) ?? []), deed]);
  }
  return byPath;
}

/** Runs `work` while no other turn divides up the changes. */
export function whileDividing<T>(shadow: Shadow, work: () => Promise<T>): Promise<T> {
  return withLock(join(shadow.dir, 'witnessed.lock'), work);
}

/** Drops what is older than every turn that is still open. */
export function forgetDeeds(shadow: Shadow): void {
  const names = namesIn(folderOf(shadow));
  if (names.length === 0) return;
  const oldest = Math.min(Date.now() - 60_000, ...readOwners(shadow.dir).flatMap(({ turn }) => turn?.time ?? []));
  for (const path of names.map((name) => join(folderOf(shadow), name))) {
    if ((statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < oldest) rmSync(path, { force: true });
  }
}

/**
 * `base` with those of the deeds that the file, as it is `now`, still holds. A file that our own edit tool `named` is
 * never wholly another's.
 */
export async function withDeeds(
  shadow: Shadow,
  deeds: readonly Deed[],
  { base, now, named }: { readonly base?: Version; readonly now?: Version; readonly named: boolean },
): Promise<Version | undefined> {
  if (!named && deeds.some(({ after, underWay }) => underWay || sameVersion(after, now))) return now;
  let result = base;
  for (const { before, after, underWay } of deeds) {
    const onto = (ours?: Version): Promise<Version | undefined | 'conflict'> =>
      mergeVersions(shadow, { base: before, ours, theirs: after }, new Map()).catch(() => 'conflict' as const);
    const again = underWay ? 'conflict' : await onto(now);
    const merged = again !== 'conflict' && sameVersion(again, now) ? await onto(result) : 'conflict';
    if (merged !== 'conflict') result = merged;
  }
  return result;
}
