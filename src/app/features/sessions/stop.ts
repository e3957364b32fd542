import { SetupError } from '../../../engine/platform/errors.ts';
import { AGENT_VARIABLE } from '../../../engine/platform/presence.ts';
import { isLanding } from '../../../engine/worktrees/landing/queue.ts';
import { worktreeFile } from '../../../engine/worktrees/record.ts';
import { findSession, forgetSession, listSessions } from '../../sessions/records.ts';
import { describeKept, sharesFolder } from '../../sessions/retire.ts';
import { stopSession } from '../../sessions/stop.ts';
import type { Handler } from '../types.ts';

export const stop: Handler = async ({ workspace, args: [name = ''], options }) => {
  const { home, env } = workspace;
  const session = findSession(home, name);
  if (options.discard && env[AGENT_VARIABLE])
    throw new SetupError("An agent's shell cannot discard work. Ask the user to run this.");
  await stopSession(workspace, session);
  const worktree = worktreeFile(home, session.path).read();
  const stays = listSessions(home).some(({ id }) => id === session.id);
  const data = { name: session.name };
  if (!stays) return { text: `Ended ${session.name}.`, data };
  if (worktree && isLanding(home, worktree.root))
    return { text: `Ended ${session.name}. Its landing goes on.`, data, exitCode: options.discard ? 1 : 0 };
  if (!options.discard)
    return { text: `Ended ${session.name}. ${describeKept(home, session)}`, data: { ...data, kept: worktree?.kept } };
  // A worktree that another session is in is not this one's to delete.
  if (!worktree || sharesFolder(home, session)) {
    forgetSession(home, session.id);
    return { text: `Ended ${session.name}, and deleted what was queued.`, data };
  }
  const tip = await (await import('../../../engine/worktrees/clean-up.ts')).discardWorktree(home, worktree, env);
  forgetSession(home, session.id);
  return {
    text: `Ended ${session.name}, and deleted its worktree.${tip && ` Its branch was at ${tip.slice(0, 12)}.`}`,
    data,
  };
};
