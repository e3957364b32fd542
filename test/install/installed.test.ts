import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installPi } from '../rig/agents.ts';
import { KEYS, startReckoner } from '../rig/driver.ts';
import { startModel } from '../rig/model.ts';
import { BINARY, createSandbox, REPOSITORY } from '../rig/sandbox.ts';
import { startToldAgent } from '../rig/told-agent.ts';

test('the binary under test is an installed one, of this version', async () => {
  expect(BINARY.startsWith(REPOSITORY)).toBe(false);
  const { version } = JSON.parse(readFileSync(join(REPOSITORY, 'package.json'), 'utf8'));
  expect((await createSandbox().reckoner('--version')).stdout).toBe(`${version}\n`);
});

test('the demo runs', async () => {
  expect(await createSandbox().reckoner('demo')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('lesson (fixed)'),
  });
});

test('pi runs in the cockpit with the extension', async () => {
  const sandbox = createSandbox();
  const model = await startModel('Hello from the model.');
  const cockpit = startReckoner(sandbox, ['--', ...installPi(sandbox, model)]);
  await cockpit.waitFor(/CONTEXT.*\d+%/);
  await cockpit.submit('say hello');
  await cockpit.waitFor('Hello from the model.');
  expect(model.requests[0]).toMatch(/smallest safe change/i);
});

test('the native parsers and SQLite load', async () => {
  const sandbox = createSandbox({ 'a.py': 'def in_python(): pass\n', 'b.rs': 'pub fn in_rust() {}\n' });
  const { stdout } = await sandbox.reckoner('repo_map', 'symbols');
  expect([stdout.includes('in_python'), stdout.includes('in_rust')]).toEqual([true, true]);
  expect(await sandbox.reckoner('status', '--json')).toMatchObject({ code: 0, stderr: '' });
});

test('a session starts in a worktree, detaches, attaches and lands', async () => {
  const sandbox = createSandbox({ '.reckoner/toolchain.toml': '[text]\ntest = "grep -q new a.txt"\n' });
  await sandbox.reckoner('trust');
  const { cockpit } = await startToldAgent(sandbox, '--name', 'one', '--worktree');
  await cockpit.submit('edit a.txt new');
  await cockpit.waitFor('turn 1 over');
  cockpit.press(KEYS.leader, 'D');
  expect(await cockpit.exited).toBe(0);
  await startReckoner(sandbox, ['attach', 'one']).waitFor(/turn 1 over[\s\S]*passed/);
  expect([(await sandbox.reckoner('land', 'one')).code, sandbox.read('a.txt')]).toEqual([0, 'new\n']);
});
