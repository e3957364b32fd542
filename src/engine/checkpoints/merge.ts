import { rm, writeFile } from 'node:fs/promises';
import { MODES, sameVersion, type Version } from './change.ts';
import { readBlobs, writeBlob } from './objects.ts';
import type { Shadow } from './shadow.ts';

export interface MergeSides {
  readonly base?: Version;
  readonly ours?: Version;
  readonly theirs?: Version;
}

/**
 * The file with both what `ours` and what `theirs` made of `base`, or `conflict`. Where both changed its permissions,
 * ours stay. `unstored` holds the bytes of blobs that may not be in the store. With `favour`, lines that both
 * changed are taken from that side.
 */
export async function mergeVersions(
  shadow: Shadow,
  { base, ours, theirs }: MergeSides,
  unstored: ReadonlyMap<string, Buffer>,
  favour?: 'ours' | 'theirs',
): Promise<Version | undefined | 'conflict'> {
  if (sameVersion(ours, base) || sameVersion(ours, theirs)) return theirs;
  if (sameVersion(theirs, base)) return ours;
  if (!theirs && ours?.blob === base?.blob) return undefined;
  if (ours?.blob === theirs?.blob && !base) return ours;
  if (!base || !ours || !theirs || [base, ours, theirs].some(({ mode }) => mode === MODES.link)) return 'conflict';

  const { mode, access } = ours.access === base.access ? theirs : ours;
  if (ours.blob === base.blob) return { mode, access, blob: theirs.blob };
  if (theirs.blob === base.blob || theirs.blob === ours.blob) return { mode, access, blob: ours.blob };
  const blobs = [ours.blob, base.blob, theirs.blob];
  const stored = await readBlobs(
    shadow,
    blobs.filter((blob) => !unstored.has(blob)),
  );
  const merged = await mergeLines(
    shadow,
    blobs.map((blob) => unstored.get(blob) ?? (stored.get(blob) as Buffer)),
    favour ? [`--${favour}`] : [],
  );
  return merged ? { mode, access, blob: await writeBlob(shadow, merged) } : 'conflict';
}

/** `undefined` for a conflict, and for a binary file. */
async function mergeLines(
  shadow: Shadow,
  texts: readonly Buffer[],
  flags: readonly string[],
): Promise<Buffer | undefined> {
  const files = texts.map(() => shadow.scratch());
  try {
    await Promise.all(files.map((file, at) => writeFile(file, texts[at] as Buffer)));
    return await shadow.git(['merge-file', '--stdout', '--quiet', ...flags, ...files]).catch(() => undefined);
  } finally {
    await Promise.all(files.map((file) => rm(file, { force: true })));
  }
}
