import { createHash } from 'node:crypto';
import { readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { inflateSync } from 'node:zlib';
import { codeOf } from '../platform/errors.ts';
import { namesIn } from '../platform/files.ts';
import type { Shadow } from './shadow.ts';

/** The name that git gives these bytes. */
export function hashBlob(data: Buffer): string {
  return createHash('sha1').update(`blob ${data.length}\0`).update(data).digest('hex');
}

export async function writeBlob(shadow: Shadow, data: Buffer): Promise<string> {
  return (await shadow.git(['hash-object', '-w', '--stdin'], { input: data })).toString().trim();
}

/** Stores those of the blobs that the store lacks. */
export async function keepBlobs(shadow: Shadow, blobs: ReadonlyMap<string, Buffer>): Promise<void> {
  if (blobs.size === 0) return;
  const answer = await shadow.git(['cat-file', '--batch-check'], { input: `${[...blobs.keys()].join('\n')}\n` });
  for (const [, blob = ''] of answer.toString().matchAll(/^(\w+) missing$/gm)) {
    await writeBlob(shadow, blobs.get(blob) as Buffer);
  }
}

/** So many objects are looked at for damage of any age, which takes about 10 ms. */
const MAX_OLD_OBJECTS = 3000;

/**
 * Removes the objects that a power cut left empty or short, since git would never store their content again. Each
 * object is read once, unless it is written again. Returns whether any was removed.
 */
export async function dropDamagedObjects({ dir }: Shadow): Promise<boolean> {
  const mark = join(dir, 'checked');
  const checkedAt = statSync(mark, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const started = (Date.now() - 20) / 1000;
  let [seen, dropped] = [0, false];
  for (const folder of namesIn(join(dir, 'objects')).filter((name) => name.length === 2)) {
    // A power cut harms only new objects, and they have changed their folder's time.
    const changedAt = statSync(join(dir, 'objects', folder), { throwIfNoEntry: false })?.mtimeMs ?? -1;
    if (seen > MAX_OLD_OBJECTS && changedAt < checkedAt) continue;
    for (const name of namesIn(join(dir, 'objects', folder)).filter((each) => !each.startsWith('tmp'))) {
      if (++seen % 500 === 0) await setImmediate();
      const file = `${dir}/objects/${folder}/${name}`;
      if ((statSync(file, { throwIfNoEntry: false })?.ctimeMs ?? -1) < checkedAt || isWhole(file)) continue;
      rmSync(file, { force: true });
      dropped = true;
    }
  }
  writeFileSync(mark, '');
  utimesSync(mark, started, started);
  return dropped;
}

/** The compressed stream ends in a checksum. */
function isWhole(file: string): boolean {
  try {
    return inflateSync(readFileSync(file)).length > 0;
  } catch (error) {
    return !codeOf(error)?.startsWith('Z_');
  }
}

/** Reads many blobs in one call. Throws unless every one is there and whole. */
export async function readBlobs(shadow: Shadow, blobs: readonly string[]): Promise<Map<string, Buffer>> {
  const wanted = [...new Set(blobs)];
  const found = new Map<string, Buffer>();
  if (wanted.length === 0) return found;
  const output = await shadow.git(['cat-file', '--batch'], { input: `${wanted.join('\n')}\n`, accept: [0, 128] });
  let at = 0;
  for (const blob of wanted) {
    const start = output.indexOf('\n', at) + 1;
    const size = Number(output.toString('latin1', at, start).split(' ')[2]);
    const data = output.subarray(start, start + size);
    if (hashBlob(data) !== blob)
      throw new Error(
        `The checkpoint is damaged, so nothing was changed. Go past it with --skip, or delete ${shadow.dir} to start afresh.`,
      );
    found.set(blob, data);
    at = start + size + 1;
  }
  return found;
}
