import type { CheckpointStore } from '../checkpoints/store.ts';
import { parseDiff } from '../platform/diff.ts';
import { excerpt } from '../platform/excerpt.ts';
import { redact } from '../platform/redact.ts';
import { clip, firstFew } from '../platform/text.ts';
import { describeFailure } from '../verify/describe.ts';
import type { TrackedFailure } from '../verify/ledger.ts';
import type { Failure } from '../verify/types.ts';
import { adviceIn, phraseAdvice, phraseUnresolved } from './advice.ts';
import { type Cause, findCauses, isStyle, mostTellingFirst, type PlacedHunk, placeHunks } from './causes.ts';
import { draftMark } from './draft-mark.ts';
import { type Entry, RULES_CHECK } from './entry.ts';
import { fingerprintOf, smallDiff } from './evidence.ts';
import { changesOnlyTests, fixKeysOf } from './fixes.ts';
import { logMetric, readMetrics } from './metrics.ts';
import { quotableDiff } from './quotable.ts';
import { isInSmallFile, reachesBeyondFix } from './reach.ts';
import { type Slip, slipKey, slipOf } from './slips.ts';
import type { MemoryStore } from './store.ts';
import { codeIn, runtimesIn, teachesSame } from './worth.ts';

/** A round that mends more causes than this was a rewrite, and the first few say what it was about. */
const MAX_LESSONS = 3;
/** One slip can raise thousands of errors. */
const MAX_FAILURES = 200;
const MAX_QUOTED_FAILURES = 2;

/** A mistake that is being made, from the check that first shows it until its fix is recorded. */
interface Occurrence {
  readonly prompt: string;
  /** The number of the verdict that first showed it. */
  readonly since: number;
  counted: boolean;
}

/** A lesson that has just been written, with the trees that it lies between. */
export interface Learned {
  readonly entry: Entry;
  readonly fix?: { readonly hunks: readonly PlacedHunk[]; readonly broken: string; readonly fixed: string };
}

/** Turns failures into entries of mistakes.md, one for each cause. */
export class Lessons {
  /** The latest prompt, which a new mistake is traced to. */
  prompt = '';
  /** What the agent's last reply advised. Empty if it said that there is nothing to learn. */
  private advice?: string;
  /** Whether that reply could be read, which one on the screen alone cannot. */
  private replied = false;
  private verdicts = 0;
  private failing: readonly { readonly fingerprint: string; readonly file?: string }[] = [];
  private readonly occurrences = new Map<string, Occurrence>();
  /** Failures that gave way to another in their file. What swapped them is no fix, so they wait for the real one. */
  private swapped: TrackedFailure[] = [];

  constructor(
    private readonly store: MemoryStore,
    private readonly checkpoints: CheckpointStore,
    private readonly onLesson: (learned: Learned) => void,
  ) {}

  /** The agent has stopped, with this reply. */
  heard(reply: string | undefined): void {
    this.advice = adviceIn(reply);
    this.replied = Boolean(reply?.trim());
  }

  /** The failures that stood are accepted or undone, so whatever follows is no fix of them. */
  forgetFailures(): void {
    this.failing = [];
    this.swapped = [];
  }

  /** What an earlier session left unfixed, and recorded as that, is not made again by still being there. */
  inherit(outstanding: readonly Failure[]): void {
    const unseen = outstanding.slice(0, MAX_FAILURES).filter((each) => !this.occurrences.has(fingerprintOf(each)));
    const fingerprints = new Set(unseen.map(fingerprintOf));
    if (!this.recorded().some(({ fingerprint = '', resolved }) => !resolved && fingerprints.has(fingerprint))) return;
    for (const failure of unseen) this.occurrenceOf(failure).counted = true;
    this.failing = [...this.failing, ...unseen.map((each) => ({ fingerprint: fingerprintOf(each), file: each.file }))];
  }

  /** Notes the new failures of a verdict. Call it before `recordFixed`. */
  saw(introduced: readonly Failure[]): void {
    const live = new Set([
      ...this.failing.map((each) => each.fingerprint),
      ...this.swapped.map((each) => fingerprintOf(each.failure)),
    ]);
    for (const fingerprint of this.occurrences.keys()) if (!live.has(fingerprint)) this.occurrences.delete(fingerprint);
    this.verdicts++;
    this.failing = introduced.map((failure) => ({ fingerprint: fingerprintOf(failure), file: failure.file }));
    for (const failure of introduced) this.occurrenceOf(failure);
  }

  /** A cause counts once, however many failures it raised and however many rounds it took to fix. */
  async recordFixed(sightings: readonly TrackedFailure[], tree: string): Promise<void> {
    const mended = this.withoutSwapped(sightings.filter(teaches)).slice(0, MAX_FAILURES);
    const diffs = new Map<string, Promise<PlacedHunk[]>>();
    const hunksBetween = (from: string, to: string): Promise<PlacedHunk[]> => {
      // A lesson is worth having even if the checkpoints that show its fix are gone.
      const hunks =
        diffs.get(from + to) ??
        quotableDiff(this.checkpoints, from, to).then(
          (diff) => placeHunks(parseDiff(diff)),
          () => [],
        );
      diffs.set(from + to, hunks);
      return hunks;
    };
    const facts = await Promise.all(
      mended.map(async ({ failure, line, tree: broken, unlearned = tree, span, fixedIn }) => {
        const written = await hunksBetween(span.base, broken);
        const kept = fixedIn && fixedIn === span.turnId ? undefined : await hunksBetween(span.base, unlearned);
        // Between turns, the user may simply have thrown the change away.
        if (kept && !kept.some(({ path }) => written.some((hunk) => hunk.path === path))) return [];
        return {
          failure: { ...failure, line: line ?? failure.line },
          hunks: await hunksBetween(broken, unlearned),
          touched: new Set(written.map(({ path }) => path)),
          isNewTest: isWrittenIn(written, failure),
          trees: { broken, fixed: unlearned },
        };
      }),
    );
    const fixed = facts.flat();
    const factsOf = new Map(fixed.map((each) => [each.failure as Failure, each]));
    let recorded = 0;
    for (const cause of findCauses(fixed).sort(
      (a, b) => Number(isStyle(a.failures[0])) - Number(isStyle(b.failures[0])),
    )) {
      if (!isStyle(cause.failures[0]) && changesOnlyTests(cause.hunks)) continue;
      const slip = slipOf(cause, (failure) => factsOf.get(failure)?.isNewTest === true);
      const entry = recorded < MAX_LESSONS ? await this.recordCause(cause, slip) : undefined;
      if (!entry) continue;
      recorded++;
      const trees = factsOf.get(cause.failures[0])?.trees;
      this.onLesson({ entry, fix: trees && { ...trees, hunks: cause.hunks } });
    }
    this.advice = undefined;
  }

  /** Without a fix, causes cannot be told apart, so all that is outstanding makes one lesson. */
  async recordUnresolved(sightings: readonly TrackedFailure[]): Promise<void> {
    const outstanding = sightings.filter(teaches).map(({ failure }) => failure);
    if (outstanding.length === 0) return;
    const cause = { failures: mostTellingFirst(outstanding), hunks: [] };
    const summary = phraseUnresolved(cause.failures);
    const words = { summary, advice: draftMark(summary), resolved: false };
    this.onLesson({ entry: await this.write(cause, this.knownAs(cause), words) });
  }

  private async recordCause(cause: Cause, kind: Slip | undefined): Promise<Entry | undefined> {
    const isSlip = await this.isSlip(cause, kind);
    const known = this.knownAs(cause) ?? (isSlip && kind ? undefined : this.saying(this.advice));
    if (!known && this.isPreferred(this.advice)) return undefined;
    let repeatCount = 1;
    if (isSlip && (kind === 'parse error' || !known)) {
      // The same advice after another failure is a repeat too.
      const keys = [
        slipKey(kind, cause),
        ...(this.advice ? [fingerprintOf({ kind: 'advice', message: this.advice })] : []),
      ];
      const earlier = readMetrics(this.store).flatMap((row) => (row.type === 'slip' ? row.payload.key : []));
      repeatCount += Math.max(...keys.map((key) => earlier.filter((each) => each === key).length));
      for (const key of keys) logMetric(this.store, { type: 'slip', payload: { key } });
      if (repeatCount === 1) return undefined;
    }
    // The agent's one line is about the first real cause of the round. It had nothing to say of the others.
    const own = this.advice || undefined;
    if (own) this.advice = '';
    const summary = own ?? phraseAdvice(cause, kind);
    const advice = own ? 'agent' : draftMark(summary);
    return this.write(cause, known, { summary, advice, resolved: true, repeatCount });
  }

  /** Whether a cause must happen again before it is a lesson. */
  private async isSlip(cause: Cause, kind: Slip | undefined): Promise<boolean> {
    const { advice, checkpoints } = this;
    if (advice === '') return true;
    // Syntax that is too new looks like a typo, and a lint rule may be the project's own choice.
    if (advice && (runtimesIn(advice).length > 0 || (kind === 'style' && codeIn(advice).length > 0))) return false;
    // The agent may know of a trap behind a condition that was wrong, or behind a new test that failed.
    if (kind !== undefined && kind !== 'inverted condition' && kind !== 'red step') return true;
    if (kind === undefined && (!this.replied || isInSmallFile(checkpoints, cause))) return false;
    return advice === undefined || !(await reachesBeyondFix(checkpoints, cause, advice));
  }

  private async write(
    cause: Cause,
    known: Entry | undefined,
    words: { summary: string; advice: string; resolved: boolean; repeatCount?: number },
  ): Promise<Entry> {
    const { failures, hunks } = cause;
    const [failure] = failures;
    const occurrences = failures.map((each) => this.occurrenceOf(each));
    const counted = occurrences.some((each) => each.counted);
    const fix = smallDiff(hunks);
    const described = [...new Set(failures.map((each) => excerpt(describeFailure(each), 300)))];
    const detail = failure.detail && clip(redact(failure.detail), 300);
    const entry = await this.store.add({
      ...words,
      category: 'mistakes',
      source: 'auto-verify',
      fingerprint: known?.fingerprint ?? fingerprintOf(failure),
      trigger: excerpt(this.occurrenceOf(failure).prompt, 200),
      symptom: [...firstFew(described, MAX_QUOTED_FAILURES, String), detail].filter(Boolean).join('\n'),
      // Files that only showed the damage would bring the lesson up in work that it has no bearing on.
      files: fix.files.length > 0 ? fix.files : failures.flatMap(({ file }) => file ?? []),
      fix: fix.text || undefined,
      counted,
    });
    if (!counted) logMetric(this.store, { type: 'lesson', payload: { id: entry.id, repeatCount: entry.repeatCount } });
    for (const occurrence of occurrences) occurrence.counted = true;
    return entry;
  }

  /** The lessons that were learned from these failures before, or from the old runtime that they name. */
  about(failures: readonly Failure[]): Entry[] {
    const distinct = new Map(failures.slice(0, MAX_FAILURES).map((failure) => [fingerprintOf(failure), failure]));
    const lessons = this.recorded().filter(({ resolved }) => resolved);
    const runtimes = new Set([...distinct.values()].flatMap(({ message }) => runtimesIn(message)));
    const ofRuntime = lessons.filter(({ summary }) => runtimesIn(summary).some((runtime) => runtimes.has(runtime)));
    return [...[...distinct.values()].flatMap((failure) => lessonOn(failure, lessons) ?? []), ...ofRuntime];
  }

  /** The lesson that has the same fix, the same lint rule or one of the same failures. */
  private knownAs({ failures, hunks }: Cause): Entry | undefined {
    const [lead] = failures;
    const fingerprints = new Set(failures.map(fingerprintOf));
    const { text: fix, files } = smallDiff(hunks);
    const [key] = fixKeysOf({ fix, files });
    const lessons = this.recorded();
    const sameFix = (entry: Entry): boolean => entry.files.includes(files[0] ?? '') && fixKeysOf(entry)[0] === key;
    if (isStyle(lead)) return lessonOn(lead, lessons);
    return (
      lessons.find((entry) => key && entry.fingerprint && sameFix(entry)) ??
      lessons.find(({ fingerprint = '' }) => fingerprints.has(fingerprint))
    );
  }

  /** The lesson in which an agent gave this advice before, in whatever words. */
  private saying(advice = ''): Entry | undefined {
    return this.recorded().find((entry) => entry.advice === 'agent' && teachesSame(entry.summary, advice));
  }

  /** Every turn is told the user's preferences, so advice that repeats one adds nothing. */
  private isPreferred(advice = ''): boolean {
    return this.store
      .entries()
      .some(({ category, summary }) => category === 'preferences' && teachesSame(summary, advice));
  }

  private recorded(): Entry[] {
    return this.store.entries().filter(({ source, scope }) => source === 'auto-verify' && scope !== 'global');
  }

  private withoutSwapped(sightings: readonly TrackedFailure[]): TrackedFailure[] {
    const newest = new Map<string | undefined, number>();
    for (const { file, fingerprint } of this.failing) {
      newest.set(file, Math.max(newest.get(file) ?? 0, this.occurrences.get(fingerprint)?.since ?? 0));
    }
    const all = [...this.swapped, ...sightings];
    const waits = ({ failure }: TrackedFailure): boolean =>
      (newest.get(failure.file) ?? 0) > this.occurrenceOf(failure).since;
    this.swapped = all.filter(waits).map((sighting) => ({ ...sighting, unlearned: undefined }));
    return all.filter((sighting) => !waits(sighting));
  }

  private occurrenceOf(failure: Failure): Occurrence {
    const fingerprint = fingerprintOf(failure);
    const occurrence = this.occurrences.get(fingerprint) ?? {
      prompt: this.prompt,
      since: this.verdicts,
      counted: false,
    };
    this.occurrences.set(fingerprint, occurrence);
    return occurrence;
  }
}

/** A lint rule or a formatter has one lesson, whatever its message. */
function lessonOn(failure: Failure, lessons: readonly Entry[]): Entry | undefined {
  const start = isStyle(failure) ? `${failure.kind}|${failure.code ?? ''}|` : fingerprintOf(failure);
  return lessons.find(({ fingerprint }) => fingerprint?.startsWith(start));
}

/** A broken rule is a lesson already, and putting back a weakened check is no insight. */
function teaches({ failure, silent }: TrackedFailure): boolean {
  return !silent && !failure.weakened && failure.check !== RULES_CHECK;
}

/** Whether these hunks add the test that fails. Its title may have its suite before it, and its case after it. */
function isWrittenIn(hunks: readonly PlacedHunk[], { kind, code = '' }: Failure): boolean {
  const title = code
    .replace(/\[.*\]$/, '')
    .split(/ [>›] |::/)
    .at(-1);
  if (kind !== 'test' || !title) return false;
  const titled = (line: string): boolean =>
    ["'", '"', '`'].some((mark) => line.includes(mark + title + mark)) || line.includes(` ${title}(`);
  return hunks.some(({ added }) => added.some(titled)) && !hunks.some(({ removed }) => removed.some(titled));
}
