import type { ChildProcess } from 'node:child_process';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { codeOf, messageOf, SetupError } from '../../engine/platform/errors.ts';
import type { Argv, Env } from '../../engine/platform/process.ts';
import type { Size } from '../../engine/terminal/geometry.ts';
import { openConnection } from './ask.ts';
import { relay } from './relay.ts';
import { newId } from './start.ts';
import type { Farewell, FromClient, Reply, ToClient } from './wire.ts';
import { onLines, sendLine } from './wire.ts';

/** How long after the screen has closed the session may take to say why. Its last checkpoint comes first. */
const FAREWELL_MS = 30_000;

export function terminalSize(): Size {
  // A process that was stopped, or in the background, has not been told of a change.
  (process.stdout as unknown as { _refreshSize(): void })._refreshSize();
  return { cols: Math.max(1, process.stdout.columns), rows: Math.max(1, process.stdout.rows) };
}

/** Lends this terminal to one session, until that says farewell. `undefined` if its process went without a word. */
export async function attachTo(home: string, id: string, env: Env, notice?: string): Promise<Farewell | undefined> {
  const client = newId();
  const control = openConnection(home, id, { type: 'attach', client, env, notice });
  const tell = (message: FromClient): void => sendLine(control, message);
  const inbox: (ToClient & Reply)[] = [];
  let wake = (): void => {};
  onLines<ToClient & Reply>(control, (message) => {
    inbox.push(message);
    wake();
  });
  control.on('close', () => wake());

  let borrower: ChildProcess | undefined;
  const quit = (): void => {
    borrower?.kill();
    tell({ type: 'quit' });
  };
  const suspend = (): void => (borrower ? stopJob(suspend) : tell({ type: 'suspend' }));
  // While an editor has the terminal, these come from keys that were meant for it.
  const interrupt = (): unknown => borrower || quit();
  const resize = (): void => tell({ type: 'resize', size: terminalSize() });
  const handlers = Object.entries({
    SIGTERM: quit,
    SIGINT: interrupt,
    SIGQUIT: interrupt,
    SIGTSTP: suspend,
    SIGWINCH: resize,
  });
  for (const [signal, handler] of handlers) process.on(signal, handler);

  async function lend([program, ...args]: Argv, cwd: string): Promise<FromClient> {
    try {
      borrower = spawn(program, args, { cwd, env, stdio: 'inherit' });
      const [code] = await once(borrower, 'exit');
      return { type: 'returned', code: code ?? 1 };
    } catch (error) {
      return {
        type: 'returned',
        code: 127,
        error: codeOf(error) === 'ENOENT' ? `Cannot find "${program}".` : messageOf(error),
      };
    } finally {
      borrower = undefined;
    }
  }

  async function nextMessage(): Promise<(ToClient & Reply) | undefined> {
    if (inbox.length === 0 && !control.closed) {
      await new Promise<void>((resolve) => {
        wake = resolve;
        setTimeout(resolve, FAREWELL_MS).unref();
      });
    }
    return inbox.shift();
  }

  try {
    for (;;) {
      if (inbox.length === 0) await relay(openConnection(home, id, { type: 'screen', client, size: terminalSize() }));
      const message = await nextMessage();
      if (message?.error) throw new SetupError(message.error);
      if (message?.type === 'suspend') stopJob(suspend);
      else if (message?.type === 'lend') tell(await lend(message.command, message.cwd));
      else return message;
    }
  } finally {
    control.destroy();
    for (const [signal, handler] of handlers) process.off(signal, handler);
  }
}

/** With no listener the signal stops our whole job, and the call returns when the shell continues it. */
function stopJob(listener: () => void): void {
  process.off('SIGTSTP', listener);
  process.kill(0, 'SIGTSTP');
  process.on('SIGTSTP', listener);
}
