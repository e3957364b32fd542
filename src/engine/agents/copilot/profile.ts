import type { AgentProfile } from '../profile.ts';
import { ENFORCED_BY_HOOKS, USER_SHELL } from '../profile.ts';

export const copilot: AgentProfile = {
  name: 'copilot',
  title: 'GitHub Copilot CLI',
  packages: ['@github/copilot'],
  tested: ['1.0.102'],
  enforced: ENFORCED_BY_HOOKS,
  observed: [USER_SHELL, 'Esc', 'API errors', 'token chunks'],
  rewritableTool: 'Bash',
  providerOptions: [],
  resuming: { by: '--resume', options: ['-r', '--session-id', '--name', '-n'], switches: ['--continue'] },
  hasPlanMode: true,
  ownWorktree: { flags: ['--worktree'], takesName: true },
  statePaths: ['.copilot'],
  secretFiles: ['.copilot/config.json', '.copilot/mcp-oauth-config'],
  keychainUnless: ['COPILOT_GITHUB_TOKEN', 'COPILOT_PROVIDER_BASE_URL'],
  stateVariables: ['COPILOT_HOME'],
  tools: { read: ['view'], search: ['rg'], edit: ['create', 'str_replace_editor'] },
  screen: {
    prompt: '^ ?(?:│ )?[❯>](?: +(?:Enter|Type) @ to mention.*| ?)',
    above: '^ ?[─╭]─{3}',
    below: '^ ?[─╰]─{3}',
    busy: '^─{4}.*\\n─{4}.*\\n ?[○◎●◉∙] |\\(Esc to cancel',
    waiting: 'Do you want to|enter to (?:select|confirm)|Confirm with',
    edit: '^ ?[●✓] (?:Create|Edit)(?: +Create)? +(\\S+)',
    aborted: 'Operation cancelled',
    error: '^ ?✗ (?:\\d{3} |Execution failed|.*\\b[Ee]rror\\b)',
  },
};
