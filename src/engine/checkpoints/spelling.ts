import { lstatSync, readdirSync } from 'node:fs';
import { type BytePath, diskPath, displayPath } from './paths.ts';

export const foldCase = (name: BytePath): string => displayPath(name).normalize('NFC').toLowerCase();

/** How names are written on a disk that ignores case, where `Button.ts` also answers to `button.ts`. */
export class Spelling {
  private insensitive?: boolean;
  private readonly folders = new Map<BytePath, { readonly changedAt: number; readonly names: ReadonlySet<BytePath> }>();

  constructor(private readonly root: string) {}

  /** Known once the project has a name with a letter in it. */
  get ignoresCase(): boolean {
    if (this.insensitive !== undefined) return this.insensitive;
    const names = this.namesIn('.');
    const swap = (name: BytePath): BytePath =>
      name.replace(/[a-z]/i, (letter) => (letter < 'a' ? letter.toLowerCase() : letter.toUpperCase()));
    const probe = [...names].map(swap).find((name) => !names.has(name));
    if (probe) this.insensitive = lstatSync(diskPath(this.root, probe), { throwIfNoEntry: false }) !== undefined;
    return this.insensitive ?? false;
  }

  /** The path with each name as the disk has it. */
  of(path: BytePath): BytePath {
    if (path === '.' || !this.ignoresCase) return path;
    const parts: BytePath[] = [];
    for (const name of path.split('/')) {
      const names = this.namesIn(parts.join('/') || '.');
      parts.push(names.has(name) ? name : ([...names].find((each) => foldCase(each) === foldCase(name)) ?? name));
    }
    return parts.join('/');
  }

  private namesIn(folder: BytePath): ReadonlySet<BytePath> {
    try {
      const changedAt = lstatSync(diskPath(this.root, folder)).ctimeMs;
      const known = this.folders.get(folder);
      if (known?.changedAt === changedAt) return known.names;
      const names = new Set(readdirSync(diskPath(this.root, folder), 'latin1'));
      // A folder that has only just changed may change again at the same time of the clock.
      if (changedAt < Date.now() - 50) this.folders.set(folder, { changedAt, names });
      return names;
    } catch {
      return new Set();
    }
  }
}
