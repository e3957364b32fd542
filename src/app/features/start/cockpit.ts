import { defaultAgent, installedAgents } from '../../../engine/agents/registry.ts';
import { SetupError } from '../../../engine/platform/errors.ts';
import type { Argv } from '../../../engine/platform/process.ts';
import type { Workspace } from '../../../engine/platform/workspace.ts';
import { runCockpit } from '../../cockpit/cockpit.ts';
import type { Handler } from '../types.ts';

export const cockpit: Handler = async (context) => {
  const { workspace, options } = context;
  const preferred = workspace.settings.default_agent;
  const command: Argv = context.agent ?? (preferred ? defaultAgent(workspace) : [await offerAgents(workspace)]);
  if (!context.agent && command[0] === 'demo') return (await import('../demo/demo.ts')).demo(context);
  const request = { command, agentName: options.agent as string | undefined, plan: options.plan === true };
  return { text: '', exitCode: await runCockpit(workspace, request) };
};

async function offerAgents({ env }: Workspace): Promise<string> {
  const advice = 'Name an agent, as in "reckoner -- pi", or try "reckoner demo".';
  if (!process.stdin.isTTY) throw new SetupError(advice);
  const names = [...installedAgents(env), 'demo'];
  const { createInterface } = await import('node:readline/promises');
  const lines = createInterface({ input: process.stdin, output: process.stdout });
  const menu = names.map((name, at) => `  ${at + 1}  ${name}\n`).join('');
  const answer = (await lines.question(`${menu}Start which? [1] `).finally(() => lines.close())).trim();
  const chosen = names.includes(answer) ? answer : names[Number(answer || 1) - 1];
  if (!chosen) throw new SetupError(`"${answer}" is not on the list. ${advice}`);
  return chosen;
}
