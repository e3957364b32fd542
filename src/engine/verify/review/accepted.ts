import { join } from 'node:path';
import { JsonFile, type JsonFormat } from '../../platform/json-file.ts';
import type { Workspace } from '../../platform/workspace.ts';
import { stateDirectory } from '../state.ts';
import type { ReviewItem, Verdict } from '../types.ts';

interface Stored {
  /** The summaries of the changes to the checks that a person has accepted, oldest first. */
  accepted: string[];
  /** What a landing found on the merged tree, and nobody has accepted yet. */
  asked: readonly ReviewItem[];
}

export const ACCEPTED_FILE = 'accepted.json';

const FORMAT: JsonFormat<Stored> = {
  version: 1,
  isWhole: ({ accepted, asked }) => [accepted, asked].every(Array.isArray),
};
const MAX_ACCEPTED = 1000;

/** A landing judges all of a worktree's work against the base again. What a person has accepted stays accepted then. */
export class AcceptedReview {
  private readonly file: JsonFile<Stored>;

  constructor(workspace: Workspace) {
    this.file = new JsonFile(join(stateDirectory(workspace), ACCEPTED_FILE), FORMAT);
  }

  get asked(): readonly ReviewItem[] {
    return this.file.read()?.asked ?? [];
  }

  accept(items: readonly ReviewItem[]): void {
    if (items.length === 0) return;
    this.change((stored) => {
      stored.accepted = [...new Set([...stored.accepted, ...items.map(({ summary }) => summary)])].slice(-MAX_ACCEPTED);
      stored.asked = [];
    });
  }

  /** The files have changed, so what a landing found may no longer hold. */
  withdraw(): void {
    if (this.asked.length > 0) this.change((stored) => Object.assign(stored, { asked: [] }));
  }

  /** A landing's verdict without what has been accepted. The rest is put to the user. */
  settle(verdict: Verdict): Verdict {
    this.withdraw();
    if (verdict.status !== 'review') return verdict;
    const accepted = new Set(this.file.read()?.accepted);
    const review = (verdict.review ?? []).filter(({ summary }) => !accepted.has(summary));
    if (review.length === 0) return { ...verdict, status: 'passed', review: undefined, note: 'accepted after review' };
    this.change((stored) => Object.assign(stored, { asked: review }));
    return { ...verdict, review };
  }

  private change(edit: (stored: Stored) => void): void {
    this.file.update({ accepted: [], asked: [] }, edit);
  }
}
