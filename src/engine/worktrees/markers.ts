import { fieldsOf, type Git } from '../platform/git.ts';

/** As a merge writes them, whoever ran it. */
const MARKER = '^(<{7}|>{7}) ';

/**
 * The files with more conflict markers than they have on `base`, in `commit` or else on disk. A file for which git is told
 * to write longer markers is meant to hold these, and is left out.
 */
export async function findConflictMarkers(git: Git, base: string, commit?: string): Promise<string[]> {
  async function countIn(tree?: string): Promise<Map<string, number>> {
    const found = await git(['grep', '-c', '-z', '-I', '-E', '-e', MARKER, ...(tree ? [tree] : []), '--'], {
      accept: [0, 1],
    });
    const counts = [...found.matchAll(/([^\0]+)\0(\d+)\n?/g)];
    return new Map(counts.map(([, path = '', lines]) => [tree ? path.slice(tree.length + 1) : path, Number(lines)]));
  }
  const now = await countIn(commit);
  if (now.size === 0) return [];
  const before = await countIn(base);
  const marked = [...now].flatMap(([path, lines]) => (lines > (before.get(path) ?? 0) ? path : []));
  const sizes = fieldsOf(
    await git(['check-attr', '-z', '--stdin', 'conflict-marker-size'], { input: marked.join('\0') }),
  );
  return marked.filter((_path, at) => sizes[3 * at + 2] === 'unspecified');
}
