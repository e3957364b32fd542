import type { Feature } from '../types.ts';

export const runFeature: Feature = {
  job: 'sessions',
  commands: [
    {
      name: 'run',
      lead: 'Run one turn without a screen: run --prompt "fix the build" -- claude',
      summary: 'Run one turn of the loop here, without a screen',
      only: 'cli',
      options: {
        '--prompt <text>': 'what to ask the agent',
        '--plan': 'allow no changes',
        '--unattended': 'let the agent edit and run commands without its own permission prompts',
        '--agent <name>': 'treat the command as this agent',
      },
      examples: ['run --prompt "fix the login timeout" -- pi', 'run --unattended --prompt "fix the build" -- claude'],
      load: async () => (await import('./run.ts')).run,
    },
  ],
};
