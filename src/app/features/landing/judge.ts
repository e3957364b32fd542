import { Session } from '../../../engine/session/session.ts';
import { POLICIES } from '../../../engine/session/turn-policy.ts';
import { recordTrust } from '../../../engine/verify/trust.ts';
import type { Judge } from '../../../engine/worktrees/landing/merged-check.ts';

/** Typing the command is the yes to the project's checks, as with `run`. */
export function judging(signal: AbortSignal): Judge {
  return async (workspace, change) => {
    const session = new Session(workspace, POLICIES.run);
    try {
      recordTrust(workspace, session.checking.checks());
      return await session.checking.verifyChange(change, signal);
    } finally {
      await session.dispose();
    }
  };
}
