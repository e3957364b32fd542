import type { AgentProfile } from '../profile.ts';
import { ENFORCED_BY_HOOKS, USER_SHELL } from '../profile.ts';

export const opencode: AgentProfile = {
  name: 'opencode',
  title: 'opencode',
  packages: ['opencode-ai'],
  tested: ['1.19.5'],
  enforced: [...ENFORCED_BY_HOOKS, 'model on a mode switch'],
  observed: [USER_SHELL],
  rewritableTool: 'bash',
  providerOptions: [],
  resuming: { by: '--session', options: ['-s'], switches: ['--continue', '-c', '--fork'] },
  hasPlanMode: true,
  statePaths: ['.config/opencode', '.local/share/opencode', '.local/state/opencode', '.cache/opencode'],
  secretFiles: ['.local/share/opencode/auth.json'],
  stateVariables: ['OPENCODE_CONFIG_DIR'],
  tools: { search: ['codesearch'] },
  screen: {
    prompt: '^ *┃ {0,2}',
    above: '^(?! *┃)',
    below: '^ *┃(?! +Shell\\b).*\\n *╹',
    busy: '^ *\\S*[■⬝].* esc .*interrupt',
    waiting: '△ Permission required|enter (?:confirm|submit)',
    edit: '(?:# Wrote|← Edit|← Patched|# Created) (\\S+)',
    aborted: ' · interrupted',
  },
};
