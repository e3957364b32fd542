import { namesIn } from '../../../engine/platform/files.ts';
import type { Argv } from '../../../engine/platform/process.ts';
import { startAndShow } from '../../sessions/client.ts';
import { recordsFolder } from '../../sessions/paths.ts';
import type { SessionOrder } from '../../sessions/start.ts';
import type { Given, Handler } from '../types.ts';

export const cockpit: Handler = async (context) => {
  const { workspace, options } = context;
  const isBare = !context.agent && Object.keys(options).length === 0 && process.stdout.isTTY;
  if (isBare && namesIn(recordsFolder(workspace.home)).some((name) => name.endsWith('.json'))) {
    return (await import('../sessions/open-board.ts')).openBoard(context);
  }
  const command: Argv = context.agent ?? (await (await import('./choose-agent.ts')).chooseAgent(workspace));
  if (!context.agent && command[0] === 'demo') return (await import('../demo/demo.ts')).demo(context);
  return startAndShow({ workspace, command, ...sessionOptions(options) });
};

export function sessionOptions(options: Given['options']): Pick<SessionOrder, 'agentName' | 'name' | 'plan'> {
  return {
    agentName: options.agent as string | undefined,
    name: options.name as string | undefined,
    plan: options.plan === true,
  };
}
