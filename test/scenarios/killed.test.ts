import { mkdtempSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { KEYS } from '../rig/driver.ts';
import { createFactory } from '../rig/factory.ts';
import { isRunning } from '../rig/processes.ts';
import { createSandbox } from '../rig/sandbox.ts';
import { startStage } from '../rig/stage.ts';

test('neither a check that hangs nor its scratch space outlives a cockpit that is killed', async () => {
  const lint = 'sleep 200 & echo $! > ../next && mv ../next ../pid; wait';
  const sandbox = createSandbox({ '.reckoner/toolchain.toml': `[slow]\nlint = "${lint}"\n` });
  sandbox.env.TMPDIR = mkdtempSync(join(sandbox.base, 't'));
  const scratch = () => readdirSync(sandbox.env.TMPDIR).filter((name) => name.startsWith('reckoner-checks-'));
  await sandbox.reckoner('trust');
  const { cockpit } = await startStage(sandbox);
  await expect.poll(() => sandbox.exists('../pid')).toBe(true);
  const pid = sandbox.read('../pid').trim();
  const running = () => isRunning(pid);
  expect(running()).toBe(true);
  expect(scratch()).toHaveLength(1);
  // The thread that started the check draws the menu, so by then it has tethered the check too.
  cockpit.press(KEYS.leader);
  await cockpit.waitFor('next theme');
  process.kill(sandbox.sessions()[0].pid, 'SIGKILL');
  await expect.poll(running).toBe(false);
  await expect.poll(scratch).toEqual([]);
});

test('the agent of a `run` that is killed ends too, and its turn can be undone at once', async () => {
  const factory = createFactory({ a: 'good\n' });
  factory.agent('echo bad > a; sleep 200 & echo $! > ../next && mv ../next ../pid; wait');
  const { child, exited } = factory.start('run', '--prompt', 'work', '--', 'agent');
  await expect.poll(() => factory.exists('../pid')).toBe(true);
  child.kill('SIGKILL');
  await exited;
  await expect.poll(() => isRunning(factory.read('../pid'))).toBe(false);
  // As after a container's restart, the dead process's id now belongs to one that lives.
  const [store] = readdirSync(join(factory.home, '.reckoner/checkpoints'));
  const live = join(factory.home, '.reckoner/checkpoints', store, 'live');
  const claims = readdirSync(live).filter((name) => name.startsWith(`${child.pid}-`));
  expect(claims).not.toEqual([]);
  for (const name of claims) renameSync(join(live, name), join(live, name.replace(/^\d+/, String(process.pid))));
  expect((await factory.reckoner('undo')).code).toBe(0);
  expect(factory.read('a')).toBe('good\n');
});
