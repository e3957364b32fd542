import type { Step } from '../agents/events.ts';
import type { HistoryEvent } from '../checkpoints/history.ts';
import { History } from '../checkpoints/history.ts';
import { Learning } from '../memory/learning.ts';
import type { PatternSearch } from '../memory/rules/patterns.ts';
import type { Ask, Emit, Fault, Notice } from '../platform/notices.ts';
import { guarded } from '../platform/notices.ts';
import type { Workspace } from '../platform/workspace.ts';
import { Toolbox } from '../tools/toolbox.ts';
import { approve, impliedApproval } from '../verify/approval.ts';
import { approvedCommands } from '../verify/approved-commands.ts';
import type { Approve, VerifyResult } from '../verify/order.ts';
import { Verification } from '../verify/verification.ts';
import type { SessionEvent } from './events.ts';
import { Gate } from './gate.ts';
import { treesOf } from './trees.ts';
import type { TurnPolicy } from './turn-policy.ts';

/** What a session is made of, and what each of its turns works with. Only this folder sees them. */
export interface Parts {
  readonly workspace: Workspace;
  readonly emit: Emit<SessionEvent>;
  readonly ask: Ask;
  /** Resolves once the tree has its packages. It never rejects. */
  readonly ready: Promise<unknown>;
  readonly history: History;
  readonly verification: Verification;
  readonly learning: Learning;
  readonly gate: Gate;
  readonly toolbox: Toolbox;
}

const loadPatternSearch = async (): Promise<PatternSearch> =>
  (await import('../tools/code/pattern-search.ts')).patternSearch;

export function createParts(
  session: Pick<Parts, 'workspace' | 'emit' | 'ask' | 'ready'>,
  { attended, followsUp }: TurnPolicy,
  inTurn: () => boolean,
): Parts {
  const { workspace, emit, ask } = session;
  const history = new History(workspace, onRestore, inTurn, attended ? workspace.env.RECKONER_SESSION : undefined);
  const approveChecks: Approve = async (checks, signal, again) =>
    attended ? approve(workspace, ask, checks, signal, again) : impliedApproval(workspace, checks);
  const verification = new Verification(workspace, treesOf(history.store), emit, approveChecks, {
    attended,
    rules: (from, to) => learning.rules.breaches(from, to),
  });
  const steps = (): readonly Step[] => toolbox.steps.steps;
  const learning: Learning = new Learning(workspace, emit, {
    attended,
    followsUp,
    checkpoints: history.store,
    steps,
    outstanding: () => verification.failures,
    loadPatternSearch,
  });
  const gate = new Gate(workspace, emit, {
    attended,
    ask,
    undoable: () => history.working,
    rules: (outline) => learning.rules.refuse(outline),
    covers: (paths) => history.covers(paths),
    coversWrite: (paths) => history.coversWrite(paths),
    approvedChecks: () => approvedCommands(workspace),
  });
  const toolbox: Toolbox = new Toolbox(learning.store, emit, () => !gate.off.has('read-secret'), {
    offer: (offer) => learning.offers.make(offer),
    quoted: (words) => learning.quoted(words),
  });

  /** Files that are put back take failures away, or bring them again, and are something to learn from. */
  function onRestore(event: HistoryEvent | Notice | Fault): void {
    emit(event);
    if (event.type !== 'restored') return;
    void guarded(emit, 'verify', () =>
      verification.restored(event.direction, event.turnId, event.paths, event.entryId),
    );
    learning.restored(event);
  }

  return { ...session, history, verification, learning, gate, toolbox };
}

/** Does ahead of time what the next turn will need, which may take as long as the checks. */
export async function prepareParts({ emit, history, verification, learning, gate, toolbox }: Parts): Promise<void> {
  await Promise.all([
    guarded(emit, 'checkpoints', () => history.prepare()),
    guarded(emit, 'verify', () => verification.prepare({ readOnly: gate.mode === 'plan' })),
    guarded(emit, 'memory', () => learning.prepare()),
    guarded(emit, 'guardrails', () => gate.prepare()),
    guarded(emit, 'tools', () => toolbox.prepare()),
  ]);
}

/** Writes the lessons of a verdict's fixes. Until they are on disk, the ledger keeps them for a later session. */
export async function learnFrom({ emit, learning, verification }: Parts, result: VerifyResult): Promise<void> {
  await guarded(emit, 'memory', async () => {
    await learning.learn(result);
    verification.ledger.learned(result.fixed);
  });
}

export async function disposeParts({ emit, history, verification, learning, gate, toolbox }: Parts): Promise<void> {
  toolbox.dispose();
  await guarded(emit, 'guardrails', () => gate.sandbox.dispose());
  await guarded(emit, 'memory', () => learning.dispose());
  await guarded(emit, 'verify', () => verification.dispose());
  await guarded(emit, 'checkpoints', () => history.dispose());
}
