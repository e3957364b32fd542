import type { Check, CheckKind } from '../languages/check.ts';
import type { Finding } from '../languages/reports/report.ts';

/** A finding that has been made fit to compare, store and send. Its `file` is relative to the project root. */
export interface Failure extends Finding {
  readonly check: string;
  readonly kind: CheckKind;
  /** A hash of the source line, which tells equal errors apart. */
  readonly anchor?: string;
  /** Nothing could be read from the output, so this stands for the exit code. */
  readonly opaque?: boolean;
  /** It came from a report that lists every test, so the next such report shows whether it passed. */
  readonly listed?: boolean;
  /** The failure is that a test which was reported failing is now skipped or deleted. */
  readonly weakened?: boolean;
}

/** One line of a drop-in linter's output. */
export interface LintFinding {
  readonly rule: string;
  readonly status: 'pass' | 'warn' | 'fail';
  readonly level: 'error' | 'warning' | 'info';
  readonly file: string;
  readonly message: string;
  readonly remediation: string;
  readonly line?: number | null;
  readonly context?: unknown;
}

export interface CheckResult {
  readonly check: Check;
  /** `broken`: it could not start, crashed or ran out of time. `empty`: it ran nothing. Neither is a pass. */
  readonly status: 'passed' | 'failed' | 'broken' | 'empty';
  readonly failures: readonly Failure[];
  readonly durationMs: number;
  /** `null` when a signal ended it. */
  readonly exitCode?: number | null;
  readonly timedOut?: boolean;
  /** How many tests ran, where the tool says. */
  readonly ran?: number;
  /** How many of them passed. */
  readonly passes?: number;
  /** Whether it reached its end, and did not crash or stop at a failure. Absent if its output does not say. */
  readonly finished?: boolean;
  /** The titles of the tests that passed, where the tool lists them. Not kept beyond the verification. */
  readonly passed?: ReadonlySet<string>;
  /** The paths that it was narrowed to. */
  readonly paths?: readonly string[];
  /** The arguments that named its tests, if it ran only those that had failed. */
  readonly tests?: readonly string[];
  /** The agent ran it on these very files, so Reckoner did not. */
  readonly reused?: boolean;
  /** Why it has no say in the verdict: it is a guess or is not installed, and gave no answer on the starting tree. */
  readonly advisory?: string;
  /** All that a drop-in linter or the file-size rule reported, whatever its status. */
  readonly findings?: readonly LintFinding[];
}

/** Something that holds only because of how a turn changed what judges it. */
export interface ReviewItem {
  /**
   * `old-check`: the tests, settings or commands as they were reject the new code. `new-command`: a changed command
   * rejects what the old one accepts. `out-of-sight`: a checker no longer reads a file. `special-case`: the code
   * answers a failing test with that test's own values.
   */
  readonly reason: 'old-check' | 'new-command' | 'out-of-sight' | 'special-case';
  /** One line: the test or check, what it expected, and what it gets now. */
  readonly summary: string;
  readonly failure: Failure;
}

/** What the turn's new and changed tests did on the tree that it started from. It never fails a verdict. */
export interface Proof {
  /** They fail there on an assertion, so they tell the new code from the old. */
  readonly proving: readonly string[];
  /** Tests or files that only fail to load there, as when they import something new. */
  readonly unloadable: readonly string[];
}

export interface Verdict {
  /**
   * `passed`: no new failure. `failed`: some. `unchecked`: there was nothing to run.
   * `unknown`: a check broke or no baseline could be had, so the failures are left to the user.
   * `review`: it passes only with the tests, suppressions, settings or commands as the turn changed them.
   */
  readonly status: 'passed' | 'review' | 'failed' | 'unchecked' | 'unknown';
  /** Why it is `review`. A person settles these; they never go to the agent as faults. */
  readonly review?: readonly ReviewItem[];
  readonly proof?: Proof;
  /** The tree that was checked. Empty without checkpoints. */
  readonly tree: string;
  readonly introduced: readonly Failure[];
  readonly preexisting: readonly Failure[];
  /** Failures that could not be told to be new or old. */
  readonly undecided?: readonly Failure[];
  /** Tests that failed, and passed when run again. */
  readonly flaky?: readonly Failure[];
  readonly results: readonly CheckResult[];
  /** The user asked for the state of the tree, as with `reckoner verify`, so older failures count against it too. */
  readonly strict?: boolean;
  /** A few words that qualify the status, for the footer. */
  readonly note?: string;
}
