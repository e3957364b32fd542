import type { Feature } from '../types.ts';

export const landingFeature: Feature = {
  job: 'review',
  commands: [
    {
      name: 'land',
      lead: 'Merge a worktree into your branch, if the merged tree passes',
      summary: "Merge a worktree's work into its base branch, if nothing new fails on the merged tree",
      args: '[session]',
      options: {
        '--pr': 'push it and open a pull request, and leave your branch alone',
        '--message <text>': 'for the commit of its uncommitted work, in place of one made from your prompts',
        '--base <branch>': 'the branch to land on, in place of the one that it started from',
        '--accept': 'accept the changes to the checks that you were shown',
      },
      examples: ['land search', 'land search --pr', 'land search --message "Add a search box"'],
      load: async () => (await import('./land.ts')).landSession,
    },
  ],
};
