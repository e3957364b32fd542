export interface TreeChange {
  readonly path: string;
  /** Absent when the file was added. */
  readonly before?: { readonly blob: string };
  /** Absent when the file was deleted. */
  readonly after?: { readonly blob: string };
}

/** What verification needs of the checkpoint store. */
export interface Trees {
  /** The tree that is on disk now. */
  current(): Promise<string>;
  /** What lay on disk at the last checkpoint and is not stored, such as ignored directories. */
  skipped(): Promise<string[]>;
  /** The files that were then stored although git ignores them. */
  ignored(): Promise<string[]>;
  changes(from: string, to: string): Promise<TreeChange[]>;
  /** The old path of each renamed file, by its new one. */
  renames(from: string, to: string): Promise<Map<string, string>>;
  diff(from: string, to: string, paths?: readonly string[]): Promise<string>;
  /** `tree`, with each of these files as it is after its change. */
  overlay(tree: string, changes: readonly TreeChange[]): Promise<string>;
  /** `tree`, with these texts as the files at these paths. */
  withFiles(tree: string, files: ReadonlyMap<string, string>): Promise<string>;
  readFile(tree: string, path: string): Promise<Buffer | undefined>;
  copyTo(tree: string, directory: string): Promise<void>;
}

/** How one tree became another. */
export interface Delta {
  readonly from: string;
  readonly to: string;
  readonly changes: readonly TreeChange[];
  /** Old paths by new. */
  readonly renames: ReadonlyMap<string, string>;
  /** Files that are new, and not renamed. */
  readonly added: ReadonlySet<string>;
}

export async function deltaOf(trees: Trees, from: string, to: string): Promise<Delta> {
  const changes = await trees.changes(from, to);
  const appeared = changes.filter(({ before }) => !before).map(({ path }) => path);
  const mayRename = appeared.length > 0 && changes.some(({ after }) => !after);
  const renames = mayRename ? await trees.renames(from, to) : new Map<string, string>();
  return { from, to, changes, renames, added: new Set(appeared.filter((path) => !renames.has(path))) };
}
