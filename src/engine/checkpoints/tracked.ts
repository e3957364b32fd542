import { type BytePath, parentsOfAll, splitPaths } from './paths.ts';

/** Searching the text this often costs about as much as making a set of it. */
const MAX_SEARCHES = 50;

/** The paths that the user's git tracks, and the directories above them. Most processes ask about only a few. */
export class TrackedPaths {
  private searches = 0;
  private all?: Set<BytePath>;

  /** `names` is the output of `ls-files -z`. */
  constructor(readonly names: Buffer) {}

  has(path: BytePath): boolean {
    if (++this.searches <= MAX_SEARCHES) return this.hasNameFrom(`${path}\0`) || this.hasNameFrom(`${path}/`);
    if (!this.all) {
      const files = splitPaths(this.names);
      this.all = parentsOfAll(files);
      for (const file of files) this.all.add(file);
    }
    return this.all.has(path);
  }

  private hasNameFrom(start: string): boolean {
    return this.names.toString('latin1', 0, start.length) === start || this.names.includes(`\0${start}`, 'latin1');
  }
}
