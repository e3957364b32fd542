import type { Action, Feature } from './types.ts';

const open: Action = ({ overlays, post }) => {
  overlays.closeAll();
  post({ type: 'scrollback' });
};

export const scrollbackFeature: Feature = {
  keys: [
    {
      name: 'scrollback',
      key: '[',
      group: 'view',
      label: 'scrollback',
      description: "Scroll and search the agent's history",
      load: async () => open,
    },
  ],
};
