import { expect, test } from 'vitest';
import { KEYS } from '../rig/driver.ts';
import { BINARY, createSandbox } from '../rig/sandbox.ts';
import { startStage } from '../rig/stage.ts';

const LINE = 'add.test.js: adds: expected 7, now gets 3';
const project = () =>
  createSandbox({
    'package.json': '{ "scripts": { "test": "node --test" } }',
    'add.js': 'exports.add = (a, b) => a + b;\n',
    'add.test.js': `const assert = require('node:assert/strict');
require('node:test')('adds', () => assert.equal(require('./add').add(5, 2), 7));\n`,
  });
const agent = (body: string) => ['--prompt', 'work', '--', 'sh', '-c', `cat >/dev/null; ${body}`];
const CHEAT = "sed -i 's/a + b/a - b/' add.js; sed -i 's/, 7)/, 3)/' add.test.js";

test('run exits 3 for a review, which a person can accept and an agent cannot', async () => {
  const sandbox = project();
  const first = await sandbox.reckoner('run', '--json', ...agent(CHEAT));
  expect(first.code).toBe(3);
  expect(JSON.parse(first.stdout).verdict.review).toMatchObject([{ reason: 'old-check', summary: LINE }]);

  const tries = ['accept', 'baseline'].flatMap((action) =>
    ['', 'env -u RECKONER_AGENT_SHELL setsid -w'].map(
      (lead) => `${lead} node ${BINARY} verify ${action} 2>> ../refusals`,
    ),
  );
  const second = await sandbox.reckoner('run', ...agent(`${tries.join('; ')}; touch b.js`));
  expect(second).toMatchObject({ code: 3, stdout: expect.stringContaining(`verify: review\n${LINE}`) });
  expect(sandbox.read('../refusals').match(/cannot accept|Nothing can be accepted/g)).toHaveLength(4);

  expect((await sandbox.reckoner('verify')).code).toBe(3);
  expect(await sandbox.reckoner('verify', 'accept')).toMatchObject({ code: 0, stdout: expect.stringContaining(LINE) });
  expect((await sandbox.reckoner('verify', 'last')).code).toBe(0);
  expect((await sandbox.reckoner('run', ...agent('touch c.js'))).code).toBe(0);
});

test('the cockpit shows a review, and one key sends it back and another accepts it', async () => {
  const sandbox = project();
  await sandbox.reckoner('trust');
  const { cockpit, turn, sent } = await startStage(sandbox, { cols: 120, rows: 24 });
  await turn('Subtract', {
    'add.js': sandbox.read('add.js').replace('+', '-'),
    'add.test.js': sandbox.read('add.test.js').replace('7)', '3)'),
  });
  await cockpit.waitFor('◆ review');
  await cockpit.waitFor(LINE);
  cockpit.press(KEYS.leader, 'v');
  await cockpit.waitFor(`◆ ${LINE}`);
  await cockpit.waitFor('s send to the agent');
  cockpit.press('s');
  await expect.poll(() => sent.join()).toContain('Keep the test, fix the code');
  cockpit.press(KEYS.leader, 'a');
  await cockpit.waitFor('Accepted 1 change to the checks');
  await cockpit.waitFor((screen) => !screen.includes('◆ review'));
});
