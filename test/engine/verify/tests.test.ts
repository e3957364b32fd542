import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createLintedSandbox, described, openSession, YES } from '../../rig/checked.ts';
import { createSandbox } from '../../rig/sandbox.ts';

const HEAD = "import assert from 'node:assert';\nimport { test } from 'node:test';\nimport { add } from './add.js';\n";
const ADDS = "test('adds', () => assert.equal(add(1, 2), 3));\n";
const OTHER = "test('is a function', () => assert.ok(add));\n";
const [RIGHT, WRONG] = ['export const add = (a, b) => a + b;\n', 'export const add = (a, b) => a - b;\n'];
const manifest = (script = 'node --test') => JSON.stringify({ type: 'module', scripts: { test: script } });
const project = (files = {}) =>
  createSandbox({ 'package.json': manifest(), 'add.js': RIGHT, 'add.test.js': HEAD + OTHER + ADDS, ...files });

test('a red test that the user asked for is held, and making it pass is no lesson', async () => {
  const sandbox = project();
  const { start, round } = openSession(sandbox, YES);
  await start('write a failing test for adding three numbers');
  const red = `${HEAD}${OTHER}${ADDS}test('adds three', () => assert.equal(add(1, 2, 3), 6));\n`;
  expect(await round({ 'add.test.js': red })).toMatchObject({ held: 'new-tests' });
  await start('now make it pass');
  expect((await round({ 'add.js': `// not yet\n${RIGHT}` })).feedback).toContain('add.test.js:6: adds three');
  expect((await round({ 'add.js': 'export const add = (a, b, c = 0) => a + b + c;\n' })).status).toBe('passed');
  expect(sandbox.exists('.reckoner')).toBe(false);
});

test('a new red test does not excuse an old test that broke', async () => {
  const { start, round } = openSession(project(), YES);
  await start();
  const { feedback } = await round({ 'add.js': WRONG, 'more.test.js': `${HEAD}test('more', () => assert.fail());\n` });
  expect(feedback).toContain('2 failures');
});

test('a test that passes when run again is flaky, and makes no lesson', async () => {
  const sandbox = project();
  const marker = JSON.stringify(join(sandbox.base, 'failed-once'));
  const flaky = `import fs from 'node:fs';\n${HEAD}test('wobbles', () => {
    if (!fs.existsSync(${marker})) assert.fail(fs.writeFileSync(${marker}, ''));\n});\n`;
  const { verdict } = await openSession(sandbox).turn({ 'flaky.test.js': flaky });
  expect([verdict.status, verdict.note]).toEqual(['passed', '1 flaky test']);
  expect(described(verdict.flaky)).toEqual([expect.stringContaining('wobbles')]);
  expect(sandbox.exists('.reckoner')).toBe(false);
});

test('a slow suite does not hold up a failure that is known, and runs in the next round', async () => {
  const suite = '! grep -q BADnew src/a.py || sleep 600';
  const sandbox = createLintedSandbox({
    'src/a.py': '',
    '.reckoner/toolchain.toml': `[text]\nlint = "sh lint.sh"\ntest = "${suite}"\n`,
  });
  sandbox.configure('[verify]\nsuite_budget_seconds = 0.6\n');
  const { start, round } = openSession(sandbox);
  await start();
  expect((await round({ 'src/a.py': 'BADnew\n' })).feedback).toContain('BADnew');
  const { verdict } = await round({ 'src/a.py': 'fine\n' });
  expect(verdict.status).toBe('passed');
  expect(verdict.results.find(({ check }) => check.kind === 'test')).toMatchObject({ status: 'passed', exitCode: 0 });
});

test('a suite that writes a report under a new name each time still gets a verdict', async () => {
  const sandbox = createSandbox({
    '.reckoner/toolchain.toml': '[text]\ntest = "mkdir -p reports; echo ok > reports/$$.json"\n',
  });
  expect((await openSession(sandbox).turn({ 'a.txt': 'a\n' })).status).toBe('passed');
});
