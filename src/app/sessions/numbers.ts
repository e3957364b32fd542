import { join } from 'node:path';
import { JsonFile } from '../../engine/platform/json-file.ts';
import { isRunning } from './records.ts';

const DIGITS = 9;

/** The id of the session that last took each digit, from 1 on. */
const numbersFile = (home: string): JsonFile<{ ids: string[] }> =>
  new JsonFile(join(home, 'run', 'numbers.json'), {
    version: 1,
    disposable: true,
    isWhole: ({ ids }) => Array.isArray(ids) && ids.every((id) => typeof id === 'string'),
  });

/** Gives a session that starts the number that it had, or else the lowest that no running session has. */
export function takeNumber(home: string, id: string): void {
  numbersFile(home).update({ ids: [] }, ({ ids }) => {
    if (ids.includes(id)) return;
    const free = ids.findIndex((other) => !isRunning(home, other));
    if (free >= 0) ids[free] = id;
    else if (ids.length < DIGITS) ids.push(id);
  });
}

/** The id that each digit leads to, from 1 on. A stray digit must not start a stopped session, so that leaves a gap. */
export function numberedIds(home: string): (string | undefined)[] {
  return (numbersFile(home).read()?.ids ?? []).map((id) => (isRunning(home, id) ? id : undefined));
}
