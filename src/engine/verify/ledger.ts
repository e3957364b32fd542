import { join } from 'node:path';
import { readHeadRef } from '../platform/head.ts';
import type { JsonFormat } from '../platform/json-file.ts';
import { JsonFile } from '../platform/json-file.ts';
import type { Workspace } from '../platform/workspace.ts';
import type { Base } from './baseline.ts';
import { isBlank, pair, without } from './compare.ts';
import { stateDirectory } from './state.ts';
import type { Trees } from './trees.ts';
import type { Failure, Verdict } from './types.ts';

/** Changes that are judged together: a turn's, with those of turns before it that were never checked. */
export interface ChangeSet {
  readonly id: string;
  /** The latest of its turns. */
  readonly turnId: string;
  /** The tree that it started from, with the user's own changes since. */
  readonly base: string;
  readonly tree: string;
}

/** A failure that a turn introduced. */
export interface TrackedFailure {
  failure: Failure;
  /** The tree in which it was first seen. */
  readonly tree: string;
  /** Its line in that tree. */
  readonly line?: number;
  readonly span: Pick<ChangeSet, 'id' | 'turnId' | 'base'>;
  /** The branch that it was seen on. What makes it go away on another is no fix. */
  readonly head?: string;
  /**
   * `open`: outstanding. `hidden`: out of sight, behind a crash, a changed check or an undo, and not old should it
   * show again. `gone` and `accepted` are kept for an undo, and for the rest of their span.
   */
  state: 'open' | 'hidden' | 'gone' | 'accepted';
  /** The turn that fixed it, or after `RETURN` the revert or the return to a checkpoint that may have. */
  fixedIn?: string;
  /** The tree that fixed it, until its lesson has been written. */
  unlearned?: string;
  /** It makes no lesson. */
  silent?: boolean;
}

/** `due` when its check was cut short, so that the next turn must make it even if that changes nothing. */
type Unchecked = ChangeSet & { readonly due: boolean };

interface Stored {
  /** Oldest first. */
  sightings: TrackedFailure[];
  unchecked?: Unchecked;
  /** Those of other Reckoners in this tree, each of which takes that place when it is free. */
  waiting?: Unchecked[];
}

const FORMAT: JsonFormat<Stored> = { version: 1, isWhole: ({ sightings }) => Array.isArray(sightings) };

const RETURN = 'return ';
const MAX_CLOSED = 200;
const MAX_PENDING = 10;
/** Each may cost a run of the checks. */
const MAX_EARLIER_BASES = 3;

const failuresOf = (sightings: readonly TrackedFailure[]): Failure[] => sightings.map(({ failure }) => failure);
const isUnfixed = ({ state }: TrackedFailure): boolean => state === 'open' || state === 'hidden';

const pendingOf = ({ waiting = [], unchecked }: Stored): Unchecked[] => (unchecked ? [...waiting, unchecked] : waiting);

function setPending(stored: Stored, pending: Unchecked[]): void {
  stored.unchecked = pending.at(-1);
  stored.waiting = pending.length > 1 ? pending.slice(-MAX_PENDING, -1) : undefined;
}

function dropPending(stored: Stored, id: string | undefined): void {
  setPending(
    stored,
    pendingOf(stored).filter((each) => each.id !== id),
  );
}

/** Keeps account of failures across turns and restarts: they are outstanding until fixed, accepted or undone. */
export class Ledger {
  private readonly file: JsonFile<Stored>;

  constructor(private readonly workspace: Workspace) {
    this.file = new JsonFile(join(stateDirectory(workspace), 'ledger.json'), FORMAT);
  }

  private get stored(): Stored {
    return this.file.read() ?? { sightings: [] };
  }

  get sightings(): readonly TrackedFailure[] {
    return this.stored.sightings;
  }

  get open(): TrackedFailure[] {
    return this.stored.sightings.filter(({ state }) => state === 'open');
  }

  /** The failures that are never old, whether in sight or not. */
  get unfixed(): Failure[] {
    return failuresOf(this.stored.sightings.filter(isUnfixed));
  }

  /** The latest changes that have had no verdict. */
  get unchecked(): Unchecked | undefined {
    return this.stored.unchecked;
  }

  /** `replaces` is the id of earlier changes that these stand in for. */
  setUnchecked(unchecked: Unchecked, replaces?: string): void {
    this.file.update({ sightings: [] }, (stored) => {
      const others = pendingOf(stored).filter(({ id }) => id !== unchecked.id && id !== replaces);
      setPending(stored, [...others, unchecked]);
    });
  }

  /** These changes need no verdict. */
  dropUnchecked(id: string | undefined): void {
    if (this.unchecked) this.file.update({ sightings: [] }, (stored) => dropPending(stored, id));
  }

  /** The span's own base, then those of the earlier spans that still owe a failure. */
  bases(span: ChangeSet, start: string): [Base, ...Base[]] {
    const earlier = this.stored.sightings.filter((each) => isUnfixed(each) && each.span.id !== span.id);
    const firsts = earlier.filter((each, at) => each.span.id !== earlier[at - 1]?.span.id).slice(0, MAX_EARLIER_BASES);
    const older = firsts.map((first) => ({
      tree: first.span.base,
      start: first.span.id,
      outstanding: failuresOf(earlier.slice(0, earlier.indexOf(first))),
    }));
    return [{ tree: span.base, start, outstanding: failuresOf(earlier) }, ...older];
  }

  acceptedIn(span: ChangeSet): Failure[] {
    return failuresOf(this.stored.sightings.filter((each) => each.state === 'accepted' && each.span.id === span.id));
  }

  /** Brings the account up to a verdict. Returns what has been fixed, now or before, and is owed a lesson. */
  settle({ tree, introduced, results, review = [] }: Verdict, span: ChangeSet): TrackedFailure[] {
    const head = readHeadRef(this.workspace.project.gitDir);
    // What goes away while the checks are bent has not been fixed.
    const bent = review.length > 0 || introduced.some((failure) => failure.weakened);
    const finished = new Set(results.map(({ check }) => check.name));
    const cutShort = new Set(
      results
        .filter(
          ({ ran, finished, failures }) => finished === false || failures.some((each) => isBlank(each) || ran === 0),
        )
        .map(({ check }) => check.name),
    );
    this.file.update({ sightings: [] }, (stored) => {
      const unfixed = stored.sightings.filter(isUnfixed);
      const still = new Map([...pair(introduced, failuresOf(unfixed))].map(([now, before]) => [before, now]));
      const fresh = without(introduced, failuresOf(unfixed));
      for (const sighting of unfixed) {
        const now = still.get(sighting.failure);
        const { check, weakened } = sighting.failure;
        if (now) Object.assign(sighting, { state: 'open', failure: now });
        else if (!weakened && (bent || cutShort.has(check))) sighting.state = 'hidden';
        else {
          const earned = !sighting.silent && finished.has(check) && sighting.head === head && sighting.tree !== tree;
          const returned = sighting.fixedIn?.startsWith(RETURN) ? sighting.fixedIn : undefined;
          const fixedIn = (sighting.silent ? undefined : span.turnId) || returned;
          Object.assign(sighting, { state: 'gone', fixedIn });
          // Taking a change back is no fix to learn from.
          sighting.unlearned = earned && !fixedIn?.startsWith(RETURN) ? tree : undefined;
        }
      }
      const { id, turnId, base } = span;
      const closed = new Set(stored.sightings.filter((each) => !isUnfixed(each)).slice(-MAX_CLOSED));
      stored.sightings = [
        ...stored.sightings.filter((each) => isUnfixed(each) || closed.has(each)),
        ...fresh.map(
          (failure): TrackedFailure => ({
            failure,
            tree,
            line: failure.line,
            span: { id, turnId, base },
            head,
            state: 'open',
          }),
        ),
      ];
      dropPending(stored, id);
    });
    return this.stored.sightings.filter(({ state, unlearned }) => state === 'gone' && unlearned);
  }

  /** The lessons of these fixes are on disk. Until then they outlast a kill or a failed write. */
  learned(fixed: readonly TrackedFailure[]): void {
    const trees = new Set(fixed.map(({ unlearned }) => unlearned));
    if (trees.size > 0) this.revise(({ unlearned }) => trees.has(unlearned) && { unlearned: undefined });
  }

  /** Changes each sighting for which `change` returns something. */
  revise(change: (sighting: TrackedFailure) => Partial<TrackedFailure> | undefined | false): void {
    if (this.stored.sightings.length === 0) return;
    this.file.update({ sightings: [] }, ({ sightings }) => {
      for (const sighting of sightings) Object.assign(sighting, change(sighting));
    });
  }

  /** The open failures make no lesson when they are fixed. */
  silenceOpen(): void {
    this.revise(({ state }) => state === 'open' && { silent: true });
  }

  accept(): void {
    this.revise((sighting) => isUnfixed(sighting) && { state: 'accepted' });
  }

  /** An undo takes away the failures that its turn brought, and brings back those that it fixed; a redo the reverse. */
  restored(direction: 'undo' | 'redo' | 'return', turnId: string, paths: readonly string[], entryId = ''): void {
    const { unchecked } = this;
    if (unchecked?.turnId === turnId) this.setUnchecked({ ...unchecked, due: direction === 'redo' });
    const [away, back] = [{ state: 'hidden', silent: true } as const, { state: 'open' } as const];
    this.revise(({ state, span, fixedIn, failure: { file } }) => {
      const [brought, fixed] = [span.turnId === turnId, fixedIn === turnId || fixedIn === RETURN + turnId];
      if (state === 'accepted') return undefined;
      if (direction === 'return' && state === 'open') {
        return { fixedIn: RETURN + entryId, ...((!file || paths.includes(file) || brought) && away) };
      }
      // Of several returns in a row any may have taken it away, so it is not old should it show again.
      if (state === 'gone' && fixedIn?.startsWith(RETURN) && (direction === 'return' || !(fixed || brought)))
        return away;
      if (direction === 'return') return undefined;
      return brought !== fixed && (brought === (direction === 'undo') ? away : back);
    });
  }
}

/** Moves a span on to `tree`. What changed meanwhile is the user's, so it joins the base, unless the span changed that file too. */
export async function follow(trees: Trees, span: ChangeSet, tree: string): Promise<ChangeSet> {
  if (span.tree === tree) return span;
  const [own, later] = await Promise.all([trees.changes(span.base, span.tree), trees.changes(span.tree, tree)]);
  const touched = new Set(own.map(({ path }) => path));
  const users = later.filter(({ path }) => !touched.has(path));
  return { ...span, tree, base: await trees.overlay(span.base, users) };
}
