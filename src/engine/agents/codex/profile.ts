import type { AgentProfile } from '../profile.ts';
import { ENFORCED_BY_HOOKS, USER_SHELL } from '../profile.ts';

export const codex: AgentProfile = {
  name: 'codex',
  title: 'Codex',
  packages: ['@openai/codex'],
  tested: ['0.177.4'],
  enforced: ENFORCED_BY_HOOKS,
  observed: [USER_SHELL, 'input to a running command', 'API errors', 'token chunks'],
  rewritableTool: 'Bash',
  providerOptions: ['-p', '--profile', '-c', '--config', '--local-provider'],
  resuming: { by: 'resume', options: ['fork'], switches: ['--last'] },
  ownWorktree: { flags: ['--worktree'], takesName: false },
  hasPlanMode: true,
  statePaths: ['.codex'],
  secretFiles: ['.codex/auth.json'],
  stateVariables: ['CODEX_HOME'],
  providerSwitches: ['--oss'],
  provider: /^openai$/,
  tools: { read: ['view_image'], shell: ['exec_command'] },
  screen: {
    prompt: '^[›▌] ?',
    // Without its rules, the box stands between blank rows, over a row of hints.
    above: '^─{4}|^ *\\n[›▌]',
    below: '^─{4}|^ *\\n?.*(?:⏎ send|% (?:context )?left|\\? for shortcuts| · [~/])',
    busy: '• [Ee]sc to interrupt\\)',
    waiting: 'Action Required|Would you like to|Allow command\\?',
    edit: '^• (?:Added|Edited|Deleted) (\\S+) \\(',
    aborted: '^■ Conversation interrupted',
  },
};
