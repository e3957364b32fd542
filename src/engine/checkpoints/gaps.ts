import { relative } from 'node:path';
import { isWithin } from '../platform/real-path.ts';
import { MODES } from './change.ts';
import { isFolder } from './data/listing.ts';
import type { WantedData } from './data/wanted.ts';
import { accessOf, type Details } from './details.ts';
import { type BytePath, displayPath, isBeneath, listPaths, parentsOfAll, toBytePath } from './paths.ts';
import type { RestoreStep } from './restore-plan.ts';
import type { CheckpointStore, Snapshot } from './store.ts';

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
  paths.length > 0 ? [sentence(listPaths(paths))] : [];

/** `edited` holds the real paths that edit tools named. */
export function findGaps(
  { disk }: CheckpointStore,
  [before, after]: readonly [Details, Details],
  data: WantedData,
  edited: Iterable<string> = [],
): Gaps {
  const [deleted, overwritten, outside]: [string[], string[], string[]] = [[], [], []];
  const changed = data.written.map(displayPath);
  const named = new Set<BytePath>();
  for (const path of edited) {
    if (isWithin(path, disk.root)) named.add(toBytePath(relative(disk.root, path)));
    else outside.push(path);
  }
  for (const { bytePath, before: was, after: now } of data.lost) {
    const label = `${displayPath(bytePath)}${was && isFolder(was) ? '/' : ''}`;
    // A running program's large log or database changes in every turn, and is no news.
    const isSource = before.skipped.get(bytePath)?.reason === 'large file';
    (now ? (isSource || named.has(bytePath) ? overwritten : changed) : deleted).push(label);
  }
  for (const [path, { reason, stamp }] of new Map([...before.skipped, ...after.skipped])) {
    const [was, now] = [before.skipped.get(path), after.skipped.get(path)];
    const label = `${displayPath(path)} (${reason})`;
    const isData = reason !== 'unreadable' && reason !== 'nested repository';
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

/** A `chmod -R` shows only in its files. This names the folders above them that it has changed as well. */
export function describeFolderAccess(
  { disk, vault }: CheckpointStore,
  { data }: Snapshot,
  details: Details,
  steps: readonly RestoreStep[],
): string[] {
  const chmodded = steps.filter(({ before, after, data: [one, other] = [] }) => {
    const [from, to] = one ? [one.file, other?.file] : [before, after];
    return from && to && from.access !== to.access;
  });
  const folders = [...parentsOfAll(chmodded.map(({ bytePath }) => bytePath))].sort().flatMap((path) => {
    const was = vault.listing(data)?.get(path)?.access ?? accessOf(details, `${path}/`, MODES.directory);
    const stats = disk.stat(path);
    return stats && was !== (stats.mode & 0o7777) ? `${displayPath(path)} (was ${was?.toString(8)})` : [];
  });
  return say(folders, (list) => `Folders keep their new permissions: ${list}.`);
}
