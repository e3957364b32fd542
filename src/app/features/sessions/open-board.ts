import { fork } from 'node:child_process';
import { once } from 'node:events';
import { installedPath } from '../../../engine/platform/install.ts';
import { arriveAt, runClient } from '../../sessions/client.ts';
import type { Departure } from '../../sessions/wire.ts';
import type { CommandContext, CommandResult } from '../types.ts';

/** Shows the board full screen, and then the session that the user picks there. Ink needs a process of its own. */
export async function openBoard({ workspace }: CommandContext): Promise<CommandResult> {
  const board = fork(installedPath('dist/board.js'), { stdio: 'inherit' });
  const end = (): unknown => board.kill();
  let departure: Departure | undefined;
  board.on('message', (message: Departure) => {
    departure = message;
  });
  process.on('SIGTERM', end);
  await once(board, 'close');
  process.off('SIGTERM', end);
  if (!departure || departure.type === 'detach') return { text: '' };
  return runClient(workspace, await arriveAt(departure, workspace));
}
