import { randomInt } from 'node:crypto';
import { createServer } from 'node:net';
import { promisedPorts } from './record.ts';

/** Below the ports that the system hands to outgoing connections, and above those that servers like best. */
const RANGE = [20_000, 30_000] as const;
const MAX_TRIES = 100;

function isFree(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const server = createServer().on('error', () => resolve(false));
    server.listen(port, () => server.close(() => resolve(true)));
  });
}

/** A port that nothing listens on, and that no other worktree was given. */
export async function freePort(home: string): Promise<number | undefined> {
  const promised = promisedPorts(home);
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const port = randomInt(...RANGE);
    if (!promised.includes(port) && (await isFree(port))) return port;
  }
  return undefined;
}
