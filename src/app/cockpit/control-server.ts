import { once } from 'node:events';
import type { Server, Socket } from 'node:net';
import { createServer } from 'node:net';
import { parseObject } from '../../engine/platform/json.ts';
import type { Request } from '../sessions/wire.ts';
import { PROTOCOL, sendLine } from '../sessions/wire.ts';

/** Above the longest prompt that a command line can hold. */
const MAX_REQUEST_BYTES = 8 * 1024 * 1024;

/** Is handed the connection paused, with what followed the request still to be read. */
export type RequestListener = (request: Request, socket: Socket) => void;

/** A session's socket. Its folder keeps everyone but the owner out. Requests wait until there is a listener. */
export class ControlServer {
  private readonly server: Server = createServer((socket) => this.accept(socket));
  private readonly early: Parameters<RequestListener>[] = [];
  private listener: RequestListener = (...given) => void this.early.push(given);

  /** Call it again if the socket's file has been deleted. */
  async listen(path: string): Promise<void> {
    if (this.server.listening) this.server.close();
    await once(this.server.listen(path), 'listening');
  }

  serve(listener: RequestListener): void {
    this.listener = listener;
    for (const given of this.early.splice(0)) listener(...given);
  }

  /** Takes no more connections. Those that are open stay so. */
  close(): void {
    this.server.close();
  }

  private accept(socket: Socket): void {
    const chunks: Buffer[] = [];
    const read = (chunk: Buffer): void => {
      const end = chunk.indexOf('\n');
      chunks.push(end < 0 ? chunk : chunk.subarray(0, end));
      if (socket.bytesRead > MAX_REQUEST_BYTES)
        refuse(socket, 'The request is over 8 MB. Put the text in a file, and name that.');
      else if (end < 0) return;
      else {
        socket.pause().unshift(chunk.subarray(end + 1));
        socket.off('data', read);
        this.open(Buffer.concat(chunks).toString(), socket);
      }
    };
    socket.on('error', () => {}).on('data', read);
  }

  private open(line: string, socket: Socket): void {
    const request = parseObject<Request & { protocol: unknown }>(line);
    if (request?.protocol === PROTOCOL) this.listener(request, socket);
    else if (request?.type === 'screen') socket.destroy();
    else {
      const next = `When it is idle, "kill ${process.pid}", and attach resumes it.`;
      refuse(socket, `That session runs another version of Reckoner. ${next}`);
    }
  }
}

function refuse(socket: Socket, error: string): void {
  sendLine(socket, { error });
  socket.destroySoon();
}
