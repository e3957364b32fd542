import type { Command, Feature, LoadAction } from '../types.ts';
import { REVIEW_KEYS } from './key-list.ts';

const open =
  (words: readonly string[]): LoadAction =>
  async () => {
    const { showNamed } = await import('./overlay.tsx');
    return (panel) => {
      panel.overlays.closeAll();
      showNamed(panel, words);
    };
  };

/** With an option, the command prints as it does in a shell. */
export const inReview =
  (bare: readonly string[]): Command['view'] =>
  (args) =>
    args.some((arg) => arg.startsWith('-')) ? undefined : open(args.length > 0 ? args : bare);

const command: Command = {
  name: 'review',
  lead: 'Read, comment on, revert and commit what has changed',
  summary: 'Read, comment on, revert and commit changes: all since you last looked, a range, a session or a task',
  args: '[range|session|task...]',
  options: { '--take-comments': 'print the comments that wait as one prompt, and count them as sent' },
  examples: ['review', 'review uncommitted', 'review branch', 'review HEAD~3..HEAD', 'review reck-4f2a'],
  load: async () => (await import('./command.ts')).review,
  view: inReview([]),
};

export const reviewFeature: Feature = {
  job: 'review',
  // Several agents have a /review of their own, so ours is not offered inside them.
  commands: [
    { ...command, only: 'cli' },
    { ...command, only: 'line' },
  ],
  keys: [
    {
      name: 'diff',
      key: 'd',
      group: 'turn',
      label: 'review',
      description: 'Review all that has changed since you last looked',
      load: open([]),
      prepare: async () => (await import('./overlay.tsx')).warmAfterTurns,
    },
  ],
  viewKeys: { 'In a review': REVIEW_KEYS },
};
