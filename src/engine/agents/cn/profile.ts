import type { ScreenProfile } from '../profile.ts';

export const cn: ScreenProfile = {
  name: 'cn',
  title: 'Continue CLI',
  statePaths: ['.continue'],
  screen: {
    prompt: '^│ [●◉] (?:▋?Ask anything, .*)?',
    above: '^╭─{3}',
    below: '^╰─{3}',
    busy: '• esc to interrupt',
    waiting: 'Would you like to continue\\?',
    edit: '^● (?:Write|Edit|MultiEdit)\\(([^,)]+)',
  },
};
