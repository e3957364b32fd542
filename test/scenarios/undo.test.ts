import { join } from 'node:path';
import { expect, test } from 'vitest';
import { KEYS } from '../rig/driver.ts';
import { asUser, openHistory, readTree, sh } from '../rig/history.ts';
import { createSandbox, type Sandbox } from '../rig/sandbox.ts';
import { startToldAgent } from '../rig/told-agent.ts';

const turn = (sandbox: Sandbox, prompt: string, script: string) =>
  sandbox.reckoner('run', '--prompt', prompt, '--', 'sh', '-c', script);

test('undo, redo and going back work many turns deep, each in a new process', async () => {
  const sandbox = createSandbox({ a: '0\n' }, { git: false });
  expect(await sandbox.reckoner('undo')).toMatchObject({ code: 1, stdout: 'Nothing to undo.\n' });
  await sandbox.reckoner('checkpoint', 'known', 'good');
  await turn(sandbox, 'one', 'echo 1 > a');
  await turn(sandbox, 'two', 'echo 2 > a; echo 2 > b');
  expect((await sandbox.reckoner('diff')).stdout).toContain('-1\n+2\n');
  expect((await sandbox.reckoner('undo', '--dry-run')).stdout).toBe(
    'Undo "two"\n  restore  a  (author uncertain)\n  delete   b  (author uncertain)\n',
  );
  expect((await sandbox.reckoner('undo', '--except', 'typo')).code).toBe(2);

  expect(await sandbox.reckoner('undo', '--except', 'b')).toMatchObject({
    code: 0,
    stdout: 'Undid "two": a (author uncertain).\n',
  });
  await sandbox.reckoner('undo');
  expect(['a', 'b'].map(sandbox.read)).toEqual(['0\n', '2\n']);
  await sandbox.reckoner('redo');
  expect(sandbox.read('a')).toBe('1\n');
  expect((await sandbox.reckoner('checkpoints')).stdout).toMatch(
    /2 files +two +\(undone\) +\[unchecked, sh, \+2 -1\]\n.*1 file +one .*\n.*manual +known good/,
  );

  sandbox.write({ a: 'mine\n' });
  expect(await sandbox.reckoner('undo')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/later edits overlap.*--force/),
  });
  await sandbox.reckoner('undo', '--to', 'known good');
  expect([sandbox.read('a'), sandbox.exists('b')]).toEqual(['0\n', false]);
  await sandbox.reckoner('undo');
  expect(['a', 'b'].map(sandbox.read)).toEqual(['mine\n', '2\n']);
});

test('a restore that is killed midway is finished by the next start, which keeps edits made since', async () => {
  const names = Array.from({ length: 1500 }, (_, at) => `files/${String(at).padStart(4, '0')}`);
  const all = (text: string) => Object.fromEntries(names.map((name) => [name, text]));
  const sandbox = createSandbox({ ...all('old'), other: 'old' }, { git: false });
  const rig = openHistory(sandbox);
  await rig.turn(() => sandbox.write({ other: 'an earlier turn' }));
  const before = readTree(join(sandbox.root, 'files'));
  await rig.turn(() => sandbox.write(all('new')));
  await rig.dispose();

  const killer = join(sandbox.base, 'kill.cjs');
  sandbox.write({
    [killer]: `const fs = require('node:fs'), { renameSync } = fs;
      let left = 700;
      fs.renameSync = (...args) => (--left ? renameSync(...args) : process.kill(process.pid, 'SIGKILL'));
      require('node:module').syncBuiltinESMExports();`,
  });
  sandbox.env.NODE_OPTIONS = `--require ${killer}`;
  expect((await sandbox.reckoner('undo')).code).toBe(null);
  delete sandbox.env.NODE_OPTIONS;
  expect(new Set(names.map(sandbox.read))).toEqual(new Set(['old', 'new']));

  sandbox.write({ 'files/0000': 'mine', 'files/1499': 'mine' });
  expect((await sandbox.reckoner('undo')).stdout).toMatch(/^Finished a restore .* files\/1499 \(edited meanwhile\)/);
  expect(readTree(join(sandbox.root, 'files'))).toEqual({ ...before, '0000': '644 mine', '1499': '644 mine' });
  expect(sandbox.read('other')).toBe('an earlier turn');
});

test('a file that the user saves during a turn is neither blamed nor undone, and the agent hears of the undo', async () => {
  const check = `! grep -Hn broken *.txt`;
  const sandbox = createSandbox({
    'a.txt': 'a\n',
    'b.txt': 'b\n',
    '.reckoner/toolchain.toml': `[text]\nlint = "${check}"\n`,
  });
  await sandbox.reckoner('trust');
  const { cockpit } = await startToldAgent(sandbox);
  await cockpit.submit('edit a.txt agent, wait');
  await cockpit.waitFor('paused');
  sandbox.write({ 'b.txt': ' broken by the user\n' });
  cockpit.press(KEYS.enter);
  await cockpit.waitFor('turn 1 over');
  await cockpit.waitFor('passed');

  cockpit.press(KEYS.leader, 'u');
  await cockpit.waitFor(/keep +b\.txt[\s\S]*enter confirm/);
  cockpit.press(KEYS.enter);
  await cockpit.waitFor('Undid');
  expect(['a.txt', 'b.txt'].map(sandbox.read)).toEqual(['a\n', ' broken by the user\n']);
  await cockpit.submit('carry on');
  await cockpit.waitFor('told: The user undid');
});

test('a turn whose cockpit was killed can still be undone', async () => {
  const sandbox = createSandbox({ a: 'a\n' });
  const { cockpit } = await startToldAgent(sandbox);
  await cockpit.submit('edit a agent, wait');
  await cockpit.waitFor('paused');
  expect(await sandbox.reckoner('undo')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('is running a turn'),
  });
  process.kill(sandbox.sessions()[0].pid, 'SIGKILL');
  await cockpit.exited;
  await expect.poll(() => sh(sandbox, 'ls "$HOME"/.reckoner/checkpoints/*/live')).toContain('.died');
  await asUser(() => {});
  await asUser(() => sandbox.write({ mine: 'mine' }));
  expect((await sandbox.reckoner('undo')).stdout).toMatch(/^Undid .* stopped during this turn/);
  expect(['a', 'mine'].map(sandbox.read)).toEqual(['a\n', 'mine']);
});
