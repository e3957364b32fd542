import type { Check } from '../languages/check.ts';
import type { Workspace } from '../platform/workspace.ts';
import type { Base } from './baseline.ts';
import { findChecksOrNone } from './detect.ts';
import type { ChangeSet, Ledger } from './ledger.ts';
import type { CheckProgress } from './progress.ts';
import { TASK_START } from './surroundings.ts';
import type { CheckResult, Failure } from './types.ts';

/** What to run for a span, and what is known of it already. */
export interface VerifyScope {
  readonly checks: readonly Check[];
  /** Checks that did not exist in the starting tree, so that all their failures are new. */
  readonly newChecks: readonly Check[];
  /** The tree that is on disk now. */
  readonly tree: string;
  /** The span's starting tree, then those from before earlier spans whose failures are still outstanding. */
  readonly bases: readonly [Base, ...Base[]];
  readonly outstanding: readonly Failure[];
  /** What the user has accepted while the span went on. */
  readonly accepted: readonly Failure[];
}

export interface VerifyRequest extends VerifyScope {
  /** Runs every check in full, whatever changed and however long it takes. */
  readonly whole: boolean;
  readonly signal: AbortSignal;
  /** The project's checks that may not run. */
  readonly declined: readonly Check[];
  /** What the change does against the user's own rules. */
  readonly brokenRules: readonly Failure[];
  /** The result of a check that the agent has seen pass on these very files. */
  ranAlready?(check: Check): Promise<CheckResult | undefined>;
  onProgress?(checks: readonly CheckProgress[]): void;
  /** Nothing new has failed, and only a slow suite is left. `note` says what is known so far. */
  onProvisional?(note: string): void;
  /** A new failure is known, though other checks are still running. */
  onFailure(failure: Failure): void;
  /** Whether these would go straight back to the agent. If so, the whole suite can wait for the next round. */
  goBack?(introduced: readonly Failure[]): Promise<boolean>;
}

/** With `growing`, as in a task, checks that have appeared since `approved` was fixed run too. Otherwise only the `added` do. */
export function scopeOf(
  workspace: Workspace,
  ledger: Ledger,
  span: ChangeSet,
  approved: readonly Check[],
  growing: boolean,
  added: readonly Check[] = [],
): VerifyScope {
  const defined = growing ? findChecksOrNone(workspace) : added;
  const newChecks = defined.filter(({ name }) => !approved.some((check) => check.name === name));
  return {
    checks: [...approved, ...newChecks],
    newChecks,
    tree: span.tree,
    bases: ledger.bases(span, growing ? TASK_START : span.id),
    outstanding: ledger.unfixed,
    accepted: ledger.acceptedIn(span),
  };
}
