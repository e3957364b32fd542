/**
 * A path under the work tree with one character for each byte, so that names that are not UTF-8 survive.
 * Convert it with `displayPath` to show it, and with `diskPath` to open it.
 */
export type BytePath = string;

export function displayPath(path: BytePath): string {
  return Buffer.from(path, 'latin1').toString();
}

export function toBytePath(path: string): BytePath {
  return Buffer.from(path).toString('latin1');
}

/** Making a buffer costs as much as a system call, and only a name outside ASCII needs one. */
export function diskPath(root: string, path: BytePath): Buffer | string {
  return /[\x80-\xff]/.test(path) ? Buffer.from(`${toBytePath(root)}/${path}`, 'latin1') : `${root}/${path}`;
}

/** Splits the output of a git command run with `-z`. */
export function splitPaths(output: Buffer): BytePath[] {
  return output.toString('latin1').split('\0').slice(0, -1);
}

export function joinPaths(paths: readonly BytePath[]): Buffer {
  return Buffer.from(paths.map((path) => `${path}\0`).join(''), 'latin1');
}

/** The directories above a path, nearest first. */
export function parentsOf(path: BytePath): BytePath[] {
  const parents: BytePath[] = [];
  for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) parents.push(path.slice(0, end));
  return parents;
}

/** Adds the directories above `paths` to a set, visiting each only once. */
export function parentsOfAll(paths: Iterable<BytePath>, parents = new Set<BytePath>()): Set<BytePath> {
  for (const path of paths) {
    for (let end = path.lastIndexOf('/'); end > 0; end = path.lastIndexOf('/', end - 1)) {
      if (parents.size === parents.add(path.slice(0, end)).size) break;
    }
  }
  return parents;
}

/** Whether `path`, or a directory above it, is one of `paths`. */
export function isBeneath(path: BytePath, paths: { has(path: BytePath): boolean }): boolean {
  return paths.has(path) || parentsOf(path).some((parent) => paths.has(parent));
}

/** Paths for a sentence: the first few, and how many more there are. */
export function listPaths(paths: readonly string[], shown = 4): string {
  const more = paths.length > shown ? ` and ${paths.length - shown} more` : '';
  return `${paths.slice(0, shown).join(', ')}${more}`;
}
