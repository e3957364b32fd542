import type { ScreenProfile } from '../profile.ts';

export const aider: ScreenProfile = {
  name: 'aider',
  title: 'aider',
  statePaths: ['.aider'],
  // On stdin, each line would be a prompt. Its yes is to adding and creating files, and never to running a command.
  promptFlags: (file) => ['--message-file', file, '--yes-always', '--no-pretty'],
  screen: {
    // Each row of a draft has the prompt, which may name a mode, as in "architect>".
    prompt: '^(?:[a-z][a-z-]*(?: multi)?)?>(?: |$)',
    above: '^(?!(?:[a-z][a-z-]*(?: multi)?)?>(?: |$))',
    // Its past stays on the screen, so these two must be the last row.
    busy: '[░█] +Waiting for \\S+ *(?![\\s\\S]*\\S)',
    waiting: '\\[(?:Yes|No)\\]: ?\\w*(?![\\s\\S]*\\S)',
    edit: '^Applied edit to (.*\\S)',
    aborted: '^\\^C again to exit',
  },
};
