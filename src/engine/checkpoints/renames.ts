import { isDirectory } from './change.ts';
import { mergeVersions } from './merge.ts';
import type { Wanted } from './restore-plan.ts';
import type { CheckpointStore } from './store.ts';

/** Git's name for a tree with nothing in it. */
const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904';

/**
 * A file that a turn renamed is taken back by deleting the new name and writing the old. If it has been edited since,
 * those edits go along to the old name, as far as they do not overlap the turn's.
 */
export async function carryEditsAlong(store: CheckpointStore, wanted: readonly Wanted[]): Promise<readonly Wanted[]> {
  const { disk, shadow } = store;
  const files = wanted.filter((change) => !isDirectory(change) && !change.tangled);
  const coming = files.filter(({ bytePath, before, after }) => after && !before && !disk.stat(bytePath));
  const edited = files.flatMap((change) => {
    const present = coming.length > 0 && change.before && !change.after ? disk.read(change.bytePath) : undefined;
    return typeof present === 'object' && present.version.blob !== change.before?.blob ? { change, present } : [];
  });
  if (edited.length === 0) return wanted;

  const going = edited.map(({ change }) => ({ ...change, after: change.before }));
  const renames = await store.renames(await store.overlay(EMPTY_TREE, coming), await store.overlay(EMPTY_TREE, going));
  const replaced = new Map<Wanted, Wanted>();
  for (const { change, present } of edited) {
    const original = coming.find(({ path }) => path === renames.get(change.path));
    if (!original) continue;
    const sides = { base: change.before, ours: present.version, theirs: original.after };
    const unstored = new Map([[present.version.blob, present.data]]);
    const merged = await mergeVersions(shadow, sides, unstored);
    if (merged === 'conflict') continue;
    replaced.set(change, { ...change, before: present.version, note: `goes back to ${original.path}` });
    replaced.set(original, { ...original, after: merged, note: `keeps later edits of ${change.path}` });
  }
  return wanted.map((change) => replaced.get(change) ?? change);
}
