import type { ScreenProfile } from '../profile.ts';

export const cline: ScreenProfile = {
  name: 'cline',
  title: 'Cline',
  statePaths: ['.cline'],
  screen: {
    prompt: '^ *❯(?: |$)',
    above: '^ *─{4}',
    below: '^ *─{4}',
    busy: 'esc to cancel',
  },
};
