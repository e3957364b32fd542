import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../../platform/files.ts';
import { readOwners } from '../owners.ts';
import { MEGABYTE } from '../scanner.ts';
import type { CheckpointStore } from '../store.ts';
import { readTurns } from '../turns.ts';
import { keyOf } from './listing.ts';
import { BLOCK_BYTES } from './vault.ts';

/**
 * Keeps the copies of data that is no longer in the project within their own quota, so that they never cost a checkpoint
 * of source. What the newest entries need stays. With `always`, what nothing needs goes even below the quota.
 * Returns what the user should be told, if anything.
 */
export function trimData({ vault, shadow, workspace }: CheckpointStore, always: boolean): string | undefined {
  const { data_quota_mb } = workspace.settings.checkpoints;
  const turns = readTurns(shadow.dir).sort((a, b) => (b.undoneAt ?? b.time) - (a.undoneAt ?? a.time));
  const owners = readOwners(shadow.dir);
  const snapshots = [
    ...turns.flatMap(({ before, after }) => [before, after]),
    ...owners.flatMap(({ pins, turn }) => [...pins, turn?.before]),
  ];
  const used = new Set(snapshots.map((snapshot) => snapshot?.data));
  const costs = new Map<string, number>();
  for (const key of namesIn(vault.files)) costs.set(key, Math.max(Number(key.split('-').at(-1)), BLOCK_BYTES));
  for (const name of namesIn(vault.lists)) {
    const { size = 0, mtimeMs = 0 } = statSync(join(vault.lists, name), { throwIfNoEntry: false }) ?? {};
    // Another process may be about to claim a listing that it has just written.
    if (used.has(name)) costs.set(name, size);
    else if (mtimeMs < Date.now() - 60_000) rmSync(join(vault.lists, name), { force: true });
  }
  /** Takes a listing's files off the list of those to drop, and returns what they cost. */
  const spare = (names: Iterable<string>): number => {
    let bytes = 0;
    for (const name of names) {
      bytes += costs.get(name) ?? 0;
      costs.delete(name);
    }
    return bytes;
  };
  const needs = (name: string | undefined): string[] =>
    name && costs.has(name) ? [name, ...[...(vault.listing(name)?.values() ?? [])].map(keyOf)] : [];

  for (const { pins, turn } of owners) {
    for (const snapshot of [pins.at(-1), turn?.before]) spare(needs(snapshot?.data));
  }
  let left = data_quota_mb * MEGABYTE;
  if (!always && [...costs.values()].reduce((sum, bytes) => sum + bytes, 0) <= left) return undefined;

  let dropped = 0;
  for (const [at, { before, after, appliedData = [], undoData = [], savedData = [] }] of turns.entries()) {
    const names = [
      ...needs(before.data),
      ...needs(after.data),
      ...[...appliedData, ...undoData].map(({ file }) => keyOf(file)),
      ...savedData.map(([, file]) => keyOf(file)),
    ];
    const bytes = [...new Set(names)].reduce((sum, name) => sum + (costs.get(name) ?? 0), 0);
    if (at === 0 || bytes <= left) left -= spare(names);
    else {
      // The listings stay, so that an undo can still move files back, and name those that it cannot restore.
      spare([before.data ?? '', after.data ?? '']);
      if (names.some((name) => costs.has(name))) dropped++;
    }
  }
  for (const key of costs.keys()) rmSync(join(vault.files, key), { force: true });
  if (dropped === 0) return undefined;
  return `Dropped the oldest copies of ignored data to stay within ${data_quota_mb} MB. Raise checkpoints.data_quota_mb to keep more.`;
}
