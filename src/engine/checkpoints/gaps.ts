import { relative } from 'node:path';
import { isWithin } from '../platform/real-path.ts';
import type { Details, Skipped } from './details.ts';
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

/** `edited` holds the real paths that edit tools named. */
export function findGaps(store: CheckpointStore, before: Details, after: Details, edited: Iterable<string> = []): Gaps {
  const { root } = store.disk;
  const label = (path: BytePath, { reason }: Skipped): string => `${displayPath(path)} (${reason})`;
  const [deleted, overwritten, changed, outside]: [string[], string[], string[], string[]] = [[], [], [], []];
  for (const [path, skipped] of new Map([...before.skipped, ...after.skipped])) {
    const [was, now] = [before.skipped.get(path), after.skipped.get(path)];
    if (was?.stamp === now?.stamp) continue;
    const stats = now ? undefined : store.disk.find(path);
    if (!now && !stats) deleted.push(label(path, skipped));
    else if (was?.reason === 'large file') overwritten.push(label(path, was));
    else if (now) changed.push(label(path, now));
  }
  for (const path of edited) {
    const inside = relative(root, path);
    const skipped = isBeneath(toBytePath(inside), before.skipped) || isBeneath(toBytePath(inside), after.skipped);
    if (!isWithin(path, root)) outside.push(path);
    else if (skipped && !overwritten.some((each) => each.startsWith(`${inside} (`))) overwritten.push(inside);
  }
  const say = (paths: string[], sentence: (list: string) => string): string[] =>
    paths.length > 0 ? [sentence(listPaths(paths))] : [];
  return {
    lost: [
      ...say(deleted, (list) => `Undo cannot bring back ${list}: checkpoints do not cover it.`),
      ...say(overwritten, (list) => `Undo cannot reverse the edit of ${list}: checkpoints do not cover it.`),
    ],
    elsewhere: say(outside, (list) => `Edits outside the project stay: ${list}.`),
    incidental: say(changed, (list) => `Changed but not covered, so left as it is: ${list}.`),
  };
}
