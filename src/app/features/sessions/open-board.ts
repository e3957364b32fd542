import { fork } from 'node:child_process';
import { once } from 'node:events';
import { installedPath } from '../../../engine/platform/install.ts';
import { arriveAt, runClient } from '../../sessions/client.ts';
import { showOnTerminal } from '../review/command.ts';
import type { CommandContext, CommandResult } from '../types.ts';
import type { BoardChoice } from './full-board.tsx';

/** Ink needs a process of its own. */
async function chooseOnBoard(): Promise<BoardChoice> {
  const board = fork(installedPath('dist/board.js'), { stdio: 'inherit' });
  const end = (): unknown => board.kill();
  let choice: BoardChoice = { type: 'detach' };
  board.on('message', (message: BoardChoice) => {
    choice = message;
  });
  process.on('SIGTERM', end);
  await once(board, 'close');
  process.off('SIGTERM', end);
  return choice;
}

/** Shows the board full screen, and then the session that the user picks there. A review leads back to the board. */
export async function openBoard(context: CommandContext): Promise<CommandResult> {
  const choice = await chooseOnBoard();
  if (choice.type === 'detach') return { text: '' };
  if (choice.type !== 'review') return runClient(context.workspace, await arriveAt(choice, context.workspace));
  const result = await showOnTerminal([choice.name]);
  return result.exitCode === 0 && !context.signal.aborted ? openBoard(context) : result;
}
