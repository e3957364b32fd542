import type { Feature } from '../types.ts';

export const doctorFeature: Feature = {
  job: 'setup',
  commands: [
    {
      name: 'doctor',
      summary: 'Check git, gh and its login, the agents, the sandbox and the database',
      only: 'cli',
      options: {
        '--screen': 'run an agent, and show live what the rules read on its screen',
        '--agent <name>': 'with --screen, treat the command as this agent',
      },
      examples: ['doctor', 'doctor --screen -- aider'],
      load: async () => (await import('./doctor.ts')).doctor,
    },
  ],
};
