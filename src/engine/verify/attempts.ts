import type { Emit } from '../platform/notices.ts';
import type { Workspace } from '../platform/workspace.ts';
import type { AgentRuns } from './agent-runs.ts';
import type { FindBreaches } from './broken-rules.ts';
import { rulesStillBroken } from './broken-rules.ts';
import { signatureOf } from './compare.ts';
import type { ConcurrentEdits } from './concurrent-edits.ts';
import type { VerificationEvent } from './events.ts';
import type { ChangeSet, Ledger } from './ledger.ts';
import { follow } from './ledger.ts';
import type { VerifyOrder, VerifyResult } from './order.ts';
import type { VerifyRequest } from './request.ts';
import { scopeOf } from './request.ts';
import type { Commands } from './review/commands.ts';
import { reviewVerdict } from './review/review.ts';
import { openTrial } from './review/trial.ts';
import type { WaitingReview } from './review/waiting.ts';
import { bareVerdict } from './verdict.ts';
import type { Verifier } from './verifier.ts';

/** How often the checks start over because files changed under them. */
const MAX_ATTEMPTS = 3;

export interface AttemptTools {
  readonly workspace: Workspace;
  readonly verifier: Verifier;
  readonly ledger: Ledger;
  readonly waiting: WaitingReview;
  readonly agentRuns: AgentRuns;
  readonly concurrentEdits: ConcurrentEdits;
  readonly emit: Emit<VerificationEvent>;
  readonly attended: boolean;
  readonly rules?: FindBreaches;
}

/** Checks and reviews a change. A verdict is dropped if files changed or failures were accepted meanwhile, and the checks run again. */
export async function verifyUntilUnchanged(
  tools: AttemptTools,
  { by, signal, goBack, onProvisional, midTurn = false, checks: defined, added }: VerifyOrder,
  commands: Commands,
  from: ChangeSet,
): Promise<VerifyResult> {
  const { workspace, verifier, ledger, emit } = tools;
  const checks = commands.current;
  let span = from;
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const request: VerifyRequest = {
      ...scopeOf(workspace, ledger, span, checks, by === 'task', added),
      whole: by !== 'turn',
      signal,
      // What a changed command finds may be for review, and then no fix round follows.
      goBack: commands.retired.length > 0 ? undefined : goBack,
      onProvisional,
      declined: defined.filter(({ name }) => !commands.former.some((check) => check.name === name)),
      brokenRules: await rulesStillBroken(tools.rules, span, ledger.open),
      ranAlready: (check) => tools.agentRuns.resultOf(check, span.tree),
      onProgress: tools.attended ? (rows) => emit({ type: 'verify-progress', checks: rows }) : undefined,
      onFailure: (failure) => emit({ type: 'verify-failure', failure }),
    };
    const plain = await verifier.verify(request);
    const { verdict, waiting } = await reviewVerdict(plain, {
      trial: openTrial(workspace, verifier.parts, signal),
      span,
      commands,
      sightings: ledger.sightings,
      waiting: tools.waiting.current,
      asked: by === 'user',
      midTurn,
    });
    const { now, still } = await tools.concurrentEdits.since(span.tree, { learn: true });
    signal.throwIfAborted();
    if (still) await verifier.remember(plain, request, [span.tree, now]);
    if (still && signatureOf(ledger.unfixed) === signatureOf(request.outstanding)) {
      tools.waiting.save(waiting);
      return { verdict, fixed: ledger.settle(verdict, span) };
    }
    span = by === 'task' ? { ...span, tree: now } : await follow(verifier.parts.trees, span, now);
  }
  return { verdict: bareVerdict('unknown', span.tree, 'files kept changing while the checks ran'), fixed: [] };
}
