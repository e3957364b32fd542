import type { Feature, LoadAction } from '../types.ts';

const quit: LoadAction = async () => (await import('./quit-view.tsx')).quit;

export const quitFeature: Feature = {
  commands: [{ name: 'quit', summary: 'End the agent and leave', only: 'line', view: () => quit }],
  keys: [
    { name: 'quit', key: 'q', group: 'sessions', label: 'quit', description: 'End the agent and leave', load: quit },
  ],
};
