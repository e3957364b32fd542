import type { Feature } from '../types.ts';

export const SESSION_OPTIONS = {
  '--name <name>': "the session's name, in place of its folder's",
  '--worktree': 'work on a branch and in a worktree of its own',
  '--base <ref>': 'start that worktree here, in place of HEAD',
  '--plan': 'start in plan mode',
  '--agent <name>': 'treat the command as this agent',
};

export const startFeature: Feature = {
  job: 'setup',
  commands: [
    {
      name: 'cockpit',
      job: 'sessions',
      summary: 'Run an agent full screen inside the loop (the default command)',
      only: 'cli',
      options: SESSION_OPTIONS,
      examples: ['-- pi', '--plan -- opencode', '--name search --worktree -- claude', '-- ./my-agent --its-flag'],
      load: async () => (await import('./cockpit.ts')).cockpit,
    },
    {
      name: 'demo',
      summary: 'Watch the loop around a scripted agent, with no key and no network',
      only: 'cli',
      load: async () => (await import('../demo/demo.ts')).demo,
    },
    {
      name: 'config',
      summary: 'Show the settings in force',
      only: 'cli',
      load: async () => (await import('./config.ts')).config,
    },
    {
      name: 'reset',
      summary: 'Repair a terminal that a killed cockpit left in disorder',
      only: 'cli',
      load: async () => (await import('./reset.ts')).reset,
    },
  ],
};
