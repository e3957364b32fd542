import type { Change } from '../checkpoints/change.ts';
import { parseChanges } from '../checkpoints/compare.ts';
import type { BytePath } from '../checkpoints/paths.ts';
import type { Shadow } from '../checkpoints/shadow.ts';
import type { TurnRecord } from '../checkpoints/turns.ts';
import { type Counts, LARGE_BYTES, parseCounts } from './comparison.ts';

export interface TurnChanges {
  readonly turn: TurnRecord;
  readonly changes: ReadonlyMap<BytePath, Change>;
}

/** The paths that git's own moves changed during a turn. */
export function broughtByGit({ shares = [] }: TurnRecord): Set<BytePath> {
  return new Set(shares.flatMap(({ author, bytePath }) => (author === 'git' ? bytePath : [])));
}

/** What `diff-tree` prints for each of these turns, from one run of git. */
async function diffEach(
  shadow: Shadow,
  turns: readonly TurnRecord[],
  flags: readonly string[],
): Promise<[TurnRecord, Buffer][]> {
  if (turns.length === 0) return [];
  const input = turns.map(({ before, after }) => `${before.tree} ${after.tree}\n`).join('');
  const args = ['-c', `core.bigFileThreshold=${LARGE_BYTES}`, 'diff-tree', '-r', '-z', '--stdin', ...flags];
  // Git repeats each pair of trees before their changes.
  const [, ...parts] = (await shadow.git(args, { input })).toString('latin1').split(/[\da-f]{40} [\da-f]{40}\n/);
  return turns.map((turn, at) => [turn, Buffer.from(parts[at] ?? '', 'latin1')]);
}

/** The files that differ across each of these turns. */
export async function readTurnChanges(shadow: Shadow, turns: readonly TurnRecord[]): Promise<TurnChanges[]> {
  return (await diffEach(shadow, turns, ['--no-renames'])).map(([turn, output]) => ({
    turn,
    changes: new Map(parseChanges(output).map((change) => [change.bytePath, change])),
  }));
}

/** The lines that each file gained and lost in each of these turns, by the turn's id. */
export async function countTurnLines(
  shadow: Shadow,
  turns: readonly TurnRecord[],
): Promise<Map<string, Map<BytePath, Counts>>> {
  const counted = (await diffEach(shadow, turns, ['--numstat', '-M'])).map(([turn, output]) => {
    const brought = broughtByGit(turn);
    return [turn.id, new Map([...parseCounts(output)].filter(([path]) => !brought.has(path)))] as const;
  });
  return new Map(counted);
}
