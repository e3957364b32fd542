import { expect, test } from 'vitest';
import { installPi } from '../rig/agents.ts';
import { createLintedSandbox } from '../rig/checked.ts';
import { KEYS, startReckoner } from '../rig/driver.ts';
import { startModel } from '../rig/model.ts';
import { createSandbox } from '../rig/sandbox.ts';

const SIZE = { cols: 130, rows: 40 };
const write = (path: string, content: string) => ({ tool: 'write', input: { path, content } });

test('a red test that the user asked for waits for them, and accepting it leaves no lesson', async () => {
  const sandbox = createSandbox({ 'package.json': '{ "scripts": { "test": "node --test" } }' });
  const red = "const test = require('node:test');\ntest('refunds', () => require('node:assert').fail('not yet'));\n";
  const model = await startModel(write('refund.test.js', red), 'It fails, as you asked.');
  const cockpit = startReckoner(sandbox, ['--', ...installPi(sandbox, model)], SIZE);
  await cockpit.waitFor(/CONTEXT.*\d+%/);
  await cockpit.submit('write a failing test for refunds');
  await cockpit.waitFor(/node --test[\s\S]*y yes/);
  cockpit.press('y');
  await cockpit.waitFor('only tests added');
  cockpit.press(KEYS.leader, 'a');
  await cockpit.waitFor((screen) => !screen.includes('only tests added') && screen.includes(' idle '));
  cockpit.press(KEYS.leader, 'q');
  await cockpit.exited;
  expect(model.requests).toHaveLength(2);
  expect(sandbox.exists('.reckoner/memory/mistakes.md')).toBe(false);
});

test("a file that the user saves during a turn is not the agent's to fix", async () => {
  const sandbox = createLintedSandbox();
  const userSaves = () => {
    sandbox.write({ 'src/mine.py': 'BADmine\n' });
    return 'Done.';
  };
  const model = await startModel(write('src/a.py', 'BADagent\n'), userSaves, write('src/a.py', 'fine\n'), 'Mended.');
  await sandbox.reckoner('trust');
  const cockpit = startReckoner(sandbox, ['--', ...installPi(sandbox, model)], SIZE);
  await cockpit.waitFor(/CONTEXT.*\d+%/);
  await cockpit.submit('add a');
  await cockpit.waitFor(/Mended\.[\s\S]*passed/);
  expect(model.requests[2]).toContain('src/a.py:1: BADagent');
  expect(model.requests.join()).not.toMatch(/BADmine|BADold/);
});
