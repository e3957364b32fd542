import type { Feature, LoadAction } from '../types.ts';

const show: LoadAction = async () => (await import('./help-view.tsx')).showHelp;

export const helpFeature: Feature = {
  job: 'setup',
  commands: [
    {
      name: 'completions',
      summary: 'Print the completion script for bash, zsh or fish',
      only: 'cli',
      args: '<bash|zsh|fish>',
      examples: ['completions bash >> ~/.bashrc', 'completions fish > ~/.config/fish/completions/reckoner.fish'],
      load: async () => (await import('./completions.ts')).completions,
    },
    {
      name: 'help',
      summary: 'Show the keys and commands',
      only: 'line',
      view: ([name]) => (name === undefined ? show : async () => (panel) => panel.run(`${name} --help`)),
    },
  ],
  keys: [
    { name: 'help', key: '?', group: 'view', label: 'help', description: 'Show the keys and commands', load: show },
  ],
};
