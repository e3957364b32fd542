import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Session } from '../../../src/engine/session/session.ts';
import { POLICIES } from '../../../src/engine/session/turn-policy.ts';
import { readSteps, stepsPath } from '../../../src/engine/tools/steps.ts';
import { defer } from '../../rig/cleanup.ts';
import { createSandbox, REPOSITORY, type Sandbox } from '../../rig/sandbox.ts';

function start(sandbox: Sandbox) {
  const session = new Session(sandbox.workspace(), POLICIES.run);
  defer(() => session.dispose());
  const shown: string[] = [];
  session.on((event) => {
    if (event.type === 'steps') shown.push(event.steps.map(({ done }) => (done ? 'x' : '-')).join(''));
  });
  return { session, shown, tasks: (input: object) => session.tools.call('tasks', input) };
}

test('plans, adds, checks and closes a list, out of the sight of git', async () => {
  const sandbox = createSandbox();
  const { tasks, shown } = start(sandbox);
  await tasks({ action: 'plan', title: 'Cart', steps: ['Test the total', 'Test', 'Add\nit'], step: null });
  await tasks({ action: 'add', step: 'Ship' });
  await tasks({ action: 'check', step: 'test' });
  await tasks({ action: 'check', step: 3 });
  expect((await tasks({ action: 'view' })).text).toBe(
    'Cart (2/4 done)\n1. [ ] Test the total\n2. [x] Test\n3. [x] Add it\n4. [ ] Ship',
  );
  expect(await tasks({ action: 'check', step: 'fly' })).toEqual({
    failed: true,
    text: expect.stringContaining('No step matches'),
  });
  expect(await tasks({ action: 'plan' })).toEqual({ failed: true, text: 'plan needs "steps".' });
  expect((await tasks({ action: 'done' })).text).toBe('Closed the list, with 2 steps not done.');
  expect(shown).toEqual(['---', '----', '-x--', '-xx-', '-xx-', '']);
  expect(sandbox.read(stepsPath(sandbox.workspace()).replace(/md$/, 'done.md'))).toContain('- [ ] Ship');
  expect(sandbox.git('status', '--porcelain', '--ignored')).toBe('');
});

test('loses no step when calls come at once', async () => {
  const sandbox = createSandbox();
  await Promise.all(['a', 'b', 'c', 'd'].map((step) => start(sandbox).tasks({ action: 'add', step })));
  expect(readSteps(sandbox.workspace()).steps).toHaveLength(4);
});

test("the next session starts with the list, until the agent's own replaces it", async () => {
  const sandbox = createSandbox();
  await start(sandbox).tasks({ action: 'plan', steps: ['a', 'b'] });
  const { session, shown } = start(sandbox);
  await session.prepare();
  session.host.report({ type: 'steps', steps: [{ text: 'its own', done: true }] });
  await session.prepare();
  expect(shown).toEqual(['--', 'x']);
  expect(session.steps.steps).toEqual([{ text: 'its own', done: true }]);
});

test('takes over .pi/tasks.md, however it was saved, and leaves it alone', async () => {
  const text = '\ufeff# Cart \r\n\r\nSome prose.\r\n- [X] one\r\n* [ ] two \r\n';
  const sandbox = createSandbox({ '.pi/tasks.md': text });
  const { tasks } = start(sandbox);
  expect((await tasks({ action: 'check', step: 'two' })).text).toBe('Cart (2/2 done)\n1. [x] one\n2. [x] two');
  await tasks({ action: 'done' });
  expect(readSteps(sandbox.workspace()).steps).toEqual([]);
  expect(sandbox.read('.pi/tasks.md')).toBe(text);
});

test('opens version 1, and refuses a later one', () => {
  const sandbox = createSandbox();
  const workspace = sandbox.workspace();
  sandbox.write({ [stepsPath(workspace)]: readFileSync(join(REPOSITORY, 'test/fixtures/formats/steps-1.md')) });
  expect(readSteps(workspace)).toEqual({
    title: 'Ship the cart',
    steps: [
      { text: 'Add the total', done: true },
      { text: 'Test the total', done: false },
    ],
  });
  sandbox.write({ [stepsPath(workspace)]: '<!-- reckoner steps 2 -->\n' });
  expect(() => readSteps(workspace)).toThrow('newer Reckoner');
});
