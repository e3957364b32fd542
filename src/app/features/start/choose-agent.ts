import { defaultAgent, installedAgents } from '../../../engine/agents/default-agent.ts';
import { SetupError } from '../../../engine/platform/errors.ts';
import type { Argv } from '../../../engine/platform/process.ts';
import type { Workspace } from '../../../engine/platform/workspace.ts';

/** The agent to start when none was named. */
export async function chooseAgent(workspace: Workspace): Promise<Argv> {
  return workspace.settings.default_agent ? defaultAgent(workspace) : [await offerAgents(workspace)];
}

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
