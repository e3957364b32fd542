import type { ScreenProfile } from '../profile.ts';

export const vibe: ScreenProfile = {
  name: 'vibe',
  title: 'Mistral Vibe',
  statePaths: ['.vibe'],
  screen: {
    prompt: '^>(?: |$)',
    above: '^─{4}',
    below: '^─{4}',
    busy: '^>> |Esc/Ctrl\\+C to interrupt',
    waiting: '^\\? |Enter select',
  },
};
