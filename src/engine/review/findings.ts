import { digest } from '../platform/digest.ts';
import { literalPattern, plainText } from '../platform/text.ts';
import type { Workspace } from '../platform/workspace.ts';
import { Ledger } from '../verify/ledger.ts';
import { AcceptedReview } from '../verify/review/accepted.ts';
import { WaitingReview } from '../verify/review/waiting.ts';
import type { Failure } from '../verify/types.ts';

/** What the checks have found and nobody has settled: a failure, or a change to the checks that waits for a person. */
export interface Finding {
  readonly kind: 'failure' | 'review';
  /** Tells it from the others for as long as it stands. */
  readonly key: string;
  /** Its file, or the name of its check if it has none. */
  readonly path: string;
  /** A test that ran as it was before the change has its lines from the old side. */
  readonly side: 'old' | 'new';
  readonly text: string;
  readonly failure: Failure;
}

export const isOfReview = (key: string | undefined): boolean => key?.startsWith('review') === true;

function findingOf(kind: Finding['kind'], failure: Failure, text: string, side: Finding['side']): Finding {
  const { check, file, line } = failure;
  const key = `${kind} ${digest(JSON.stringify([check, file, line, text]))}`;
  return { kind, key, path: file ?? check, side, text: plainText(text), failure };
}

/** A finding stands at its place, so its text need not name that. */
function withoutPlace(summary: string, { file }: Failure): string {
  return file ? summary.replace(new RegExp(`^${literalPattern(file)}(?::\\d+)?: `), '') : summary;
}

export function readFindings(workspace: Workspace): Finding[] {
  const failures = new Ledger(workspace).open.map(({ failure }) => {
    const text = [failure.check, failure.code, failure.message].filter(Boolean).join(': ');
    return findingOf('failure', failure, text, 'new');
  });
  // A landing may have asked about changes to the checks too.
  const items = [...new AcceptedReview(workspace).asked, ...new WaitingReview(workspace).items];
  const review = [...new Map(items.map((item) => [item.summary, item])).values()].map(({ reason, summary, failure }) =>
    findingOf(
      'review',
      failure,
      withoutPlace(summary, failure),
      reason === 'old-check' && failure.kind === 'test' ? 'old' : 'new',
    ),
  );
  return [...failures, ...review];
}

/** A task keeps only the line that sums a change to the checks up, which starts with its place. */
export function findingOfLine(summary: string): Finding {
  const [, file = 'checks', line] = /^(.+?)(?::(\d+))?: /.exec(summary) ?? [];
  const failure = { check: file, kind: 'test', file, line: line ? Number(line) : undefined, message: summary } as const;
  return findingOf('review', failure, withoutPlace(summary, failure), 'new');
}

/** The comment that sends a finding back. */
export function objectionTo({ kind, text, failure }: Finding): string {
  if (kind === 'failure')
    return [`Fix this failure. ${text}`, plainText(failure.detail ?? '').trim()].join('\n').trim();
  return `This passes only because the checks were changed. Put them back as they were, and fix the code: ${text}`;
}
