import type { AgentProfile } from '../profile.ts';
import { ENFORCED_BY_HOOKS, USER_SHELL } from '../profile.ts';

export const gemini: AgentProfile = {
  name: 'gemini',
  title: 'Gemini CLI',
  packages: ['@google/gemini-cli'],
  tested: ['0.72.0'],
  enforced: ENFORCED_BY_HOOKS,
  observed: [USER_SHELL, 'Esc', 'token chunks', 'automatic compaction'],
  rewritableTool: 'run_shell_command',
  providerOptions: [],
  resuming: { by: '--resume', options: ['-r', '--session-id'], switches: [], loading: /^\s*[⠀-⣿] Resuming session/ },
  ownWorktree: { flags: ['--worktree', '-w'], takesName: true },
  hasPlanMode: true,
  statePaths: ['.gemini'],
  secretFiles: ['.gemini/oauth_creds.json'],
  stateVariables: ['GEMINI_CLI_HOME'],
  provider: /^(?:google|gemini)$/,
  tools: {
    read: ['read_many_files'],
    search: ['grep_search', 'search_file_content'],
    edit: ['replace'],
    shell: ['run_shell_command'],
    fetch: ['google_web_search'],
  },
  screen: {
    prompt: '^[│ ]{0,2}[>*](?: +Type your message or @.*| |$)',
    above: '^[▄─╭]{4}',
    below: '^[▀─╰]{4}',
    busy: '^[✦⏲]  \\S|\\(esc to cancel, \\d',
    waiting: 'Action Required|[Aa]llow once',
    edit: '(?:WriteFile|Edit) +(?:Writing to )?([^\\s:]+)',
    aborted: 'Request cancelled',
    error: '\\[API Error',
  },
};
