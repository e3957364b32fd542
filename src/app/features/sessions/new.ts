import { defaultAgent } from '../../../engine/agents/default-agent.ts';
import { SetupError } from '../../../engine/platform/errors.ts';
import { startSession } from '../../sessions/start.ts';
import { sessionOptions } from '../start/cockpit.ts';
import type { Handler } from '../types.ts';

export const startDetached: Handler = async ({ workspace, options, agent }) => {
  const prompt = options.prompt as string | undefined;
  if (prompt?.trim() === '') throw new SetupError('The prompt is empty. Give some text, or leave out --prompt.');
  const command = agent ?? defaultAgent(workspace);
  const { name } = await startSession({ workspace, command, prompt, approves: true, ...sessionOptions(options) });
  return { text: name, data: { name } };
};
