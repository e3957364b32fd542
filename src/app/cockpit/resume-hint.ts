import { recognise } from '../../engine/agents/command-line.ts';
import { canResume, resumeCommand } from '../../engine/agents/resume.ts';
import { oneLine, shellQuote } from '../../engine/platform/text.ts';
import { recordFile } from '../sessions/records.ts';
import type { StartRequest } from '../sessions/wire.ts';

/**
 * The line to print under the agent's last screen. The agent's own hint there would resume the conversation without
 * checkpoints, checks or guardrails. Empty if there is nothing to resume.
 */
export function resumeHint({ listedIn, id }: StartRequest, staysListed: boolean): string {
  const { name = '', agentName = '', conversation, command = [agentName] } = recordFile(listedIn, id).read() ?? {};
  if (!canResume(agentName, conversation)) return '';
  const naming = recognise(command) ? [] : ['--agent', agentName];
  const words = staysListed ? ['attach', name] : [...naming, '--', ...resumeCommand(command, agentName, conversation)];
  return `\r\nTo resume with Reckoner: reckoner ${oneLine(words.map(shellQuote).join(' '))}\r\n`;
}
