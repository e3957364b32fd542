import { SetupError } from '../../../engine/platform/errors.ts';
import { requireProgram } from '../../../engine/platform/programs.ts';
import { isWithin } from '../../../engine/platform/real-path.ts';
import { Session } from '../../../engine/session/session.ts';
import { POLICIES } from '../../../engine/session/turn-policy.ts';
import { readSteps } from '../../../engine/tools/steps.ts';
import { runApart } from '../../sessions/apart.ts';
import { handoverPrompt } from '../../sessions/handover-prompt.ts';
import { findSession, listSessions } from '../../sessions/records.ts';
import { workspaceAt } from '../../sessions/restart.ts';
import { startSession } from '../../sessions/start.ts';
import { stopSession } from '../../sessions/stop.ts';
import type { Handler } from '../types.ts';

export const handover: Handler = async ({ workspace: here, args, agent: command, cockpit }) => {
  const { home, env } = here;
  const name = args[0] ?? listSessions(home).find(({ id }) => id === env.RECKONER_SESSION)?.name;
  if (!name || !command) throw new SetupError('handover needs a session and an agent, as in: handover search -- codex');
  const found = findSession(home, name);
  if (found.prompts.length === 0)
    throw new SetupError(`${found.name} has had no prompt, so there is nothing to hand over.`);
  const workspace = await workspaceAt(isWithin(found.cwd, found.path) ? found.cwd : found.path, here);
  requireProgram(command, env);
  if (cockpit && found.id === env.RECKONER_SESSION) {
    // This process is about to end, so another one sees the hand-over through.
    runApart(here, ['handover', found.name, '--', ...command]);
    return { text: `Handing over to ${command[0]}…` };
  }

  await stopSession(here, found, true);
  const record = findSession(home, found.name);
  const session = new Session(workspace, POLICIES.run);
  try {
    const first = session.history.timeline().find(({ id }) => id === record.firstTurn);
    // A checkpoint of the user's is compared with the files as they are now.
    const diff = first ? await session.history.diff({ ...first, kind: 'manual' }) : '';
    const work = { ...record, diff, steps: readSteps(workspace).steps, failures: session.checking.outstanding() };
    const prompt = handoverPrompt(work, workspace.settings.memory.budget);
    await startSession({ id: record.id, workspace, command, plan: record.plan, prompt, again: 'handover' });
  } finally {
    await session.dispose();
  }
  return { text: `${record.name} carries on with ${command[0]}.`, data: { name: record.name } };
};
