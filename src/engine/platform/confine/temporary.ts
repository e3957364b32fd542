import { existsSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename } from 'node:path';

/** The shared temporary directories. A confined command sees its own in their place. */
export function temporaryRoots(): string[] {
  return [...new Set(['/tmp', tmpdir()].map((path) => realpathSync(path)))];
}

export interface TemporaryEntries {
  /** Made by Reckoner for this very command: its hook socket, reports, a baseline copy. */
  readonly own: readonly string[];
  readonly others: readonly string[];
}

/** The entries of the shared temporary directories that a command's words refer to, and that it must still see. */
export function temporaryEntries(words: readonly string[]): TemporaryEntries {
  const roots = temporaryRoots();
  const named = roots.flatMap((root) =>
    words.flatMap((word) =>
      word
        .split(`${root}/`)
        .slice(1)
        .map((rest) => `${root}/${/^[\w.@+-]*/.exec(rest)?.[0]}`),
    ),
  );
  const entries = [...new Set(named)].filter(
    (path) => !/\/\.{0,2}$/.test(path) && !roots.includes(path) && existsSync(path),
  );
  const isOwn = (path: string): boolean => basename(path).startsWith('reckoner-');
  return { own: entries.filter(isOwn), others: entries.filter((path) => !isOwn(path)) };
}
