import { statSync } from 'node:fs';
import type { Hunk } from '../platform/diff.ts';
import { TEST_FILE } from '../verify/paths.ts';
import type { Content } from './entry.ts';

/** One hunk of a lesson's fix. A stored fix may be cut short or typed by hand, so it is read line by line. */
export interface FixHunk {
  readonly path: string;
  /** What git put after the line numbers, usually the function or module that it is in. */
  readonly heading?: string;
  readonly added: string[];
  readonly removed: string[];
}

type Fixed = Pick<Content, 'fix' | 'files'>;

const DEFINITION =
  /\b(?:function\*?|def|fn|func(?: \([^)]*\))?|class|interface|struct|enum) +([\w$]+)|^(?:(?:export )?const |[\w$]+\.)([\w$]+) =.*(?:=>|function)/;

/** The function or type that a line is in, given that of the line before. A line at the margin has left that one. */
function placeAfter(before: string | undefined, line: string): string | undefined {
  const [, defined, assigned] = (!isComment(line.trim()) && DEFINITION.exec(line.trim().slice(0, 300))) || [];
  return defined ?? assigned ?? (/^[\w$]/.test(line) ? undefined : before);
}

/** The function that a hunk's first change is in, where the hunk shows it. */
export function placeOf({ heading, lines }: Hunk): string | undefined {
  const first = lines.findIndex(({ kind, text }) => kind !== 'context' && text.trim());
  return [heading, ...lines.slice(0, first + 1).map(({ text }) => text)].reduce(placeAfter, undefined);
}

/** Some 50 lines. Most work in a larger file comes nowhere near a given line of it. */
const SMALL_FILE = 1500;

export function isSmallFile(path: string): boolean {
  return (statSync(path, { throwIfNoEntry: false })?.size ?? 0) < SMALL_FILE;
}

export function isComment(line: string): boolean {
  return /^(?:\/\/|# |\/\*|\* |\*\/)/.test(line);
}

export function hunksOf({ fix = '', files }: Fixed): FixHunk[] {
  const hunks: FixHunk[] = [];
  let hunk: FixHunk = { path: files[0] ?? '', added: [], removed: [] };
  for (const line of fix.split('\n')) {
    const path = /^(?:--- a\/|\+\+\+ b\/)(.*)/.exec(line)?.[1];
    if (path || line.startsWith('@@'))
      hunk = { path: path ?? hunk.path, heading: line.split('@@ ')[2], added: [], removed: [] };
    if (path) continue;
    if (/^[-+]/.test(line) && !/^(?:---|\+\+\+) \/dev\/null/.test(line) && line.slice(1).trim()) {
      (line.startsWith('+') ? hunk.added : hunk.removed).push(line.slice(1).trim());
      if (hunks.at(-1) !== hunk) hunks.push(hunk);
    }
  }
  return hunks;
}

/** The same for two hunks that leave a file with the same lines, whatever was wrong with it before. */
export function keyOf({ path, added, removed }: FixHunk): string {
  return `${path}\n${added.length > 0 ? added.join('\n') : `-${removed.join('\n')}`}`;
}

/** The key of each hunk, the one that matters most first. */
export function fixKeysOf(entry: Fixed): string[] {
  return hunksOf(entry).map(keyOf);
}

const TEST_DATA = /(?:^|\/)(?:__snapshots__|__mocks__|__fixtures__|testdata)\/|\.(?:snap|golden)$/;

function isTestPath(path: string): boolean {
  return TEST_FILE.test(path) || TEST_DATA.test(path);
}

/** Some languages keep tests in a module of the file that they test. */
export function isInTests({ path, heading = '' }: Pick<FixHunk, 'path' | 'heading'>): boolean {
  return isTestPath(path) || /^(?:pub )?mod tests?\b/.test(heading);
}

export function isProse(path: string): boolean {
  return /\.(?:md|mdx|rst|adoc)$|(?:^|\/)(?:README|CHANGELOG|CHANGES|NEWS)(?:\.txt)?$/i.test(path);
}

/** Such a lesson would teach an agent to bend a test that catches it out. */
export function fixesOnlyTests(entry: Fixed): boolean {
  return changesOnlyTests(hunksOf(entry));
}

export function changesOnlyTests(hunks: readonly FixHunk[]): boolean {
  const code = hunks.filter(({ path }) => !isProse(path));
  return code.length > 0 && code.every(isInTests);
}
