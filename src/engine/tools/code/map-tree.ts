import { folderOf } from '../../platform/real-path.ts';
import { count, oneLine } from '../../platform/text.ts';
import type { Drawing } from './map-views.ts';
import { nameOf } from './modules.ts';
import type { RankedFile } from './rank.ts';

interface Folder {
  readonly path: string;
  readonly depth: number;
  readonly parent?: Folder;
  readonly folders: Folder[];
  /** The names that are shown, of the `own` files that it has. */
  readonly names: string[];
  own: number;
  total: number;
  shown: boolean;
}

/** The most that a folder's line takes beside its name: its counts, and those of what it hides. */
const LINE_OVERHEAD = 34;

/**
 * A line for each folder, with its files. The top level comes first, then files by rank with the folders that lead to
 * them, while there is room. With `folders`, only the top level names its files.
 */
export function drawTree(
  files: readonly RankedFile[],
  scope: string,
  budget: number,
  { folders = false } = {},
): Drawing {
  const top = files.length === 1 && files[0]?.path === scope ? folderOf(scope) : scope;
  const byPath = new Map<string, Folder>();
  function folderAt(path: string): Folder {
    const known = byPath.get(path);
    if (known) return known;
    const parent = path === top ? undefined : folderAt(folderOf(path));
    const depth = parent ? parent.depth + 1 : 0;
    const folder: Folder = { path, depth, parent, folders: [], names: [], own: 0, total: 0, shown: !parent };
    parent?.folders.push(folder);
    byPath.set(path, folder);
    return folder;
  }
  const root = folderAt(top);
  for (const { path } of files) {
    const home = folderAt(folderOf(path));
    home.own++;
    for (let folder: Folder | undefined = home; folder; folder = folder.parent) folder.total++;
  }

  let room = budget - LINE_OVERHEAD - top.length;
  const shown = new Set<RankedFile>();
  function reveal(home: Folder, file: RankedFile | undefined, reserve: number): void {
    const chain: Folder[] = [];
    for (let folder: Folder | undefined = home; folder && !folder.shown; folder = folder.parent) chain.push(folder);
    const lines = chain.reduce((sum, { path, depth }) => sum + 2 * depth + nameOf(path).length + LINE_OVERHEAD, 0);
    const cost = lines + (file ? nameOf(file.path).length + 2 : 0);
    if (room - cost < reserve || (file && shown.has(file))) return;
    room -= cost;
    for (const folder of chain) folder.shown = true;
    if (file) home.names.push(nameOf(file.path));
    if (file) shown.add(file);
  }
  for (const folder of root.folders) reveal(folder, undefined, budget * 0.5);
  for (const file of files) if (folderOf(file.path) === top) reveal(root, file, budget * 0.3);
  for (const file of files) reveal(folderAt(folderOf(file.path)), folders ? undefined : file, 0);

  const rest = files.length - shown.size;
  const leftOut = rest > 0 ? count(rest, 'lower-ranked file') : '';
  return { lines: linesOf(root, `${top || '.'}/`, ''), shown: files.filter((file) => shown.has(file)), leftOut };
}

function linesOf(folder: Folder, label: string, indent: string): string[] {
  const { names, own, total } = folder;
  const children = folder.folders.filter(({ shown }) => shown).sort((a, b) => (a.path < b.path ? -1 : 1));
  const [only] = children;
  // A chain of folders with nothing else in them, as in Java, takes one line.
  if (folder.parent && only?.total === total) return linesOf(only, `${label}${nameOf(only.path)}/`, indent);
  const closed = folder.folders.length - children.length;
  const items = [
    ...names.toSorted(),
    ...(names.length > 0 && own > names.length ? [`+${own - names.length}`] : []),
    ...(closed > 0 ? [`+${count(closed, 'folder')}`] : []),
  ];
  const line = indent + oneLine(`${label} (${total}) ${items.join(', ')}`);
  return [line, ...children.flatMap((child) => linesOf(child, `${nameOf(child.path)}/`, `${indent}  `))];
}
