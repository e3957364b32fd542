import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { installedPath } from '../../../engine/platform/install.ts';
import type { CommandResult, Handler } from '../types.ts';

/** Ink needs a process of its own. */
export async function showOnTerminal(words: readonly string[]): Promise<CommandResult> {
  const child = spawn(process.execPath, [installedPath('dist/review.js'), ...words], { stdio: 'inherit' });
  const end = (): unknown => child.kill();
  const ignore = (): void => {};
  process.on('SIGTERM', end).on('SIGINT', ignore);
  const [code] = await once(child, 'close');
  process.off('SIGTERM', end).off('SIGINT', ignore);
  return { text: '', exitCode: code ?? 1 };
}

export const review: Handler = async (context) => {
  const { args, options, cockpit } = context;
  const prints = options.json || options.takeComments || cockpit || !process.stdin.isTTY || !process.stdout.isTTY;
  return prints ? (await import('./report.ts')).report(context) : showOnTerminal(args);
};
