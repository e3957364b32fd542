import { SetupError } from '../platform/errors.ts';
import { fieldsOf, type Git, GitFailure } from '../platform/git.ts';

/** Git's exit code for an option that it does not know. */
const BAD_USAGE = 129;

export interface Merged {
  /** With conflicts, its files hold their markers. */
  readonly tree: string;
  readonly conflicts: readonly string[];
}

export async function isAncestor(git: Git, older: string, newer: string): Promise<boolean> {
  return (await git(['rev-list', '-1', older, '--not', newer, '--'])) === '';
}

/** Merges two commits among git's objects. No file, index or branch is touched. */
export async function mergeTrees(git: Git, ours: string, theirs: string): Promise<Merged> {
  try {
    const merge = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', ours, theirs];
    const [tree, ...conflicts] = fieldsOf(await git(merge, { accept: [0, 1] }));
    if (!tree) throw new Error(`git could not merge ${ours} and ${theirs}.`);
    return { tree, conflicts };
  } catch (error) {
    if (!(error instanceof GitFailure) || error.exitCode !== BAD_USAGE) throw error;
    throw new SetupError('Merging without touching your files needs git 2.38 or later. Upgrade git.');
  }
}

export type MergedCommit =
  { readonly commit: string } | { readonly commit?: undefined; readonly conflicts: readonly string[] };

/**
 * The commit that has all of `first` and of `second`. That is one of them if it has the other already, and otherwise a new
 * merge in the user's name, signed if they sign their commits. No file, index or branch is touched.
 */
export async function mergeCommits(git: Git, first: string, second: string, message: string): Promise<MergedCommit> {
  if (await isAncestor(git, first, second)) return { commit: second };
  if (await isAncestor(git, second, first)) return { commit: first };
  return mergeAlways(git, first, second, message);
}

/**
 * The same, to move a branch from `base`. Each commit on the branch's own line must be one that was checked, so several
 * commits go beside it under a merge, unless the user's git is set to fast-forward only.
 */
export async function mergeOnto(git: Git, base: string, work: string, message: string): Promise<MergedCommit> {
  const [behind, ahead] = (await git(['rev-list', '--left-right', '--count', `${base}...${work}`]))
    .split('\t')
    .map(Number);
  if (ahead === 0) return { commit: base };
  const goesStraight = behind === 0 && (ahead === 1 || (await git(['config', '--default=', 'merge.ff'])) === 'only');
  return goesStraight ? { commit: work } : mergeAlways(git, base, work, message);
}

async function mergeAlways(git: Git, first: string, second: string, message: string): Promise<MergedCommit> {
  const { tree, conflicts } = await mergeTrees(git, first, second);
  if (conflicts.length > 0) return { conflicts };
  const signs = (await git(['config', '--type=bool', '--default=false', 'commit.gpgSign'])) === 'true';
  const create = ['commit-tree', ...(signs ? ['-S'] : []), '-p', first, '-p', second, tree];
  return { commit: await git(create, { input: `${message}\n` }) };
}
