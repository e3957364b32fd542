import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { messageOf, SetupError } from '../platform/errors.ts';
import type { Emit } from '../platform/notices.ts';
import { redact } from '../platform/redact.ts';
import { clip, oneLine } from '../platform/text.ts';
import type { Workspace } from '../platform/workspace.ts';
import { describeUnlistedTurns } from './data/closed-folders.ts';
import { coverDeletion, coverWrite, type TurnWriting } from './data/cover.ts';
import { readPosition } from './git/position.ts';
import { beginAfterCommand, beginLate, type EndedCommand } from './late-start.ts';
import { News } from './news.ts';
import { findOwnStore, otherOwners } from './owners.ts';
import { listPaths } from './paths.ts';
import { candidatesFor, type Direction, type Preview, previewOf } from './preview.ts';
import type { Reach } from './reach.ts';
import { type Beginning, type Recorded, Recording } from './recording.ts';
import { recoverRestore, recoverTurns } from './recovery.ts';
import { dropUnusedStores, enforceRetention } from './retention.ts';
import { nameOf, type RestoreChoices, type RestoreOutcome, type RestoreRequest, reverse } from './reversal.ts';
import { CheckpointStore, type Snapshot } from './store.ts';
import { noteMissedTurn, readTurns, saveTurn, type TurnRecord } from './turns.ts';

export type HistoryEvent = {
  readonly type: 'restored';
  readonly direction: RestoreRequest['direction'];
  readonly turnId: string;
  /** For a return, the entry that it became. */
  readonly entryId?: string;
  readonly paths: readonly string[];
};

const TOLD = { undo: 'undid the changes of', redo: 'brought back the changes of', return: 'put the files back to' };

/** How Claude Code words the prompt with which it wakes when a background command ends. */
const WAKING = /^\s*<task-notification>[\s\S]*?<tool-use-id>(.*?)<\/tool-use-id>[\s\S]*?<status>(\w+)</;

const MAX_COMMANDS = 500;

const labelOf = (text: string): string => clip(redact(oneLine(text)), 200);

/** A session's checkpoints: one before and after each turn, and the way back and forth between them. */
export class History {
  readonly store: CheckpointStore;
  /** False while checkpoints cannot be taken, so that nothing could be undone. */
  working = true;
  private readonly news: News;
  private readonly session: string;
  /** The last snapshot that was completed, or else the first while it is being taken. */
  private latest?: Promise<Snapshot>;
  private recording?: Recording;
  /** The agent's latest commands, by the id of their call. */
  private readonly commands = new Map<string, Omit<EndedCommand, 'succeeded'>>();
  private enters: number[] = [];
  private inherited?: Promise<void>;
  private chores?: Promise<void>;
  private restoring: Promise<unknown> = Promise.resolve();

  /** `inTurn` says whether this session is running a turn. `session` is its id, if it has one that outlasts the process. */
  constructor(
    workspace: Workspace,
    private readonly emit: Emit<HistoryEvent>,
    private readonly inTurn: () => boolean,
    session?: string,
  ) {
    this.store = new CheckpointStore(workspace);
    this.news = new News(this.store.shadow.dir);
    this.session = session ?? this.store.shadow.owner;
  }

  /** Takes a checkpoint ahead of a turn, whose own then has little left to do. */
  async prepare(): Promise<void> {
    await this.store.keepData(await this.snapshot());
    if (!this.chores) this.tidy(() => dropUnusedStores(this.store));
  }

  /** Takes over from the history that the project had under its old name, and so records a turn that it left open. */
  succeed(earlier: History): void {
    this.inherited = earlier.dispose().catch(() => {});
  }

  /** What was restored since the agent was last told. */
  takeNews(): string {
    return this.news.take().join('\n');
  }

  async dispose(): Promise<void> {
    await Promise.all([this.chores, this.restoring]);
    await this.store.dispose();
  }

  async snapshot(): Promise<Snapshot> {
    const next = this.recover().then(() => this.store.snapshot());
    this.latest ??= next;
    try {
      await next;
      this.latest = next;
      this.working = true;
    } catch {
      this.working = false;
      if (this.latest === next) this.latest = undefined;
    }
    return next;
  }

  /** Takes a turn's first checkpoint. An agent that is not `gated` may be writing already. */
  begin(id: string, prompt: string, gated: boolean): Recording {
    // Starting git blocks the thread for a moment, so a gated agent's prompt is answered first.
    const ready = this.restoring.then(() => (gated ? setImmediate() : undefined));
    const ended = this.endedCommand(prompt);
    const beginning = ready.then(async (): Promise<Beginning> => {
      if (this.latest && ended) return beginAfterCommand(this.store, this.latest, ended);
      return gated || !this.latest
        ? { snapshot: await this.snapshot() }
        : beginLate(this.store, this.latest, this.enters);
    });
    const position = ready.then(() => readPosition(this.store.workspace)).catch(() => ({}));
    const label = labelOf(ended ? `after ${ended.command}` : prompt);
    const recording = new Recording(this.store, { id, prompt: label, session: this.session }, beginning, position);
    this.recording = recording;
    recording.started
      .catch(
        (error) =>
          error instanceof SetupError || noteMissedTurn(findOwnStore(this.store.shadow), { id, time: recording.time }),
      )
      .catch(() => {});
    return recording;
  }

  /** The user pressed Enter at `time`, which may have sent a prompt. */
  entered(time: number): void {
    this.enters = [...this.enters.slice(-4), time];
  }

  /** The agent runs a command, which may go on after its turn. */
  commandStarted(id: string, command: string, reach?: Reach): void {
    this.commands.set(id, { command, reach, startedAt: Date.now() });
    for (const old of [...this.commands.keys()].slice(0, -MAX_COMMANDS)) this.commands.delete(old);
  }

  /**
   * Whether undo could bring back all that is at or beneath these real paths, if a command deleted it now. With `keep`,
   * data that has no copy is hard-linked into the store until `commandsEnded`.
   */
  async covers(paths: readonly string[], { keep = true } = {}): Promise<boolean> {
    try {
      if (this.recording && keep) return await this.recording.covers(paths);
      const now = await this.snapshot();
      return await coverDeletion(this.store, { start: now, now, since: Date.now(), others: new Set() }, paths);
    } catch {
      return false;
    } finally {
      if (!this.recording) this.commandsEnded();
    }
  }

  /**
   * Whether undo could bring back the files at these real paths, if a tool wrote them now. With `keep`, data that has no
   * copy is given one.
   */
  async coversWrite(paths: readonly string[], { keep = true } = {}): Promise<boolean> {
    const { store } = this;
    try {
      if (this.recording && keep) return await this.recording.coversWrite(paths);
      const turn: TurnWriting = {
        start: await this.snapshot(),
        since: Date.now(),
        isOthers: () => false,
        hasSave: () => false,
        keep: (_path, file) => store.vault.hasRoomFor(file),
      };
      return await coverWrite(store, turn, paths);
    } catch {
      return false;
    }
  }

  /** No command is running or about to. */
  commandsEnded(): void {
    this.store.vault.settleLinks();
  }

  /** Checkpoints the turn as it now stands, and makes it undoable if it changed anything. */
  async record(recording: Recording, hooked: boolean): Promise<Recorded> {
    const recorded = await recording.record(hooked);
    this.latest = Promise.resolve(recorded.after);
    for (const message of recorded.lost) this.emit({ type: 'notice', level: 'warning', message });
    return recorded;
  }

  /**
   * Lets others restore again, and clears old checkpoints away if the turn added one. A turn whose last round could not
   * be recorded is left for the next recovery.
   */
  end(last: Recorded | undefined): void {
    const unrecorded = this.recording?.unrecorded;
    this.recording = undefined;
    this.store.vault.letGo();
    if (unrecorded) this.store.abandonTurn();
    else this.store.announce(undefined);
    if (last?.turn.files && !unrecorded) this.tidy(() => enforceRetention(this.store));
  }

  /** Takes a checkpoint that the user can go back to. */
  async mark(label: string): Promise<TurnRecord> {
    const [before, git] = await Promise.all([this.snapshot(), readPosition(this.store.workspace)]);
    await this.store.keepData(before);
    const entry = { id: randomUUID(), time: Date.now(), prompt: labelOf(label) || 'checkpoint', before, after: before };
    const record: TurnRecord = { ...entry, git, kind: 'manual', files: 0, undoable: false };
    await saveTurn(this.store.shadow.dir, record);
    return record;
  }

  /** Every entry, newest first. */
  timeline(): TurnRecord[] {
    return readTurns(this.store.shadow.dir).reverse();
  }

  /** What a turn changed, or all that has changed since a checkpoint that the user took. */
  async diff(turn: TurnRecord): Promise<string> {
    const after = turn.kind === 'manual' ? await this.snapshot() : turn.after;
    return this.store.diff(turn.before.tree, after.tree);
  }

  /** Finishes what a process that died left half done. Returns what the user was told, if a restore was finished. */
  async recover(): Promise<string | undefined> {
    await this.inherited;
    const message = await recoverRestore(this.store);
    if (message) this.emit({ type: 'notice', level: 'warning', message });
    await recoverTurns(this.store);
    return message;
  }

  /** The next undo or redo, if there is one. Beside another cockpit, our own turns come first. */
  next(direction: Direction): RestoreRequest | undefined {
    const running = new Set(otherOwners(this.store.shadow).map(({ turn }) => turn?.id));
    const candidates = candidatesFor(direction, this.timeline()).filter(({ id }) => !running.has(id));
    const ours =
      otherOwners(this.store.shadow).length > 0 &&
      candidates.some(({ session }) => session === this.session) &&
      candidates.find(({ session, kind }) => session === this.session || kind === 'restore');
    const turn = ours || candidates[0];
    return turn && { direction, turn };
  }

  /** What to say when `next` has nothing. */
  async describeNothing(direction: Direction): Promise<string> {
    const unlisted = direction === 'undo' ? await describeUnlistedTurns(this.store) : [];
    return [`Nothing to ${direction}.`, ...unlisted].join(' ');
  }

  /** Writes nothing in the project. */
  async describe(request: RestoreRequest, choices?: RestoreChoices): Promise<Preview> {
    return previewOf(this.store, request, choices, this.refusal(request));
  }

  /** Carries out a preview, or refuses before anything is written. */
  apply(
    request: RestoreRequest,
    leaveOut: readonly string[] = [],
    { force = false, skip = false } = {},
  ): Promise<RestoreOutcome> {
    const refusal = this.refusal(request);
    if (refusal) return Promise.resolve({ done: false, message: `Nothing was changed: ${refusal}` });
    const outcome = this.restoring.then(() => this.carryOut(request, { leaveOut, force, skip }));
    this.restoring = outcome.catch(() => {});
    return outcome;
  }

  private async carryOut(request: RestoreRequest, choices: RestoreChoices): Promise<RestoreOutcome> {
    await this.recover();
    const outcome = await reverse(this.store, request, choices);
    const { direction, turn } = request;
    const { paths } = outcome;
    if (!paths) return outcome;
    const deed = request.reverts ? `reviewed and reverted ${turn.prompt}` : `${TOLD[direction]} ${nameOf(request)}`;
    this.news.add(`The user ${deed}. Read these again before you rely on them: ${listPaths(paths, 20)}.`);
    // The files are restored whether or not they can be checkpointed again.
    if (this.latest) await this.snapshot().catch(() => {});
    this.emit({ type: 'restored', direction, turnId: turn.id, entryId: outcome.entryId, paths });
    return outcome;
  }

  /** A restore under a working agent would race with its edits. Only a turn of another session can be taken back then. */
  refusal(request?: RestoreRequest): string | undefined {
    if (this.inTurn()) return 'a turn is running. Let it end, or stop it with Esc.';
    const busy = otherOwners(this.store.shadow).find(
      ({ turn }) => turn && (!request || request.direction === 'return' || request.turn.session === turn.session),
    );
    return busy && `another Reckoner (process ${busy.pid}) is running a turn in this project. Let it end first.`;
  }

  private endedCommand(prompt: string): EndedCommand | undefined {
    const [, id = '', status] = WAKING.exec(prompt) ?? [];
    const started = this.commands.get(id);
    return started && { ...started, succeeded: status === 'completed' };
  }

  /** Housekeeping, which nothing waits for but the exit. */
  private tidy(work: () => Promise<string | undefined>): void {
    this.chores = Promise.resolve(this.chores)
      .then(work)
      .catch((error) => `Old checkpoints could not be cleared away: ${messageOf(error)}`)
      .then((message) => {
        if (message) this.emit({ type: 'notice', level: 'warning', message });
      });
  }
}
