import type { Check } from '../languages/check.ts';
import { count, fenced, firstFew } from '../platform/text.ts';
import { describeProof, describeReview } from './review/wording.ts';
import type { CheckResult, Failure, Verdict } from './types.ts';

/** More than this would crowd the model's context; the rest come back in the next round. */
const MAX_LISTED = 20;

export function describeFailure({ file, line, code, message }: Failure): string {
  const place = file && `${file}${line ? `:${line}` : ''}:`;
  return [place, code && `${code}:`, message].filter(Boolean).join(' ');
}

/** Two checks that compile the same code report the same error. */
function distinct(failures: readonly Failure[]): Failure[] {
  return [...new Map(failures.map((failure) => [describeFailure(failure), failure])).values()];
}

function list(failures: readonly Failure[], limit = MAX_LISTED): string {
  const all = distinct(failures).sort((a, b) => Number(!a.weakened) - Number(!b.weakened));
  return firstFew(all, limit, (each) => [describeFailure(each), each.detail].join('\n').trim()).join('\n');
}

/** The message that sends new failures back to the agent. */
export function feedbackFor(failures: readonly Failure[]): string {
  const checks = [...new Set(failures.filter(({ weakened }) => !weakened).map(({ check }) => check))];
  const which = checks.length > 0 ? ` (${checks.slice(0, 5).join(', ')})` : '';
  return [
    `Reckoner ran the project's checks. Your changes introduced ${count(distinct(failures).length, 'failure')}${which}:`,
    fenced(list(failures)),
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
    list([...introduced, ...undecided]),
    ...describeProof(proof),
    ...flaky.slice(0, MAX_LISTED).map((failure) => `flaky: ${describeFailure(failure)}`),
  ]
    .filter(Boolean)
    .join('\n');
}

const STATUS = { passed: 'passed', failed: 'failed', broken: 'did not finish', empty: 'ran nothing' };

/** Each check with all its failures, new or old. */
export function describeResults(results: readonly CheckResult[]): string {
  const each = results.map(({ check, status, failures, durationMs, ran }) => {
    const facts = [ran && count(ran, 'test'), check.command && `${(durationMs / 1000).toFixed(1)} s`].filter(Boolean);
    const heading = `${check.name}: ${STATUS[status]}${facts.length > 0 ? ` (${facts.join(', ')})` : ''}`;
    return [heading, list(failures, 100).replace(/^(?=.)/gm, '  ')].join('\n').trim();
  });
  return each.join('\n') || 'unchecked: this project has no checks';
}

/** What a check runs, for the user to approve. */
export function describeCheck({ name, command, definition }: Check): string[] {
  const nested = definition?.split('\n').filter((line) => !/: [\da-f]{32}$/.test(line)) ?? [];
  return [`${name}: ${command}`, ...nested.map((line) => `  ${line}`)];
}
