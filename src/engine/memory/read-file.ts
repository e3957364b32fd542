import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { SetupError } from '../platform/errors.ts';
import type { Entry, MemoryFile } from './entry.ts';
import { LINE_BREAK } from './markdown.ts';
import { type Located, parseEntries } from './parse.ts';

/** Room for about 100,000 lessons with their fixes. */
const MAX_BYTES = 64 * 1024 * 1024;
const CONFLICT_MARK = /^(?:[<>|]{7} .*|={7})$/gm;
const TARGET_LINE = /^[\s*+-]*(?:command|path|pattern):\s/i;

const notUtf8 = (path: string): string => `${path} is not UTF-8 text. Save it as UTF-8.`;

/** Changes whenever the file does. Empty if there is no such file. */
export function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : '';
}

export function decodeMemory(bytes: Buffer, path: string): string {
  if (bytes.includes(0)) throw new SetupError(notUtf8(path));
  return new TextDecoder().decode(bytes);
}

/**
 * A cloned repository could link a memory file to any file of the user's, to have it sent to a model or written to. So
 * a link must lead to Markdown in the project, or to a file of the same name, as a linked folder does.
 */
export function requireSafeLink({ path, scope }: MemoryFile, root: string): void {
  if (scope !== 'project' || !existsSync(path)) return;
  const target = realpathSync(path);
  if (basename(target) === basename(path) || (target.startsWith(`${root}/`) && target.endsWith('.md'))) return;
  throw new SetupError(`${path} is a link to ${target}, which is not a memory file. Remove the link.`);
}

/** A file's entries, last first, and what is wrong with it though it can be read. */
export function readEntries(file: MemoryFile, root: string): { entries: Entry[]; problem?: string } {
  requireSafeLink(file, root);
  const stats = statSync(file.path);
  if (!stats.isFile() || stats.size > MAX_BYTES) {
    throw new SetupError(`${file.path} must be a file of at most 64 MB. Move it, or part of it, elsewhere.`);
  }
  const bytes = readFileSync(file.path);
  const text = decodeMemory(bytes, file.path);
  const conflicted = text.includes('\n>>>>>>> ') && /^<{7} /m.test(text);
  const located = parseEntries(conflicted ? text.replace(CONFLICT_MARK, '') : text, file);
  const problem =
    (conflicted &&
      `${file.path} has a merge conflict, so entries may be missed. Keep each side as an entry of its own.`) ||
    (!isUtf8(bytes) && notUtf8(file.path)) ||
    (file.category === 'rules' ? flawOfRules(text, located) : undefined);
  return { entries: located.map(({ entry }) => entry).reverse(), problem };
}

function flawOfRules(text: string, located: readonly Located[]): string | undefined {
  const lines = text.split(LINE_BREAK);
  for (const { entry, end } of located) {
    const place = `${entry.path}:${entry.line}`;
    if (!entry.target) return `${place} enforces nothing. Give it a "command:", "path:" or "pattern:" line.`;
    if (lines.slice(entry.line - 1, end).filter((line) => TARGET_LINE.test(line)).length > 1)
      return `${place} forbids several things, and only one is enforced. Give each an entry of its own.`;
  }
  return undefined;
}
