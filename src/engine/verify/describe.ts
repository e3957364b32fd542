import type { Check } from '../languages/check.ts';
import { OPENINGS } from '../platform/prompts.ts';
import { count, fenced } from '../platform/text.ts';
import { distinct, headlineOf, listCauses } from './causes.ts';
import { describeProof, describeReview } from './review/wording.ts';
import type { CheckResult, Failure, Verdict } from './types.ts';

const MAX_FLAKY = 20;
const MAX_LISTED = 100;
/** A project may have thousands of older failures, which would push the new ones off the screen. */
const MAX_OLDER = { alone: 10, besideNew: 3 };

export const OUTDATED = 'The files have changed since, and were not checked again.';

export const describeFailure = headlineOf;

/** The message that sends new failures back to the agent. */
export function feedbackFor(failures: readonly Failure[]): string {
  const checks = [...new Set(failures.filter(({ weakened }) => !weakened).map(({ check }) => check))];
  const which = checks.length > 0 ? ` (${checks.slice(0, 5).join(', ')})` : '';
  return [
    `${OPENINGS.failures} Your changes introduced ${count(distinct(failures).length, 'failure')}${which}:`,
    fenced(listCauses(failures)),
    'Fix the cause. Do not skip, delete or silence a check.',
  ].join('\n');
}

export function describeVerdict({
  status,
  introduced,
  preexisting,
  undecided = [],
  flaky = [],
  note,
  review = [],
  proof,
}: Verdict): string {
  const older = preexisting.length > 0 ? ` (${count(distinct(preexisting).length, 'older failure')})` : '';
  return [
    `verify: ${status}${older}${note ? `: ${note}` : ''}`,
    ...describeReview(review),
    listCauses([...introduced, ...undecided]),
    ...describeProof(proof),
    ...flaky.slice(0, MAX_FLAKY).map((failure) => `flaky: ${describeFailure(failure)}`),
  ]
    .filter(Boolean)
    .join('\n');
}

const STATUS = { passed: 'passed', failed: 'failed', broken: 'did not finish', empty: 'ran nothing' };

const indented = (text: string): string => text.replace(/^(?=.)/gm, '  ');

/** Each check with the first `limit` causes of its failures. */
export function describeResults(results: readonly CheckResult[], limit = MAX_LISTED): string {
  const each = results.map(({ check, status, failures, durationMs, ran, advisory, reused }) => {
    const time = check.command && `${(durationMs / 1000).toFixed(1)} s`;
    const facts = [ran && count(ran, 'test'), time, reused && 'as the agent ran it'].filter(Boolean);
    const outcome = advisory ? `left out, since ${advisory}` : STATUS[status];
    const heading = `${check.name}: ${outcome}${facts.length > 0 ? ` (${facts.join(', ')})` : ''}`;
    return [heading, indented(listCauses(advisory ? [] : failures, limit, Infinity))].join('\n').trim();
  });
  return each.join('\n') || 'unchecked: this project has no checks';
}

/** A run that the user asked for: the new failures, then each check with a few of its older ones. */
export function describeRun({ results, introduced }: Verdict): string {
  const fresh = new Set(introduced.map(headlineOf));
  const rest = results.map((result) => ({
    ...result,
    failures: result.failures.filter((failure) => !fresh.has(headlineOf(failure))),
  }));
  const limit = fresh.size > 0 ? MAX_OLDER.besideNew : MAX_OLDER.alone;
  const older = rest.map(({ failures, advisory }) => distinct(advisory ? [] : failures));
  const isCut = older.some(({ length }) => length > limit);
  return [
    fresh.size > 0 && `${count(fresh.size, 'new failure')}:\n${indented(listCauses(introduced, MAX_LISTED, Infinity))}`,
    describeResults(rest, limit),
    isCut &&
      `${count(distinct(older.flat()).length, fresh.size > 0 ? 'older failure' : 'failure')} in all. --json lists each.`,
  ]
    .filter(Boolean)
    .join('\n');
}

/** What a check runs, for the user to approve. */
export function describeCheck({ name, command, definition }: Check): string[] {
  const nested = definition?.split('\n').filter((line) => !/: [\da-f]{32}$/.test(line)) ?? [];
  return [`${name}: ${command}`, ...nested.map((line) => `  ${line}`)];
}
