import { MODES } from '../checkpoints/change.ts';
import type { Disk } from '../checkpoints/disk.ts';
import { type DiffLine, parseHunks } from '../platform/diff.ts';
import { type ChangedFile, type Comparison, diffArguments, LARGE_BYTES, pathspecsOf } from './comparison.ts';

/** A change to one file. */
export interface Patch {
  readonly lines: readonly DiffLine[];
  /** Runs of `lines`, as git would print them. */
  readonly hunks: readonly Stretch[];
  /** `whole` has every line of both sides, `hunks` only what is near a change, and `cut` only the first of those. */
  readonly extent: 'whole' | 'hunks' | 'cut';
  /** What git printed. A revert needs the bytes, whatever their encoding. */
  readonly raw: Buffer;
  /** Set for a file that git does not take for text: its size on each side that it has. */
  readonly sizes?: readonly number[];
}

/** Indexes of a patch's lines. `to` is one past the last. */
export interface Stretch {
  readonly from: number;
  readonly to: number;
}

export interface PatchOptions {
  /** Reads a large file as text after all. */
  readonly force?: boolean;
  readonly ignoreSpace?: boolean;
}

export const CONTEXT_LINES = 3;

/** About 25,000 lines, which are parsed within a frame. */
export const MAX_PATCH_BYTES = 1024 * 1024;

const EVERY_LINE = 10_000_000;

export const isChange = ({ kind }: DiffLine): boolean => kind === 'added' || kind === 'removed';

/** The lines that one side has. */
export function sideOf(lines: readonly DiffLine[], side: 'old' | 'new'): DiffLine[] {
  const own = side === 'old' ? 'removed' : 'added';
  return lines.filter(({ kind }) => kind === 'context' || kind === own);
}

export const withoutReturn = (text: string): string => (text.endsWith('\r') ? text.slice(0, -1) : text);

export const isLarge = ({ sizes = [] }: Patch): boolean => sizes.some((size) => size > LARGE_BYTES);

/** The start of what git prints, in whole lines. Git is stopped once there is enough. */
async function readStart({ git }: Comparison, args: readonly string[]): Promise<{ raw: Buffer; cut: boolean }> {
  const enough = new AbortController();
  const chunks: Buffer[] = [];
  let size = 0;
  function onOutput(chunk: Buffer, stream: string): void {
    if (stream !== 'stdout') return;
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_PATCH_BYTES) enough.abort();
  }
  try {
    return { raw: await git(args, { onOutput, signal: enough.signal }), cut: false };
  } catch (error) {
    if (!enough.signal.aborted) throw error;
    return { raw: Buffer.concat(chunks), cut: true };
  }
}

export async function readPatch(
  comparison: Comparison,
  file: ChangedFile,
  disk: Disk,
  { force, ignoreSpace }: PatchOptions = {},
): Promise<Patch> {
  const flags = [
    file.oldPath ? '-M' : '--no-renames',
    ...(force ? ['--text'] : []),
    ...(ignoreSpace ? ['--ignore-all-space'] : []),
  ];
  const read = (context: number): ReturnType<typeof readStart> =>
    readStart(comparison, [...diffArguments(comparison, [...flags, `-U${context}`]), ...pathspecsOf(file)]);
  const whole = force ? undefined : await read(EVERY_LINE);
  const { raw, cut } = whole && !(whole.cut && file.before && file.after) ? whole : await read(CONTEXT_LINES);
  const lines = linesOf(raw, file, 'utf8');
  const isBinary = lines.length === 0 && raw.includes('\nBinary files ');
  return {
    lines,
    hunks: findHunks(lines),
    extent: cut ? 'cut' : raw === whole?.raw ? 'whole' : 'hunks',
    raw,
    sizes: isBinary ? await sizesOf(comparison, file, disk) : undefined,
  };
}

/**
 * A path also matches what lies in a folder that has taken its name, which git prints after it. A file that became a
 * link, or the reverse, is printed as two.
 */
export function linesOf(raw: Buffer, { before, after }: ChangedFile, encoding: 'utf8' | 'latin1'): DiffLine[] {
  const changesType = before && after && before.mode.slice(0, 2) !== after.mode.slice(0, 2);
  const sections = raw.toString(encoding).split(/(?<=\n)(?=diff --git )/, changesType ? 2 : 1);
  return sections.flatMap(parseHunks).flatMap(({ lines }) => lines);
}

/** A file that is the same on both sides, for a note to stand in. It has no lines if it is missing or no text. */
export async function readUnchanged(comparison: Comparison, file: ChangedFile, disk: Disk): Promise<Patch> {
  const { raw, cut } = await readNewSide(comparison, file, disk);
  const texts = raw.length === 0 || raw.includes(0) ? [] : raw.toString().replace(/\n$/, '').split('\n');
  const lines = texts.map((text, at): DiffLine => ({ kind: 'context', text, oldLine: at + 1, newLine: at + 1 }));
  return { lines, hunks: [], extent: cut ? 'hunks' : 'whole', raw };
}

async function readNewSide(comparison: Comparison, file: ChangedFile, disk: Disk): ReturnType<typeof readStart> {
  const none = { raw: Buffer.alloc(0), cut: false };
  if (comparison.to)
    return readStart(comparison, ['cat-file', 'blob', `${comparison.to}:${file.path}`]).catch(() => none);
  // A tool may blame any path, and only the project's own files are shown.
  const present = /^\/|(^|\/)\.\.\//.test(file.path) ? undefined : disk.read(file.bytePath);
  if (!present || present === 'opaque') return none;
  return { raw: present.data.subarray(0, MAX_PATCH_BYTES), cut: present.data.length > MAX_PATCH_BYTES };
}

function sizesOf({ git }: Comparison, { before, after, bytePath }: ChangedFile, disk: Disk): Promise<number[]> {
  const sizeOf = async (blob: string): Promise<number> =>
    blob ? Number(await git(['cat-file', '-s', blob])) : (disk.find(bytePath)?.size ?? 0);
  return Promise.all([before, after].flatMap((version) => (version ? sizeOf(version.blob) : [])));
}

/** Changes with so few lines between them that their context meets are one hunk. */
function findHunks(lines: readonly DiffLine[]): Stretch[] {
  const hunks: { from: number; to: number }[] = [];
  for (const [at, line] of lines.entries()) {
    if (line.kind === 'context') continue;
    const last = hunks.at(-1);
    const from = Math.max(0, at - CONTEXT_LINES);
    const to = Math.min(lines.length, at + 1 + CONTEXT_LINES);
    if (last && from <= last.to && skippedBefore(lines, Math.min(at, last.to)) === 0) last.to = to;
    else if (isChange(line)) hunks.push({ from, to });
  }
  return hunks;
}

/** How many lines git left out before this one. */
export function skippedBefore(lines: readonly DiffLine[], at: number): number {
  const [previous, line] = [lines[at - 1], lines[at]];
  if (!line) return 0;
  if (!previous) return Math.max(0, line.newLine - 1);
  return previous.kind === 'context' ? Math.max(0, line.newLine - previous.newLine - 1) : 0;
}

export const isPlainFile = (mode: string | undefined): boolean => mode === MODES.file || mode === MODES.executable;
