import type { Feature } from '../types.ts';

export const commandLineFeature: Feature = {
  keys: [
    {
      name: 'command',
      key: '/',
      group: 'view',
      label: 'command',
      description: 'Open the command line',
      load: async () => (await import('./command-line.tsx')).openCommandLine,
    },
  ],
  viewKeys: {
    'On the command line': [
      ['tab', 'Complete'],
      ['↑ ↓', 'Go through the history'],
      ['ctrl+a e b f', 'Move to the start or the end, or by a character'],
      ['alt+b f', 'Move by a word'],
      ['ctrl+w u k', 'Cut a word, or to the start or the end'],
      ['ctrl+y', 'Put back what was cut'],
    ],
  },
};
