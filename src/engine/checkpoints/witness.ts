import { relative } from 'node:path';
import { isWithin, realPath } from '../platform/real-path.ts';
import { type Change, isDirectory, sameVersion, type Version } from './change.ts';
import { mergeVersions } from './merge.ts';
import { keepBlobs } from './objects.ts';
import { type BytePath, parentsOf, parentsOfAll, toBytePath } from './paths.ts';
import type { CheckpointStore } from './store.ts';
import type { Share, Snapshot } from './turns.ts';

/** The time for which one of the agent's tools ran. */
interface Period {
  readonly start: number;
  end?: number;
  /** What an edit tool named. Any other tool may have changed anything. */
  readonly paths?: readonly BytePath[];
}

/** A state that a file was seen in, and who put it there. `trailing` is the user, or else a formatter. */
interface Observation {
  readonly version?: Version;
  readonly by: 'agent' | 'user' | 'trailing';
}

/** File times come from a clock that runs up to a tick behind; some file systems keep only even seconds. */
const TICK_MS = 12;
const COARSE_MS = 2000;

/** An agent's format-on-edit hook runs after the tool has reported its end. */
const TRAILING_MS = 3000;

/**
 * Tells the agent's changes in one turn from anyone else's, without ever holding a tool up. The files that an edit tool
 * names are read as it starts and ends. After any other tool a snapshot is taken while the model thinks, and a change
 * is the agent's if its time falls within a tool's.
 */
export class Witness {
  /** The absolute paths that edit tools named. */
  readonly edited = new Set<string>();
  private readonly spans = new Map<string, Period>();
  private readonly sightings = new Map<BytePath, Observation[]>();
  private readonly unstored = new Map<string, Buffer>();
  private readonly editEnded = new Map<BytePath, number>();
  /** Paths read since the current snapshot began, of which it may have an older state. */
  private readLately = new Set<BytePath>();
  private seen: Promise<Snapshot>;
  private seenAt = Date.now();
  private behind = false;
  private ranFreely = false;

  constructor(
    private readonly store: CheckpointStore,
    before: Promise<Snapshot>,
  ) {
    this.seen = before;
    this.seen.catch(() => {});
  }

  get editedInside(): BytePath[] {
    return [...this.editEnded.keys()];
  }

  /** `named` holds an edit tool's absolute paths, and is empty for any other tool that can write. */
  toolStarted(id: string, named: readonly string[]): void {
    const { root } = this.store.disk;
    const real = named.map((path) => realPath(path));
    const paths = real.filter((path) => isWithin(path, root)).map((path) => toBytePath(relative(root, path)));
    for (const path of real) this.edited.add(path);
    for (const path of paths) this.read(path, this.suspect(path));
    this.ranFreely ||= named.length === 0;
    this.spans.set(id, { start: Date.now(), paths: named.length > 0 ? paths : undefined });
  }

  toolEnded(id: string): void {
    const span = this.spans.get(id);
    if (!span) return;
    span.end = Date.now();
    for (const path of span.paths ?? []) {
      this.read(path, 'agent');
      this.editEnded.set(path, span.end);
    }
    if (span.paths) this.spans.delete(id);
    else if (!this.behind) this.look().catch(() => {});
  }

  /** Takes a snapshot, and notes who made each change since the last. */
  look(): Promise<Snapshot> {
    this.behind = true;
    const previous = this.seen;
    const next = previous.then(async (last) => {
      this.behind = false;
      this.readLately = new Set();
      const time = Date.now();
      const ended = [...this.spans].filter(([, { end }]) => end !== undefined);
      const snapshot = await this.store.snapshot();
      for (const change of await this.store.compare(last, snapshot)) {
        if (isDirectory(change) || this.readLately.has(change.bytePath)) continue;
        this.note(change.bytePath, change.after, this.suspect(change.bytePath));
      }
      for (const [id, span] of ended) if (this.spans.get(id) === span) this.spans.delete(id);
      this.seenAt = time;
      return snapshot;
    });
    this.seen = next.catch(() => previous);
    this.seen.catch(() => {});
    return next;
  }

  /** Ends the spans of tools whose end was never reported. */
  roundEnded(): void {
    for (const id of [...this.spans.keys()]) if (this.spans.get(id)?.end === undefined) this.toolEnded(id);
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
    for (const { bytePath, after } of changes.filter(isDirectory)) {
      const path = bytePath.slice(0, -1);
      if (!withAgents.has(path) && (withUsers.has(path) || !this.ranFreely)) {
        shares.push({ bytePath, author: 'user', base: after });
      }
    }
    return shares;
  }

  private async shareOf({ bytePath, before, after }: Change): Promise<Share | undefined> {
    const states: Observation[] = [...(this.sightings.get(bytePath) ?? []), { version: after, by: 'user' }];
    const links = states
      .map(({ version, by }, at) => ({ by, base: at > 0 ? states[at - 1]?.version : before, theirs: version }))
      .filter(({ base, theirs }) => !sameVersion(base, theirs));
    if (links.every(({ by }) => by === 'agent')) return undefined;
    if (links.every(({ by }) => by !== 'agent')) return { bytePath, author: 'user', base: after };

    let ours = before;
    for (const { by, base, theirs } of links.filter(({ by }) => by !== 'agent')) {
      const merged = await mergeVersions(this.store.shadow, { base, ours, theirs }, this.unstored);
      if (merged !== 'conflict') ours = merged;
      else if (by === 'user') return { bytePath, author: 'both', base: before, tangled: true };
    }
    const data = ours && this.unstored.get(ours.blob);
    if (ours && data) await keepBlobs(this.store.shadow, new Map([[ours.blob, data]]));
    return sameVersion(ours, before) ? undefined : { bytePath, author: 'both', base: ours };
  }

  private read(path: BytePath, by: Observation['by']): void {
    const present = this.store.disk.read(path);
    if (present === 'opaque') return;
    if (present) this.unstored.set(present.version.blob, present.data);
    this.readLately.add(path);
    this.note(path, present?.version, by);
  }

  private note(path: BytePath, version: Version | undefined, by: Observation['by']): void {
    const earlier = this.sightings.get(path);
    if (!earlier) this.sightings.set(path, [{ version, by }]);
    else if (!sameVersion(earlier.at(-1)?.version, version)) earlier.push({ version, by });
  }

  /** Who made the latest change to a path. In doubt it is the agent, since what undo takes, redo gives back. */
  private suspect(path: BytePath): Observation['by'] {
    const { disk } = this.store;
    const spans = [...this.spans.values()].filter(({ paths }) => paths?.includes(path) ?? true);
    const stats = disk.find(path);
    // A deletion leaves only its directory's time, which later changes there move on.
    const changedAt = (stats ?? disk.stat(parentsOf(path).find((each) => disk.stat(each)) ?? '.'))?.ctimeMs ?? 0;
    const slack = changedAt % 1000 === 0 ? COARSE_MS : TICK_MS;
    const now = Date.now();
    // A file keeps its time when its directory is moved, and a network drive has a clock of its own.
    const untimely = changedAt < this.seenAt || changedAt > now + slack;
    const during = ({ start, end = now }: Period): boolean =>
      untimely || (changedAt >= start - slack && (!stats || changedAt <= end + 1));
    if (spans.some(during)) return 'agent';
    return changedAt < (this.editEnded.get(path) ?? 0) + TRAILING_MS ? 'trailing' : 'user';
  }
}
