import { SetupError } from '../../../engine/platform/errors.ts';
import { namesIn } from '../../../engine/platform/files.ts';
import type { Argv } from '../../../engine/platform/process.ts';
import { requireTerminal, startAndShow } from '../../sessions/client.ts';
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
  if (options.worktree) requireTerminal();
  return startWhereAsked({ workspace, command }, options, startAndShow);
};

/** Has `start` begin a session as the options say: in place, or in a new worktree. */
export async function startWhereAsked<T>(
  wanted: SessionOrder,
  options: Given['options'],
  start: (order: SessionOrder) => Promise<T>,
): Promise<T> {
  const { agent: agentName, name, base } = options as Record<string, string | undefined>;
  const order = { ...wanted, agentName, name, plan: options.plan === true };
  if (options.worktree) return (await import('../../sessions/in-worktree.ts')).startInWorktree(order, base, start);
  if (base !== undefined) throw new SetupError('--base says where a worktree starts. Add --worktree.');
  return start(order);
}
