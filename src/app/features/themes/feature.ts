import type { Feature, LoadAction } from '../types.ts';

const choose: LoadAction = async () => (await import('./theme-picker.tsx')).chooseTheme;

export const themesFeature: Feature = {
  job: 'setup',
  commands: [
    {
      name: 'tone',
      aliases: ['theme'],
      summary: 'List the themes, or pick one',
      args: '[name]',
      examples: ['tone', 'tone reckoner-scope'],
      load: async () => (await import('./tone.ts')).tone,
      view([name, ...rest]) {
        if (name === undefined) return choose;
        if (name.startsWith('-') || rest.length > 0) return undefined;
        return async () => (await import('./theme-picker.tsx')).pickNamed(name);
      },
      complete: (panel) => panel.themes().themes.map(({ name, description }) => [name, description]),
    },
  ],
  keys: [
    {
      name: 'theme',
      key: 't',
      group: 'view',
      label: 'next theme',
      description: 'Go to the next theme',
      load: async () => (await import('./theme-picker.tsx')).nextTheme,
    },
  ],
};
