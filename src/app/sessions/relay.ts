import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';

/**
 * Copies the terminal to the socket and back, until the session closes the socket. Node would add a tenth of a
 * millisecond to each key and 3% of a core to a stream, where `cat` adds next to nothing. For the session to open the
 * terminal by its name would fail after `su`. The socket comes as stderr, since Node makes only those three blocking.
 */
const RELAY = 'exec 3<&0 4<&2 2>/dev/null; cat <&3 >&4 & cat <&4; kill $!; wait';

/** Lends the terminal to the far end of a socket that is connecting. Resolves when it has been given back. */
export async function relay(socket: Socket): Promise<void> {
  // The socket's request has to be on its way before any key is.
  await new Promise((resolve) => socket.once('close', resolve).write('', resolve));
  if (socket.destroyed) return;
  process.stdin.setRawMode(true);
  try {
    const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` };
    const copier = spawn('/bin/sh', ['-c', RELAY], { env, stdio: ['inherit', 'inherit', socket] });
    socket.destroy();
    await once(copier, 'exit');
  } finally {
    process.stdin.setRawMode(false);
  }
}
