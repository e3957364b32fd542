import { openSocket } from './socket-client.ts';

/** Started by an agent. `pipe` joins its stdio to a socket, for MCP. `post` stands in for curl in a hook. */
const [mode, socketPath] = process.argv.slice(2);

if (mode === 'post') {
  const { request } = await import('node:http');
  const posting = request({ socketPath, method: 'POST', agent: false }, (answer) => answer.pipe(process.stdout));
  process.stdin.pipe(posting.on('error', () => process.exit()));
} else {
  const socket = await openSocket(socketPath);
  if (!socket) process.exit(1);
  socket.on('error', () => process.exit(1)).on('close', () => process.stdin.destroy());
  process.stdin.pipe(socket).pipe(process.stdout);
}
