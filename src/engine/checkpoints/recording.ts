import { describeMove, type Head } from '../platform/head.ts';
import { findArrivals, findLastCopies } from './arrivals.ts';
import { type Change, changeOf, isDirectory, worthNaming } from './change.ts';
import { noteTurn } from './data/closed-folders.ts';
import { coverDeletion, coverWrite, type TurnWriting } from './data/cover.ts';
import { withSaves } from './data/hands.ts';
import { isFolder } from './data/listing.ts';
import { unitOf } from './data/repositories.ts';
import { dataChanges, wantedData } from './data/wanted.ts';
import { divide, isForeign } from './division.ts';
import { describeTangledData, findGaps } from './gaps.ts';
import { describeGitLosses } from './git/losses.ts';
import { findGitMoves } from './git/moves.ts';
import { findNestedDataMoves } from './git/nested.ts';
import { type Position, readPosition } from './git/position.ts';
import { recordIdentity } from './location.ts';
import { findGrownLogs } from './logs.ts';
import { type BytePath, isBeneath, listPaths } from './paths.ts';
import type { Reach } from './reach.ts';
import type { Author } from './restore-plan.ts';
import { type Period, rivalFinder } from './rivals.ts';
import type { CheckpointStore } from './store.ts';
import { dropTurn, type OpenTurn, type Share, type Snapshot, saveTurn, type TurnRecord } from './turns.ts';
import { Witness } from './witness.ts';
import { type Deed, hasCompany, readDeeds, tellDeeds, whileDividing } from './witnessed.ts';

interface TurnChange extends Change {
  /** `user` stands for anyone but this turn's agent. */
  readonly author: Author;
  /** On the new path. The old one is listed too, as deleted. */
  readonly renamedFrom?: string;
  /** Git ignores it. */
  readonly ignored: boolean;
}

/** A turn as it stands after a round. */
export interface Recorded {
  readonly turn: TurnRecord;
  readonly after: Snapshot;
  /** The turn's start, with the changes that were not the agent's, git's included. Only its tree is meaningful. */
  readonly base: Snapshot;
  /** Of files alone, and without what git's moves brought. */
  readonly changes: TurnChange[];
  /** When changes were last seen that may be this agent's, or else another session's or the user's. They count among `changes`. */
  readonly contestedAt?: number;
  readonly heads: { readonly before: Head; readonly after: Head };
  /** What it did that undo cannot reverse and the user has not been told. */
  readonly lost: readonly string[];
}

/** Where a turn begins. */
export interface Beginning {
  readonly snapshot: Snapshot;
  /** The time that the snapshot stands for, if that is before the turn. */
  readonly since?: number;
  /** Files that the agent wrote before the turn, and that the snapshot has as they were before that. */
  readonly adopted?: readonly BytePath[];
}

/** Who had a hand in a turn's changes. */
interface Division {
  readonly shares: Map<BytePath, Share>;
  /** The changes that may be this agent's or another session's, whichever turn took them. */
  readonly contested: readonly Deed[];
}

const IN_DOUBT = 'If a command made any of those changes, take back all since the turn began:';

/** One turn, from its first checkpoint to its entry in the timeline. */
export class Recording {
  /** Resolves once the first checkpoint is safe, and other processes know of the turn. */
  readonly started: Promise<Snapshot>;
  readonly time = Date.now();
  /** Whether the timeline lacks some of what the turn did. */
  unrecorded = true;
  private since = this.time;
  private readonly witness: Witness;
  private readonly told = new Set<string>();
  private deeds: Deed[] = [];
  private saved = false;
  private sawTool = false;
  private missedTools = false;
  private hooked = false;
  /** The times from each prompt or feedback until the agent stopped. */
  private rounds: Period[] = [{ start: this.time }];

  constructor(
    private readonly store: CheckpointStore,
    readonly turn: Pick<OpenTurn, 'id' | 'prompt' | 'session'>,
    beginning: Promise<Beginning>,
    private readonly position: Promise<Position>,
  ) {
    this.witness = new Witness(store, beginning);
    this.started = beginning.then(async ({ snapshot, since = this.time }) => {
      this.since = since;
      this.announceUnseen();
      store.announce({ ...turn, time: this.time, before: snapshot, git: await position });
      await store.keepData(snapshot);
      store.vault.hold();
      return snapshot;
    });
  }

  /** `edits` holds the paths that it names, and is absent for a tool that cannot write. Resolves once the user's saves are safe from it. */
  async toolStarted(id: string, edits?: readonly string[], reach?: Reach): Promise<void> {
    this.sawTool = true;
    const seen = edits && this.witness.toolStarted(id, edits, reach);
    if (edits?.length) this.tell();
    this.announceUnseen();
    await seen;
  }

  toolEnded(id: string): void {
    if (this.witness.toolEnded(id)) this.tell();
    this.announceUnseen();
  }

  /** The agent has stopped at a question of its own, or it went on at `time`. */
  agentWaits(waiting: boolean, time: number): void {
    this.witness.agentWaits(waiting, time);
    this.announceUnseen();
  }

  /** The agent has ended a round, or begins another. */
  agentWorks(working: boolean): void {
    const now = Date.now();
    this.rounds = this.rounds.map(({ start, end = now }) => ({ start, end }));
    if (working) this.rounds.push({ start: now });
    this.announceUnseen();
  }

  /** Hooks are connected, so no tool has run until one is reported. */
  gainSight(): void {
    this.hooked = true;
  }

  /** Some tools of this turn go unreported, so a change outside the others says nothing of its author. */
  loseSight(): void {
    this.missedTools = true;
    this.announceUnseen();
  }

  /** Whether undo could bring back what is at these real paths, if a command deleted it now. */
  async covers(paths: readonly string[]): Promise<boolean> {
    const [start, now] = [await this.started, await this.witness.look()];
    return coverDeletion(this.store, { start, now, since: this.since, others: this.witness.data.uncopied }, paths);
  }

  /** Whether undo could bring back the files at these real paths, if a tool wrote them now. */
  async coversWrite(paths: readonly string[]): Promise<boolean> {
    const { store, witness } = this;
    const start = await this.started;
    await witness.seeSaves(paths);
    const turn: TurnWriting = {
      start,
      since: this.since,
      isOthers: (path) => witness.data.uncopied.has(path) && !witness.named.includes(path),
      hasSave: (path) => witness.data.hasSave(path),
      keep: (path, file) => store.vault.keepNow(path, file),
    };
    return coverWrite(store, turn, paths);
  }

  /** `hooked` says whether hooks are connected. If they reported every tool, any other change is someone else's. */
  async record(hooked: boolean): Promise<Recorded> {
    const watched = !this.missedTools && (this.sawTool || hooked);
    const { store, witness } = this;
    this.unrecorded = true;
    const start = await this.started;
    witness.roundEnded();
    this.announceUnseen();
    store.vault.settleLinks();
    // The agent may have made the repository anew, and it is still the same project.
    recordIdentity(store.shadow.dir, store.workspace.project);
    const [after, end] = await Promise.all([
      watched ? witness.look() : store.snapshot(),
      readPosition(store.workspace),
    ]);
    const savedData = watched ? witness.data.changedSaves : [];
    const before = withSaves(store.vault, start, savedData);
    const [all, first, last] = await Promise.all([
      store.compare(before, after),
      store.details(before),
      store.details(after),
    ]);
    const heads = { before: await this.position, after: end };
    const edited = new Set(witness.named);
    const isIgnored = (path: BytePath): boolean => first.ignored.has(path) || last.ignored.has(path);
    const { shares, contested: unsure } = await this.divide(all, [before, after], heads, watched);
    // Any two commands may write logs and the like at once, which no check reads.
    const contested = [...unsure, ...this.doubted(all, shares)].filter(({ bytePath }) => !isIgnored(bytePath));
    const doubtful = new Set(contested.map(({ bytePath }) => bytePath));
    const rivalled = new Set(unsure.flatMap(({ bytePath }) => (isIgnored(bytePath) ? [] : bytePath)));
    const others = new Set([...shares.values()].filter(isForeign).map(({ bytePath }) => bytePath));
    const own = all.filter(({ bytePath }) => !others.has(bytePath));
    const context = { tree: own, since: this.since, edited, others };
    let data = await wantedData(store, before, after, context);
    if (await store.vault.rescue(data.lost)) data = await wantedData(store, before, after, context);
    const dataPaths = new Set(
      data.steps.flatMap(({ from = '', to, file }) => (isFolder(file) && !to ? [] : unitOf(to ?? from))),
    );

    const { elsewhere, incidental, ...gaps } = await findGaps(store, [first, last], data, witness.edited);
    const lost = [...gaps.lost, ...(await describeGitLosses(store.workspace, heads, all))];
    const move = describeMove(heads.before, heads.after);
    const deliberate = [
      ...lost,
      ...elsewhere,
      ...(watched ? await describeTangledData(store, witness.data.tangled, this.turn.id) : []),
      ...(move ? [`${move}. Undo changes files only, never commits.`] : []),
    ];
    // After a move of HEAD, what git put back would look the same.
    const erased = watched && !move ? await witness.erased(all, [first, last]) : [];
    const unmoved = all.filter(({ bytePath }) => shares.get(bytePath)?.author !== 'git');
    const arrivals = [
      ...own.flatMap(({ bytePath, before }) => (!before && isBeneath(bytePath, witness.arrivals) ? bytePath : [])),
      ...(await findArrivals(store, before, this.since, own)),
      ...findLastCopies(store, data.lost, own),
    ];
    const turn: TurnRecord = {
      ...this.turn,
      kind: 'turn',
      time: this.time,
      before: start,
      after,
      git: heads.before,
      gitAfter: heads.after,
      files: worthNaming(unmoved).length + dataPaths.size + erased.length,
      undoable: deliberate.length > 0 || own.length + dataPaths.size + erased.length > 0,
      shares: watched || shares.size > 0 ? [...shares.values()] : undefined,
      edited: watched ? [...edited].filter((path) => !witness.presumed.has(path)) : undefined,
      erased,
      savedData,
      arrivals: [...new Set(arrivals)],
      gaps: [
        ...deliberate,
        ...incidental,
        ...describeContested(own.filter(({ bytePath }) => rivalled.has(bytePath))),
        ...(doubtful.size > rivalled.size ? [`${IN_DOUBT} undo --to ${this.turn.id.slice(0, 8)}`] : []),
      ],
    };
    const worthSaving = turn.undoable || turn.files > 0;
    const files = unmoved.filter((change) => !isDirectory(change));
    const mayRename = files.some((change) => !change.before) && files.some((change) => !change.after);
    // Undo leaves what another turn took, or the user may have saved. It is checked all the same, or no turn would be.
    const bases = new Map(
      all.flatMap(({ bytePath }) => (shares.has(bytePath) ? [[bytePath, shares.get(bytePath)?.base]] : [])),
    );
    for (const { bytePath, before } of contested.toReversed()) bases.set(bytePath, before);
    const [tree] = await Promise.all([
      store.overlay(
        before.tree,
        [...bases].map(([bytePath, base]) => changeOf(bytePath, undefined, base)),
      ),
      worthSaving ? saveTurn(store.shadow.dir, turn) : this.saved && dropTurn(store.shadow.dir, turn),
    ]);
    if (turn.undoable || !watched || witness.ranFreely) noteTurn(store, this.time, turn.undoable);
    this.saved = worthSaving;
    this.unrecorded = false;

    const renames = mayRename ? await store.renames(before.tree, after.tree) : undefined;
    const changes = files.map((change): TurnChange => {
      const share = shares.get(change.bytePath);
      const shared = isForeign(share) ? 'user' : share && !share.withGit && 'both';
      return {
        ...change,
        before: share?.withGit ? share.base : change.before,
        author: doubtful.has(change.bytePath) ? 'unknown' : shared || (watched ? 'agent' : 'unknown'),
        renamedFrom: renames?.get(change.path),
        ignored: isIgnored(change.bytePath),
      };
    });
    const untold = lost.filter((sentence) => this.told.size < this.told.add(sentence).size);
    const contestedAt =
      contested.length > 0 ? contested.reduce((latest, { time }) => Math.max(latest, time), 0) : undefined;
    return { turn, after, base: { ...before, tree }, changes, contestedAt, heads, lost: untold };
  }

  /** Finds what was not the agent's doing, and tells the other Reckoners that the rest was. */
  private async divide(
    all: readonly Change[],
    [before, after]: readonly [Snapshot, Snapshot],
    heads: { readonly before: Position; readonly after: Position },
    watched: boolean,
  ): Promise<Division> {
    const { store, witness, time } = this;
    const edited = new Set(witness.editedInside);
    const data = dataChanges(store, before, after);
    const seen: Share[] = [
      ...(watched ? await witness.shares(all) : witness.editorShares(all)),
      ...(await findGrownLogs(store, after, all, new Set(witness.named))),
      ...(await findNestedDataMoves(store, data, time).catch(() => [])),
    ];
    // If git cannot say, the changes count as edits, which undo reverses and redo brings back.
    const git = await findGitMoves(store, all, { ...heads, time, edited }).catch(() => new Map());
    const work = async (): Promise<Division> => {
      const deeds = readDeeds(store.shadow, this.turn.id, time);
      const shares = await divide(store.shadow, all, data, { seen, git, edited, deeds });
      const taken = all.flatMap(({ bytePath }) => (shares.has(bytePath) && deeds.get(bytePath)) || []);
      return { shares, contested: taken.filter(({ rivals }) => rivals?.includes(this.turn.id)) };
    };
    if (!hasCompany(store.shadow)) return work();
    return whileDividing(store.shadow, async () => {
      const { shares, contested } = await work();
      const now = Date.now();
      const rivalsFor = rivalFinder(store, this.since);
      const named = new Set(witness.named);
      const inTree = all.map(({ bytePath, before, after }): Deed => {
        const share = shares.get(bytePath);
        const rivals = named.has(bytePath) || isDirectory({ bytePath }) ? [] : rivalsFor(bytePath);
        return { bytePath, time: now, before: share ? share.base : before, after, rivals };
      });
      const inData = data.map(({ bytePath }): Deed => ({ bytePath, time: now }));
      this.deeds = [...inTree, ...inData].filter(({ bytePath }) => !isForeign(shares.get(bytePath)));
      this.tell();
      return { shares, contested: [...contested, ...this.deeds.filter(({ rivals }) => rivals?.length)] };
    });
  }

  /** The changes that count as the user's only because the command that was running is not known to write there. */
  private doubted(all: readonly Change[], shares: ReadonlyMap<BytePath, Share>): Deed[] {
    return all.flatMap(({ bytePath, before }) => {
      const [time, share] = [this.witness.doubted.get(bytePath), shares.get(bytePath)];
      return time && (share?.author === 'user' || (share?.author === 'both' && !share.withGit))
        ? { bytePath, time, before }
        : [];
    });
  }

  private announceUnseen(): void {
    const watched = !this.missedTools && (this.sawTool || this.hooked);
    this.store.announceUnseen(watched ? this.witness.commandPeriods : [...this.rounds]);
  }

  private tell(): void {
    const { shadow } = this.store;
    if (hasCompany(shadow)) tellDeeds(shadow, this.turn.id, [...this.deeds, ...this.witness.deeds()]);
  }
}

function describeContested(changes: readonly Change[]): string[] {
  const paths = listPaths(changes.map(({ path }) => path));
  return paths ? [`Another session's agent was at work too, and may have changed ${paths}.`] : [];
}
