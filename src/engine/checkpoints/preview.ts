import { type RestoreStep, worthShowing } from './restore-plan.ts';
import { nameOf } from './reversal.ts';
import { planReversal, type RestoreChoices, type RestoreRequest } from './reversal-plan.ts';
import type { CheckpointStore } from './store.ts';
import type { TurnRecord } from './turns.ts';

export type Direction = 'undo' | 'redo';

export type PreviewStep = Pick<RestoreStep, 'path' | 'action' | 'author' | 'uncertain' | 'note'>;

export interface Preview extends RestoreRequest {
  readonly title: string;
  readonly steps: readonly PreviewStep[];
  /** What the user should know before they confirm, such as what is not covered. */
  readonly warnings: readonly string[];
  /** Why it cannot be carried out now. */
  readonly refusal?: string;
}

const TITLES = { undo: 'Undo', redo: 'Redo', return: 'Go back to' };

/** The entries that an undo or a redo could take, the next one first. `timeline` is newest first. */
export function candidatesFor(direction: Direction, timeline: readonly TurnRecord[]): TurnRecord[] {
  return direction === 'undo'
    ? timeline.filter(({ undoable, undoneAt }) => undoable && !undoneAt)
    : timeline
        .filter(({ undoSteps, undoData }) => undoSteps?.length || undoData?.length)
        .sort((a, b) => (b.undoneAt ?? 0) - (a.undoneAt ?? 0));
}

/** What a request would do, unless there is a `refusal`. Writes nothing in the project. */
export async function previewOf(
  store: CheckpointStore,
  request: RestoreRequest,
  choices?: RestoreChoices,
  refusal?: string,
): Promise<Preview> {
  const title = `${TITLES[request.direction]} ${nameOf(request)}`;
  if (refusal) return { ...request, title, steps: [], warnings: [], refusal };
  const { steps, warnings, refusal: obstacle } = await planReversal(store, request, choices);
  const shown = worthShowing(steps).map(({ path, action, author, uncertain, note }) => ({
    path,
    action,
    author,
    uncertain,
    note,
  }));
  return { ...request, title, steps: shown, warnings, refusal: obstacle };
}
