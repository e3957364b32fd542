import { randomUUID } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { messageOf } from '../platform/errors.ts';
import { readHead } from '../platform/head.ts';
import type { Emit } from '../platform/notices.ts';
import { redact } from '../platform/redact.ts';
import { clip, oneLine } from '../platform/text.ts';
import type { Workspace } from '../platform/workspace.ts';
import { snapshotOfStart } from './late-start.ts';
import { News } from './news.ts';
import { otherOwners } from './owners.ts';
import { listPaths } from './paths.ts';
import { candidatesFor, type Direction, type Preview, previewOf } from './preview.ts';
import { type Recorded, Recording } from './recording.ts';
import { recoverRestore, recoverTurns } from './recovery.ts';
import { dropUnusedStores, enforceRetention } from './retention.ts';
import { nameOf, type RestoreChoices, type RestoreOutcome, type RestoreRequest, reverse } from './reversal.ts';
import { CheckpointStore, type Snapshot } from './store.ts';
import { readTurns, saveTurn, type TurnRecord } from './turns.ts';

export type HistoryEvent = {
  readonly type: 'restored';
  readonly direction: RestoreRequest['direction'];
  readonly turnId: string;
  readonly paths: readonly string[];
};

const TOLD = { undo: 'undid the changes of', redo: 'brought back the changes of', return: 'put the files back to' };

const labelOf = (text: string): string => clip(redact(oneLine(text)), 200);

/** A session's checkpoints: one before and after each turn, and the way back and forth between them. */
export class History {
  readonly store: CheckpointStore;
  /** False while checkpoints cannot be taken, so that nothing could be undone. */
  working = true;
  private readonly news: News;
  private readonly own = new Set<string>();
  /** The last snapshot that was completed, or else the first while it is being taken. */
  private latest?: Promise<Snapshot>;
  private chores?: Promise<void>;
  private restoring: Promise<unknown> = Promise.resolve();

  /** `inTurn` says whether this session is running a turn. */
  constructor(
    workspace: Workspace,
    private readonly emit: Emit<HistoryEvent>,
    private readonly inTurn: () => boolean,
  ) {
    this.store = new CheckpointStore(workspace);
    this.news = new News(this.store.shadow.dir);
  }

  /** Takes a checkpoint ahead of a turn, whose own then has little left to do. */
  async prepare(): Promise<void> {
    await this.snapshot();
    if (!this.chores) this.tidy(() => dropUnusedStores(this.store));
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
    const before = ready.then(() =>
      gated || !this.latest ? this.snapshot() : snapshotOfStart(this.store, this.latest),
    );
    const head = ready.then(() => readHead(this.store.workspace)).catch(() => ({}));
    return new Recording(this.store, { id, prompt: labelOf(prompt) }, before, head);
  }

  /** Checkpoints the turn as it now stands, and makes it undoable if it changed anything. */
  async record(recording: Recording, hooked: boolean): Promise<Recorded> {
    const recorded = await recording.record(hooked);
    this.own.add(recorded.turn.id);
    this.latest = Promise.resolve(recorded.after);
    for (const message of recorded.lost) this.emit({ type: 'notice', level: 'warning', message });
    return recorded;
  }

  /** Lets others restore again, and clears old checkpoints away if the turn added one. */
  end(last: Recorded | undefined): void {
    this.store.announce(undefined);
    if (last?.turn.files) this.tidy(() => enforceRetention(this.store));
  }

  /** Takes a checkpoint that the user can go back to. */
  async mark(label: string): Promise<TurnRecord> {
    const before = await this.snapshot();
    const entry = { id: randomUUID(), time: Date.now(), prompt: labelOf(label) || 'checkpoint', before, after: before };
    const record: TurnRecord = { ...entry, kind: 'manual', files: 0, undoable: false };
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
    const message = await recoverRestore(this.store);
    if (message) this.emit({ type: 'notice', level: 'warning', message });
    await recoverTurns(this.store);
    return message;
  }

  /** The next undo or redo, if there is one. Beside another cockpit, our own turns come first. */
  next(direction: Direction): RestoreRequest | undefined {
    const candidates = candidatesFor(direction, this.timeline());
    const ours =
      otherOwners(this.store.shadow).length > 0 &&
      candidates.find(({ id, kind }) => this.own.has(id) || kind === 'restore');
    const turn = ours || candidates[0];
    return turn && { direction, turn };
  }

  /** Writes nothing in the project. */
  async describe(request: RestoreRequest, choices?: RestoreChoices): Promise<Preview> {
    return previewOf(this.store, request, choices, this.refusal());
  }

  /** Carries out a preview, or refuses before anything is written. */
  apply(request: RestoreRequest, leaveOut: readonly string[] = [], { force = false } = {}): Promise<RestoreOutcome> {
    const refusal = this.refusal();
    if (refusal) return Promise.resolve({ done: false, message: `Nothing was changed: ${refusal}` });
    const outcome = this.restoring.then(() => this.carryOut(request, { leaveOut, force }));
    this.restoring = outcome.catch(() => {});
    return outcome;
  }

  private async carryOut(request: RestoreRequest, choices: RestoreChoices): Promise<RestoreOutcome> {
    await this.recover();
    const outcome = await reverse(this.store, request, choices);
    const { direction, turn } = request;
    const { paths } = outcome;
    if (!paths) return outcome;
    this.news.add(
      `The user ${TOLD[direction]} ${nameOf(request)}. Read these again before you rely on them: ${listPaths(paths, 20)}.`,
    );
    // The files are restored whether or not they can be checkpointed again.
    if (this.latest) await this.snapshot().catch(() => {});
    this.emit({ type: 'restored', direction, turnId: turn.id, paths });
    return outcome;
  }

  /** A restore under a working agent would race with its edits, and be recorded as part of its turn. */
  refusal(): string | undefined {
    if (this.inTurn()) return 'a turn is running. Let it end, or stop it with Esc.';
    const busy = otherOwners(this.store.shadow).find(({ turn }) => turn);
    return busy && `another Reckoner (process ${busy.pid}) is running a turn in this project. Let it end first.`;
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
