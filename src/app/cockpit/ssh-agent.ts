import { renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { Env } from '../../engine/platform/process.ts';

/**
 * Each SSH login has an agent socket of its own, which goes with it. A session is given a link in its place, and each
 * client points that at its own. Returns the variable for the session, if the client has an agent.
 */
export function followSshAgent(runtimeDir: string, { SSH_AUTH_SOCK: socket }: Env): Env {
  const link = join(runtimeDir, 'ssh');
  if (!socket || socket === link) return {};
  rmSync(`${link}.new`, { force: true });
  symlinkSync(socket, `${link}.new`);
  renameSync(`${link}.new`, link);
  return { SSH_AUTH_SOCK: link };
}
