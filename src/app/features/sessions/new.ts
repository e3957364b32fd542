import { defaultAgent } from '../../../engine/agents/default-agent.ts';
import { SetupError } from '../../../engine/platform/errors.ts';
import { listSessions, sharingNotice } from '../../sessions/records.ts';
import { startSession } from '../../sessions/start.ts';
import { startWhereAsked } from '../start/cockpit.ts';
import type { Handler } from '../types.ts';

export const startDetached: Handler = async ({ workspace, options, agent }) => {
  const prompt = options.prompt as string | undefined;
  if (prompt?.trim() === '') throw new SetupError('The prompt is empty. Give some text, or leave out --prompt.');
  const command = agent ?? defaultAgent(workspace);
  const other =
    !options.worktree &&
    listSessions(workspace.home).find(({ path, state }) => path === workspace.project.root && state !== 'stopped');
  const { name } = await startWhereAsked({ workspace, command, prompt, approves: true }, options, startSession);
  if (other) process.stderr.write(`${sharingNotice(other)}\n`);
  return { text: name, data: { name } };
};
