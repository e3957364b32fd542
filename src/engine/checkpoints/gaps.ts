import { relative } from 'node:path';
import { isWithin } from '../platform/real-path.ts';
import { type DataChange, identityOf, isDataRoot, isFolder } from './data/listing.ts';
import { repositoryOf, unitOf } from './data/repositories.ts';
import type { WantedData } from './data/wanted.ts';
import type { Details } from './details.ts';
import { isLog } from './logs.ts';
import { findOpenFiles } from './open-files.ts';
import { type BytePath, displayPath, isBeneath, listPaths, toBytePath } from './paths.ts';
import type { CheckpointStore } from './store.ts';

/** What a turn changed that undo cannot reverse, in sentences. */
export interface Gaps {
  /** Work in the project that has no copy. Worth saying at once. */
  readonly lost: readonly string[];
  /** Done on purpose, but elsewhere. */
  readonly elsewhere: readonly string[];
  /** Build output and the like. */
  readonly incidental: readonly string[];
}

const say = (paths: readonly string[], sentence: (list: string) => string): string[] =>
  paths.length > 0 ? [sentence(listPaths([...new Set(paths)]))] : [];

/** Whether a file was written in place and has not shrunk, as by a program that works with it. */
const mayBeRunning = ({ before, after }: DataChange): boolean =>
  Boolean(before && after && identityOf(before) === identityOf(after) && after.size >= before.size);

/** `edited` holds the real paths that edit tools named. */
export async function findGaps(
  store: CheckpointStore,
  [before, after]: readonly [Details, Details],
  data: WantedData,
  edited: Iterable<string> = [],
): Promise<Gaps> {
  const { disk } = store;
  const [deleted, overwritten, outside]: [string[], string[], string[]] = [[], [], []];
  const changed = data.written.map(unitOf).map(displayPath);
  const named = new Set<BytePath>();
  for (const path of edited) {
    if (isWithin(path, disk.root)) named.add(toBytePath(relative(disk.root, path)));
    else outside.push(path);
  }
  const open = data.lost.some(mayBeRunning) ? await findOpenFiles(store) : undefined;
  for (const change of data.lost) {
    const { bytePath, before: was, after: now } = change;
    const label = displayPath(repositoryOf(bytePath) ?? `${bytePath}${was && isFolder(was) ? '/' : ''}`);
    // A running program's large log or database changes in every turn, and is no news.
    const isRoutine = mayBeRunning(change) && !named.has(bytePath) && (isLog(bytePath) || open?.has(bytePath));
    (now ? (isRoutine ? changed : overwritten) : deleted).push(label);
  }
  for (const [path, { reason, stamp }] of new Map([...before.skipped, ...after.skipped])) {
    const [was, now] = [before.skipped.get(path), after.skipped.get(path)];
    const label = `${displayPath(path)} (${reason})`;
    const isData = isDataRoot(path, reason);
    if (was?.stamp === now?.stamp || (isData && !data.unlisted.has(path))) continue;
    if (!isData && !now && !disk.find(path)) deleted.push(label);
    else if (stamp && !data.steps.some(({ from, to }) => from === path || to === path)) changed.push(label);
  }
  for (const path of named) if (isBeneath(path, data.unlisted)) overwritten.push(displayPath(path));
  return {
    lost: [
      ...say(deleted, (list) => `Undo cannot bring back ${list}: checkpoints hold no copy.`),
      ...say(overwritten, (list) => `Undo cannot reverse the edit of ${list}: checkpoints hold no copy.`),
    ],
    elsewhere: say(outside, (list) => `Edits outside the project stay: ${list}.`),
    incidental: say(changed, (list) => `Changed, but left as it is: ${list}.`),
  };
}

/** Names the data that both the agent and someone else changed in a turn. A running program's is no news. */
export async function describeTangledData(
  store: CheckpointStore,
  paths: readonly BytePath[],
  turnId: string,
): Promise<string[]> {
  const files = paths.filter((path) => !isLog(path) && !store.disk.stat(path)?.isDirectory());
  const open = files.length > 0 ? await findOpenFiles(store) : undefined;
  return say(
    files.flatMap((path) => (open?.has(path) ? [] : displayPath(unitOf(path)))),
    (list) =>
      `Changed by the agent and by someone else, so left as it is: ${list}. To take back all since the turn began: undo --to ${turnId.slice(0, 8)}`,
  );
}

/** Names the folders of build output that have been written since a snapshot. They may not match the restored files. */
export function describeStaleOutput(
  { disk, vault }: CheckpointStore,
  data: string | undefined,
  since: number,
): string[] {
  const isNewer = (path: BytePath, depth: number): boolean => {
    const stats = disk.stat(path);
    if (!stats || stats.mtimeMs > since) return Boolean(stats);
    return depth > 0 && stats.isDirectory() && (disk.list(path) ?? []).some((child) => isNewer(child, depth - 1));
  };
  const built = [...(vault.listing(data) ?? [])].filter(([path, { kind }]) => kind === 'built' && isNewer(path, 2));
  return say(
    built.map(([path]) => displayPath(path)),
    (list) => `Built since, so build again: ${list}.`,
  );
}
