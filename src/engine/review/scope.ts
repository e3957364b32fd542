import { reversed } from '../checkpoints/change.ts';
import { readOwners } from '../checkpoints/owners.ts';
import type { BytePath } from '../checkpoints/paths.ts';
import type { CheckpointStore } from '../checkpoints/store.ts';
import { type OpenTurn, readTurns, type Snapshot, type TurnRecord } from '../checkpoints/turns.ts';
import { SetupError } from '../platform/errors.ts';
import { askProject, commitOf, gitAt, projectRepository, runGit } from '../platform/git.ts';
import { type Head, readHead } from '../platform/head.ts';
import { once } from '../platform/once.ts';
import { type Author, NO_TURN, type Provenance, YOU } from './authors.ts';
import { againstDisk, type Comparison, type RunGit } from './comparison.ts';
import { findGitMoves } from './git-moves.ts';
import type { Look, Moment } from './notes.ts';
import { emptyTree, type GitRange, type Range, UNCOMMITTED } from './ranges.ts';
import { readTurnChanges } from './turn-changes.ts';

/** A range as it stands at one moment. */
export interface Scope {
  readonly title: string;
  readonly comparison: Comparison;
  /** Its new side is the latest that there is, so it shows what became of findings and comments. */
  readonly isLatest: boolean;
  /** The turns that may have had a part in it, with what each changed. */
  provenance(): Promise<Provenance>;
  /** Who made what no turn did. */
  between(path: BytePath): Author;
  /** The old side, if that is a checkpoint. */
  readonly start?: Snapshot;
  /** What is stored once the user has looked, for the default range. */
  readonly look?: Omit<Look, 'unread'> & Partial<Look>;
}

/** `last` is the stored look. With `fixed`, the default range starts there whatever that says. */
export function openScope(store: CheckpointStore, range: Range, last?: Look, fixed?: Moment): Promise<Scope> {
  if (range.kind === 'git') return ofCommits(store, range);
  return range.kind === 'turns' ? ofTurns(store, range) : sinceLastLook(store, range.firstTurn, last, fixed);
}

const runningTurns = ({ shadow }: CheckpointStore): OpenTurn[] =>
  readOwners(shadow.dir).flatMap(({ turn, alive }) => (alive && turn) || []);

/** The timeline, with the turns that are still running as far as they have got. */
async function timelineUpTo(store: CheckpointStore, now: () => Promise<Snapshot>): Promise<TurnRecord[]> {
  const running = runningTurns(store);
  const ended = readTurns(store.shadow.dir).filter(({ id }) => !running.some((turn) => turn.id === id));
  if (running.length === 0) return ended;
  const after = await now();
  return [
    ...ended,
    ...running.map((turn): TurnRecord => ({ ...turn, kind: 'turn', after, files: 1, undoable: false })),
  ];
}

const startOf = ({ before, time, git }: TurnRecord): Moment => ({ snapshot: before, time, commit: git?.commit });

/** What lies between two checkpoints, without what git's own moves brought and no turn went on to change. */
async function between(
  store: CheckpointStore,
  from: Moment,
  to: Head & { readonly snapshot: Snapshot },
  turns: readonly TurnRecord[],
): Promise<Omit<Scope, 'title' | 'isLatest'>> {
  const { shadow } = store;
  const provenance = once(async () => ({ turns: await readTurnChanges(shadow, turns), since: from.time }));
  const { from: tree, leftOut, moved } = await findGitMoves(store, [from, to], turns, provenance);
  const git: RunGit = (args, options) => shadow.git(args, options);
  return {
    comparison: { git, from: tree, to: to.snapshot.tree, leftOut },
    provenance,
    between: (path) => (moved.has(path) ? NO_TURN : YOU),
    start: from.snapshot,
  };
}

async function ofTurns(store: CheckpointStore, range: Range & { kind: 'turns' }): Promise<Scope> {
  const now = once(() => store.snapshot());
  const timeline = await timelineUpTo(store, now);
  const [first, last] = [range.first, range.last].map((id) => timeline.find((turn) => turn.id === id));
  if (!first || (range.last && !last))
    throw new SetupError('That checkpoint has been cleared away. See reckoner checkpoints.');
  const turns = timeline.filter(({ time }) => time >= first.time && time <= (last?.time ?? time));
  const [snapshot, head] = last
    ? [last.after, last.gitAfter ?? last.git]
    : await Promise.all([now(), readHead(store.workspace)]);
  const isLatest =
    !last || (!last.undoneAt && timeline.every(({ time, kind }) => time <= last.time || kind === 'manual'));
  // What an undone turn changed is in no later version, but it is in its own.
  const shown = first === last ? [{ ...first, undoneAt: undefined }] : turns;
  return { title: range.title, isLatest, ...(await between(store, startOf(first), { ...head, snapshot }, shown)) };
}

/**
 * Where the next look begins: where the last one ended, but for the files that never came on screen. If nothing has
 * changed since, it is the same look again. It throws if those checkpoints have been cleared away.
 */
async function afterLook(
  store: CheckpointStore,
  { from, to, unread }: Look,
  now: Snapshot,
  timeline: readonly TurnRecord[],
): Promise<Moment> {
  const isSame = to.snapshot.tree === now.tree;
  if (isSame || unread.length === 0) {
    const start = isSame ? from : to;
    const { tree } = start.snapshot;
    const isKept = timeline.some(({ before, after }) => before.tree === tree || after.tree === tree);
    if (!isKept) await store.shadow.git(['cat-file', '-e', tree]);
    return start;
  }
  const left = new Set(unread);
  const changes = await store.changes(from.snapshot.tree, to.snapshot.tree);
  const tree = await store.overlay(
    to.snapshot.tree,
    changes.filter(({ bytePath }) => left.has(bytePath)).map(reversed),
  );
  return { ...from, snapshot: { ...from.snapshot, tree } };
}

async function sinceLastLook(store: CheckpointStore, firstTurn?: string, last?: Look, fixed?: Moment): Promise<Scope> {
  const { workspace } = store;
  const now = once(() => store.snapshot());
  const timeline = await timelineUpTo(store, now);
  if (timeline.length === 0 && workspace.project.gitDir) return ofCommits(store, UNCOMMITTED);
  const time = Math.min(Date.now(), ...runningTurns(store).map((turn) => turn.time));
  const [snapshot, head] = await Promise.all([now(), readHead(workspace)]);
  const to = { snapshot, time, commit: head.commit };
  const first = last
    ? timeline.find((turn) => turn.time >= last.from.time)
    : (timeline.find(({ id }) => id === firstTurn) ??
      timeline.find(({ kind, git, gitAfter = git }) => kind === 'turn' && gitAfter?.commit === head.commit));
  const looked = fixed ?? (last && (await afterLook(store, last, snapshot, timeline).catch(() => undefined)));
  const from = looked ?? (first && startOf(first));
  if (!from && workspace.project.gitDir) return ofCommits(store, UNCOMMITTED);
  const start = from ?? to;
  // A turn on another branch has no part in the files of this one.
  const turns = timeline.filter(
    ({ time, git, gitAfter = git }) => time >= start.time && (gitAfter?.branch ?? head.branch) === head.branch,
  );
  const unread = last?.to.snapshot.tree === snapshot.tree ? last.unread : undefined;
  const title = unread?.length === 0 ? 'nothing new; as you last looked' : 'since you last looked';
  const look = { from: start, to, unread };
  return { title, isLatest: true, look, ...(await between(store, start, { ...head, snapshot }, turns)) };
}

async function ofCommits(store: CheckpointStore, range: GitRange): Promise<Scope> {
  const { title, from: named, to, task } = range;
  const repository = task?.repository;
  const { workspace, shadow } = store;
  const { project, env } = workspace;
  const context = repository ? { cwd: repository, env, gitDir: repository } : projectRepository(workspace);
  const git: RunGit = (args, options) => runGit(context, args, options);
  const ask = gitAt(project.root, env);
  const from = named === 'HEAD' ? (await commitOf(ask, named)) || (await emptyTree(ask)) : named;
  const provenance = once(async (): Promise<Provenance> => {
    const timeline = task ? [] : await timelineUpTo(store, () => store.snapshot());
    if (timeline.length === 0) return { turns: [], since: 0 };
    const timeOf = async (commit: string): Promise<number> =>
      1000 * Number(await askProject(workspace, ['log', '-1', '--no-show-signature', '--format=%ct', commit, '--']));
    const [since, end] = await Promise.all([timeOf(from), to ? timeOf(to) : Date.now()]);
    // A turn from before the old side's commit counts too, since that commit may have left some of its files out.
    return {
      turns: await readTurnChanges(
        shadow,
        timeline.filter(({ time }) => time < end + 1000),
      ),
      since,
    };
  });
  return {
    title,
    comparison: to ? { git, from, to } : await againstDisk(workspace, from),
    isLatest: !to || repository !== undefined,
    provenance,
    between: () => (named === 'HEAD' ? YOU : NO_TURN),
  };
}
