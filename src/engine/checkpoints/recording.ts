import type { Head } from '../platform/head.ts';
import { describeMove, readHead } from '../platform/head.ts';
import { type Change, changeOf, isDirectory, worthNaming } from './change.ts';
import { findGaps } from './gaps.ts';
import type { Author } from './restore-plan.ts';
import type { CheckpointStore } from './store.ts';
import type { OpenTurn } from './turns.ts';
import { dropTurn, type Snapshot, saveTurn, type TurnRecord } from './turns.ts';
import { Witness } from './witness.ts';

interface TurnChange extends Change {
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
  /** The turn's start, with the changes that were not the agent's. Only its tree is meaningful. */
  readonly base: Snapshot;
  /** Of files alone. */
  readonly changes: TurnChange[];
  readonly heads: { readonly before: Head; readonly after: Head };
  /** What it did that undo cannot reverse and the user has not been told. */
  readonly lost: readonly string[];
}

/** One turn, from its first checkpoint to its entry in the timeline. */
export class Recording {
  /** Resolves once the first checkpoint is safe, and other processes know of the turn. */
  readonly started: Promise<Snapshot>;
  private readonly time = Date.now();
  private readonly witness: Witness;
  private readonly told = new Set<string>();
  private saved = false;
  private sawTool = false;
  private missedTools = false;

  constructor(
    private readonly store: CheckpointStore,
    private readonly turn: Pick<OpenTurn, 'id' | 'prompt'>,
    before: Promise<Snapshot>,
    private readonly head: Promise<Head>,
  ) {
    this.witness = new Witness(store, before);
    this.started = before.then(async (snapshot) => {
      store.announce({ ...turn, time: this.time, before: snapshot });
      await head;
      return snapshot;
    });
  }

  /** `edits` holds the paths that it names, and is absent for a tool that cannot write. */
  toolStarted(id: string, edits?: readonly string[]): void {
    this.sawTool = true;
    if (edits) this.witness.toolStarted(id, edits);
  }

  toolEnded(id: string): void {
    this.witness.toolEnded(id);
  }

  /** Some tools of this turn go unreported, so a change outside the others says nothing of its author. */
  loseSight(): void {
    this.missedTools = true;
  }

  /** `hooked` says whether hooks are connected. If they reported every tool, any other change is someone else's. */
  async record(hooked: boolean): Promise<Recorded> {
    const watched = !this.missedTools && (this.sawTool || hooked);
    const { id, prompt } = this.turn;
    const before = await this.started;
    const { store, witness } = this;
    witness.roundEnded();
    const [after, head] = await Promise.all([watched ? witness.look() : store.snapshot(), readHead(store.workspace)]);
    const [all, first, last] = await Promise.all([
      store.compare(before, after),
      store.details(before),
      store.details(after),
    ]);
    const shares = watched ? await witness.shares(all) : undefined;
    const authors = new Map(shares?.map(({ bytePath, author }) => [bytePath, author]));

    const { lost, elsewhere, incidental } = findGaps(store, first, last, witness.edited);
    const heads = { before: await this.head, after: head };
    const move = describeMove(heads.before, heads.after);
    const deliberate = [...lost, ...elsewhere, ...(move ? [`${move}. Undo changes files only, never commits.`] : [])];
    const turn: TurnRecord = {
      id,
      kind: 'turn',
      time: this.time,
      prompt,
      before,
      after,
      files: worthNaming(all).length,
      undoable: deliberate.length > 0 || all.some(({ bytePath }) => authors.get(bytePath) !== 'user'),
      shares,
      edited: watched ? witness.editedInside : undefined,
      gaps: [...deliberate, ...incidental],
    };
    const worthSaving = turn.undoable || turn.files > 0;
    const files = all.filter((change) => !isDirectory(change));
    const mayRename = files.some((change) => !change.before) && files.some((change) => !change.after);
    const [tree, renames] = await Promise.all([
      store.overlay(before.tree, shares?.map(({ bytePath, base }) => changeOf(bytePath, undefined, base)) ?? []),
      mayRename ? store.renames(before.tree, after.tree) : undefined,
      worthSaving ? saveTurn(store.shadow.dir, turn) : this.saved && dropTurn(store.shadow.dir, turn),
    ]);
    this.saved = worthSaving;

    const changes = files.map((change) => ({
      ...change,
      author: authors.get(change.bytePath) ?? (watched ? ('agent' as const) : ('unknown' as const)),
      renamedFrom: renames?.get(change.path),
      ignored: first.ignored.has(change.bytePath) || last.ignored.has(change.bytePath),
    }));
    const untold = lost.filter((sentence) => this.told.size < this.told.add(sentence).size);
    return { turn, after, base: { ...before, tree }, changes, heads, lost: untold };
  }
}
