import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { probeConfinement } from '../../src/engine/factory/confine/probe.ts';
import { KEYS, startReckoner } from '../rig/driver.ts';
import { BINARY, createSandbox } from '../rig/sandbox.ts';

const MUSL = `const fs = require('node:fs'), { existsSync, readFileSync } = fs, maps = '/proc/self/maps';
fs.existsSync = (path) => path === maps || existsSync(path);
fs.readFileSync = (path, ...rest) => path === maps ? '7f00-7f01 r-xp 0 /lib/ld-musl-x86_64.so.1' : readFileSync(path, ...rest);`;

test.each([
  ["Object.defineProperty(process, 'platform', { value: 'win32' });", /^reckoner: Windows .* WSL 2\.\n$/],
  [MUSL, /^reckoner: Linux with musl.* glibc.*\n$/],
])('a system that cannot run Reckoner gets one line that says what to use (%#)', (pose, line) => {
  const { root, env } = createSandbox({ 'pose.cjs': pose }, { git: false });
  const { status, stderr } = spawnSync(process.execPath, ['-r', join(root, 'pose.cjs'), BINARY, 'doctor'], { env });
  expect([status, stderr.toString()]).toEqual([2, expect.stringMatching(line)]);
});

test.runIf(process.platform === 'linux')(
  'a bubblewrap that is there and may not start is no case for installing it',
  async () => {
    const sandbox = createSandbox({}, { git: false });
    sandbox.env.PATH = sandbox.bin;
    expect((await probeConfinement(sandbox.workspace())).message).toContain('sudo apt-get install bubblewrap');
    sandbox.write({
      [join(sandbox.bin, 'bwrap')]: '#!/bin/sh\necho "setting up uid map: Permission denied" >&2; exit 1\n',
    });
    expect((await probeConfinement(sandbox.workspace())).message).toMatch(/uid map.*AppArmor.*apparmor_parser -r/);
  },
);

test('doctor --screen shows what the rules read, and takes up a rule as it is saved', async () => {
  const sandbox = createSandbox({}, { git: false });
  sandbox.write({
    [join(sandbox.bin, 'mine')]: '#!/bin/sh\nwhile printf \'my> \'; read line; do echo "wrote $line"; done\n',
  });
  const doctor = startReckoner(sandbox, ['doctor', '--screen', '--', 'mine']);
  await doctor.waitFor(/UNKNOWN · no prompt rule[\s\S]*cursor in row 1 "my> "[\s\S]*\[screens\.mine\]/);
  sandbox.configure("[screens.mine]\nprompt = '('\n");
  await doctor.waitFor('screens.mine.prompt');
  sandbox.configure("[screens.mine]\nprompt = '^my> '\nedit = '^wrote (.+)'\n");
  doctor.press('a.ts');
  await doctor.waitFor(/IDLE · input box in rows 1-1, draft "a\.ts"[\s\S]*edit no/);
  doctor.press(KEYS.enter);
  await doctor.waitFor('edit "a.ts"');
  doctor.press(KEYS.leader);
  expect(await doctor.exited).toBe(0);
  expect(doctor.terminal.buffer.active.type).toBe('normal');
});

test('a session whose sockets and lock are deleted makes them again', async () => {
  const sandbox = createSandbox();
  await sandbox.reckoner('new', '--name', 'one', '--', 'sh', '-c', 'echo ready; cat');
  await expect.poll(async () => (await sandbox.reckoner('peek', 'one')).stdout).toContain('ready');
  const run = join(sandbox.home, '.reckoner/run');
  const [{ id }] = sandbox.sessions();
  rmSync(run, { recursive: true, maxRetries: 5 });
  await expect.poll(() => sandbox.exists(join(run, id, 'control'))).toBe(true);
  expect(sandbox.sessions()).toMatchObject([{ state: 'idle' }]);
  expect((await sandbox.reckoner('peek', 'one')).stdout).toContain('ready');
  await sandbox.reckoner('stop', 'one');
  expect(sandbox.exists(join(run, id))).toBe(false);
});

test('failures that could not be typed to a program leave the session failed', async () => {
  const sandbox = createSandbox({
    '.reckoner/toolchain.toml': '[text]\ntest = "! grep -Hn BAD a.txt"\n',
    'a.txt': '\n',
  });
  sandbox.configure("[screens.mine]\nprompt = '^my> '\nwaiting = 'Sure'\n");
  // It answers a paste with a question, so that no Enter may follow.
  const script =
    "printf 'my> '; read line; echo BAD > a.txt; printf 'my> '; stty -icanon; head -c1; printf '\\nSure?'; cat > /dev/null";
  sandbox.write({ [join(sandbox.bin, 'mine')]: `#!/bin/sh\n${script}\n` });
  await sandbox.reckoner('new', '--name', 'one', '--prompt', 'break it', '--', 'mine');
  await expect.poll(() => sandbox.sessions()[0]).toMatchObject({ state: 'idle', files: ['a.txt'] });
  expect(await sandbox.reckoner('wait', 'one')).toMatchObject({ code: 1, stdout: expect.stringContaining('failed') });
});
