import { type BytePath, parentsOf } from '../paths.ts';
import { type DataChange, type DataFile, identityOf, isFolder, type Listing } from './listing.ts';

/** The `.git` of a nested repository, if `path` is that or lies in it. */
export const repositoryOf = (path: BytePath): BytePath | undefined => /^.*?\/\.git(?=\/|$)/.exec(path)?.[0];

/**
 * Whether it lies among the objects of a nested `.git`. Git never writes those in place, and their times say nothing:
 * local clones and the store share them by hard links, and git touches one whenever it is given what that holds.
 */
export const isGitObject = (path: BytePath): boolean => /\/\.git\/(modules\/.+\/)?objects\//.test(path);

/** The path that stands for this one in a message or a count. */
export const unitOf = (path: BytePath): BytePath => repositoryOf(path) ?? path;

/**
 * Undo never takes a commit back, so what git does inside a nested `.git` is no change. It counts only as a whole: when
 * it is deleted, replaced or moved, and when it is made in a folder that checkpoints hold.
 */
export function withWholeRepositories(changes: readonly DataChange[], before: Listing, after: Listing): DataChange[] {
  const tops = changes.filter(({ bytePath }) => bytePath.endsWith('/.git'));
  const [left, came] = (['before', 'after'] as const).map(
    (side) => new Set(tops.flatMap(({ [side]: file }) => (file && isFolder(file) ? identityOf(file) : []))),
  ) as [Set<string>, Set<string>];
  const closed = (file?: DataFile): DataFile | undefined => file && { ...file, kind: 'unlisted' };
  return changes.flatMap((change): DataChange | [] => {
    const { bytePath } = change;
    const top = repositoryOf(bytePath);
    if (!top) return change;
    const [was, now] = [before.get(top), after.get(top)];
    if (was && now && identityOf(was) === identityOf(now)) return [];
    const isMoved = (was && came.has(identityOf(was))) || (now && left.has(identityOf(now)));
    if (isMoved) return bytePath === top ? { bytePath, before: closed(was), after: closed(now) } : [];
    return was || !after.has(parentsOf(top)[0] ?? '') ? change : [];
  });
}
