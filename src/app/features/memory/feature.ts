import type { Feature } from '../types.ts';

export const memoryFeature: Feature = {
  job: 'memory',
  commands: [
    {
      name: 'memory',
      summary:
        'Show what is remembered, or the `recent` entries; `keep` a preference, `drop` an entry, or `share` all with git',
      args: '[action] [words...]',
      examples: ['memory', 'memory recent', 'memory keep "Write commit subjects in the imperative"', 'memory share'],
      load: async () => (await import('./memory.ts')).memory,
    },
    {
      name: 'lessons',
      lead: 'List what was learned from past mistakes',
      summary: 'List lessons: the latest, or those `repeated`, `unresolved`, `promoted` or about a `file`',
      args: '[view] [path]',
      options: { '--all': 'list every one, not the first 20' },
      examples: ['lessons repeated', 'lessons file src/cart.ts'],
      load: async () => (await import('./lessons.ts')).lessons,
    },
    {
      name: 'inject',
      summary: 'Print what would be injected for a prompt; `budget` and `included` account for it',
      args: '[view]',
      options: {
        '--prompt <text>': 'the prompt to choose lessons for; in the cockpit, the last turn is shown without it',
        '--trace': 'also say why each entry is in or out',
        '--budget <characters>': 'try another budget',
      },
      examples: ['inject --prompt "add tax to the cart" --trace', 'inject budget'],
      load: async () => (await import('./inject.ts')).inject,
    },
    {
      name: 'snapshot',
      summary: 'Show, and in the cockpit refresh, what the agent is told of the workspace',
      examples: ['snapshot'],
      load: async () => (await import('./snapshot.ts')).snapshot,
    },
    {
      name: 'metrics',
      summary: 'Show first-try passes, fix rounds and returning mistakes; or the `recent` turns, or `repeated` lessons',
      args: '[view]',
      examples: ['metrics', 'metrics repeated'],
      load: async () => (await import('./metrics.ts')).metrics,
    },
    {
      name: 'reinforce',
      summary:
        'Propose changes from pending reflections; then `apply` or `discard` them. Also `status`, `allow`, `deny`',
      args: '[action] [changes...]',
      options: { '--force': 'run with fewer than three reflections' },
      examples: ['reinforce -- pi', 'reinforce apply', 'reinforce apply 1 3', 'reinforce allow'],
      load: async () => (await import('./reinforce.ts')).reinforce,
    },
  ],
  keys: [
    {
      name: 'lessons',
      key: 'l',
      group: 'view',
      label: 'lessons',
      description: 'Browse the lessons',
      load: async () => (await import('./lesson-browser.tsx')).browseLessons,
    },
    {
      name: 'keep',
      key: 'k',
      group: 'loop',
      label: 'keep',
      description: 'Say yes to what memory last offered: a preference or a rule',
      load: async () => (await import('./offers.ts')).answerOffer('yes'),
    },
    {
      name: 'drop',
      key: 'x',
      group: 'loop',
      label: 'drop',
      description: 'Drop the preference that was just kept, or the rule that was proposed',
      load: async () => (await import('./offers.ts')).answerOffer('no'),
    },
  ],
  viewKeys: {
    'In the lessons': [
      ['/', 'Filter'],
      ['enter', 'Read the lesson and its fix'],
      ['p', 'Pin it into every turn, or unpin it'],
      ['r', 'Enforce it as a rule'],
      ['e', 'Edit it in $EDITOR'],
      ['x', 'Delete it'],
    ],
  },
};
