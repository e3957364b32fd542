import { SetupError } from '../platform/errors.ts';
import type { TurnRecord } from './turns.ts';

export const shortId = ({ id }: TurnRecord): string => id.slice(0, 6);

export function isCheckpoint(turns: readonly TurnRecord[], wanted: string): boolean {
  return wanted !== '' && turns.some(({ id, prompt }) => id.startsWith(wanted.toLowerCase()) || prompt === wanted);
}

/** The entry whose id starts with `wanted`, or else the newest with that label. */
export function findCheckpoint(turns: readonly TurnRecord[], wanted: string): TurnRecord {
  const byId = turns.filter(({ id }) => id.startsWith(wanted.toLowerCase()));
  if (byId.length > 1) throw new SetupError(`"${wanted}" fits ${byId.length} checkpoints. Give more of the id.`);
  const found = byId[0] ?? turns.toSorted((a, b) => b.time - a.time).find(({ prompt }) => prompt === wanted);
  if (!found) throw new SetupError(`There is no checkpoint "${wanted}". See reckoner checkpoints.`);
  return found;
}
