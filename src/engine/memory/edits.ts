import { statSync } from 'node:fs';
import { readText } from '../platform/files.ts';
import { isComment, placeAfter } from './fixes.ts';

/** What an edit wrote says best which lesson bears on it, and the agent can still act on that before its checks run. */
export interface Edit {
  /** The lines that it added, without comments. */
  readonly text: string;
  /** The lines of comments and docstrings that it added. */
  readonly comments: readonly string[];
  /** The lines that define a function or a type by a name that the file did not have, but for local ones. */
  readonly definitions: readonly string[];
  readonly isNewFile: boolean;
  /** The names and operators on them, but for those that the file is full of. */
  readonly tokens: ReadonlySet<string>;
  /** The names of which the file now has more than it had. A line that was only reworded adds none. */
  readonly names: ReadonlySet<string>;
}

/** A larger file is generated. */
const MAX_BYTES = 1_000_000;
/** A file that uses a name more often than this shows how, and most of its edits will hold it. */
const MAX_USES = 5;

/** A definition without a keyword: a method's, a C function's, or the first line of an exported one. */
const METHOD =
  /^(?!(?:if|else|for|while|switch|catch|return)\b)(?:export \w+ (?=\w+ =.*\($)|(?:[\w<>[\],*&]+ ){1,6}\*?(?=\w+\([^;=]*$)|(?=\w+\([^;=]*\{$))(\w+)/;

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
  const comments: string[] = [];
  const outer: string[] = [];
  let inDocstring = false;
  let previous = '';
  for (const indented of after) {
    const line = indented.trim();
    const isProse: boolean = inDocstring || isComment(line) || line.startsWith('"""');
    // A string that a statement opens is data.
    if (isProse && line.split('"""').length === 2) inDocstring = !inDocstring && /:$|^$/.test(previous);
    if (line) previous = line;
    if (old.has(line)) continue;
    (isProse ? comments : added).push(line);
    if (!isProse && !/^\s+const /.test(indented)) outer.push(line);
  }
  const had = usesIn(before);
  const has = usesIn(after);
  const text = added.join('\n');
  const written = [...new Set(tokensOf(text))];
  const isNew = (name: string | undefined): boolean => name !== undefined && !had.has(name);
  return {
    text,
    comments,
    definitions: outer.filter((line) => isNew(placeAfter(undefined, line) ?? METHOD.exec(line.slice(0, 300))?.[1])),
    isNewFile: had.size === 0,
    tokens: new Set(written.filter((token) => (had.get(token) ?? 0) <= MAX_USES)),
    names: new Set(written.filter((token) => (has.get(token) ?? 0) > (had.get(token) ?? 0))),
  };
}

function usesIn(lines: readonly string[]): Map<string, number> {
  const uses = new Map<string, number>();
  for (const token of tokensOf(lines.join('\n'))) uses.set(token, (uses.get(token) ?? 0) + 1);
  return uses;
}
