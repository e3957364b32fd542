import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'vitest';
import { KEYS, startInTerminal } from '../rig/driver.ts';
import { BINARY, createSandbox } from '../rig/sandbox.ts';

const SHELLS = {
  bash: { file: '.bashrc', command: ['bash', '-i'] },
  zsh: { file: '.zshrc', command: ['zsh', '-i'] },
  fish: { file: '.config/fish/completions/reckoner.fish', command: ['fish', '-i'] },
};

test.each(Object.entries(SHELLS))(
  '%s completes commands, flags, sessions, checkpoints and files',
  async (name, { file, command }) => {
    const sandbox = createSandbox({ 'steps.dot': '' });
    symlinkSync(BINARY, join(sandbox.bin, 'reckoner'));
    sandbox.write({ [join(sandbox.home, file)]: (await sandbox.reckoner('completions', name)).stdout });
    await sandbox.reckoner('new', '--name', 'searching', '--', 'cat');
    await sandbox.reckoner('checkpoint', 'before: all');
    const [{ id }] = JSON.parse((await sandbox.reckoner('checkpoints', '--json')).stdout);
    const shell = startInTerminal(sandbox, command);
    shell.press('echo re""ady', KEYS.enter);
    await shell.waitFor('ready');
    const lines = {
      hando: 'handover',
      'land --acc': 'land --accept',
      'peek sea': 'peek searching',
      'undo --to ': `undo --to ${id.slice(0, 6)}`,
      'pipeline check ste': 'pipeline check steps.dot',
    };
    for (const [typed, completed] of Object.entries(lines)) {
      shell.press(`\x15reckoner ${typed}${typed.endsWith(' ') ? id[0] : ''}\t`);
      await shell.waitFor(`reckoner ${completed}`);
    }
  },
);
