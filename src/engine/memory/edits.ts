import { statSync } from 'node:fs';
import { readText } from '../platform/files.ts';
import { isComment } from './fixes.ts';

/** What an edit wrote says best which lesson bears on it, and the agent can still act on that before its checks run. */
export interface Edit {
  /** The lines that it added, without comments. */
  readonly text: string;
  /** The names and operators on them, but for those that the file is full of. */
  readonly tokens: ReadonlySet<string>;
  /** The names of which the file now has more than it had. A line that was only reworded adds none. */
  readonly names: ReadonlySet<string>;
}

/** A larger file is generated. */
const MAX_BYTES = 1_000_000;
/** A file that uses a name more often than this shows how, and most of its edits will hold it. */
const MAX_USES = 5;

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
  const text = after
    .map((line) => line.trim())
    .filter((line) => !old.has(line) && !isComment(line))
    .join('\n');
  const had = usesIn(before);
  const has = usesIn(after);
  const written = [...new Set(tokensOf(text))];
  return {
    text,
    tokens: new Set(written.filter((token) => (had.get(token) ?? 0) <= MAX_USES)),
    names: new Set(written.filter((token) => (has.get(token) ?? 0) > (had.get(token) ?? 0))),
  };
}

function usesIn(lines: readonly string[]): Map<string, number> {
  const uses = new Map<string, number>();
  for (const token of tokensOf(lines.join('\n'))) uses.set(token, (uses.get(token) ?? 0) + 1);
  return uses;
}
