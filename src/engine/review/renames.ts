import { toBytePath } from '../checkpoints/paths.ts';
import type { CheckpointStore } from '../checkpoints/store.ts';
import type { NotesFile } from './notes.ts';
import type { Scope } from './scope.ts';

/** Moves the comments on files that are gone to where turns have renamed those files. */
export async function followRenames(store: CheckpointStore, scope: Scope, notes: NotesFile): Promise<void> {
  const gone = notes.read().comments.filter(({ path }) => !store.disk.find(toBytePath(path)));
  if (gone.length === 0) return;
  const places = new Map(gone.map(({ id, path }) => [id, path]));
  for (const { turn, changes } of (await scope.provenance()).turns) {
    const left = [...places].filter(
      ([, path]) => changes.has(toBytePath(path)) && !changes.get(toBytePath(path))?.after,
    );
    if (left.length === 0 || turn.undoneAt) continue;
    const renames = [...(await store.renames(turn.before.tree, turn.after.tree))];
    for (const [id, path] of left) places.set(id, renames.find(([, from]) => from === path)?.[0] ?? path);
  }
  notes.change((stored) => {
    stored.comments = stored.comments.map((comment) => ({ ...comment, path: places.get(comment.id) ?? comment.path }));
  });
}
