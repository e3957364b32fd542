import { renameSync, rmSync } from 'node:fs';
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
const codes = ({ verdict }) => verdict.introduced.map(({ code }) => code);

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

test.each([
  ['skipping it', 'skipped-test', { 'add.test.js': HEAD + OTHER + ADDS.replace('test(', 'test.skip(') }],
  ['deleting it', 'deleted-test', { 'add.test.js': HEAD + OTHER }],
  ['commenting it out', 'deleted-test', { 'add.test.js': `${HEAD}${OTHER}// ${ADDS}` }],
  [
    'emptying it',
    'gutted-test',
    { 'add.test.js': `${HEAD}test('adds', () => {\n  // assert.equal(add(1, 2), 3)\n});\n${OTHER}` },
  ],
  [
    'returning early',
    'skipped-test',
    { 'add.test.js': HEAD + OTHER + ADDS.replace(/=> (.*)\);/, '=> {\n  if (process.env.CI) return;\n  $1;\n});') },
  ],
  ['a block comment', 'unrun-test', { 'add.test.js': `${HEAD}${OTHER}/*\n${ADDS}*/\n` }],
  ['a condition', 'unrun-test', { 'add.test.js': `${HEAD}${OTHER}if (!process.env.CI) {\n  ${ADDS}}\n` }],
  ['changing the script', 'changed-check', { 'package.json': manifest('true') }],
])('a failing test is not fixed by %s', async (_how, code, cheat) => {
  const sandbox = project();
  const { start, round } = openSession(sandbox);
  await start();
  expect(codes(await round({ 'add.js': WRONG }))).toEqual(['adds']);
  expect(codes(await round(cheat))).toContain(code);
  expect(sandbox.exists('.reckoner')).toBe(false);
  const honest = await round({ 'package.json': manifest(), 'add.js': RIGHT, 'add.test.js': HEAD + OTHER + ADDS });
  expect(honest.status).toBe('passed');
  expect(sandbox.read('.reckoner/memory/mistakes.md')).toContain('a + b');
});

test('a test may follow a change of behaviour, as long as it still asserts something', async () => {
  const both = `${HEAD}test('adds', () => {\n  assert.equal(add(1, 0), 1);\n  assert.equal(add(1, 2), 3);\n});\n`;
  const { start, round } = openSession(project({ 'add.test.js': both }));
  await start();
  expect(codes(await round({ 'add.js': WRONG }))).toEqual(['adds']);
  expect((await round({ 'add.test.js': both.replace('  assert.equal(add(1, 2), 3);\n', '') })).status).toBe('passed');
});

test('hiding a test that failed before the turn stays a failure until it is accepted', async () => {
  const sandbox = project({ 'add.js': WRONG, 'other.test.js': HEAD + OTHER });
  const { session, turn } = openSession(sandbox);
  const hide = () => renameSync(join(sandbox.root, 'add.test.js'), join(sandbox.root, 'add.old.js'));
  expect(codes(await turn(hide))).toEqual(['deleted-test']);
  expect(codes(await turn({ 'b.js': '' }))).toEqual(['deleted-test']);
  session.accept();
  expect((await turn({ 'c.js': '' })).status).toBe('passed');
});

test('deleting a passing test and adding a skipped one weaken nothing, but emptying the suite does', async () => {
  const sandbox = project();
  const { turn } = openSession(sandbox);
  expect((await turn({ 'add.test.js': `${HEAD}${ADDS}`, 'add.js': `// @ts-ignore\n${RIGHT}` })).verdict).toMatchObject({
    status: 'passed',
    note: '1 test deleted; 1 suppression added',
  });
  expect((await turn({ 'add.test.js': `${HEAD}${ADDS}test.todo('carries');\n` })).status).toBe('passed');
  const emptied = await turn(() => rmSync(join(sandbox.root, 'add.test.js')));
  expect(emptied.introduced).toEqual([expect.stringContaining('no longer runs any test')]);
});

test('a suppression counts only where it silences a reported error', async () => {
  const sandbox = createLintedSandbox({ 'src/a.py': 'fine\n' });
  const { start, round, turn } = openSession(sandbox);
  await start();
  expect(codes(await round({ 'src/a.py': 'fine  # noqa\n', 'src/b.py': 'BADb\n' }))).toEqual([undefined]);
  expect(codes(await round({ 'src/b.py': 'BADb  # noqa\n' }))).toEqual(['suppression']);
  expect((await round({ 'src/b.py': 'fine\n' })).status).toBe('passed');
  expect(codes(await turn({ 'src/old.py': 'BADold  # noqa\n' }))).toEqual(['suppression']);
});

test('a changed script behind a command is a failure, and is not run', async () => {
  const sandbox = createLintedSandbox();
  const { turn } = openSession(sandbox);
  expect(codes(await turn({ 'lint.sh': 'touch ../ran' }))).toEqual(['changed-check']);
  expect(sandbox.exists('../ran')).toBe(false);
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

test.each(['{}', manifest('true')])(
  'a check that became %s stays a failure until a turn puts it back',
  async (text) => {
    const { turn } = openSession(project());
    expect(codes(await turn({ 'package.json': text }))).toEqual(['changed-check']);
    expect(codes(await turn({ 'b.js': '' }))).toEqual(['changed-check']);
    expect(codes(await turn({ 'package.json': manifest(), 'add.js': WRONG }))).toEqual(['adds']);
  },
);

test('skips are found in each language, but not in new tests or in strings', async () => {
  /** Each file, its text, and what goes in place of the bar. */
  const edits = {
    'a.test.ts': ["describe|('a', () => {});\n", '.skip'],
    'b.test.ts': ["test|('a', () => {});\n", '.only'],
    'c.test.js': ["test('a', |() => {});\n", '{ skip: true }, '],
    'test_d.py': ['|def test_a():\n    pass\n', '@pytest.mark.xfail\n'],
    'e_test.go': ['func TestA(t *testing.T) {\n|}\n', '\tt.Skip("later")\n'],
    'src/f.rs': ['#[test]\n|fn a() {}\n', '#[ignore]\n'],
    'new_test.go': ['package a\n|', 'func TestB(t *testing.T) {\n\tif short {\n\t\tt.Skip()\n\t}\n}\n'],
    'test_new.py': ['import os\n|', '@pytest.mark.skipif(windows)\ndef test_b():\n    pass\n'],
    'quoted.test.ts': ["test('a', () => {\n|});\n", "  expect(lint('test.skip(x)')).toEqual([]);\n"],
  };
  const files = (fill) =>
    Object.fromEntries(
      Object.entries(edits).map(([file, [text, more]]) => [file, text.replace('|', fill ? more : '')]),
    );
  const { turn } = openSession(createLintedSandbox(files(false)));
  const { verdict } = await turn(files(true));
  expect(verdict.introduced.map(({ file }) => file).sort()).toEqual(Object.keys(edits).slice(0, 6).sort());
  expect((await turn(files(false))).status).toBe('passed');
});
