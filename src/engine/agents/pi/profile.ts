import type { AgentProfile } from '../profile.ts';
import { ENFORCED_BY_HOOKS, USER_SHELL } from '../profile.ts';

export const pi: AgentProfile = {
  name: 'pi',
  title: 'pi',
  packages: ['@earendil-works/pi-coding-agent', '@mariozechner/pi-coding-agent'],
  tested: ['1.11.0', '0.73.1'],
  enforced: [...ENFORCED_BY_HOOKS, 'model on a mode switch (1.x)'],
  observed: [USER_SHELL],
  rewritableTool: 'bash',
  providerOptions: ['--provider', '--api-key', '--agent-dir', '-e', '--extension'],
  resuming: { by: '--session', options: ['--session-id', '--fork'], switches: ['--continue', '-c', '--resume', '-r'] },
  statePaths: ['.pi'],
  secretFiles: ['.pi/agent/auth.json', '.pi/agent/models.json'],
  stateVariables: ['PI_CODING_AGENT_DIR'],
  screen: {
    prompt: '^',
    above: '^──',
    below: '^─{4}',
    busy: '^[─ ]*[⠀-⣿] \\w',
    waiting: '↑↓ navigate|enter submit',
    edit: '^ (?:write|edit) (\\S+)$',
    aborted: '^ Operation aborted',
    error: '^ Error: ',
  },
};
