import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { defer } from '../rig/cleanup.ts';
import { KEYS, startReckoner } from '../rig/driver.ts';
import { openHistory } from '../rig/history.ts';
import { createSandbox } from '../rig/sandbox.ts';

test('vim edits and saves a file', async () => {
  const sandbox = createSandbox({ 'a.txt': 'first\n' });
  const vim = startReckoner(sandbox, ['--', 'vim', '--clean', 'a.txt']);
  await vim.waitFor('first');
  vim.press('osecond ü');
  await vim.waitFor('second ü');
  vim.press(KEYS.escape);
  await vim.waitFor((screen) => !screen.includes('INSERT'));
  vim.press(':wq\r');
  expect(await vim.exited).toBe(0);
  expect(sandbox.read('a.txt')).toBe('first\nsecond ü\n');
});

test('less pages and searches', async () => {
  const sandbox = createSandbox({ 'long.txt': Array.from({ length: 500 }, (_, n) => `line ${n}\n`).join('') });
  const less = startReckoner(sandbox, ['--', 'less', 'long.txt']);
  await less.waitFor('line 20');
  less.press('/line 400\r');
  await less.waitFor('line 420');
  less.press('q');
  expect(await less.exited).toBe(0);
});

test('an editor that the agent opens takes its screen, and gives it back', async () => {
  const sandbox = createSandbox({ 'a.txt': 'draft\n' });
  const agent = startReckoner(sandbox, [
    '--',
    'sh',
    '-c',
    'echo before; vim --clean a.txt; echo "got $(cat a.txt)"; read _',
  ]);
  await agent.waitFor('draft');
  agent.press(':s/draft/final/\r:wq\r');
  await agent.waitFor(/before\s+got final/);
});

test.each([':w', ':wq'])("undo leaves what vim's %s saved during a script", async (save) => {
  const sandbox = createSandbox({ mine: 'old\n', generated: 'old\n' });
  const rig = openHistory(sandbox);
  const vim = spawn('vim', ['-N', '--not-a-term', 'mine'], { cwd: sandbox.root, env: sandbox.env });
  defer(() => void vim.kill());
  const ended = once(vim, 'exit');
  await expect.poll(() => sandbox.exists('.mine.swp')).toBe(true);
  await rig.turn(() =>
    rig.shell(async () => {
      sandbox.write({ generated: 'new\n' });
      vim.stdin.write(`ccnew\x1b${save}\r:!touch ../saved\r`);
      await (save === ':wq' ? ended : expect.poll(() => sandbox.exists('../saved')).toBe(true));
    }),
  );
  await rig.go('undo');
  expect(['mine', 'generated'].map(sandbox.read)).toEqual(['new\n', 'old\n']);
});
