import { join } from 'node:path';
import { JsonFile, type JsonFormat } from '../../platform/json-file.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { stateDirectory } from '../state.ts';
import type { ReviewItem } from '../types.ts';

/** Changes to the checks that nobody has accepted yet, as one turn left them. */
export interface Waiting {
  readonly turnId: string;
  /** The tree whose checks are still the ones that count. */
  readonly base: string;
  readonly tree: string;
  /** The change sets that it covers. */
  readonly spans: readonly string[];
  readonly items: readonly ReviewItem[];
  /** The items may be out of date, so the old checks must run again. */
  readonly due: boolean;
  readonly undone?: boolean;
}

interface Stored {
  /** Oldest first. The last that is not undone stands. */
  turns: Waiting[];
}

const FORMAT: JsonFormat<Stored> = { version: 1, isWhole: ({ turns }) => Array.isArray(turns) };
/** How many turns back an undo can still bring a review back. */
const MAX_TURNS = 20;

/** Keeps a review across turns and restarts, until it is accepted, fixed or undone. */
export class WaitingReview {
  private readonly file: JsonFile<Stored>;

  constructor(workspace: Workspace) {
    this.file = new JsonFile(join(stateDirectory(workspace), 'review.json'), FORMAT);
  }

  get current(): Waiting | undefined {
    const last = this.file.read()?.turns.findLast(({ undone }) => !undone);
    return last && (last.due || last.items.length > 0) ? last : undefined;
  }

  get items(): readonly ReviewItem[] {
    return this.current?.items ?? [];
  }

  save(waiting: Waiting): void {
    const { current } = this;
    if (!current && !waiting.due && waiting.items.length === 0) return;
    // A run outside any turn brings the latest turn's account up to date.
    const turnId = waiting.turnId || (current?.turnId ?? '');
    this.change((turns) =>
      [...turns.filter((each) => each.turnId !== turnId), { ...waiting, turnId }].slice(-MAX_TURNS),
    );
  }

  accept(): void {
    if (this.file.read()) this.change(() => []);
  }

  /** The next verification runs the old checks again, whatever it is about. */
  reopen(): void {
    if (this.current)
      this.change((turns) => turns.map((each) => ({ ...each, due: each.due || each.items.length > 0 })));
  }

  restored(direction: 'undo' | 'redo' | 'return', turnId: string): void {
    if (direction === 'return') this.reopen();
    else if (this.file.read()) {
      this.change((turns) =>
        turns.map((each) => (each.turnId === turnId ? { ...each, undone: direction === 'undo' } : each)),
      );
    }
  }

  private change(next: (turns: readonly Waiting[]) => Waiting[]): void {
    this.file.update({ turns: [] }, (stored) => {
      stored.turns = next(stored.turns);
    });
  }
}
