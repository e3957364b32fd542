import type { Workspace } from '../../platform/workspace.ts';
import type { Change } from '../change.ts';
import type { GitSpan } from './moves.ts';
import { askLines, MAX_STASHES, pathsInStash } from './position.ts';

/** What a turn destroyed in git itself, in sentences. No file shows it, and undo does not write there. */
export async function describeGitLosses(
  workspace: Workspace,
  { before, after }: Pick<GitSpan, 'before' | 'after'>,
  changes: readonly Change[],
): Promise<string[]> {
  if (before.commit && before.commit !== after.commit) {
    const [found] = await askLines(workspace, 'cat-file', '-t', before.commit);
    if (!found)
      return [`Undo cannot bring back commit ${before.commit.slice(0, 7)}, which the repository no longer has.`];
  }
  const { stashes = [] } = after;
  const gone = stashes.length < MAX_STASHES ? (before.stashes ?? []).filter((stash) => !stashes.includes(stash)) : [];
  const changed = new Set(changes.map(({ bytePath }) => bytePath));
  const sentences: string[] = [];
  for (const stash of gone) {
    const isPopped = (await pathsInStash(workspace, stash)).every((path) => changed.has(path));
    if (!isPopped) sentences.push(`A stash was dropped. Run git stash apply ${stash.slice(0, 12)} to get it back.`);
  }
  return sentences;
}
