import { looksFailed } from '../../languages/reports/unread.ts';
import { OPENINGS } from '../../platform/prompts.ts';
import { clip, count, fenced, firstFew, oneLine } from '../../platform/text.ts';
import type { Failure, Proof, ReviewItem } from '../types.ts';

const MAX_LISTED = 20;
const MAX_NAMED = 3;
const MAX_VALUE = 80;

/** How test runners word a comparison that failed. */
const COMPARISONS = [
  /^\s*Expected(?: \w+)?: +(?<expected>.+)\n\s*Received(?: \w+)?: +(?<actual>.+)/m,
  /^\s*actual: +(?<actual>.+)\n\s*expected: +(?<expected>.+)/m,
  /^\s*expected: +(?<expected>.+)\n\s*actual *: +(?<actual>.+)/m,
  /\+ actual - expected\s+\+ ?(?<actual>.+)\n\s*- ?(?<expected>.+)(?!\n\s*[-+])$/m,
  /\+ expected - actual\s+-(?<actual>.+)\n\s*\+(?<expected>.+)(?!\n\s*[-+])$/m,
  /^(?:\w*Error: )?expected (?<actual>.+?) to (?:be|(?:deeply |strictly )?equal) (?<expected>.+?)(?: \/\/.*)?$/m,
  // A quoted assertion, such as Python's `assert a == b` or C's, does not say which side was expected.
  /^(?!.*(?:assert|[Ff]ail))(?:\w*Error(?: \[\w+\])?: )?(?:Expected values to be [\w -]+: )?(?<actual>[^=\n]+?) !?== (?<expected>[^=\n]+)$/m,
];

/** What a test expected and what it gets, or else its own words. */
function outcomeOf({ kind, message, detail = '', opaque }: Failure): string {
  // Of output that no reader understood, the line that tells of the failure says more than the exit code.
  if (opaque) return detail.split('\n').find(looksFailed) ?? message;
  if (kind !== 'test') return message;
  const text = `${message}\n${detail}`;
  const { expected, actual } = COMPARISONS.map((pattern) => pattern.exec(text)?.groups).find(Boolean) ?? {};
  if (expected && actual) return `expected ${clip(expected, MAX_VALUE)}, now gets ${clip(actual, MAX_VALUE)}`;
  const values = detail
    .split('\n')
    .filter((line) => /^\s*(?:[-+] ?(?!actual|expected|Expected|Received)[^\s-]|left:|right:)/.test(line));
  return [message, ...values.slice(0, 4)].join(' ');
}

export function itemOf(reason: ReviewItem['reason'], failure: Failure): ReviewItem {
  const { check, kind, file, line, code, message } = failure;
  const place = file ? `${file}${line && kind !== 'test' ? `:${line}` : ''}` : check;
  const said = reason === 'special-case' ? message : outcomeOf(failure);
  const lead = reason === 'new-command' ? 'only with its changed command' : undefined;
  const hidden = reason === 'old-check' && kind !== 'test' ? ` (${check}, as it was)` : '';
  const summary = clip(oneLine([place, lead, code, said].filter(Boolean).join(': ')), 300) + hidden;
  return { reason, summary, failure };
}

/** What the agent is told when the user sends a review back. */
export function sendBackText(items: readonly ReviewItem[]): string {
  return [
    `${OPENINGS.changedChecks} They pass only because of what you did to the tests or checks:`,
    fenced(describeReview(items).join('\n')),
    'Keep the test, fix the code. Put tests, settings and commands back as they were, and treat no input specially.',
  ].join('\n');
}

export function describeReview(items: readonly ReviewItem[]): string[] {
  return firstFew(items, MAX_LISTED, ({ summary }) => summary);
}

export function describeProof(proof: Proof | undefined): string[] {
  if (!proof) return [];
  const { proving, unloadable } = proof;
  const named = (names: readonly string[]): string => firstFew(names, MAX_NAMED, (name) => name).join(', ');
  if (proving.length + unloadable.length === 0) return ['no new or changed test tells the new code from the old'];
  return [
    proving.length > 0 && `proved by ${count(proving.length, 'test')} that the old code fails: ${named(proving)}`,
    unloadable.length > 0 && `on the old code, these only fail to load: ${named(unloadable)}`,
  ].filter((line) => line !== false);
}
