import { SetupError } from '../../../engine/platform/errors.ts';
import { AGENT_VARIABLE } from '../../../engine/platform/presence.ts';
import { count } from '../../../engine/platform/text.ts';
import type { Session } from '../../../engine/session/session.ts';
import { describeFailure } from '../../../engine/verify/describe.ts';
import type { CommandContext, Handler } from '../types.ts';

/** An agent can clear its environment, but not the turn that it is in. The cockpit's own commands come from its keys. */
export function requirePerson(
  { workspace, cockpit }: Pick<CommandContext, 'workspace' | 'cockpit'>,
  session: Session,
): void {
  if (cockpit) return;
  if (workspace.env[AGENT_VARIABLE]) {
    throw new SetupError(
      "An agent's shell cannot accept its work. Ask the user to press the accept key, or to run this in a terminal of their own.",
    );
  }
  if (session.history.anyTurnRuns) {
    throw new SetupError('Nothing can be accepted while an agent is at work in this project. Let its turn end first.');
  }
}

/** Accepts what waits, and says what that was. */
export function acceptWaiting(session: Session): string {
  const [review, failures] = [session.checking.review().length, session.checking.outstanding().length];
  if (review + failures === 0) return 'Nothing to accept.';
  session.checking.accept();
  const accepted = [
    review > 0 && `${count(review, 'change')} to the checks`,
    failures > 0 && count(failures, 'failure'),
  ];
  return `Accepted ${accepted.filter(Boolean).join(' and ')} as expected.`;
}

export const accept: Handler = (context) =>
  context.withSession(async (session) => {
    requirePerson(context, session);
    const data = { review: session.checking.review(), failures: session.checking.outstanding() };
    const lines = [...data.review.map(({ summary }) => summary), ...data.failures.map(describeFailure)];
    return { text: [...lines, acceptWaiting(session)].join('\n'), data };
  });
