import { spawnSync } from 'node:child_process';
import { SetupError } from '../../../engine/platform/errors.ts';
import { REPAIR } from '../../../engine/terminal/host-modes.ts';
import { keepLineSettingsAtExit } from '../../../engine/terminal/line-settings.ts';
import type { Handler } from '../types.ts';

export const reset: Handler = async () => {
  if (!process.stdout.isTTY)
    throw new SetupError('There is no terminal to repair. Run "reckoner reset" in the broken one.');
  process.stdout.write(REPAIR);
  spawnSync('stty', ['sane'], { stdio: ['inherit', 'ignore', 'ignore'] });
  keepLineSettingsAtExit();
  return { text: 'The terminal is repaired.' };
};
