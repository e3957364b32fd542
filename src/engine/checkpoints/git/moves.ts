import { type Change, isDirectory, MODES, type Version } from '../change.ts';
import { type BytePath, isBeneath } from '../paths.ts';
import type { CheckpointStore } from '../store.ts';
import { findNestedMoves } from './nested.ts';
import { type Delta, findOwnCommits, mergeDelta, NO_COMMIT, type OwnCommit } from './own-commits.ts';
import { askLines, type Position } from './position.ts';
import { CommittedFiles } from './versions.ts';

// What a checkout, pull, merge, rebase, cherry-pick or stash brings is nobody's edit. It is found from commits alone:
//
//     then = HEAD at the start of the turn
//     now  = HEAD at its end, with the turn's own commits taken out again
//     base = the files at the start, with the difference from `then` to `now` merged in
//
// So work that was uncommitted at the start stays in the base, and if a git command removed it, that is the turn's change.

/** Some paths of a commit, each with its version. `undefined` stands for a path that it does not have. */
type Files = Map<BytePath, Version | undefined>;

export interface GitSpan {
  readonly before: Position;
  readonly after: Position;
  /** When the turn began. */
  readonly time: number;
  /** Paths that edit tools named. */
  readonly edited: ReadonlySet<BytePath>;
}

const same = (a?: Version, b?: Version): boolean => a?.blob === b?.blob && a?.mode === b?.mode;

/** The changed files in which git had a hand, each with the version that git alone would have left. */
export async function findGitMoves(store: CheckpointStore, all: readonly Change[], span: GitSpan): Promise<Files> {
  const { before, after } = span;
  const changes = new Map(all.filter((change) => !isDirectory(change)).map((change) => [change.bytePath, change]));
  const moved = before.commit !== after.commit || before.pending?.commit !== after.pending?.commit;
  const bases: Files = new Map();
  if (changes.size === 0) return bases;
  const files = new CommittedFiles(store, changes);
  if (moved) await followHead(store, files, changes, span, bases);
  for (const stash of before.stashes ?? []) await followStash(store, files, changes, span, stash, bases);
  for (const { bytePath, after } of await findNestedMoves(store, [...changes.values()], span.time))
    bases.set(bytePath, after);

  for (const [path, base] of bases) {
    const change = changes.get(path) as Change;
    if (same(base, change.before)) bases.delete(path);
    else bases.set(path, withAccess(base, change));
  }
  await files.keep([...bases.values()]);
  return bases;
}

async function followHead(
  store: CheckpointStore,
  files: CommittedFiles,
  changes: ReadonlyMap<BytePath, Change>,
  { before, after, time }: GitSpan,
  bases: Files,
): Promise<void> {
  const { workspace } = store;
  const then: Files = new Map();
  const now: Files = new Map();
  for (const change of (await files.diff({ from: before.commit ?? NO_COMMIT, to: after.commit ?? NO_COMMIT }))
    .changes) {
    then.set(change.bytePath, change.before);
    now.set(change.bytePath, change.after);
  }
  /** Adds paths in which the two commits agree. */
  const include = async (paths: readonly BytePath[]): Promise<void> => {
    if (paths.every((path) => now.has(path))) return;
    const wanted = new Set(paths.filter((path) => !now.has(path)));
    const head = await files.diff({ from: NO_COMMIT, to: after.commit ?? NO_COMMIT });
    const versions = new Map(head.changes.map((change) => [change.bytePath, change.after]));
    for (const path of wanted) for (const side of [then, now]) side.set(path, versions.get(path));
  };
  const apply = async (side: Files, delta: readonly Change[], favour: 'ours' | 'theirs'): Promise<void> => {
    await include(delta.map(({ bytePath }) => bytePath));
    for (const { bytePath, before: base, after: theirs } of delta) {
      const merged = await files.merge({ base, ours: side.get(bytePath), theirs }, favour);
      if (merged !== 'conflict') side.set(bytePath, merged);
      else if (favour === 'theirs') side.set(bytePath, theirs);
    }
  };

  const worked = new Set<BytePath>();
  for (const commit of (await findOwnCommits(workspace, before, after, time)).reverse()) {
    const removal = await removalOf(files, commit);
    for (const { bytePath } of removal) worked.add(bytePath);
    await apply(now, removal, 'theirs');
  }
  for (const [side, { commit = NO_COMMIT, pending }] of [[then, before] as const, [now, after] as const]) {
    if (!pending) continue;
    const picked: Delta = { from: `${pending.commit}^`, to: pending.commit };
    const delta = pending.kind === 'merge' ? await mergeDelta(workspace, commit, pending.commit) : picked;
    await apply(side, (await files.diff(delta)).changes, pending.kind === 'rebase' ? 'theirs' : 'ours');
  }

  const unclear: BytePath[] = [];
  for (const [path, theirs] of now) {
    if (same(then.get(path), theirs)) continue;
    const change = changes.get(path) as Change;
    // Where git's lines meet uncommitted ones, those are kept: git still has its own.
    const merged = await files.merge({ base: then.get(path), ours: change.before, theirs }, 'ours');
    if (merged !== 'conflict') bases.set(path, merged);
    if (!worked.has(path) && (merged === 'conflict' || !same(merged, change.after))) unclear.push(path);
  }
  for (const path of await files.converted(unclear)) bases.set(path, changes.get(path)?.after);
  for (const [path, change] of files.submodules.size > 0 ? changes : []) {
    if (isBeneath(path, files.submodules) && !worked.has(path)) bases.set(path, change.after);
  }
}

/** The changes that take a commit's work out again. */
async function removalOf(files: CommittedFiles, { from, to, bringing, rebasing }: OwnCommit): Promise<Change[]> {
  const back = (await files.diff({ from: to, to: from })).changes;
  if (!bringing) return back;
  const brought = new Map((await files.diff(bringing)).changes.map((change) => [change.bytePath, change]));
  const favour = rebasing ? 'theirs' : 'ours';
  const removal: Change[] = [];
  for (const change of back) {
    const theirs = brought.get(change.bytePath);
    const merged =
      theirs && (await files.merge({ base: theirs.before, ours: change.after, theirs: theirs.after }, favour));
    removal.push(theirs && merged !== 'conflict' ? { ...change, after: merged } : change);
  }
  return removal.filter((change) => !same(change.before, change.after));
}

/** A stash has come back if the files now hold its changes. If it is still listed, they must hold every one. */
async function followStash(
  { workspace }: CheckpointStore,
  files: CommittedFiles,
  changes: ReadonlyMap<BytePath, Change>,
  { after, edited }: GitSpan,
  stash: string,
  bases: Files,
): Promise<void> {
  const popped = !after.stashes?.includes(stash);
  const tracked = await files.diff({ from: `${stash}^1`, to: stash });
  if (!popped && !tracked.whole) return;
  const [third] = await askLines(workspace, 'rev-parse', '-q', '--verify', `${stash}^3`);
  const untracked = await files.diff({ from: NO_COMMIT, to: third ?? NO_COMMIT });
  const brought: Files = new Map();
  for (const { bytePath, before: base, after: theirs } of [...tracked.changes, ...untracked.changes]) {
    const change = changes.get(bytePath) as Change;
    const again = popped ? undefined : await files.merge({ base, ours: change.after, theirs });
    if (!popped && (again === 'conflict' || !same(again, change.after) || edited.has(bytePath))) return;
    const ours = bases.has(bytePath) ? bases.get(bytePath) : change.before;
    // A stash that was popped is gone, so its lines are the ones to keep.
    const merged = await files.merge({ base, ours, theirs }, 'theirs');
    if (merged !== 'conflict') brought.set(bytePath, merged);
  }
  if (popped || untracked.whole) for (const [path, version] of brought) bases.set(path, version);
}

/** Git knows nothing of permissions, so they come from the file on disk. */
function withAccess(base: Version | undefined, { before, after }: Change): Version | undefined {
  if (!base || same(base, after)) return base && after;
  if (base.mode === MODES.link) return base;
  const like = [before, after].find((version) => version?.mode === base.mode);
  return { ...base, access: like?.access ?? (base.mode === MODES.executable ? 0o755 : 0o644) };
}
