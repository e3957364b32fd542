import type { History } from '../checkpoints/history.ts';
import type { Direction, Preview } from '../checkpoints/preview.ts';
import type { RestoreOutcome } from '../checkpoints/reversal.ts';
import type { RestoreChoices, RestoreRequest } from '../checkpoints/reversal-plan.ts';
import type { CheckpointStore } from '../checkpoints/store.ts';
import type { TurnRecord } from '../checkpoints/turns.ts';
import type { Verdict } from '../verify/types.ts';
import { isGreen } from '../verify/verdict.ts';
import type { Places } from './places.ts';

/** A session's checkpoints, undo and redo, in whichever work tree its agent is. */
export class SessionHistory {
  constructor(
    private readonly places: Places,
    private readonly onRestored: () => void,
  ) {}

  /** False while checkpoints cannot be taken. */
  get undoable(): boolean {
    return this.history.working;
  }

  /** Every entry, newest first. */
  timeline(): TurnRecord[] {
    return this.history.timeline();
  }

  /** Takes a checkpoint that the user can go back to. */
  mark(label: string): Promise<TurnRecord> {
    return this.history.mark(label);
  }

  /** What a turn changed, or all that has changed since a checkpoint that the user took. */
  diff(turn: TurnRecord): Promise<string> {
    return this.history.diff(turn);
  }

  /** Finishes a restore that was cut short. Returns what the user was told, if there was one. */
  recover(): Promise<string | undefined> {
    return this.history.recover();
  }

  /** Why no files can be restored now, if that is so. */
  refusal(request?: RestoreRequest): string | undefined {
    return this.history.refusal(request);
  }

  /** Whether undo could bring back what is at these real paths, if a command deleted it now. */
  covers(paths: readonly string[]): Promise<boolean> {
    return this.history.covers(paths, { keep: false });
  }

  /** The same, if a tool wrote these files now. */
  coversWrite(paths: readonly string[]): Promise<boolean> {
    return this.history.coversWrite(paths, { keep: false });
  }

  /** The next undo or redo, if there is one. */
  nextRestore(direction: Direction): RestoreRequest | undefined {
    return this.history.next(direction);
  }

  /** What to tell the user when there is no next undo or redo. */
  nothingToRestore(direction: Direction): Promise<string> {
    return this.history.describeNothing(direction);
  }

  /** What a restore would do. It writes nothing in the project. */
  previewRestore(request: RestoreRequest, choices?: RestoreChoices): Promise<Preview> {
    return this.history.describe(request, choices);
  }

  /** Carries a restore out, or refuses before anything is written. */
  async restore(request: RestoreRequest, { leaveOut, ...how }: RestoreChoices = {}): Promise<RestoreOutcome> {
    const outcome = await this.history.apply(request, leaveOut, how);
    this.onRestored();
    return outcome;
  }

  /** The store of checkpoints, to read from. Only `restore` may write in the project. */
  get store(): CheckpointStore {
    return this.history.store;
  }

  /** Lends the checkpoint store to `make`, which builds a tree in it for `finishTask` to judge against. */
  buildTree(make: (store: CheckpointStore) => Promise<string>): Promise<string> {
    return make(this.history.store);
  }

  /** Whether an agent is at work in this project, under this session or any other. */
  get anyTurnRuns(): boolean {
    return this.refusal() !== undefined;
  }

  /** Files that the user has edited since a turn, and that pass, are a place for `undo --to green` to go back to. */
  async keepGreen(verdict: Verdict): Promise<void> {
    const [latest] = verdict.status === 'passed' && isGreen(verdict) && !this.anyTurnRuns ? this.timeline() : [];
    const isKept = [latest?.before.tree, latest?.after.tree].includes(verdict.tree);
    if (latest && verdict.tree && !isKept) await this.mark('passed the checks');
  }

  private get history(): History {
    this.places.followRename();
    return this.places.here.history;
  }
}
