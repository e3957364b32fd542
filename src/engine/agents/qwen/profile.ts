import type { AgentProfile } from '../profile.ts';
import { ENFORCED_BY_HOOKS, USER_SHELL } from '../profile.ts';

export const qwen: AgentProfile = {
  name: 'qwen',
  title: 'Qwen Code',
  packages: ['@qwen-code/qwen-code'],
  tested: ['0.24.4'],
  enforced: ENFORCED_BY_HOOKS,
  observed: [USER_SHELL, 'Esc', 'token chunks'],
  providerOptions: ['--auth-type', '--openai-api-key', '--openai-base-url'],
  resuming: { by: '--resume', options: ['-r', '--session-id'], switches: ['--continue', '-c', '--fork-session'] },
  hasPlanMode: true,
  ownWorktree: { flags: ['--worktree'], takesName: true },
  statePaths: ['.qwen'],
  secretFiles: ['.qwen/oauth_creds.json'],
  stateVariables: ['QWEN_HOME', 'QWEN_RUNTIME_DIR'],
  tools: {
    read: ['zoom_image', 'display_image'],
    search: ['grep_search'],
    edit: ['notebook_edit'],
    shell: ['run_shell_command', 'monitor'],
  },
  screen: {
    prompt: '^[│ ]{0,2}[>*](?: +Type your message or @.*| |$)',
    above: '^[─╭]{4}',
    below: '^[─╰]{4}',
    busy: '^[◐◑].* Qwen|esc to cancel[,)]',
    waiting: 'allow once|Waiting for user confirmation',
    edit: '(?:WriteFile|Edit) +(?:Writing to )?([^\\s:]+)',
    aborted: 'Request cancelled',
    error: '\\[API Error',
  },
};
