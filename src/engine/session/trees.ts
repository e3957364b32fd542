import type { Change } from '../checkpoints/change.ts';
import { displayPath } from '../checkpoints/paths.ts';
import type { CheckpointStore } from '../checkpoints/store.ts';
import type { Trees } from '../verify/trees.ts';

/** The checkpoint store, as verification sees it. */
export function treesOf(store: CheckpointStore): Trees {
  // Each step of a verdict asks what the turn changed, and trees never change.
  let last: { readonly pair: string; readonly changes: Change[] } | undefined;
  return {
    current: async () => (await store.snapshot()).tree,
    async skipped() {
      const { skipped } = await store.details(await store.snapshot());
      return [...skipped].flatMap(([path, { reason }]) => (reason === 'nested repository' ? [] : displayPath(path)));
    },
    ignored: async () => [...(await store.details(await store.lastSnapshot())).ignored].map(displayPath),
    async changes(from, to) {
      const pair = `${from} ${to}`;
      if (last?.pair !== pair) last = { pair, changes: await store.changes(from, to) };
      return [...last.changes];
    },
    renames: (from, to) => store.renames(from, to),
    diff: (from, to, paths) => store.diff(from, to, paths),
    overlay: (tree, changes) => store.overlay(tree, changes as readonly Change[]),
    withFiles: (tree, files) => store.withFiles(tree, files),
    readFile: (tree, path) => store.readFile(tree, path),
    copyTo: (tree, directory) => store.copyTo(tree, directory),
  };
}
