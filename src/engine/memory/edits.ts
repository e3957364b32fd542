import { statSync } from 'node:fs';
import { readText } from '../platform/files.ts';
import { isComment, placeAfter } from './fixes.ts';
import { termsOf } from './terms.ts';

/** What an edit wrote says best which lesson bears on it, and the agent can still act on that before its checks run. */
export interface Edit {
  /** The lines that it added, without comments. */
  readonly text: string;
  /** The lines of comments and docstrings that it added. */
  readonly comments: readonly string[];
  /** The names that it brings into the file, each with those that a dot joins it to. */
  readonly naming: readonly string[];
  /** The lines that define a function or a type by such a name, but for local ones. */
  readonly definitions: readonly string[];
  readonly isNewFile: boolean;
  /** The names and operators on them, but for those that the file is full of. */
  readonly tokens: ReadonlySet<string>;
  /** For each term on them, the numbers of its lines. */
  readonly terms: ReadonlyMap<string, readonly number[]>;
  /** The functions that they are in. */
  readonly places: ReadonlySet<string>;
}

/** A larger file is generated. */
const MAX_BYTES = 1_000_000;
/** A file that uses a name more often than this shows how, and most of its edits will hold it. */
const MAX_USES = 5;

const QUOTED = /"[^"\n]*"|'[^'\n]*'/g;
/** A definition without a keyword, as a method's or a C function's is. */
const METHOD = /^(?!(?:if|else|for|while|switch|catch|return)\b)[\w <>[\],*&]{0,80}?\b(\w+)\([^()]*\)[^;=()]{0,80}\{$/;

/** The names and the operators of two or more characters in some code. */
export function tokensOf(code: string): string[] {
  return code.match(/[A-Za-z_$][\w$]*|[-+*%&|^<>=!?:]{2,}/g) ?? [];
}

export function linesOf(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size <= MAX_BYTES ? (readText(path) ?? '').split('\n') : [];
}

export function editBetween(before: readonly string[], after: readonly string[]): Edit {
  const old = new Set(before.map((line) => line.trim()));
  const added: string[] = [];
  const terms = new Map<string, number[]>();
  const places = new Set<string>();
  const comments: string[] = [];
  const outer: string[] = [];
  let place: string | undefined;
  let inDocstring = false;
  let previous = '';
  for (const [at, indented] of after.entries()) {
    place = placeAfter(place, indented);
    const line = indented.trim();
    const isProse = inDocstring || isComment(line) || line.startsWith('"""');
    // A string that a statement opens is data.
    if (isProse && line.split('"""').length === 2) inDocstring = !inDocstring && /:$|^$/.test(previous);
    if (line) previous = line;
    if (old.has(line)) continue;
    (isProse ? comments : added).push(line);
    if (isProse) continue;
    if (!/^\s+const /.test(indented)) outer.push(line);
    for (const term of termsOf(line)) if (!terms.get(term)?.push(at)) terms.set(term, [at]);
    if (place) places.add(place);
  }
  const uses = new Map<string, number>();
  for (const token of tokensOf(before.join('\n'))) uses.set(token, (uses.get(token) ?? 0) + 1);
  const text = added.join('\n');
  const tokens = new Set(tokensOf(text).filter((token) => (uses.get(token) ?? 0) <= MAX_USES));
  const isNew = (name = ''): boolean => /^\w/.test(name) && !uses.has(name);
  const naming = (text.replace(QUOTED, '').match(/[A-Za-z_$][\w$.]*/g) ?? []).filter((chain) =>
    tokensOf(chain).some(isNew),
  );
  const definitions = outer.filter((line) => isNew(placeAfter(undefined, line) ?? METHOD.exec(line)?.[1]));
  return { text, comments, naming, definitions, isNewFile: uses.size === 0, tokens, terms, places };
}
