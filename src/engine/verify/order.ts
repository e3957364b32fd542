import type { Check } from '../languages/check.ts';
import type { Workspace } from '../platform/workspace.ts';
import type { ChangeSet, TrackedFailure } from './ledger.ts';
import type { VerifyRequest } from './request.ts';
import type { Commands } from './review/commands.ts';
import { commandsAfter, unchanged, withRestored } from './review/commands.ts';
import type { Trees } from './trees.ts';
import type { Verdict } from './types.ts';

export interface VerifyOrder {
  readonly checks: readonly Check[];
  /** Absent without checkpoints. */
  readonly span?: ChangeSet;
  /** Who wants it. All but a turn get every check in full. */
  readonly by: 'turn' | 'user' | 'task' | 'landing';
  /** Checks that came with the change, and may run. All that they find is new. */
  readonly added?: readonly Check[];
  /** The user asked while an agent was at work, or the agent did. */
  readonly midTurn?: boolean;
  readonly signal: AbortSignal;
  readonly goBack?: VerifyRequest['goBack'];
  readonly onProvisional?: VerifyRequest['onProvisional'];
}

export interface VerifyResult {
  readonly verdict: Verdict;
  readonly fixed: readonly TrackedFailure[];
}

/** The checks that may run, or `undefined` if the user closed the question. `again` asks once more after a no. */
export type Approve = (checks: readonly Check[], signal: AbortSignal, again: boolean) => Promise<Check[] | undefined>;

/**
 * The commands of an order that may run, or `undefined` if the user closed the question. A command that the turn changed
 * runs both ways, so both need approval.
 */
export async function commandsToRun(
  { checks, span, by, signal }: VerifyOrder,
  { workspace, trees, approve }: { readonly workspace: Workspace; readonly trees: Trees; readonly approve: Approve },
  reviewWaits: boolean,
): Promise<Commands | undefined> {
  const changes = span && by !== 'user' ? await trees.changes(span.base, span.tree) : undefined;
  const known = reviewWaits ? withRestored(workspace, checks) : checks;
  const { former, retired, current } = changes ? commandsAfter(workspace, known, changes) : unchanged(known);
  const approved = await approve([...new Set([...former, ...current])], signal, by === 'user');
  const allowed = (some: readonly Check[]): Check[] => some.filter((check) => approved?.includes(check));
  return approved && { former: allowed(former), retired: allowed(retired), current: allowed(current) };
}
