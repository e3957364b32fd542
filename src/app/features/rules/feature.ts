import type { Feature } from '../types.ts';

export const rulesFeature: Feature = {
  job: 'memory',
  commands: [
    {
      name: 'rule',
      aliases: ['rules'],
      lead: 'Hold every agent to a command, a path or a code pattern',
      summary: '`list` the rules that every agent is held to; `add` or `remove` one, or `accept` a proposed one',
      args: '[action] [id]',
      options: {
        '--say <text>': 'what the agent is told: why not, and what to do instead',
        '--command <words>': 'refuse commands that start with these words',
        '--path <glob>': 'refuse to write, move or delete these files',
        '--pattern <code>': 'fail a turn that adds code which matches this ast-grep pattern',
        '--files <glob>': 'limit the pattern to these files',
      },
      refusesRepeats: true,
      examples: [
        'rule add --say "Use pnpm" --command npm',
        'rule add --say "Change the schema, and generate these" --path src/generated/',
        `rule add --say "Use the logger" --pattern 'console.log($$$)' --files 'src/**'`,
        'rule list',
      ],
      load: async () => (await import('./rule.ts')).rule,
    },
  ],
};
