import { type BytePath, displayPath, parentsOfAll } from './paths.ts';

/** Git's names for the kinds of entry. */
export const MODES = { file: '100644', executable: '100755', link: '120000', directory: '040000' } as const;

/** One side of a change. */
export interface Version {
  readonly mode: string;
  /** Empty for a directory. */
  readonly blob: string;
  /** Permission bits. Absent for a link, and where only trees were compared. */
  readonly access?: number;
}

export interface Change {
  /** Relative to the project root. A directory's ends in a slash. */
  readonly path: string;
  readonly bytePath: BytePath;
  /** Absent when the file was added. */
  readonly before?: Version;
  /** Absent when the file was deleted. */
  readonly after?: Version;
}

export function changeOf(bytePath: BytePath, before?: Version, after?: Version): Change {
  return { path: displayPath(bytePath), bytePath, before, after };
}

export function reversed<T extends Change>(change: T): T {
  return { ...change, before: change.after, after: change.before };
}

export function sameVersion(a?: Version, b?: Version): boolean {
  return a?.blob === b?.blob && a?.mode === b?.mode && a?.access === b?.access;
}

export function isDirectory({ bytePath }: Pick<Change, 'bytePath'>): boolean {
  return bytePath.endsWith('/');
}

/** Whether it is a directory that stays, with other permissions. */
export function isChmod(change: Change): boolean {
  return isDirectory(change) && Boolean(change.before && change.after);
}

/** The changes worth naming: a directory that changes together with something inside it is left out. */
export function worthNaming<T extends Change>(changes: readonly T[]): T[] {
  const implied = parentsOfAll(changes.map(({ bytePath }) => bytePath.replace(/\/$/, '')));
  return changes.filter((change) => !isDirectory(change) || !implied.has(change.bytePath.slice(0, -1)));
}
