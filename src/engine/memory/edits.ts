import { statSync } from 'node:fs';
import { extname } from 'node:path';
import { readText } from '../platform/files.ts';
import type { Entry } from './entry.ts';
import { definedIn, hunksOf, isComment } from './fixes.ts';
import { isIdentifier, termsOf } from './terms.ts';
import { isEveryday } from './vocabulary.ts';
import { codeNamesIn } from './worth.ts';

/** What an edit wrote says best which lesson bears on it, and the agent can still act on that before its checks run. */
export interface Edit {
  /** The names on the lines that it added, but for those that the file is full of. */
  readonly names: ReadonlySet<string>;
  /** The functions that those lines are in. */
  readonly places: ReadonlySet<string>;
}

/** A larger file is generated. */
const MAX_BYTES = 1_000_000;
/** A file that uses a name more often than this shows how, and most of its edits will hold it. */
const MAX_USES = 5;
/** Shorter words are the keywords and locals that any code has. */
const TELLING_LENGTH = 7;

const namesOn = (lines: readonly string[]): string[] => lines.join(' ').match(/[A-Za-z_$][\w$]*/g) ?? [];

export function linesOf(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size <= MAX_BYTES ? (readText(path) ?? '').split('\n') : [];
}

export function editBetween(before: readonly string[], after: readonly string[]): Edit {
  const old = new Set(before.map((line) => line.trim()));
  const added: string[] = [];
  const places = new Set<string>();
  let place: string | undefined;
  for (const line of after.map((each) => each.trim())) {
    place = definedIn(line) ?? place;
    if (old.has(line) || isComment(line)) continue;
    added.push(line);
    if (place) places.add(place);
  }
  const uses = new Map<string, number>();
  for (const name of namesOn(before)) uses.set(name, (uses.get(name) ?? 0) + 1);
  return { names: new Set(namesOn(added).filter((name) => (uses.get(name) ?? 0) <= MAX_USES)), places };
}

const known = new WeakMap<Entry, readonly string[]>();

/** The names in a lesson's advice that mark its subject: rare ones, and those that its fix took out. */
function signsOf(entry: Entry): readonly string[] {
  // Reckoner's own line quotes whole lines of code, and with them names that have no part in the mistake.
  if (entry.advice !== 'agent') return [];
  let signs = known.get(entry);
  if (!signs) {
    const hunks = hunksOf(entry);
    const right = namesOn(hunks.flatMap(({ added }) => added));
    const wrong = namesOn(hunks.flatMap(({ removed }) => removed)).filter((name) => !right.includes(name));
    const isRare = (name: string): boolean =>
      isIdentifier(name) || (name.length >= TELLING_LENGTH && !termsOf(name).every(isEveryday));
    signs = codeNamesIn(entry.summary).filter((name) => wrong.includes(name) || isRare(name));
    known.set(entry, signs);
  }
  return signs;
}

/** Why a lesson bears on an edit of a file, if it does. */
export function bearingOn(entry: Entry, file: string, { names, places }: Edit): string | undefined {
  if (!entry.files.some((each) => extname(each) === extname(file))) return undefined;
  const name = signsOf(entry).find((sign) => names.has(sign) || places.has(sign));
  if (name) return `the edit is about ${name}`;
  if (!entry.files.includes(file)) return undefined;
  const place = hunksOf(entry).find((hunk) => hunk.path === file && hunk.place && places.has(hunk.place))?.place;
  return place && `the edit is in ${place}`;
}
