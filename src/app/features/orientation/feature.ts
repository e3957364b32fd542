import type { Feature, LoadAction } from '../types.ts';
import { whenBare } from '../types.ts';

const show: LoadAction = async () => (await import('./orientation-view.tsx')).showOrientation;

export const orientationFeature: Feature = {
  job: 'tools',
  commands: [
    {
      name: 'orient',
      summary: 'Show where things stand: branch, task, next step and lessons',
      examples: ['orient', 'orient --json'],
      load: async () => (await import('./orient.ts')).orient,
      view: whenBare(show),
    },
  ],
  keys: [
    {
      name: 'orient',
      key: 'o',
      group: 'view',
      label: 'orientation',
      description: 'Show where things stand',
      direct: 'orient',
      load: show,
    },
  ],
};
