import { relative } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { isWithin, realPath } from '../platform/real-path.ts';
import { watchMovesIn } from './arrivals.ts';
import { type Change, changeOf, isDirectory, sameVersion, type Version } from './change.ts';
import { DataHands } from './data/hands.ts';
import { type DataFile, dataRoots, looksSame } from './data/listing.ts';
import { dataChanges } from './data/wanted.ts';
import type { Details } from './details.ts';
import { findEditorSaves } from './editor-saves.ts';
import { mergeVersions } from './merge.ts';
import { keepBlobs, readBlobs } from './objects.ts';
import { type BytePath, isBeneath, parentsOfAll, toBytePath } from './paths.ts';
import { names, type Reach, reaches } from './reach.ts';
import type { Beginning } from './recording.ts';
import { isReformatted } from './reformatted.ts';
import { changeTimeOf, fallsIn, type Period } from './rivals.ts';
import { isUnseen, MEGABYTE } from './scanner.ts';
import type { CheckpointStore } from './store.ts';
import type { Share, Snapshot } from './turns.ts';
import type { Deed } from './witnessed.ts';

/** The time for which one of the agent's tools ran. */
interface Span {
  /** While the agent asks the user for leave to run the tool, it has not started. */
  start: number;
  end?: number;
  /** What an edit tool named. */
  readonly paths?: readonly BytePath[];
  /** What a command can change. A tool with neither may have changed anything. */
  readonly reach?: Reach;
  /** Tells, once the command has ended, what it has moved in from outside the project. */
  readonly movedIn?: () => string[];
}

/** A state that a file was seen in, and who put it there. */
interface Observation {
  readonly version?: Version;
  readonly by: 'agent' | 'user';
}

/** Other sessions are told of this many of a turn's latest commands. */
const MAX_TOLD = 100;

/** A command waits while this many of the files that it names are read. A snapshot sees the rest. */
const MAX_READ = 200;

/** How long a tool may have run while the screen still showed its question. */
const UNSEEN_RUN_MS = 2000;

/**
 * Tells the agent's changes in one turn from anyone else's. The files that a tool names
 * are read as it starts and ends. Snapshots are taken as a command starts and after it, and a
 * change is the agent's if its time falls within that of a tool which can have made it.
 */
export class Witness {
  /** The absolute paths that edit tools named. */
  readonly edited = new Set<string>();
  readonly data: DataHands;
  /** Files and folders that a command moved in from outside the project. A later edit hides how old they are. */
  readonly arrivals = new Set<BytePath>();
  /** When files changed during a command that is not known to write them. It may have all the same. */
  readonly doubted = new Map<BytePath, number>();
  /** Files that count as the agent's only because a command that was running can have written them. */
  readonly presumed = new Set<BytePath>();
  private readonly edits = new Map<BytePath, Deed>();
  private adopted = new Set<BytePath>();
  private readonly spans = new Map<string, Span>();
  private readonly sightings = new Map<BytePath, Observation[]>();
  private readonly unstored = new Map<string, Buffer>();
  /** How edit tools left their files, in case those are data. */
  private readonly editedData = new Map<BytePath, DataFile | undefined>();
  private readonly editEnded = new Set<BytePath>();
  /** Paths read since the current snapshot began, of which it may have an older state. */
  private readLately = new Set<BytePath>();
  private seen: Promise<Snapshot>;
  private seenAt = Date.now();
  /** Where the data lay at the turn's start. */
  private dataRoots = new Set<BytePath>();
  private behind = false;
  /** The spans of all tools but edit tools. */
  private readonly commands: Span[] = [];
  private readonly began = Date.now();

  constructor(
    private readonly store: CheckpointStore,
    beginning: Promise<Beginning>,
  ) {
    this.data = new DataHands(store.vault);
    this.seen = beginning.then(async ({ snapshot, adopted }) => {
      this.dataRoots = new Set(dataRoots(await store.details(snapshot)));
      this.adopted = new Set(adopted);
      return snapshot;
    });
    this.seen.catch(() => {});
  }

  get editedInside(): BytePath[] {
    return [...this.editEnded];
  }

  /** The paths that edit tools named, or command lines as what they write. */
  get named(): BytePath[] {
    const writes = this.commands.flatMap(({ reach }) => reach?.writes ?? []);
    return [...this.editedInside, ...this.inside(writes)];
  }

  /** Whether any tool has run but edit tools. */
  get ranFreely(): boolean {
    return this.commands.length > 0;
  }

  /** The times in which the agent may have written sources that no edit tool named. */
  get commandPeriods(): Period[] {
    const writing = this.commands.filter(({ reach }) => !reach?.alsoChanges || reach.writes.length > 0);
    return writing.slice(-MAX_TOLD).flatMap(({ start, end }) => (Number.isFinite(start) ? { start, end } : []));
  }

  /**
   * `named` holds an edit tool's absolute paths, and is empty for any other tool that can write. Resolves once all that
   * the tool could write over has been seen.
   */
  async toolStarted(id: string, named: readonly string[], reach?: Reach): Promise<void> {
    const real = named.map((path) => realPath(path));
    const paths = this.inside(real);
    const saves = this.seeSaves([...real, ...(reach?.writes ?? [])]);
    for (const path of real) this.edited.add(path);
    for (const bytePath of paths) {
      const present = this.read(bytePath, this.suspect(bytePath));
      const { before } = this.edits.get(bytePath) ?? { before: present };
      this.edits.set(bytePath, { bytePath, time: Date.now(), before, underWay: true });
    }
    const movedIn = reach && watchMovesIn(this.store.disk.root, reach.writes, this.began);
    const span = { start: Date.now(), paths: named.length > 0 ? paths : undefined, reach, movedIn };
    // What the user has saved so far must be seen before the command writes over it.
    const isSeen = span.paths || this.readWrites(reach);
    if (!isSeen && !this.behind) this.look().catch(() => {});
    if (!span.paths) this.commands.push(span);
    this.spans.set(id, span);
    await saves;
    if (!isSeen) await this.seen.catch(() => {});
  }

  /** Returns whether it was an edit tool. */
  toolEnded(id: string, reported = true): boolean {
    const span = this.spans.get(id);
    if (!span || span.end !== undefined) return false;
    // A quick tool can end before the screen shows that its question was answered. One that was refused never ends.
    if (reported && !Number.isFinite(span.start)) this.agentWaits(false, Date.now() - UNSEEN_RUN_MS);
    span.end = Date.now();
    this.readWrites(span.reach);
    for (const path of this.inside(span.movedIn?.() ?? [])) this.arrivals.add(path);
    for (const path of span.paths ?? []) {
      const after = this.read(path, Number.isFinite(span.start) ? 'agent' : 'user');
      this.edits.set(path, { bytePath: path, time: span.end, before: this.edits.get(path)?.before, after });
      this.editEnded.add(path);
      this.editedData.set(path, this.store.disk.data(path));
      if (isBeneath(path, this.dataRoots) && Number.isFinite(span.start)) this.data.byAgent(path);
    }
    if (span.paths) this.spans.delete(id);
    else if (!this.behind) this.look().catch(() => {});
    return span.paths !== undefined;
  }

  /** The question is about the tool that was announced last. It starts at `time`, when the question is answered. */
  agentWaits(waiting: boolean, time: number): void {
    const open = [...this.spans.values()].filter(({ end }) => end === undefined);
    const asking = open.filter(({ start }) => start === Number.POSITIVE_INFINITY);
    const latest = open.at(-1);
    if (waiting && latest && asking.length === 0) latest.start = Number.POSITIVE_INFINITY;
    for (const span of waiting ? [] : asking) {
      span.start = time;
      for (const path of span.paths ?? []) this.read(path, this.suspect(path));
    }
  }

  /** What the edit tools have done, for other Reckoners to know. They may have to read its versions. */
  deeds(): Deed[] {
    const deeds = [...this.edits.values()];
    const blobs = new Set(deeds.flatMap(({ before, after }) => [before?.blob, after?.blob]));
    keepBlobs(this.store.shadow, new Map([...this.unstored].filter(([blob]) => blobs.has(blob)))).catch(() => {});
    return deeds;
  }

  /** Takes a snapshot, and notes who made each change since the last. */
  look(): Promise<Snapshot> {
    this.behind = true;
    const previous = this.seen;
    const next = previous.then(async (last) => {
      // Starting git blocks the thread for a moment, so the agent's hook is answered first.
      await setImmediate();
      this.behind = false;
      this.readLately = new Set();
      const time = Date.now();
      const ended = [...this.spans].filter(([, { end }]) => end !== undefined);
      const snapshot = await this.store.snapshot();
      await this.noteChanges(last, snapshot);
      const data = dataChanges(this.store, last, snapshot);
      const paths = data.map(({ bytePath }) => bytePath);
      const saved = findEditorSaves(this.store.workspace, paths, this.seenAt);
      for (const { bytePath, after } of data) {
        if (saved.has(bytePath) || !this.isAgentsData(bytePath, after)) await this.data.byOther(bytePath, after);
        else this.data.byAgent(bytePath);
      }
      this.adopted.clear();
      for (const [id, span] of ended) if (this.spans.get(id) === span) this.spans.delete(id);
      this.seenAt = time;
      return snapshot;
    });
    this.seen = next.catch(() => previous);
    this.seen.catch(() => {});
    return next;
  }

  /** Notes the user's saves of data at these real paths since the last snapshot, before a tool hides them. */
  async seeSaves(paths: readonly string[]): Promise<void> {
    const saves = this.inside(paths).flatMap((path) => {
      const file = isBeneath(path, this.dataRoots) ? this.store.disk.data(path) : undefined;
      // A link or a move sets only the time of the inode.
      const isSave = file?.kind === 'file' && file.time > this.seenAt && !this.isAgentsData(path, file);
      return isSave ? this.data.byOther(path, file) : [];
    });
    await Promise.all(saves);
  }

  /** Ends the spans of tools whose end was never reported. */
  roundEnded(): void {
    for (const id of [...this.spans.keys()]) if (this.spans.get(id)?.end === undefined) this.toolEnded(id, false);
  }

  /** Those of a turn's changes in which someone else had a hand. */
  async shares(changes: readonly Change[]): Promise<Share[]> {
    const shares: Share[] = [];
    const agents: BytePath[] = [];
    for (const change of changes.filter((each) => !isDirectory(each))) {
      const share = await this.shareOf(change);
      if (share) shares.push(share);
      if (share?.author !== 'user') agents.push(change.bytePath);
    }
    const [withAgents, withUsers] = [parentsOfAll(agents), parentsOfAll(shares.map(({ bytePath }) => bytePath))];
    for (const { bytePath, before, after } of changes.filter(isDirectory)) {
      const path = bytePath.slice(0, -1);
      const isReached = this.commands.some(({ reach }) => reaches(this.store.disk, reach, path));
      if (before && after ? !isReached : !withAgents.has(path) && (withUsers.has(path) || !isReached)) {
        shares.push({ bytePath, author: 'user', base: after });
      }
    }
    for (const bytePath of this.data.left) shares.push({ bytePath, author: 'user' });
    return shares;
  }

  /** Those of a turn's changes that an editor saved last. Without hooks, nothing else shows the user's hand. */
  editorShares(changes: readonly Change[]): Share[] {
    const paths = changes.map(({ bytePath }) => bytePath);
    const saved = findEditorSaves(this.store.workspace, paths, this.began);
    for (const path of saved) this.doubted.set(path, Date.now());
    return changes.flatMap(({ bytePath, after }) =>
      saved.has(bytePath) ? { bytePath, author: 'user', base: after } : [],
    );
  }

  /** Saves of the user's that the agent removed again. The turn's two snapshots do not differ in them. */
  async erased(changes: readonly Change[], ends: readonly Details[]): Promise<Change[]> {
    const changed = new Set(changes.map(({ bytePath }) => bytePath));
    const isData = (path: BytePath): boolean => ends.some(({ skipped }) => isBeneath(path, skipped));
    const erased: Change[] = [];
    for (const [bytePath, states] of this.sightings) {
      const last = states.at(-1);
      if (changed.has(bytePath) || last?.by !== 'agent' || isUnseen(bytePath) || isData(bytePath)) continue;
      const share = await this.shareOf(changeOf(bytePath, last.version, last.version));
      if (share?.author === 'both' && !share.tangled) erased.push(changeOf(bytePath, share.base, last.version));
    }
    return erased;
  }

  /** What a command is only presumed to have changed is the user's if an editor saved it, or they renamed it. */
  private async noteChanges(last: Snapshot, now: Snapshot): Promise<void> {
    const { store } = this;
    const isNews = ({ bytePath, after }: Change): boolean => {
      const seen = this.sightings.get(bytePath)?.at(-1);
      return !this.readLately.has(bytePath) && !(seen && sameVersion(seen.version, after));
    };
    const changes = (await store.compare(last, now)).filter((change) => !isDirectory(change) && isNews(change));
    const users = new Set(changes.flatMap(({ bytePath }) => (this.suspect(bytePath) === 'user' ? bytePath : [])));
    const presumed = new Set(
      changes.flatMap(({ bytePath }) => (users.has(bytePath) || this.isNamed(bytePath) ? [] : bytePath)),
    );
    const traced = findEditorSaves(store.workspace, [...presumed], this.seenAt);
    const mayRename =
      changes.some(({ bytePath, before }) => !before && users.has(bytePath)) &&
      changes.some(({ bytePath, after }) => !after && presumed.has(bytePath));
    for (const [to, from] of mayRename ? await store.renames(last.tree, now.tree) : []) {
      if (users.has(toBytePath(to)) && presumed.has(toBytePath(from))) traced.add(toBytePath(from));
    }
    for (const { bytePath, after } of changes.filter(isNews)) {
      if (traced.has(bytePath)) this.doubted.set(bytePath, Date.now());
      else if (presumed.has(bytePath)) this.presumed.add(bytePath);
      this.note(bytePath, after, users.has(bytePath) || traced.has(bytePath) ? 'user' : 'agent');
    }
  }

  private isAgentsData(path: BytePath, file: DataFile | undefined): boolean {
    const edited = this.editedData.get(path);
    const isAsEdited = this.editEnded.has(path) && (file && edited ? looksSame(file, edited) : file === edited);
    return isAsEdited || this.suspect(path, true) === 'agent';
  }

  /** Whether a tool names the path, of those that have run since the last snapshot. */
  private isNamed(path: BytePath): boolean {
    return [...this.spans.values()].some(
      ({ paths, reach }) => paths?.includes(path) ?? (reach && names(this.store.disk, reach, path)),
    );
  }

  private async shareOf({ bytePath, before, after }: Change): Promise<Share | undefined> {
    const states: Observation[] = [...(this.sightings.get(bytePath) ?? []), { version: after, by: 'user' }];
    const links = states
      .map(({ version, by }, at) => ({ by, base: at > 0 ? states[at - 1]?.version : before, theirs: version }))
      .filter(({ base, theirs }) => !sameVersion(base, theirs));
    if (links.every(({ by }) => by === 'agent')) return undefined;
    if (links.every(({ by }) => by !== 'agent')) return { bytePath, author: 'user', base: after };

    let ours = before;
    for (const { base, theirs } of links.filter(({ by }) => by !== 'agent')) {
      const merged = await mergeVersions(this.store.shadow, { base, ours, theirs }, this.unstored);
      if (merged !== 'conflict') ours = merged;
      // An agent's format-on-edit hook runs after the tool has reported its end.
      else if (!(await this.isReformatted(base, theirs)))
        return { bytePath, author: 'both', base: before, tangled: true };
    }
    const data = ours && this.unstored.get(ours.blob);
    if (ours && data) await keepBlobs(this.store.shadow, new Map([[ours.blob, data]]));
    return sameVersion(ours, before) ? undefined : { bytePath, author: 'both', base: ours };
  }

  private async isReformatted(from: Version | undefined, to: Version | undefined): Promise<boolean> {
    if (!from || !to) return false;
    const stored = [from.blob, to.blob].filter((blob) => !this.unstored.has(blob));
    const blobs = await readBlobs(this.store.shadow, stored);
    const dataOf = ({ blob }: Version): Buffer => (blobs.get(blob) ?? this.unstored.get(blob)) as Buffer;
    return isReformatted(dataOf(from), dataOf(to));
  }

  /** Reads the files that a command names. Returns whether those are all the sources that it can write. */
  private readWrites(reach: Reach | undefined): boolean {
    const paths = this.inside(reach?.writes ?? []);
    const files = paths.slice(0, MAX_READ).filter((path) => {
      const stats = this.store.disk.stat(path);
      return !stats?.isDirectory() && (stats?.size ?? 0) <= MEGABYTE;
    });
    for (const path of files) this.read(path, this.suspect(path));
    return Boolean(reach?.alsoChanges) && files.length === paths.length;
  }

  private inside(paths: readonly string[]): BytePath[] {
    const { root } = this.store.disk;
    return paths.filter((path) => isWithin(path, root)).map((path) => toBytePath(relative(root, path)));
  }

  private read(path: BytePath, by: Observation['by']): Version | undefined {
    const present = this.store.disk.read(path);
    if (present === 'opaque') return undefined;
    if (present) this.unstored.set(present.version.blob, present.data);
    this.readLately.add(path);
    this.note(path, present?.version, by);
    return present?.version;
  }

  private note(path: BytePath, version: Version | undefined, by: Observation['by']): void {
    const earlier = this.sightings.get(path);
    if (!earlier) this.sightings.set(path, [{ version, by }]);
    else if (!sameVersion(earlier.at(-1)?.version, version)) earlier.push({ version, by });
  }

  /** Who made the latest change to a path. If a tool can have made it, that is the agent. */
  private suspect(path: BytePath, data = false): Observation['by'] {
    if (this.adopted.has(path)) return 'agent';
    const { disk } = this.store;
    const time = changeTimeOf(disk, path);
    // A file keeps its time when its directory is moved, and a network drive has a clock of its own.
    const untimely = time.at < this.seenAt || time.at > Date.now() + time.slack;
    const running = [...this.spans.values()].filter(
      (span) => Number.isFinite(span.start) && (untimely || fallsIn(time, span)),
    );
    const file = { data, edited: this.editEnded.has(path) };
    const isAgents = running.some(({ paths, reach }) => paths?.includes(path) ?? reaches(disk, reach, path, file));
    if (!isAgents && running.some(({ reach }) => reach)) this.doubted.set(path, Date.now());
    return isAgents ? 'agent' : 'user';
  }
}
