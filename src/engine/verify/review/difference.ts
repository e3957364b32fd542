import { type DiffLine, type FileDiff, parseDiff } from '../../platform/diff.ts';
import { CHECK_SETTINGS, isToolRecord, SOURCE } from '../paths.ts';
import { type Delta, deltaOf, type Trees } from '../trees.ts';

/** Lines that stand together in a diff: those that went, and those that took their place. */
export interface Block {
  readonly removed: readonly DiffLine[];
  readonly added: readonly DiffLine[];
  /** The unchanged line above them. */
  readonly above: string;
}

export interface FileEdit extends Pick<FileDiff, 'path' | 'oldPath' | 'newPath'> {
  readonly blocks: readonly Block[];
}

/** How one tree became another, with the edits to its sources. */
export interface Difference extends Delta {
  readonly edits: readonly FileEdit[];
  /** A file's text in the old tree, or in the new one. Empty if it is not there. */
  before(path: string): Promise<string>;
  after(path: string): Promise<string>;
}

/** More paths than this do not fit on a command line, so the whole diff is read instead. */
const MAX_NAMED = 1000;
/** A longer line is generated, and patterns would be slow on it. */
const MAX_LINE = 2000;

function blocksOf({ hunks }: FileDiff): Block[] {
  const blocks: Block[] = [];
  for (const { lines } of hunks) {
    let open: { removed: DiffLine[]; added: DiffLine[]; above: string } | undefined;
    let above = '';
    for (const line of lines) {
      if (line.kind === 'note' || line.text.length > MAX_LINE) continue;
      if (line.kind === 'context') {
        open = undefined;
        above = line.text;
        continue;
      }
      if (!open) {
        open = { removed: [], added: [], above };
        blocks.push(open);
      }
      open[line.kind].push(line);
    }
  }
  return blocks;
}

export async function differenceOf(trees: Trees, from: string, to: string): Promise<Difference> {
  const delta = await deltaOf(trees, from, to);
  const changes = delta.changes.filter(({ path }) => !isToolRecord(path));
  const isRead = (path: string): boolean => SOURCE.test(path) || CHECK_SETTINGS.test(path);
  const paths = changes.map(({ path }) => path).filter(isRead);
  const diffs =
    paths.length === 0 ? [] : parseDiff(await trees.diff(from, to, paths.length > MAX_NAMED ? undefined : paths));
  const edits = diffs
    .filter(({ path }) => isRead(path) && !isToolRecord(path))
    .map((diff) => ({ path: diff.path, oldPath: diff.oldPath, newPath: diff.newPath, blocks: blocksOf(diff) }));

  const reader = (tree: string): ((path: string) => Promise<string>) => {
    const texts = new Map<string, string>();
    return async (path) => {
      const text = texts.get(path) ?? (await trees.readFile(tree, path))?.toString() ?? '';
      texts.set(path, text);
      return text;
    };
  };
  return { ...delta, changes, edits, before: reader(from), after: reader(to) };
}

/** The texts of the lines that these edits added or removed. */
export function linesIn(edits: readonly FileEdit[], side: 'added' | 'removed'): string[] {
  return edits.flatMap(({ blocks }) => blocks.flatMap((block) => block[side].map(({ text }) => text)));
}

/** How many more lines match `pattern` after these edits. It is tried on each line without its indentation. */
export function gainOf(edits: readonly FileEdit[], pattern: RegExp): number {
  const matching = (side: 'added' | 'removed'): number =>
    linesIn(edits, side).filter((text) => pattern.test(text.trim())).length;
  return matching('added') - matching('removed');
}
