import type { CheckProgress } from './progress.ts';
import type { CheckResult, Failure, ReviewItem, Verdict } from './types.ts';

export type VerificationEvent =
  | { readonly type: 'verify-start' }
  /** A new failure is known, though other checks are still running. It may yet prove flaky. */
  | { readonly type: 'verify-failure'; readonly failure: Failure }
  /** Each check of the run, a few times a second. Only where a person is watching. */
  | { readonly type: 'verify-progress'; readonly checks: readonly CheckProgress[] }
  /** Nothing new has failed so far. The turn ends, and a slow suite runs on until it is done or a file is edited. */
  | { readonly type: 'verify-provisional'; readonly note: string }
  /** Another Reckoner in this tree has given a verdict. */
  | { readonly type: 'verdict-shared'; readonly verdict: Verdict }
  /** Without a verdict, the run was cancelled or could not be made. */
  | { readonly type: 'verify-end'; readonly verdict?: Verdict }
  | { readonly type: 'verify-enabled'; readonly enabled: boolean }
  | { readonly type: 'feedback-held'; readonly holds: boolean }
  /** The failures that are outstanding, when no verdict says so: at launch, and after an undo or a redo. */
  | { readonly type: 'outstanding'; readonly failures: readonly Failure[]; readonly review: readonly ReviewItem[] }
  /** A task's formatters have run. */
  | { readonly type: 'formatted'; readonly results: readonly CheckResult[] }
  | { readonly type: 'accepted'; readonly failures: readonly Failure[] };
