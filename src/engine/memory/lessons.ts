import { join } from 'node:path';
import type { HistoryEvent } from '../checkpoints/history.ts';
import type { CheckpointStore } from '../checkpoints/store.ts';
import { readTurns } from '../checkpoints/turns.ts';
import { redact } from '../platform/redact.ts';
import { clip } from '../platform/text.ts';
import { Secrets } from '../policy/secrets.ts';
import { describeFailure } from '../verify/describe.ts';
import type { TrackedFailure } from '../verify/ledger.ts';
import type { Failure } from '../verify/types.ts';
import type { Entry } from './entry.ts';
import { excerpt, fingerprintOf, smallDiff } from './evidence.ts';
import { logMetric } from './metrics.ts';
import type { MemoryStore } from './store.ts';

/** One slip can raise hundreds of errors; the first few kinds say what it was. */
const MAX_LESSONS = 5;
const MAX_NAMED_FILES = 3;
const MAX_DIFFED_FILES = 200;

/** A mistake that is being made, from the check that first shows it until its fix is recorded. */
interface Occurrence {
  readonly prompt: string;
  /** The number of the verdict that first showed it. */
  readonly since: number;
  counted: boolean;
}

/** Turns failures and undone turns into entries of mistakes.md. */
export class Lessons {
  /** The latest prompt, which a new mistake is traced to. */
  prompt = '';
  private verdicts = 0;
  private failing: readonly { readonly fingerprint: string; readonly file?: string }[] = [];
  private readonly occurrences = new Map<string, Occurrence>();
  /** Failures that gave way to another in their file. What swapped them is no fix, so they wait for the real one. */
  private swapped: TrackedFailure[] = [];

  constructor(
    private readonly store: MemoryStore,
    private readonly checkpoints: CheckpointStore,
    private readonly onLesson: (entry: Entry) => void,
  ) {}

  /** The failures that stood are accepted or undone, so whatever follows is no fix of them. */
  forgetFailures(): void {
    this.failing = [];
    this.swapped = [];
  }

  /** A mistake counts once, however many files it is in and however many rounds it takes to fix. */
  async record(sightings: readonly TrackedFailure[], fixedTree?: string): Promise<void> {
    const kinds = new Map<string, [TrackedFailure, ...TrackedFailure[]]>();
    const newest = new Map<string | undefined, number>();
    for (const { file, fingerprint } of this.failing) {
      newest.set(file, Math.max(newest.get(file) ?? 0, this.occurrenceOf(fingerprint).since));
    }
    for (const sighting of fixedTree ? [...this.swapped.splice(0), ...sightings] : sightings) {
      const fingerprint = fingerprintOf(sighting.failure);
      const waits = fixedTree && (newest.get(sighting.failure.file) ?? 0) > this.occurrenceOf(fingerprint).since;
      if (waits) this.swapped.push(sighting);
      else if (!kinds.get(fingerprint)?.push(sighting)) kinds.set(fingerprint, [sighting]);
    }
    for (const [fingerprint, alike] of [...kinds].slice(0, MAX_LESSONS)) {
      const [{ failure, tree, unlearned }] = alike;
      const occurrence = this.occurrenceOf(fingerprint);
      // A lesson is worth having even if the checkpoints that show its fix are gone.
      const fix = fixedTree ? await this.fixOf(failure, tree, unlearned ?? fixedTree).catch(() => {}) : undefined;
      // A failing test names the test's file. The lesson is about the code that had to change, too.
      const mended = failure.kind === 'test' || !failure.file ? (fix?.files ?? []) : [];
      const entry = await this.store.add({
        category: 'mistakes',
        source: 'auto-verify',
        fingerprint,
        summary: excerpt(describeFailure(failure), 400),
        trigger: excerpt(occurrence.prompt, 200),
        symptom: failure.detail && clip(redact(failure.detail), 400),
        files: [...alike.flatMap((each) => each.failure.file ?? []), ...mended],
        fix: fix?.text || undefined,
        resolved: fixedTree !== undefined,
        counted: occurrence.counted,
      });
      if (!occurrence.counted) this.count(entry);
      occurrence.counted = true;
      this.onLesson(entry);
    }
  }

  /** An undo says that a turn was not what the user wanted. A redo takes that back. */
  async restored({ direction, turnId, paths }: HistoryEvent): Promise<void> {
    const fingerprint = `undo|${turnId}`;
    const turn = readTurns(this.checkpoints.shadow.dir).find(({ id, kind }) => id === turnId && kind === 'turn');
    if (direction === 'redo') {
      if (turn) logMetric(this.store, { type: 'redo', payload: { files: paths.length } });
      const entry = this.store.entries().find((each) => each.fingerprint === fingerprint);
      return entry && this.store.remove(entry);
    }
    if (!turn || direction !== 'undo') return;
    const named = paths.slice(0, MAX_NAMED_FILES).join(', ') + (paths.length > MAX_NAMED_FILES ? ' and more' : '');
    const diff = await this.quotableDiff(turn.before.tree, turn.after.tree, paths.slice(0, MAX_NAMED_FILES));
    const summary = excerpt(
      `The user undid a change to ${named}${turn.prompt ? `, made for "${turn.prompt}"` : ''}`,
      400,
    );
    await this.store.add({
      category: 'mistakes',
      source: 'undo',
      fingerprint,
      summary,
      symptom: smallDiff(diff).text,
      files: paths,
    });
    logMetric(this.store, { type: 'undo', payload: { files: paths.length } });
  }

  /** Notes the new failures of a verdict. Call it before `record`. */
  saw(introduced: readonly Failure[]): void {
    const live = new Set([
      ...this.failing.map((each) => each.fingerprint),
      ...this.swapped.map((each) => fingerprintOf(each.failure)),
    ]);
    for (const fingerprint of this.occurrences.keys()) if (!live.has(fingerprint)) this.occurrences.delete(fingerprint);
    this.verdicts++;
    this.failing = introduced.map((failure) => ({ fingerprint: fingerprintOf(failure), file: failure.file }));
    for (const { fingerprint } of this.failing) this.occurrenceOf(fingerprint);
  }

  private occurrenceOf(fingerprint: string): Occurrence {
    const occurrence = this.occurrences.get(fingerprint) ?? {
      prompt: this.prompt,
      since: this.verdicts,
      counted: false,
    };
    this.occurrences.set(fingerprint, occurrence);
    return occurrence;
  }

  private count({ id, repeatCount }: Entry): void {
    logMetric(this.store, { type: 'lesson', payload: { id, repeatCount } });
  }

  private async fixOf(failure: Failure, from: string, to: string): Promise<ReturnType<typeof smallDiff>> {
    const inItsFile = failure.file && failure.kind !== 'test' && (await this.quotableDiff(from, to, [failure.file]));
    return smallDiff(inItsFile || (await this.quotableDiff(from, to)), failure);
  }

  /** A lesson goes to a model and may be shared, so it quotes no file that git ignores or the guardrails protect. */
  private async quotableDiff(from: string, to: string, only?: readonly string[]): Promise<string> {
    const store = this.checkpoints;
    const { workspace } = store;
    const secrets = new Secrets(workspace);
    const changes = (await store.changes(from, to))
      .filter(({ path }) => only?.includes(path) ?? true)
      .slice(0, MAX_DIFFED_FILES);
    const ignored = await store.shadow.findIgnored(changes.map(({ bytePath }) => bytePath));
    const paths = changes.flatMap(({ path, bytePath }) =>
      ignored.has(bytePath) || secrets.includes(join(workspace.project.root, path)) ? [] : path,
    );
    return paths.length > 0 ? store.diff(from, to, paths) : '';
  }
}
