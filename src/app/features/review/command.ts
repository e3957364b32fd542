import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { installedPath } from '../../../engine/platform/install.ts';
import type { CommandResult, Handler } from '../types.ts';

/** Ink needs a process of its own. */
async function showOnTerminal(words: readonly string[]): Promise<CommandResult> {
  const child = spawn(process.execPath, [installedPath('dist/review.js'), ...words], { stdio: 'inherit' });
  process.on('SIGTERM', () => child.kill());
  process.on('SIGINT', () => {});
  const [code] = await once(child, 'close');
  return { text: '', exitCode: code ?? 1 };
}

export const review: Handler = async (context) => {
  const { args, options, cockpit } = context;
  const prints = options.json || options.takeComments || cockpit || !process.stdin.isTTY || !process.stdout.isTTY;
  return prints ? (await import('./report.ts')).report(context) : showOnTerminal(args);
};
