import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fieldsOf, type Git } from '../../platform/git.ts';
import { NOT_PUBLIC } from '../repos/git.ts';

// A content filter, such as git-crypt's, rewrites a file on its way into a commit. Where the filter is not set up, or
// the line that asks for it is gone, git commits the file as it is and says nothing.

export interface NewCommit {
  readonly id: string;
  readonly first?: string;
  /** The parent that tells what it wrote. */
  readonly against?: string;
}

/** Newest first. A merge is compared with what it merged in, which is either public or among these commits. */
export async function newCommits(git: Git, tip: string): Promise<NewCommit[]> {
  const lines = await git(['rev-list', '--topo-order', '--parents', tip, ...NOT_PUBLIC]);
  return (lines.match(/.+/g) ?? []).map((line) => {
    const [id = '', ...parents] = line.split(' ');
    return { id, first: parents[0], against: parents.at(-1) };
  });
}

/** The input with which `git diff-tree --stdin` shows what each wrote. */
export const pairsOf = (commits: readonly NewCommit[]): string =>
  commits.map(({ id, against = '' }) => `${`${id} ${against}`.trim()}\n`).join('');

const WRITTEN = ['diff-tree', '--stdin', '--root', '--no-commit-id', '-r', '-z', '--name-only', '--diff-filter=d'];

async function writtenBy(git: Git, commits: readonly NewCommit[]): Promise<string[]> {
  return [...new Set(fieldsOf(await git(WRITTEN, { input: pairsOf(commits) })))];
}

/** The filter of each of these paths that has one, by a commit's attributes. */
async function filtersAt(git: Git, commit: string, paths: readonly string[]): Promise<Map<string, string>> {
  const scratch = await mkdtemp(join(tmpdir(), 'reckoner-attributes-'));
  const env = { GIT_INDEX_FILE: join(scratch, 'index') };
  const input = paths.map((path) => `${path}\0`).join('');
  try {
    await git(['-c', 'core.splitIndex=false', 'read-tree', commit], { env });
    const listing = await git(['check-attr', '--cached', '--stdin', '-z', 'filter'], { env, input });
    const found = [...listing.matchAll(/([^\0]*)\0filter\0([^\0]*)\0/g)];
    const pairs = found.map(([, path = '', filter = '']) => [path, filter] as const);
    return new Map(pairs.filter(([, filter]) => !/^(unspecified|unset|set|)$/.test(filter)));
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/**
 * The first file that a commit wrote without the filter that it needs before these commits, after them, or on the
 * `base` that they are for. `applied` are the filters that were set up.
 */
export async function findUnfiltered(
  git: Git,
  commits: readonly NewCommit[],
  applied: readonly string[],
  base: string,
): Promise<{ path: string; filter: string } | undefined> {
  const paths = await writtenBy(git, commits);
  if (paths.length === 0) return undefined;
  const ends = [...new Set([commits.at(-1)?.against, base, commits[0]?.id])].flatMap((commit) => commit || []);
  const needed = new Map((await Promise.all(ends.map((end) => filtersAt(git, end, paths)))).flatMap((at) => [...at]));
  if (needed.size === 0) return undefined;
  for (const commit of commits) {
    const written = (await writtenBy(git, [commit])).filter((path) => needed.has(path));
    const used = await filtersAt(git, commit.id, written);
    for (const path of written) {
      const filter = used.get(path) ?? needed.get(path) ?? '';
      // Git LFS hides nothing, so a file may leave it.
      const dropped = !used.has(path) && filter !== 'lfs';
      if (dropped || !applied.includes(filter)) return { path, filter };
    }
  }
  return undefined;
}
