import { findArrivals, findLastCopies } from './arrivals.ts';
import { type Change, isDirectory, reversed, sameVersion } from './change.ts';
import { describeClosedChanges } from './data/closed-folders.ts';
import { withSaves } from './data/hands.ts';
import { isFolder } from './data/listing.ts';
import { planData } from './data/plan.ts';
import { repositoryOf } from './data/repositories.ts';
import { type DataStep, NO_DATA_WANTED, reversedStep, type WantedData, wantedData } from './data/wanted.ts';
import { protectFilesInUse } from './databases.ts';
import { isForeign } from './division.ts';
import { describeStaleOutput, findGaps } from './gaps.ts';
import {
  describeCommitsSince,
  followRename,
  type Position,
  readPosition,
  stashedSince,
  whyElsewhere,
} from './git/position.ts';
import { otherOwners } from './owners.ts';
import { type BytePath, isBeneath, listPaths, toBytePath } from './paths.ts';
import { carryEditsAlong } from './renames.ts';
import { planRestore, type RestoreStep, type Wanted, writes } from './restore-plan.ts';
import type { CheckpointStore } from './store.ts';
import type { Share, Snapshot, TurnRecord } from './turns.ts';

/** What to do with an entry of the timeline. `return` goes back to the files as they were when it began. */
export interface RestoreRequest {
  readonly direction: 'undo' | 'redo' | 'return';
  readonly turn: TurnRecord;
  /** Makes an undo reverse all that changed from this snapshot on, whoever changed it. */
  readonly since?: Snapshot;
  /** Makes a return take back these changes alone. Its entry is then none of the timeline's, and says what they are. */
  readonly reverts?: readonly Wanted[];
}

export interface RestoreChoices {
  /** Paths to leave as they are. A directory stands for all beneath it. */
  readonly leaveOut?: readonly string[];
  /** Overwrites conflicts, and goes ahead on another branch. What it overwrites comes back when this is reversed. */
  readonly force?: boolean;
  /** Changes no file, and lets the next undo or redo go past the entry. */
  readonly skip?: boolean;
}

export interface Reversal {
  readonly steps: readonly RestoreStep[];
  /** The bytes that the steps would replace, by blob. */
  readonly replaced: ReadonlyMap<string, Buffer>;
  /** What the user should know, such as what is not covered. */
  readonly warnings: readonly string[];
  /** Why it must not be carried out now. */
  readonly refusal?: string;
  /** The files as they are, for a `return`. */
  readonly present?: Snapshot;
  readonly position: Position;
  readonly leftOut: number;
  /** The entry holds no change that could ever be taken back. */
  readonly empty: boolean;
}

const KEPT: Readonly<Partial<Record<Share['author'], string>>> = {
  user: 'changed while no tool ran',
  session: 'changed in another session',
};

/** The steps that a request would take, and what it would not cover. Writes nothing in the project. */
export async function planReversal(
  store: CheckpointStore,
  request: RestoreRequest,
  { leaveOut = [], force }: RestoreChoices = {},
): Promise<Reversal> {
  await store.open();
  const { direction, turn } = request;
  const [position, present] = await Promise.all([
    readPosition(store.workspace),
    direction === 'return' ? store.snapshot() : undefined,
  ]);
  if (request.reverts) {
    const plan = await planRestore(store, await carryEditsAlong(store, request.reverts), {});
    return { ...plan, warnings: [], present, position, leftOut: 0, empty: false };
  }
  const commits = present && (await describeCommitsSince(store.workspace, turn.git, position));
  // HEAD is detached only while a rebase lasts, so a turn that began one belongs to its branch.
  const end = turn.gitAfter?.pending?.kind === 'rebase' && turn.git?.branch ? turn.git : turn.gitAfter;
  const then = await followRename(store.workspace, present ? turn.git : (end ?? turn.git), position);
  // A merge that the turn began is taken back by aborting it. With its files undone, it would commit half of itself.
  const elsewhere = force ? undefined : whyElsewhere(then && { ...then, pending: turn.git?.pending }, position);
  if (elsewhere) {
    const refusal = [elsewhere, commits].filter(Boolean).join(' ');
    return { steps: [], replaced: new Map(), warnings: [], refusal, position, leftOut: 0, empty: false };
  }

  const unseen = direction === 'redo' ? [] : describeClosedChanges(store, turn.after, turn.time);
  const all = await wantedBy(store, request, present);
  const own = all.filter(({ author }) => author !== 'user');
  const data = await dataWantedBy(store, request, own, present);
  const named = new Set(leaveOut.map((path) => toBytePath(path.replace(/\/$/, ''))));
  const isLeftOut = (path: BytePath | undefined): boolean =>
    named.size > 0 && path !== undefined && isBeneath(path.replace(/\/$/, ''), named);
  const dataSteps = data.steps.filter(({ from, to }) => !isLeftOut(from) && !isLeftOut(to));

  // What moves back is not deleted as well.
  const moving = new Set(data.steps.flatMap(({ from, to }) => (to === undefined ? [] : (from ?? []))));
  const rest = own.filter(({ bytePath, after }) => after || !isBeneath(bytePath.replace(/\/$/, ''), moving));
  const arrived = new Set(
    present ? await arrivalsSince(store, turn, rest, data) : direction === 'undo' ? turn.arrivals : [],
  );
  const wanted = rest.filter(({ bytePath }) => !isLeftOut(bytePath) && !arrived.has(bytePath));
  const vacated = dataSteps.flatMap(({ from, to, file }) => {
    if (from === undefined || !isFolder(file)) return from ?? [];
    // A folder that moves back takes all that is in it along. Any other goes only once it is empty.
    return to === undefined ? `${from}/` : [`${from}/`, from];
  });
  const { steps, replaced } = await planRestore(store, await carryEditsAlong(store, wanted), { force, vacated });
  const going = new Set(steps.filter(({ action }) => action === 'delete').map(({ bytePath }) => bytePath));
  const planned = [
    ...steps,
    ...planData(store, dataSteps, {
      going,
      force: force && direction !== 'redo',
      authorOf: (path) => authorship(request, path),
    }),
    ...kept(rest, ({ bytePath }) => arrived.has(bytePath), 'may be the only copy of something older'),
    ...kept(all, ({ author }) => author === 'user'),
  ];

  const leftOut = [
    ...own.map(({ bytePath }) => bytePath),
    ...data.steps.map(({ from, to }) => to ?? from ?? ''),
  ].filter(isLeftOut);
  const staying = [...leftOut, ...data.written, ...data.lost.map(({ bytePath }) => bytePath)];
  const since = direction === 'redo' ? (turn.undoneAt ?? 0) : turn.time;
  const safe = withClonesWhole(await protectFilesInUse(store, planned, { staying, since }));

  const warnings = direction === 'undo' ? [...(turn.gaps ?? [])] : [];
  if (direction !== 'redo') {
    const details = await Promise.all([store.details(turn.before), store.details(present ?? turn.after)]);
    const { lost, incidental } = await findGaps(store, details, data);
    // A copy may have been dropped since the turn.
    const untold = lost.filter((sentence) => !warnings.includes(sentence));
    warnings.push(...(commits ? [commits] : []), ...untold, ...(present ? incidental : []));
  }
  if (direction !== 'redo' && turn.git?.pending && !position.pending) {
    warnings.push(
      `It began in the middle of a ${turn.git.pending.kind}, so the files may hold conflict markers again.`,
    );
  }
  if (direction !== 'redo' && !store.vault.listing(turn.before.data)) {
    warnings.push('Its list of ignored data is gone, so that data stays as it is.');
  }
  if (direction !== 'redo') warnings.push(...describeStaleOutput(store, turn.after.data, turn.time), ...(await unseen));
  const stashed =
    direction === 'undo' && !force ? await stashedSince(store.workspace, turn.gitAfter, position) : undefined;
  const refusal = whyInStash(wanted, safe, stashed) ?? (await findClash(store, safe, own));
  const empty = rest.every(({ bytePath }) => arrived.has(bytePath)) && data.steps.length === 0;
  return { steps: safe, replaced, warnings, refusal, present, position, leftOut: leftOut.length, empty };
}

/** To undo the rest would use the turn up, and its stashed changes would come back for good. */
function whyInStash(
  wanted: readonly Wanted[],
  steps: readonly RestoreStep[],
  stashed: ReadonlySet<BytePath> | undefined,
): string | undefined {
  const reached = new Set(steps.filter(writes).map(({ bytePath }) => bytePath));
  const away = wanted.filter(({ bytePath }) => stashed?.has(bytePath) && !reached.has(bytePath));
  const paths = listPaths(away.map(({ path }) => path));
  return paths
    ? `its changes to ${paths} are in a stash. Run git stash pop first, or add --force to undo the rest.`
    : undefined;
}

/** A clone that the turn made keeps its files if its `.git` must stay, as when the user has committed in it. */
function withClonesWhole(steps: readonly RestoreStep[]): RestoreStep[] {
  const clones = new Set<BytePath>();
  const folderOf = ({ bytePath }: RestoreStep): BytePath => repositoryOf(bytePath)?.slice(0, -'/.git'.length) ?? '';
  for (const step of steps) if (step.action === 'keep' && folderOf(step)) clones.add(folderOf(step));
  // One of which something was to come back is older than the turn.
  for (const step of steps) if (step.data?.some(({ to }) => to !== undefined)) clones.delete(folderOf(step));
  return steps.map((step) =>
    clones.size > 0 && isBeneath(step.bytePath, clones) && (step.action === 'delete' || repositoryOf(step.bytePath))
      ? { ...step, action: 'keep', note: 'its repository has been used since' }
      : step,
  );
}

function kept(changes: readonly Wanted[], test: (change: Wanted) => boolean, note?: string): RestoreStep[] {
  return changes.filter(test).map((change) => ({ ...change, action: 'keep', note: note ?? change.note }));
}

async function arrivalsSince(
  store: CheckpointStore,
  turn: TurnRecord,
  wanted: readonly Change[],
  { lost }: WantedData,
): Promise<BytePath[]> {
  const changes = wanted.map(reversed);
  return [...(await findArrivals(store, turn.before, turn.time, changes)), ...findLastCopies(store, lost, changes)];
}

async function wantedBy(store: CheckpointStore, request: RestoreRequest, present?: Snapshot): Promise<Wanted[]> {
  const { direction, turn, since } = request;
  const [first, last] = await Promise.all([store.details(turn.before), store.details(present ?? turn.after)]);
  const plainly = (changes: readonly Change[] = []): Wanted[] =>
    changes.map((change) => ({
      ...reversed(change),
      author: 'unknown',
      ignored: first.ignored.has(change.bytePath) || last.ignored.has(change.bytePath),
    }));
  if (present) return plainly(await store.compare(turn.before, present));
  if (direction === 'redo') return plainly(turn.undoSteps);

  const changes = plainly(turn.applied ?? (await store.compare(since ?? turn.before, turn.after)));
  const shares = new Map(turn.shares?.map((share) => [share.bytePath, share]));
  const unmoved = changes.filter(({ bytePath }) => shares.get(bytePath)?.author !== 'git');
  if (since) return unmoved;
  const overwritten = new Map(plainly(turn.overwritten).map((change) => [change.bytePath, change]));
  return [...unmoved, ...plainly(turn.erased)].map((change): Wanted => {
    const earlier = overwritten.get(change.bytePath);
    if (earlier) return earlier;
    const share = shares.get(change.bytePath);
    const own = { ...change, ...authorship(request, change.bytePath) };
    if (!share) return own;
    if (isForeign(share) || (!isDirectory(change) && sameVersion(share.base, change.before))) {
      const note = share.late ? 'may have changed after the turn' : (KEPT[share.author] ?? KEPT.user);
      return { ...change, author: 'user', note };
    }
    return { ...own, after: share.base, author: share.withGit ? own.author : 'both', tangled: share.tangled };
  });
}

/** A file is known to be the agent's only if an edit tool or a command line named it, each time that it changed. */
function authorship(
  { direction, turn }: RestoreRequest,
  path: BytePath,
): Pick<Wanted, 'author' | 'uncertain' | 'note'> {
  if (direction !== 'undo' || turn.kind !== 'turn') return { author: 'unknown' };
  if (!turn.edited) return { author: 'unknown', uncertain: true };
  if (turn.edited.includes(path)) return { author: 'agent' };
  return { author: 'agent', uncertain: true, note: 'during a command' };
}

async function dataWantedBy(
  store: CheckpointStore,
  { direction, turn, since }: RestoreRequest,
  wanted: readonly Change[],
  present?: Snapshot,
): Promise<WantedData> {
  const backwards = (steps: readonly DataStep[] = []): WantedData => ({
    ...NO_DATA_WANTED,
    steps: steps.map(reversedStep),
  });
  const context = { tree: wanted.map(reversed), since: turn.time };
  if (present) return wantedData(store, turn.before, present, context);
  if (direction === 'redo') return backwards(turn.undoData);
  if (turn.kind === 'restore') return backwards(turn.appliedData);
  const others = new Set(turn.shares?.filter(isForeign).map(({ bytePath }) => bytePath));
  const start = since ?? withSaves(store.vault, turn.before, turn.savedData);
  return wantedData(store, start, turn.after, { ...context, edited: new Set(turn.edited), others });
}

/** A file that another session's running turn has changed is not restored under it. */
async function findClash(
  store: CheckpointStore,
  steps: readonly RestoreStep[],
  own: readonly Change[],
): Promise<string | undefined> {
  // What is as the entry left it has not been touched since, even if the other turn began before the entry ended.
  const left = new Map(own.map(({ bytePath, before }) => [bytePath, before]));
  const touched = steps.filter(
    (step) => step.action !== 'keep' && !isDirectory(step) && !sameVersion(step.before, left.get(step.bytePath)),
  );
  for (const { turn, pid } of touched.length > 0 ? otherOwners(store.shadow) : []) {
    if (!turn) continue;
    const theirs = new Set((await store.compare(turn.before, await store.snapshot())).map(({ bytePath }) => bytePath));
    const paths = touched.filter(({ bytePath }) => theirs.has(bytePath)).map(({ path }) => path);
    if (paths.length > 0) {
      return `another Reckoner (process ${pid}) is running a turn in which ${listPaths(paths)} changed. Let it end first.`;
    }
  }
  return undefined;
}
