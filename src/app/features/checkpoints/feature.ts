import { inReview } from '../review/feature.ts';
import type { Feature, LoadAction } from '../types.ts';
import { whenBare } from '../types.ts';

const RESTORE_OPTIONS = {
  '--except <paths...>': 'leave these files or directories as they are',
  '--force': 'overwrite later edits that conflict, or go ahead on another branch; reversing this brings them back',
  '--skip': 'change no file, and go past this turn next time',
  '--dry-run': 'only list what would change',
};

const undo: LoadAction = async () => (await import('./restore-preview.tsx')).previewNext('undo');
const redo: LoadAction = async () => (await import('./restore-preview.tsx')).previewNext('redo');
const timeline: LoadAction = async () => (await import('./timeline.tsx')).showTimeline;

export const checkpointsFeature: Feature = {
  job: 'review',
  commands: [
    {
      name: 'undo',
      lead: 'Reverse the last turn, and keep your own edits',
      summary: 'Reverse the last turn, keeping your own edits',
      options: {
        '--to <checkpoint>':
          'put every file back as it was at the start of that checkpoint, or with green as they last passed',
        ...RESTORE_OPTIONS,
      },
      examples: ['undo', 'undo --dry-run', 'undo --except README.md', 'undo --to 3f9a1c', 'undo --to green'],
      load: async () => (await import('./restore.ts')).restore('undo'),
      view: whenBare(undo),
    },
    {
      name: 'redo',
      summary: 'Bring back what was last undone',
      options: RESTORE_OPTIONS,
      examples: ['redo'],
      load: async () => (await import('./restore.ts')).restore('redo'),
      view: whenBare(redo),
    },
    {
      name: 'checkpoint',
      summary: 'Take a checkpoint now, to go back to later',
      args: '[label...]',
      examples: ['checkpoint before the upgrade'],
      load: async () => (await import('./mark.ts')).mark,
    },
    {
      name: 'checkpoints',
      summary: "List this project's checkpoints, newest first",
      examples: ['checkpoints'],
      load: async () => (await import('./list.ts')).list,
      view: whenBare(timeline),
    },
    {
      name: 'diff',
      summary: 'Print what the last turn changed, or any range that review takes',
      args: '[checkpoint...]',
      examples: ['diff', 'diff 3f9a1c', 'diff session', 'diff main...HEAD'],
      load: async () => (await import('./diff.ts')).diff,
      view: inReview(['turn']),
    },
  ],
  keys: [
    {
      name: 'undo',
      key: 'u',
      group: 'turn',
      label: 'undo',
      description: 'Preview an undo of the last turn',
      load: undo,
    },
    { name: 'redo', key: 'r', group: 'turn', label: 'redo', description: 'Preview a redo', load: redo },
    {
      name: 'checkpoints',
      key: 'c',
      group: 'turn',
      label: 'checkpoints',
      description: 'Show the checkpoint timeline',
      load: timeline,
    },
  ],
};
