import { randomUUID } from 'node:crypto';
import { changeOf, type Version } from '../checkpoints/change.ts';
import { accessOf, defaultAccess } from '../checkpoints/details.ts';
import type { Present } from '../checkpoints/disk.ts';
import { writeBlob } from '../checkpoints/objects.ts';
import { type BytePath, displayPath } from '../checkpoints/paths.ts';
import type { Wanted } from '../checkpoints/restore-plan.ts';
import type { RestoreRequest } from '../checkpoints/reversal.ts';
import type { CheckpointStore } from '../checkpoints/store.ts';
import type { DiffLine } from '../platform/diff.ts';
import { SetupError } from '../platform/errors.ts';
import type { ChangedFile } from './comparison.ts';
import { CONTEXT_LINES, isPlainFile, linesOf, type Patch, skippedBefore } from './patch.ts';
import type { Scope } from './scope.ts';

const SUBMODULE = '160000';

/** A line with its line break, one character for each byte. */
const withEnding = (lines: readonly DiffLine[], at: number): string =>
  (lines[at] as DiffLine).text + (lines[at + 1]?.kind === 'note' ? '' : '\n');

/** Only the last line of a file may go without a line break. */
const joinLines = (texts: readonly string[]): string =>
  texts.map((text, at) => (at === texts.length - 1 || text.endsWith('\n') ? text : `${text}\n`)).join('');

/** Where a text stands as whole lines: at this line if it does there, and else wherever it does only once. */
function findLines(content: string, text: string, line: number): number | undefined {
  if (text === '') return content === '' ? 0 : undefined;
  const places: number[] = [];
  for (let at = 0, number = 1; at < content.length; at = content.indexOf('\n', at) + 1 || content.length, number++) {
    if (!content.startsWith(text, at) || !(text.endsWith('\n') || at + text.length === content.length)) continue;
    if (number === line) return at;
    places.push(at);
  }
  return places.length === 1 ? places[0] : undefined;
}

/**
 * A file's content with these lines of a patch taken back, which are in order. `undefined` if they and their neighbours
 * are no longer in it. Later edits elsewhere in the file stay.
 */
export function withLinesReverted(
  content: string,
  lines: readonly DiffLine[],
  chosen: readonly number[],
): string | undefined {
  let from = chosen[0] ?? 0;
  let to = (chosen.at(-1) ?? 0) + 1;
  const isOnNewSide = (at: number): boolean => lines[at]?.kind === 'context' || lines[at]?.kind === 'added';
  for (let found = 0; found < CONTEXT_LINES && from > 0 && !skippedBefore(lines, from); )
    found += Number(isOnNewSide(--from));
  for (let found = 0; found < CONTEXT_LINES && to < lines.length && !skippedBefore(lines, to); )
    found += Number(isOnNewSide(to++));
  const going = new Set(chosen);
  const stretch = Array.from({ length: to - from }, (_, at) => from + at);
  const stays = (at: number): boolean =>
    going.has(at) ? /^(context|removed)$/.test(lines[at]?.kind ?? '') : isOnNewSide(at);
  const textOf = (indexes: readonly number[]): string => joinLines(indexes.map((at) => withEnding(lines, at)));
  const texts = [textOf(stretch.filter(isOnNewSide)), textOf(stretch.filter(stays))];
  // Git compares a file that it converts as it would store it.
  for (const [now = '', wanted] of [texts, texts.map((text) => text.replace(/\r?\n/g, '\r\n'))]) {
    const at = findLines(content, now, lines[from]?.newLine ?? 1);
    if (at !== undefined) return content.slice(0, at) + wanted + content.slice(at + now.length);
  }
  return undefined;
}

function onDisk({ disk }: CheckpointStore, path: BytePath): Present | undefined {
  const present = disk.read(path);
  if (present !== 'opaque') return present;
  throw new SetupError(`${displayPath(path)} is too large or unreadable to keep a copy of, so it stays as it is.`);
}

/** What takes these lines of a file's patch back. */
export async function revertLines(
  store: CheckpointStore,
  file: ChangedFile,
  patch: Patch,
  chosen: readonly number[],
): Promise<Wanted[]> {
  const present = onDisk(store, file.bytePath);
  const lines = linesOf(patch.raw, file, 'latin1');
  const content =
    present && isPlainFile(present.version.mode) && withLinesReverted(present.data.toString('latin1'), lines, chosen);
  if (!present || typeof content !== 'string') {
    throw new SetupError(`Those lines of ${file.path} have changed since, so nothing was reverted.`);
  }
  await store.open();
  const [blob] = await Promise.all(
    [Buffer.from(content, 'latin1'), present.data].map((data) => writeBlob(store.shadow, data)),
  );
  return [
    { ...changeOf(file.bytePath, present.version, { ...present.version, blob: blob as string }), author: 'unknown' },
  ];
}

/** What puts a whole file back as the old side has it. `shown` is the blob that the user saw, if only the disk had it. */
export async function revertFile(
  store: CheckpointStore,
  scope: Scope,
  file: ChangedFile,
  shown: string,
): Promise<Wanted[]> {
  const { bytePath, oldPath = bytePath, before, after } = file;
  if (before?.mode === SUBMODULE || after?.mode === SUBMODULE) {
    throw new SetupError(`${file.path} is a repository of its own. Move it back with git.`);
  }
  await store.open();
  const present = onDisk(store, bytePath);
  if (after?.blob === '' && present?.version.blob !== shown) {
    throw new SetupError(`${file.path} has changed since it was shown, so nothing was reverted.`);
  }
  const details = scope.start && (await store.details(scope.start).catch(() => undefined));

  /** A version of the project's is stored as a checkout would write it. */
  async function stored({ mode, blob }: Version, path: BytePath): Promise<Version> {
    if (scope.start) return { mode, blob };
    const how = isPlainFile(mode) ? ['--filters', `--path=${displayPath(path)}`] : ['blob'];
    return { mode, blob: await writeBlob(store.shadow, await scope.comparison.git(['cat-file', ...how, blob])) };
  }
  function accessFor(mode: string): number | undefined {
    if (!isPlainFile(mode)) return undefined;
    if (present?.version.mode === mode) return present.version.access;
    return details ? accessOf(details, oldPath, mode) : defaultAccess((present?.version.access ?? 0o644) & 0o666, mode);
  }
  const access = present?.version.access;
  const now = after && (after.blob ? { ...(await stored(after, bytePath)), access } : present?.version);
  const then = before && { ...(await stored(before, oldPath)), access: accessFor(before.mode) };
  if (oldPath === bytePath) return [{ ...changeOf(bytePath, now, then), author: 'unknown' }];
  return [changeOf(bytePath, now, undefined), changeOf(oldPath, undefined, then)].map((change) => ({
    ...change,
    author: 'unknown',
  }));
}

/** The restore that carries a revert out, and enters it in the timeline as "revert WHAT", so that undo takes it back. */
export async function revertRequest(
  store: CheckpointStore,
  what: string,
  reverts: readonly Wanted[],
): Promise<RestoreRequest> {
  const now = await store.snapshot();
  const entry = { id: randomUUID(), time: Date.now(), prompt: what, before: now, after: now };
  return { direction: 'return', turn: { ...entry, kind: 'manual', files: 0, undoable: false }, reverts };
}
