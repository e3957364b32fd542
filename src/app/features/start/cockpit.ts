import type { Argv } from '../../../engine/platform/process.ts';
import { runCockpit } from '../../cockpit/cockpit.ts';
import type { Handler } from '../types.ts';

export const cockpit: Handler = async (context) => {
  const { workspace, options } = context;
  const command: Argv = context.agent ?? (await (await import('./choose-agent.ts')).chooseAgent(workspace));
  if (!context.agent && command[0] === 'demo') return (await import('../demo/demo.ts')).demo(context);
  const request = { command, agentName: options.agent as string | undefined, plan: options.plan === true };
  return { text: '', exitCode: await runCockpit(workspace, request) };
};
