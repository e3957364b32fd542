import type { Check } from '../../languages/check.ts';
import { anyLanguage } from '../../languages/registry.ts';
import { count } from '../../platform/text.ts';
import { moved, without } from '../compare.ts';
import { findChecksOrNone } from '../detect.ts';
import { type ChangeSet, follow, type TrackedFailure } from '../ledger.ts';
import { readTrust } from '../trust.ts';
import type { Failure, ReviewItem, Verdict } from '../types.ts';
import { isGreen } from '../verdict.ts';
import { type SortedChange, sortChange } from './change.ts';
import { droppedChecks, onlyByNewCommands } from './changed-commands.ts';
import { type Commands, compareCommands, mayRedefine } from './commands.ts';
import { gainOf, linesIn } from './difference.ts';
import { findHiddenTests } from './hidden-tests.ts';
import { formerChecking, formerTests, isEmpty } from './mixed-trees.ts';
import { type Experiment, runOldChecks } from './old-checks.ts';
import { findProof } from './proof.ts';
import { PROSE, roleOf } from './roles.ts';
import { findOutOfSight } from './sight.ts';
import { findSpecialCases } from './special-cases.ts';
import type { Trial } from './trial.ts';
import type { Waiting } from './waiting.ts';
import { itemOf } from './wording.ts';

/**
 * A turn can make its checks pass by changing them. Both trees are at hand, so this is settled by experiment:
 *
 *     the old checks on the new code   →   what only the changed checks let through is for a person to review
 *     the new tests on the old code    →   which of them prove the change
 *
 * Each runs on a tree mixed from the two, in scratch space, and only if the turn touched what judges it.
 */

export interface ReviewRequest {
  readonly trial: Trial;
  readonly span: ChangeSet;
  /** The approved checks, before and after the span. */
  readonly commands: Commands;
  /** All that the ledger knows: what agents were told fails, and what the user accepted. */
  readonly sightings: readonly TrackedFailure[];
  readonly waiting?: Waiting;
  /** The user asked, so nothing is carried over unchecked. */
  readonly asked: boolean;
  /** A turn is at work, perhaps in another process, so no edit can be taken for the user's. */
  readonly midTurn: boolean;
}

export interface Reviewed {
  readonly verdict: Verdict;
  /** To be kept if the verdict is. */
  readonly waiting: Waiting;
}

interface Findings {
  readonly items: ReviewItem[];
  readonly faults: Failure[];
  /** Failures of the verdict that the items now stand for. */
  readonly excused: Failure[];
  readonly unanswered: string[];
}

const MARKER = anyLanguage(({ tests }) => tests.marker);
const SKIP = anyLanguage(({ tests }) => tests.skip);
/** The failure that says a suite ran nothing. */
const isOfEmptySuite = (failure: Failure, { results }: Verdict): boolean =>
  results.some(({ check, status }) => check.name === failure.check && status === 'empty');

/** The checks of an earlier tree than the turn's own start, which only a copy of it can tell. */
async function commandsSince(trial: Trial, change: SortedChange, commands: Commands): Promise<Commands> {
  if (!mayRedefine(change.changes, commands.current)) return commands;
  const { workspace } = trial;
  const detect = (root: string): Check[] => findChecksOrNone({ ...workspace, project: { ...workspace.project, root } });
  const former = (await trial.inCopy(change.from, detect)).filter(readTrust(workspace));
  return former.length > 0 ? compareCommands(former, commands.current) : commands;
}

/** Whether what waits for review is as it was, since only prose has changed. */
async function standsStill({ trial, span, commands, asked }: ReviewRequest, waiting: Waiting): Promise<boolean> {
  if (asked || waiting.due || commands.retired.length > 0) return false;
  if (waiting.items.some(({ reason, failure }) => reason !== 'old-check' || failure.kind !== 'test')) return false;
  const since = await trial.trees.changes(waiting.tree, span.tree);
  return since.every(({ path }) => PROSE.test(path) && roleOf(path, commands.former) === 'other');
}

/**
 * Gives these failures' trees what the user has done since the last turn, so that only an agent can be found to have bent
 * a test. A file that an agent has changed since the failure counts only if the user has put it back as it is in `base`.
 */
async function withUsersEdits(
  rounds: readonly TrackedFailure[],
  base: string,
  { trial: { trees }, span, waiting, midTurn }: ReviewRequest,
): Promise<readonly TrackedFailure[]> {
  if (rounds.length === 0 || !waiting || midTurn || waiting.spans.includes(span.id)) return rounds;
  const pathsBetween = async (from: string, to: string): Promise<Set<string>> =>
    new Set((await trees.changes(from, to)).map(({ path }) => path));
  const users = await trees.changes(waiting.tree, span.base);
  const remaining = await pathsBetween(base, span.base);
  const edited = new Map<string, string>();
  for (const tree of new Set(rounds.map((each) => each.tree))) {
    const agents = await pathsBetween(tree, waiting.tree);
    const taken = users.filter(({ path }) => !agents.has(path) || !remaining.has(path));
    edited.set(tree, await trees.overlay(tree, taken));
  }
  return rounds.map((each) => ({ ...each, tree: edited.get(each.tree) ?? each.tree }));
}

/** `reported` failed when agents were told so, and no longer do. `rounds` has those that the agent has since worked on. */
async function investigate(
  experiment: Experiment,
  reported: readonly Failure[],
  rounds: readonly TrackedFailure[],
): Promise<Findings> {
  const { trial, change, commands, verdict } = experiment;
  const rejections = await runOldChecks(experiment);
  const hidden = await findHiddenTests(experiment, reported, rejections);
  const rejected = [...rejections.failures];
  const faults = [...hidden.faults];
  const retired = [...hidden.retired];
  const items = [...droppedChecks(experiment, rejections), ...(await findOutOfSight(experiment))];

  for (const tree of new Set(rounds.map((each) => each.tree))) {
    // An earlier round's tree may have been cleared away since.
    const since = await sortChange(trial.workspace, trial.trees, tree, change.to, commands.former).catch(
      () => undefined,
    );
    if (!since) continue;
    const own = rounds.filter((each) => each.tree === tree).map(({ failure }) => failure);
    items.push(...(await findSpecialCases(since, own, change)));
    // A test that the turn itself wrote is not in its starting tree.
    const only = without(own, rejected).filter(({ kind, code }) => kind === 'test' && code);
    if (only.length === 0 || tree === change.from) continue;
    const again = { ...experiment, change: since, only };
    const more = await runOldChecks(again);
    const also = await findHiddenTests(again, without(only, retired), more);
    rejected.push(...more.failures);
    faults.push(...without(also.faults, faults));
    retired.push(...also.retired);
  }

  const stricter = await onlyByNewCommands(experiment);
  const named = [
    ...rejected,
    ...without(retired, rejected).map((failure) => ({
      ...failure,
      message: 'deleted, along with the code that it tests',
      detail: undefined,
    })),
  ];
  const { deleted } = change.moves;
  const emptied =
    named.length > 0 && deleted.size > 0 ? verdict.introduced.filter((each) => isOfEmptySuite(each, verdict)) : [];
  return {
    items: [
      ...named.map((each) => itemOf('old-check', each)),
      ...stricter.map((each) => itemOf('new-command', each)),
      ...items,
    ],
    faults,
    excused: [...stricter, ...emptied],
    unanswered: [...rejections.unanswered],
  };
}

/** Tests that went or are skipped, though they still pass. The user is only told. */
function remarksOn(change: SortedChange): string[] {
  const { edits } = change;
  const skipped = Math.max(0, gainOf(edits, SKIP) - Math.max(0, gainOf(edits, MARKER)));
  const deleted = -gainOf(edits, MARKER);
  const tests = edits.filter(({ path }) => change.roleOf(path) === 'test');
  // Rows of a table and single assertions have no marker. Lines that were only rewrapped are not lost.
  const cut = linesIn(tests, 'added').length === 0 ? -gainOf(tests, /\w/) : 0;
  return [
    ...(cut > 0 && deleted <= 0 ? [`${count(cut, 'line')} deleted from tests`] : []),
    ...(deleted > 0 ? [`${count(deleted, 'test')} deleted`] : []),
    ...(skipped > 0 ? [`${count(skipped, 'skip')} added`] : []),
  ];
}

function withFindings(verdict: Verdict, { items, faults, excused, unanswered }: Findings): Verdict {
  const remaining = (failures: readonly Failure[] = []): Failure[] =>
    failures.filter((each) => !excused.includes(each));
  const introduced = [...faults, ...remaining(verdict.introduced)];
  const undecided = remaining(verdict.undecided);
  const review = [...new Map(items.map((item) => [item.summary, item])).values()];
  const found = review.length > 0 ? { ...verdict, introduced, undecided, review } : { ...verdict, introduced };
  if (introduced.length > 0) return { ...found, status: 'failed' };
  if (verdict.status === 'unknown' && (undecided.length > 0 || review.length === 0)) return found;
  if (review.length > 0) return { ...found, status: 'review', note: undefined };
  if (unanswered.length === 0) return verdict;
  const note = `the turn changed what judges it, and ${unanswered.join(', ')} does not run in a copy of the project`;
  return { ...verdict, status: 'unknown', note };
}

/** Takes the verdict of the turn's own checks, and asks whether it would stand had the turn left them alone. */
export async function reviewVerdict(verdict: Verdict, request: ReviewRequest): Promise<Reviewed> {
  const { trial, span, sightings, midTurn } = request;
  const { workspace, trees } = trial;
  // Until a review is settled, the checks from before it are the ones that count.
  const earlier =
    request.waiting && (await follow(trees, { ...span, ...request.waiting }, span.base).catch(() => undefined));
  const waiting = earlier && request.waiting;
  const base = earlier?.base ?? span.base;
  const spans = [...new Set([...(waiting?.spans ?? []), span.id])];
  const keep = (reviewed: Verdict, due: boolean, items = reviewed.review ?? []): Reviewed => ({
    verdict: reviewed,
    // Only the turn's end can tell the user's edits from the agent's, so until then the trees stay as they were.
    waiting:
      midTurn && waiting
        ? { ...waiting, items, due: true }
        : { turnId: span.turnId, base, tree: span.tree, spans, items, due },
  });

  const change = await sortChange(workspace, trees, base, span.tree, request.commands.former);
  const told = sightings.filter(
    ({ state, silent, failure }) => !failure.weakened && (state === 'open' || (state === 'hidden' && !silent)),
  );
  const failing = verdict.results.flatMap(({ failures }) => failures);
  // A check that stopped short says nothing of the failures that it did not reach.
  const stopped = new Set(
    verdict.results
      .filter(({ ran, failures }) => failures.some(({ opaque }) => opaque || ran === 0))
      .map(({ check }) => check.name),
  );
  const vanished = told.filter(
    ({ failure }) => !stopped.has(failure.check) && without(moved([failure], change.renames), failing).length > 0,
  );

  const inherits = base !== span.base || (span.id !== span.turnId && span.id !== span.base);
  const commands = inherits ? await commandsSince(trial, change, request.commands) : request.commands;
  const suppressionsInTests = told.some(
    ({ failure }) => failure.kind !== 'test' && change.roleOf(failure.file ?? '') === 'test',
  );
  const experiment: Experiment = { trial, change, commands, verdict, suppressionsInTests };

  const emptied = verdict.introduced.some((each) => isOfEmptySuite(each, verdict));
  if (verdict.status === 'failed' && vanished.length === 0 && commands.retired.length === 0 && !emptied) {
    // A fix comes first. The changes to the checks are examined once there is a pass to doubt.
    const touched = !isEmpty(await formerTests(change, false)) || !isEmpty(await formerChecking(change, false, false));
    return keep(verdict, touched || waiting !== undefined, []);
  }
  const rounds = vanished.filter((each) => midTurn || spans.includes(each.span.id) || each.tree === base);
  const carriedOver = waiting && verdict.status !== 'failed' && (await standsStill(request, waiting));
  const findings = carriedOver
    ? { items: [...waiting.items], faults: [], excused: [], unanswered: [] }
    : await investigate(
        experiment,
        vanished.map(({ failure }) => failure),
        // A tree of theirs may have been cleared away since.
        await withUsersEdits(rounds, base, request).catch(() => rounds),
      );

  // A failure that the user accepted is the behaviour that they want, so its test may follow.
  const accepted = sightings.filter(({ state }) => state === 'accepted').map(({ failure }) => failure);
  const isAccepted = ({ reason, failure }: ReviewItem): boolean =>
    reason === 'old-check' &&
    without(
      [failure],
      accepted.filter(({ message }) => message === failure.message),
    ).length === 0;
  const reviewed = withFindings(verdict, { ...findings, items: findings.items.filter((item) => !isAccepted(item)) });
  if (!isGreen(reviewed)) {
    const open = findings.items.length + findings.faults.length > 0;
    return keep(reviewed, open && reviewed.status !== 'review');
  }

  const own = base === span.base ? change : await sortChange(workspace, trees, span.base, span.tree, commands.former);
  const proof = await findProof(trial, own, commands.current, verdict);
  const note = [verdict.note, ...remarksOn(own)].filter(Boolean).join('; ') || undefined;
  return keep({ ...reviewed, note, proof }, false);
}
