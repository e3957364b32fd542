import { type Change, changeOf, type Version } from '../checkpoints/change.ts';
import { type BytePath, splitPaths } from '../checkpoints/paths.ts';
import type { CheckpointStore } from '../checkpoints/store.ts';
import type { TurnRecord } from '../checkpoints/turns.ts';
import { askProject, projectRepository, runGit } from '../platform/git.ts';
import type { Workspace } from '../platform/workspace.ts';
import { type Provenance, touchesOf } from './authors.ts';
import type { Moment } from './notes.ts';
import { broughtByGit } from './turn-changes.ts';

/** What a checkout, a pull or a stash brings is nobody's work. */
export interface GitMoves {
  /** The old side, with what git had brought to a file before a turn came to it. */
  readonly from: string;
  /** The files that git changed, and no turn. */
  readonly leftOut: ReadonlySet<BytePath>;
  /** The files in which git may have had a part. */
  readonly moved: ReadonlySet<BytePath>;
}

/** A file, and the commit that may have it so. */
interface Claim {
  readonly change: Change;
  readonly commit?: string;
  readonly version?: Version;
}

/** Those of the claims that hold. A file that does not exist is as a commit without it has it. */
async function asCommitted(workspace: Workspace, claims: readonly Claim[]): Promise<Claim[]> {
  const asked = claims.filter(({ commit, change }) => commit && !change.bytePath.includes('\n'));
  if (asked.length === 0) return [];
  const input = Buffer.from(asked.map(({ commit, change }) => `${commit}:${change.bytePath}\n`).join(''), 'latin1');
  const options = { input, accept: [0, 128], env: { GIT_NO_LAZY_FETCH: '1' } };
  const output = await runGit(projectRepository(workspace), ['cat-file', '--batch-check=%(objectname)'], options);
  const answers = output.toString().split('\n');
  return asked.filter(({ version }, at) =>
    version ? answers[at] === version.blob : answers[at]?.endsWith(' missing'),
  );
}

/** Whether the turns lead from one tree to the other with nothing between them. */
function areSeamless(from: string, turns: readonly TurnRecord[], to: string): boolean {
  const ends = [from, ...turns.map(({ after }) => after.tree)];
  return [...turns.map(({ before }) => before.tree), to].every((tree, at) => tree === ends[at]);
}

export async function findGitMoves(
  store: CheckpointStore,
  [from, to]: readonly [Moment, Pick<Moment, 'snapshot' | 'commit'>],
  turns: readonly TurnRecord[],
  provenance: () => Promise<Provenance>,
): Promise<GitMoves> {
  const { workspace } = store;
  const [start, end] = [from.snapshot.tree, to.snapshot.tree];
  const moved = new Set(turns.flatMap((turn) => [...broughtByGit(turn)]));
  if (moved.size === 0 && areSeamless(start, turns, end)) return { from: start, leftOut: moved, moved };
  if (from.commit && to.commit && from.commit !== to.commit) {
    const names = await askProject(workspace, ['diff-tree', '-r', '-z', '--name-only', from.commit, to.commit]);
    for (const path of splitPaths(names)) moved.add(path);
  }
  const [changes, past] = await Promise.all([store.changes(start, end), provenance()]);
  const brought = new Map(turns.map((turn) => [turn, broughtByGit(turn)]));
  const untouched = new Set<Change>();
  const claims = changes.flatMap((change): Claim | [] => {
    const first = touchesOf(past, change).find(({ turn }) => !brought.get(turn)?.has(change.bytePath));
    if (!first) untouched.add(change);
    if (!first) return moved.has(change.bytePath) ? [] : { change, commit: to.commit, version: change.after };
    const version = first.change.before;
    return version?.blob === change.before?.blob ? [] : { change, commit: first.turn.git?.commit, version };
  });
  const held = await asCommitted(workspace, claims);
  for (const { change } of held) if (untouched.has(change)) moved.add(change.bytePath);
  const bases = held.flatMap(({ change, version }) =>
    untouched.has(change) ? [] : changeOf(change.bytePath, undefined, version),
  );
  const leftOut = new Set([...untouched].map(({ bytePath }) => bytePath).filter((path) => moved.has(path)));
  return { from: await store.overlay(start, bases), leftOut, moved };
}
