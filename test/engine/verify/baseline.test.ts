import { execSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { without } from '../../../src/engine/verify/compare.ts';
import { described, openSession, startTask } from '../../rig/checked.ts';
import { createSandbox } from '../../rig/sandbox.ts';

/** Reports each BAD word in these files. */
const finds = (files) => `! grep -Hno 'BAD[a-z]*' ${files} | sed 's/:BAD/: BAD/' | grep .`;
const project = (command, files) =>
  createSandbox({
    '.reckoner/toolchain.toml': `[x]\nlint = "sh check.sh"\n`,
    'check.sh': command,
    '.gitignore': 'node_modules\n.venv\ndist\n',
    'old.txt': 'BADold\n',
    ...files,
  });
const withPackage = () => project(finds('old.txt node_modules/money/*.js'), { 'node_modules/money/a.js': 'fine\n' });
function upgrade(sandbox) {
  rmSync(join(sandbox.root, 'node_modules/money'), { recursive: true });
  sandbox.write({ 'node_modules/money/a.js': 'BADupgrade\n', 'versions.txt': '2' });
}

test('what an upgrade breaks is new, and what failed before it stays old', async () => {
  const sandbox = withPackage();
  const { verdict, introduced } = await openSession(sandbox).turn(() => upgrade(sandbox));
  expect(introduced).toEqual(['node_modules/money/a.js:1: BADupgrade']);
  expect(described(verdict.preexisting)).toEqual(['old.txt:1: BADold']);
});

test("an upgrade of the user's between turns is not the next turn's failure", async () => {
  const sandbox = withPackage();
  const { turn } = openSession(sandbox);
  await turn({ 'a.txt': '' });
  upgrade(sandbox);
  rmSync(join(sandbox.root, 'versions.txt'));
  expect((await turn({ 'b.txt': '' })).status).toBe('passed');
});

test('a task that is resumed still has the packages of its start', async () => {
  const sandbox = withPackage();
  const first = openSession(sandbox).session;
  await first.checking.beginTask();
  const start = await startTask(first);
  await first.dispose();
  upgrade(sandbox);
  const { verdict } = await openSession(sandbox).session.finishTask(start, { command: ['true'], prompt: 'upgrade' });
  expect(described(verdict.introduced)).toEqual(['node_modules/money/a.js:1: BADupgrade']);
});

test('a program of a virtual environment runs with the packages of that time', async () => {
  const sandbox = project('.venv/bin/tool', { '.venv/pyvenv.cfg': '', '.venv/lib/a.py': 'fine\n' });
  const reads = `grep -q BAD ${sandbox.root}/.venv/lib/a.py && echo a.py:1: upgraded`;
  sandbox.write({ '.venv/bin/tool': `#!/bin/sh\n${reads}\n${finds('old.txt')}\n` });
  const { introduced } = await openSession(sandbox).turn({ '.venv/lib/a.py': 'BAD\n', 'versions.txt': '2' });
  expect(introduced).toEqual(['a.py:1: upgraded']);
});

test('a package that was changed in place, under its kept link, leaves old failures in doubt', async () => {
  const large = 'fine\n'.repeat(30_000);
  const sandbox = project(finds('node_modules/money/*.js'), { 'node_modules/money/a.js': large });
  const { status } = await openSession(sandbox).turn({ 'node_modules/money/a.js': 'BADpatch\n', 'a.txt': '' });
  expect(status).toBe('unknown');
});

test.each([
  ['the agent', '', 'cp src.txt dist/'],
  ['the check', 'cp src.txt dist/; ', 'true'],
])('what %s rebuilds is judged against the output of the start', async (_who, build, command) => {
  const sandbox = project(build + finds('old.txt dist/src.txt'), { 'src.txt': 'fine\n', 'dist/src.txt': 'fine\n' });
  const { introduced } = await openSession(sandbox).turn(() => {
    execSync(`echo BADbuilt > src.txt; ${command}`, { cwd: sandbox.root });
  });
  expect(introduced).toEqual(['dist/src.txt:1: BADbuilt']);
});

test.each([
  ['"Row@7" has no size', '"Row@8" has no size', 0],
  ['took 12ms at 0x7f3a in /tmp/a1b2/x', 'took 340ms at 0x11 in /tmp/zz/x', 0],
  ['row1 is not defined', 'row2 is not defined', 1],
])('after %s, %s makes %i new failures', (before, after, fresh) => {
  const failure = (message) => ({ check: 'lint', kind: 'lint', file: 'a.py', message });
  expect(without([failure(after)], [failure(before)])).toHaveLength(fresh);
  expect(without([failure(before), failure(after)], [failure(before)])).toEqual([failure(after)]);
});

test('packages count without a change to any file, and a manifest does not without its packages', async () => {
  const sandbox = createSandbox({
    '.gitignore': 'node_modules\n',
    'package.json': '{ "scripts": { "test": "node --test" }, "dependencies": { "rate": "1" } }',
    'node_modules/rate/index.js': 'module.exports = 1;',
    'a.test.js': "require('node:test')('rate', () => require('node:assert').equal(require('rate'), 1));",
  });
  const install = (rate) => () => {
    rmSync(join(sandbox.root, 'node_modules/rate'), { recursive: true });
    sandbox.write({ 'node_modules/rate/index.js': `module.exports = ${rate};` });
  };
  const { start, round, turn } = openSession(sandbox);
  await start();
  expect((await round(install(2))).feedback).toContain('rate');
  expect((await round(install(1))).status).toBe('passed');
  expect((await turn()).status).toBeUndefined();

  const asking = await turn({ 'package.json': sandbox.read('package.json').replace('"1"', '"2"') });
  expect(asking.verdict).toMatchObject({ status: 'unchecked', note: expect.stringContaining('the old ones') });
});
