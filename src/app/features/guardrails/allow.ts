import type { Session } from '../../../engine/session/session.ts';

/** Allows the call whose question ran out, and says what came of that. */
export function allowLapsed(session: Session): string {
  const call = session.allowLapsed();
  return call ? `Allowed once, when the agent tries it again: ${call}` : 'No question has gone unanswered.';
}
