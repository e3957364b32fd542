import type { Socket } from 'node:net';
import { connect } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { SetupError } from '../../engine/platform/errors.ts';
import { sessionPaths } from './paths.ts';
import type { Reply, Request } from './wire.ts';
import { onLines, PROTOCOL, sendLine } from './wire.ts';

/** Opens a connection with its request. Nothing is read from it until the caller does. An error only closes it. */
export function openConnection(home: string, id: string, request: Request): Socket {
  const socket = connect(sessionPaths(home, id).socket).pause();
  sendLine(socket, { protocol: PROTOCOL, ...request });
  return socket.on('error', () => {});
}

/** Puts a request to a session. `undefined` if it is not running, or ends before it answers. */
export async function ask(home: string, id: string, request: Request): Promise<Reply | undefined> {
  const socket = openConnection(home, id, request);
  const reply = await new Promise<Reply | undefined>((resolve) => {
    onLines(socket, resolve);
    socket.on('close', () => resolve(undefined));
  });
  socket.destroy();
  if (reply?.error) throw new SetupError(reply.error);
  return reply;
}

const POLL_MS = 20;

/** Waits for something that another process does, and gives no sign of. False if it has not happened in time. */
export async function eventually(happened: () => boolean | Promise<boolean>, patienceMs: number): Promise<boolean> {
  for (const deadline = Date.now() + patienceMs; !(await happened()); await delay(POLL_MS)) {
    if (Date.now() > deadline) return false;
  }
  return true;
}
