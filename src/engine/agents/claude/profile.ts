import type { AgentProfile } from '../profile.ts';
import { ENFORCED_BY_HOOKS, USER_SHELL } from '../profile.ts';

export const claude: AgentProfile = {
  name: 'claude',
  title: 'Claude Code',
  packages: ['@anthropic-ai/claude-code'],
  tested: ['2.1.358'],
  enforced: ENFORCED_BY_HOOKS,
  observed: [USER_SHELL, 'Esc', 'token chunks'],
  rewritableTool: 'Bash',
  providerOptions: ['--settings', '--setting-sources'],
  resuming: {
    by: '--resume',
    options: ['-r', '--session-id'],
    switches: ['--continue', '-c', '--fork-session'],
    keepsCost: true,
  },
  ownWorktree: { flags: ['--worktree', '-w'], takesName: true },
  hasPlanMode: true,
  statePaths: ['.claude', '.claude.json', '.cache/claude-cli-nodejs', '.local/state/claude'],
  secretFiles: ['.claude/.credentials.json'],
  keychainUnless: [
    'CLAUDE_CODE_OAUTH_TOKEN',
    'ANTHROPIC_API_KEY',
    'ANTHROPIC_AUTH_TOKEN',
    'CLAUDE_CODE_USE_BEDROCK',
    'CLAUDE_CODE_USE_VERTEX',
  ],
  stateVariables: ['CLAUDE_CONFIG_DIR'],
  provider: /^anthropic$/,
  modelAliases: ['sonnet', 'haiku', 'opus'],
  tools: { read: ['notebookread'], edit: ['notebookedit'], shell: ['powershell', 'monitor'] },
  screen: {
    prompt: '^(?:│\\s)?[❯>]\\s?(?:Try ".*"[ │]*$)?',
    above: '^[─╭]─{3}',
    below: '^[─╰]─{3}',
    busy: '^[◐◑⠂⠐] |[(·] ?(?:esc|ctrl\\+c) to interrupt',
    waiting: 'Do you want to|[Ee]sc to cancel',
    edit: '^[●⏺] (?:Write|Update)\\((.+)\\)',
    aborted: '⎿\\s+Interrupted',
    error: 'API Error',
  },
};
