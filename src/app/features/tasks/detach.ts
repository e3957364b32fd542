import { fork } from 'node:child_process';
import { explain, SetupError } from '../../../engine/platform/errors.ts';
import type { CommandContext, CommandResult } from '../types.ts';

// `--detach` runs the same command line again, in a process that outlives this one. So all that can refuse a task does
// so while the user is still there, and the task keeps the environment that it was started in.

const IS_DETACHED = 'RECKONER_DETACHED';

type Message = { readonly result: CommandResult } | { readonly error: string; readonly setup: boolean };

function startDetached({ workspace }: CommandContext): Promise<CommandResult> {
  const [, script = '', ...words] = process.argv;
  const env = { ...workspace.env, [IS_DETACHED]: '1' };
  const child = fork(script, words, { env, detached: true, stdio: ['ignore', 'ignore', 'ignore', 'ipc'] });
  child.unref();
  return new Promise((resolve, reject) => {
    child
      .on('error', reject)
      .on('disconnect', () => reject(new Error('The task did not start. Try without --detach.')));
    child.on('message', (message: Message) => {
      if ('result' in message) resolve(message.result);
      else reject(new (message.setup ? SetupError : Error)(message.error));
    });
  });
}

/**
 * Runs `work` here, or with `--detach` in a process of its own. That gets a function to call with the command's report,
 * once the task is on its way.
 */
export async function maybeDetached(
  context: CommandContext,
  work: (started?: (report: CommandResult) => void) => Promise<CommandResult>,
): Promise<CommandResult> {
  if (!context.options.detach) return work();
  if (!process.env[IS_DETACHED] || !process.send) return startDetached(context);
  delete process.env[IS_DETACHED];
  // A user who stops the command before the task has started does not want it.
  const giveUp = (): void => void process.kill(process.pid, 'SIGTERM');
  process.once('disconnect', giveUp);
  const tell = (message: Message): void => {
    if (!process.listeners('disconnect').includes(giveUp)) return;
    process.off('disconnect', giveUp);
    process.send?.(message, () => process.connected && process.disconnect());
  };
  try {
    const result = await work((report) => tell({ result: report }));
    tell({ result });
    return result;
  } catch (error) {
    tell({ error: explain(error), setup: error instanceof SetupError });
    throw error;
  }
}
