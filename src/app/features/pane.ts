import { layoutFor } from '../cockpit/layout.ts';
import type { Action, Feature } from './types.ts';

const toggle: Action = ({ store, post }) => {
  const { size, showsPane } = store.state;
  if (!layoutFor(size, true).pane) return store.say('This window is too narrow for the pane.');
  store.set({ showsPane: !showsPane });
  post({ type: 'pane', shown: !showsPane });
};

export const paneFeature: Feature = {
  keys: [
    {
      name: 'pane',
      key: 'w',
      group: 'view',
      label: 'pane',
      description: 'Hide or show the pane beside the agent',
      load: async () => toggle,
    },
  ],
};
