import { basename, join } from 'node:path';
import picomatch from 'picomatch';
import { readText, statOf } from '../platform/files.ts';
import type { PathRules } from './places.ts';
import type { Search } from './shell/effect.ts';
import { list, withSubdirectories } from './shell/locate.ts';

/** Secrets lie near the top of a project, and every search waits for this look. */
const MAX_DIRECTORIES = 200;
const MAX_BYTES = 256 * 1024;

/** For each alternative of a pattern, the longest word that a match must hold. A pattern is never run. */
function wordsNeeded(pattern: string): string[] {
  return pattern.split(/\\?\|/).map((alternative) => {
    const plain = alternative.replace(/\\\w|\[[^\]]*\]|\{[^}]*\}|.[?*]/g, ' ');
    const words = plain.toLowerCase().match(/[\p{L}\p{N}_-]+/gu) ?? [];
    return words.reduce((longest, word) => (word.length > longest.length ? word : longest), '');
  });
}

/** The secrets of which a search through `directory` would print a line. */
export function searchedSecrets(places: PathRules, directory: string, search: Search): string[] {
  const isAny = (globs: readonly string[], name: string): boolean =>
    globs.some((glob) => glob && picomatch.isMatch(name, glob, { dot: true }));
  const words = search.patterns.flatMap(wordsNeeded);
  const isShown = (path: string): boolean => {
    const name = basename(path);
    if (places.secrets.mayRead(path) || (search.only.length > 0 && !isAny(search.only, name))) return false;
    if (path.split('/').some((part) => part && isAny(search.except, part))) return false;
    const stats = statOf(path);
    if (!stats?.isFile() || stats.size > MAX_BYTES) return false;
    const text = readable(path).toLowerCase();
    return text !== '' && words.some((word) => text.includes(word));
  };
  return withSubdirectories([places.real(directory)], MAX_DIRECTORIES)
    .flatMap((parent) => list(parent).map(({ name }) => join(parent, name)))
    .filter(isShown);
}

/** What Reckoner cannot read, the search cannot either. */
function readable(path: string): string {
  try {
    return readText(path) ?? '';
  } catch {
    return '';
  }
}
