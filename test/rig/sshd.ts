import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { readText } from '../../src/engine/platform/files.ts';
import { findProgram } from '../../src/engine/platform/programs.ts';
import { shellQuote } from '../../src/engine/platform/text.ts';
import { defer } from './cleanup.ts';
import { startInTerminal } from './driver.ts';
import { BINARY, type Sandbox } from './sandbox.ts';

/** sshd wants an account and an empty folder for itself. It gets them in a mount namespace, and the system is untouched. */
const OWN_ACCOUNT = `{ cat /etc/passwd; echo sshd:x:65534:65534::/:/bin/false; } > "$0/passwd" &&
mount --bind "$0/passwd" /etc/passwd && mount -t tmpfs none /var && mkdir -m 755 /var/empty && exec "$@"`;

/** That takes the real root, and not one that a user namespace maps. */
export const canRunSshd = process.getuid() === 0 && /^\s*0\s+0\s+4294967295/.test(readText('/proc/self/uid_map') ?? '');

/** A real sshd on loopback, with keys of its own. It runs Reckoner with the sandbox's environment and nothing else. */
export async function startSshd(sandbox: Sandbox) {
  const [hostKey, userKey] = [join(sandbox.base, 'host'), join(sandbox.base, 'user')];
  for (const key of [hostKey, userKey]) execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await new Promise((closed) => probe.close(closed));
  const sshd = findProgram('sshd', process.env);
  if (!sshd) throw new Error('sshd is not on PATH. Source .ci/install-programs.');
  const config = join(sandbox.base, 'sshd_config');
  sandbox.write({
    [config]: `ListenAddress 127.0.0.1:${port}\nHostKey ${hostKey}\nAuthorizedKeysFile ${userKey}.pub\nPidFile none
StrictModes no\nPasswordAuthentication no\nPermitUserRC no\nSetEnv HOME=${sandbox.home}\n`,
  });
  const server = spawn('unshare', ['--mount', 'sh', '-c', OWN_ACCOUNT, sandbox.base, sshd, '-D', '-e', '-f', config], {
    env: { PATH: '/usr/bin:/bin' },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  defer(() => server.kill());
  const [said] = await once(server.stderr, 'data');
  if (!String(said).includes('listening')) throw new Error(String(said));

  return (args: string[], size: { cols: number; rows: number }) => {
    const variables = Object.entries(sandbox.env).map((pair) => pair.join('='));
    const line = `cd ${shellQuote(sandbox.root)} && exec ${['env', '-i', ...variables, process.execPath, BINARY, ...args].map(shellQuote).join(' ')}`;
    const options = ['StrictHostKeyChecking=no', 'UserKnownHostsFile=/dev/null', 'IdentitiesOnly=yes', 'BatchMode=yes'];
    const ssh = [
      'ssh',
      '-t',
      '-F',
      'none',
      '-i',
      userKey,
      '-p',
      String(port),
      ...options.flatMap((each) => ['-o', each]),
    ];
    return startInTerminal(sandbox, [...ssh, '127.0.0.1', line], size);
  };
}
