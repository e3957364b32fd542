import type { TurnRecord } from '../../../engine/checkpoints/turns.ts';
import { SetupError } from '../../../engine/platform/errors.ts';

export const shortId = ({ id }: TurnRecord): string => id.slice(0, 6);

/** The entry whose id starts with `wanted`, or else the newest with that label. */
export function findCheckpoint(turns: readonly TurnRecord[], wanted: string): TurnRecord {
  const byId = turns.filter(({ id }) => id.startsWith(wanted.toLowerCase()));
  if (byId.length > 1) throw new SetupError(`"${wanted}" fits ${byId.length} checkpoints. Give more of the id.`);
  const found = byId[0] ?? turns.toSorted((a, b) => b.time - a.time).find(({ prompt }) => prompt === wanted);
  if (!found) throw new SetupError(`There is no checkpoint "${wanted}". See reckoner checkpoints.`);
  return found;
}
