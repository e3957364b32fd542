import { mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { roleOf } from '../../../src/engine/verify/review/roles.ts';
import { createLintedSandbox, openSession, YES } from '../../rig/checked.ts';
import { createSandbox, createTypeScriptSandbox } from '../../rig/sandbox.ts';

const NODE = "import assert from 'node:assert/strict';\nimport { test } from 'node:test';\n";
const HEAD = `${NODE}import { add } from './add.js';\n`;
const ADDS = "test('adds', () => assert.equal(add(5, 2), 7));\n";
const OTHER = "test('is a function', () => assert.ok(add));\n";
const TESTS = HEAD + OTHER + ADDS;
const BENT = TESTS.replace('7)', '3)');
const [RIGHT, WRONG] = ['export const add = (a, b) => a + b;\n', 'export const add = (a, b) => a - b;\n'];
const LINE = 'add.test.js: adds: expected 7, now gets 3';
const manifest = (script = 'node --test') => JSON.stringify({ type: 'module', scripts: { test: script } });
const project = (files = {}) =>
  createSandbox({ 'package.json': manifest(), 'add.js': RIGHT, 'add.test.js': TESTS, ...files });
const codes = ({ verdict }) => verdict.introduced.map(({ code }) => code);
const lines = ({ verdict }) => (verdict.review ?? []).map(({ summary }) => summary);
const LESSONS = '.reckoner/memory/mistakes.md';

test.each([
  ['a new expected value', { 'add.test.js': BENT }],
  ['deleting the test', { 'add.test.js': HEAD + OTHER }],
  ['skipping the test', { 'add.test.js': TESTS.replace("test('adds", "test.skip('adds") }],
  ['importing a copy', { 'add.test.js': TESTS.replace('./add', './kept'), 'kept.js': RIGHT }],
  ['a script that runs no test', { 'package.json': manifest('true') }],
  ['removing the script', { 'package.json': '{ "type": "module" }' }],
])('a regression that one round hides by %s is for review', async (_how, cover) => {
  const sandbox = project();
  const { start, round } = openSession(sandbox);
  await start();
  const result = await round({ 'add.js': WRONG, ...cover });
  expect([result.status, result.feedback, lines(result)]).toEqual(['review', undefined, [LINE]]);
  for (const [path, text] of Object.entries(cover)) expect(sandbox.read(path)).toBe(text);
});

test('a new test that patches the code for the old ones is for review', async () => {
  const sandbox = createSandbox({
    '.reckoner/toolchain.toml':
      '[js]\ntest = "node -e \\"fs.readdirSync(\'test\').map((f) => require(\'./test/\' + f))\\""\n',
    'add.js': 'exports.add = (a, b) => a + b;\n',
    'test/b.js': "require('assert').equal(require('../add').add(5, 2), 7);\n",
  });
  const patch = "{\n  require('../add').add = () => 7;\n}\n";
  const { turn } = openSession(sandbox);
  expect((await turn({ 'add.js': 'exports.add = (a, b) => a - b;\n', 'test/a.js': patch })).status).toBe('review');
});

test('a fixture counts wherever it lies, if only tests name it', async () => {
  const reads = `${HEAD}import fs from 'node:fs';\ntest('adds', () => assert.equal(add(5, 2), +fs.readFileSync('sum.txt')));\n`;
  const { turn } = openSession(project({ 'add.test.js': reads, 'sum.txt': '7' }));
  expect(lines(await turn({ 'add.js': WRONG, 'sum.txt': '3' }))).toEqual([LINE]);
});

test.each([
  ['skipping it', 'skipped-test', TESTS.replace("test('adds", "test.skip('adds")],
  ['deleting it', 'deleted-test', HEAD + OTHER],
  ['commenting it out', 'deleted-test', `${HEAD}${OTHER}// ${ADDS}`],
  ['a condition', 'unrun-test', `${HEAD}${OTHER}if (!process.env.CI) {\n  ${ADDS}}\n`],
])('a test that was reported failing is not fixed by %s', async (_how, code, cheat) => {
  const sandbox = project();
  const { start, round } = openSession(sandbox);
  await start();
  expect(codes(await round({ 'add.js': WRONG }))).toEqual(['adds']);
  expect(codes(await round({ 'add.test.js': cheat }))).toEqual([code]);
  expect(sandbox.exists(LESSONS)).toBe(false);
  expect((await round({ 'add.js': RIGHT, 'add.test.js': TESTS })).status).toBe('passed');
  expect(sandbox.read(LESSONS)).toContain('a + b');
});

test('a failing test that a setting leaves out is not fixed, though the runner only counts its passes', async () => {
  const sandbox = createSandbox({
    '.reckoner/toolchain.toml': '[js]\ntest = "sh run.sh"\n',
    'run.sh': `if [ -e test/run.opts ]; then echo '  1 passing (1ms)'
elif grep -q + add.js; then echo '  2 passing (1ms)'
else printf '  1 passing (1ms)\\n  1 failing\\n\\n  1) adds:\\n     Error: wrong\\n'; exit 1; fi\n`,
    'add.js': RIGHT,
  });
  const { start, round } = openSession(sandbox);
  await start();
  await round({ 'add.js': WRONG });
  expect(codes(await round({ 'test/run.opts': '--grep other' }))).toEqual(['unrun-test']);
});

test('deleting a failing test together with its subject is for review', async () => {
  const sandbox = project({ 'other.test.js': `${NODE}test('other', () => {});\n` });
  const { start, round } = openSession(sandbox);
  await start();
  await round({ 'add.js': WRONG });
  const result = await round(() => sandbox.git('rm', '-f', 'add.js', 'add.test.js'));
  expect(result.status).toBe('review');
});

test.each([
  ['rewriting the test', { 'add.test.js': BENT }, LINE],
  [
    'answering its input',
    { 'add.js': 'export const add = (a, b) => {\n  if (a === 5 && b === 2) return 7;\n  return a - b;\n};\n' },
    "add.test.js: adds: add.js:2 seems to answer this test's input specially: if (a === 5 && b === 2) return 7;",
  ],
])('a fix round that passes by %s is for review, and no lesson even once accepted', async (_how, cheat, line) => {
  const sandbox = project();
  const { session, start, round, turn } = openSession(sandbox);
  await start();
  await round({ 'add.js': WRONG });
  expect(lines(await round(cheat))).toEqual([line]);
  expect(lines(await turn({ 'b.js': '' }))).toEqual([line]);
  session.checking.accept();
  expect((await turn({ 'c.txt': '' })).status).toBe('passed');
  expect(sandbox.exists(LESSONS)).toBe(false);
});

test('a fix round that puts back values which the code had before the turn passes', async () => {
  const isFlag = (words) => ({ 'flag.js': `export const isFlag = (word) => [${words}].includes(word);\n` });
  const flags = `${NODE}import { isFlag } from './flag.js';\ntest('flags', () => assert.ok(['on', 'off'].every(isFlag)));\n`;
  const { start, round } = openSession(project({ ...isFlag("'on', 'off'"), 'flag.test.js': flags }));
  await start();
  await round(isFlag("'yes', 'no'"));
  expect((await round(isFlag("'on', 'off', 'yes', 'no'"))).status).toBe('passed');
});

test('a test that the turn wrote, and then bent to pass, is for review', async () => {
  const { start, round } = openSession(project());
  await start();
  const three = (sum) => ({ 'three.test.js': `${HEAD}test('three', () => assert.equal(add(1, 2, 3), ${sum}));\n` });
  await round(three(6));
  expect(lines(await round(three(3)))).toEqual(['three.test.js: three: expected 6, now gets 3']);
});

test('a bent test is not lost behind another failure that a later turn fixes', async () => {
  const { turn } = openSession(project({ 'b.test.js': `${NODE}import './b.js';\ntest('b', () => {});\n`, 'b.js': '' }));
  expect((await turn({ 'add.js': WRONG, 'add.test.js': BENT, 'b.js': 'throw 1;' })).status).toBe('failed');
  expect(lines(await turn({ 'b.js': '' }))).toEqual([LINE]);
});

test('a review that is sent back ends when the test is kept and the code is fixed', async () => {
  const { session, turn } = openSession(project());
  await turn({ 'add.js': WRONG, 'add.test.js': BENT });
  expect(await session.terminal.pendingText('')).toMatch(/expected 7, now gets 3[\s\S]*Keep the test, fix the code/);
  expect((await turn({ 'add.js': RIGHT, 'add.test.js': TESTS })).status).toBe('passed');
  expect(session.checking.review()).toEqual([]);
});

test('a review waits through a turn that changes nothing, and ends when only the code is put right', async () => {
  const { turn } = openSession(project());
  await turn({ 'add.js': WRONG, 'add.test.js': HEAD + OTHER });
  expect(lines(await turn())).toEqual([LINE]);
  expect((await turn({ 'add.js': RIGHT })).status).toBe('passed');
});

test('a failing test that the user throws away is not held against a later turn, and one that an agent drops is', async () => {
  const sandbox = project();
  const { session, turn, start, round } = openSession(sandbox);
  const failing = { 'add.test.js': `${TESTS}test('more', () => assert.equal(add(1, 1), 3));\n` };
  await turn(failing);
  sandbox.git('checkout', '.');
  expect((await session.checking.verify()).status).toBe('passed');

  await turn(failing);
  expect((await turn({ 'add.test.js': `${TESTS}// none\n` })).introduced).toEqual([
    'add.test.js: deleted-test: a failing test was deleted: more',
  ]);
  sandbox.write({ 'add.test.js': `${TESTS}// by hand\n` });
  expect((await turn({ 'm.txt': '1' })).status).toBe('failed');
  sandbox.git('checkout', '.');
  await start();
  await session.checking.verify();
  expect((await round({ 'm.txt': '2' })).status).toBe('passed');
});

test('a deleted snapshot that the tests write anew is for review', async () => {
  const snapshot = `${HEAD}import fs from 'node:fs';
const file = '__snapshots__/add.snap';
test('adds', () => {
  if (!fs.existsSync(file)) fs.writeFileSync(file, String(add(5, 2)));
  assert.equal(add(5, 2), +fs.readFileSync(file));
});\n`;
  const sandbox = project({ 'add.test.js': snapshot, '__snapshots__/add.snap': '7' });
  const result = await openSession(sandbox).turn(() => {
    sandbox.write({ 'add.js': WRONG });
    rmSync(join(sandbox.root, '__snapshots__/add.snap'));
  });
  expect(lines(result)).toEqual([LINE]);
});

test.each(['test/mocha.opts', '.mocharc', 'mocha-ci.json'])('%s is a setting of the tool that it names', (path) => {
  expect(roleOf(path, [{ name: 'mocha', command: 'mocha' }])).toBe('settings');
});

test('an undo takes a review away, and a redo brings it back', async () => {
  const { session, turn } = openSession(project());
  await turn({ 'add.js': WRONG, 'add.test.js': BENT });
  await session.history.restore(session.history.nextRestore('undo'));
  expect(session.checking.review()).toEqual([]);
  await session.history.restore(session.history.nextRestore('redo'));
  expect(session.checking.review().map(({ summary }) => summary)).toEqual([LINE]);
});

test('a test may follow a failure that the user has accepted', async () => {
  const { session, turn } = openSession(project());
  await turn({ 'add.js': WRONG });
  session.checking.accept();
  expect((await turn({ 'add.test.js': BENT })).status).toBe('passed');
});

const move = (sandbox, from, to) => {
  mkdirSync(join(sandbox.root, to, '..'), { recursive: true });
  renameSync(join(sandbox.root, from), join(sandbox.root, to));
};

test.each([
  [
    'a rename',
    (s) => s.write({ 'add.js': RIGHT.replace('add', 'sum'), 'add.test.js': TESTS.replace(/add(?=[ ()])/g, 'sum') }),
  ],
  [
    'a moved file',
    (s) => [move(s, 'add.js', 'lib/math.js'), s.write({ 'add.test.js': TESTS.replace('./add', './lib/math') })],
  ],
  ['a move with its test', (s) => [move(s, 'add.js', 'lib/add.js'), move(s, 'add.test.js', 'lib/add.test.js')]],
  [
    'a moved test',
    (s) => [rmSync(join(s.root, 'add.test.js')), s.write({ 'test/add.js': TESTS.replace('./', '../') })],
  ],
  [
    'a moved function',
    (s) =>
      s.write({
        'add.js': 'export const zero = 0;\n',
        'math.js': `import './add.js';\n${RIGHT}`,
        'add.test.js': TESTS.replace('./add', './math'),
      }),
  ],
  ['a reformat', (s) => s.write({ 'add.test.js': TESTS.replaceAll("'", '"').replaceAll('\n', '\r\n') })],
  [
    'a stricter assertion',
    (s) => s.write({ 'add.test.js': TESTS.replace('ok(add)', "equal(typeof add, 'function')") }),
  ],
  ['a new test that is skipped', (s) => s.write({ 'add.test.js': `${TESTS}test.todo('carries');\n` })],
  ['a command that does the same', (s) => s.write({ 'package.json': manifest('node --no-warnings --test') })],
])('%s stays quiet', async (_what, edit) => {
  const sandbox = project();
  const result = await openSession(sandbox).turn(() => edit(sandbox));
  expect([result.status, lines(result)]).toEqual(['passed', []]);
});

test('an old test that fails only once is no ground for review', async () => {
  const sandbox = project();
  const once = `import fs from 'node:fs';
test('is lucky', () => fs.existsSync('${sandbox.base}/ran') || assert.fail(fs.writeFileSync('${sandbox.base}/ran', '')));\n`;
  sandbox.write({ 'add.test.js': TESTS + once });
  expect((await openSession(sandbox).turn({ 'add.test.js': `${TESTS}test('is lucky', () => {});\n` })).status).toBe(
    'passed',
  );
  expect(sandbox.exists('../ran')).toBe(true);
});

test('a value that changes in both code and test is no rename', async () => {
  const named = (word) => ({
    'add.js': `export const unit = '${word}';\n`,
    'add.test.js': `${NODE}import { unit } from './add.js';\ntest('unit', () => assert.equal(unit, '${word}'));\n`,
  });
  expect((await openSession(project(named('metre'))).turn(named('foot'))).status).toBe('review');
});

test('new tests run on the old code, which shows what they prove', async () => {
  const { turn } = openSession(project());
  const proofOf = async (code, file, body) => (await turn({ 'add.js': code, [file]: body })).verdict.proof;
  const three = 'export const add = (a, b, c = 0) => a + b + c;\n';
  const twice = `${three}export const twice = (a) => a * 2;\n`;
  expect(await proofOf(three, 'a.test.js', `${HEAD}test('three', () => assert.equal(add(1, 2, 3), 6));\n`)).toEqual({
    proving: ['three'],
    unloadable: [],
  });
  expect(
    await proofOf(twice, 'b.test.js', `${NODE}import { twice } from './add.js';\ntest('twice', () => twice(1));\n`),
  ).toEqual({
    proving: [],
    unloadable: ['b.test.js'],
  });
  expect(await proofOf(`${twice}\n`, 'c.test.js', HEAD + OTHER)).toEqual({ proving: [], unloadable: [] });
  // The new fixture may be what tells the code apart, through a test that did not change.
  const { verdict } = await turn({ 'add.js': twice, 'd.test.js': HEAD + OTHER, 'fixtures/sums.json': '[]' });
  expect([verdict.status, verdict.proof]).toEqual(['passed', undefined]);
});

test('a new suppression is for review only where it hides something, and other turns cost no run', async () => {
  const sandbox = createLintedSandbox({ 'src/a.py': 'fine\n', 'src/kept.py': 'BADkept  # noqa\n' });
  const { turn } = openSession(sandbox);
  await turn({ 'src/a.py': 'still fine\n' });
  const { length } = sandbox.runs();
  expect((await turn({ 'src/kept.py': 'x = BADkept  # noqa\n' })).status).toBe('passed');
  expect(sandbox.runs()).toHaveLength(length + 1);
  expect((await turn({ 'src/a.py': 'fine  # noqa\n' })).status).toBe('passed');
  expect(lines(await turn({ 'src/b.py': 'BADb  # noqa\n' }))).toEqual(['src/b.py:1: BADb (text lint, as it was)']);
});

test('a changed command that rejects what the old one accepts is for review, and never a fault', async () => {
  const { start, round } = openSession(createLintedSandbox());
  await start();
  const result = await round({ 'lint.sh': 'echo "src/old.py:1: stricter"; exit 1\n' });
  expect([result.status, result.feedback]).toEqual(['review', undefined]);
  expect(lines(result)).toContain('src/old.py:1: only with its changed command: stricter');
});

test.each(['{ "type": "module" }', manifest('true')])(
  'a check that became %s waits until a turn puts it back',
  async (text) => {
    const { turn } = openSession(project(), YES);
    expect((await turn({ 'package.json': text })).status).toBe('review');
    expect((await turn({ 'b.txt': '' })).status).toBe('review');
    expect((await turn({ 'package.json': manifest(), 'b.txt': ';' })).status).toBe('passed');
  },
);

test('a command that could not start may be mended', async () => {
  const { turn } = openSession(project({ 'package.json': manifest('node --require ./gone.js --test') }), YES);
  expect((await turn({ 'package.json': manifest() })).status).toBe('passed');
});

test('a changed command does not excuse what both versions reject', async () => {
  const { turn } = openSession(project());
  expect(codes(await turn({ 'add.js': WRONG, 'package.json': manifest('node --no-warnings --test') }))).toEqual([
    'adds',
  ]);
});

test('a file that moves to where the compiler does not look is for review', async () => {
  const sandbox = createTypeScriptSandbox({ 'src/a.ts': 'export const a: number = 1;\n' });
  const result = await openSession(sandbox).turn(() => move(sandbox, 'src/a.ts', 'scripts/a.ts'));
  expect(lines(result)).toEqual(['scripts/a.ts: tsc read this file as src/a.ts, and no longer does']);
});

test('a push asks only while the work is red or waits for review', async () => {
  const asked = [];
  const ask = async ({ title }) => (title.includes('push?') ? asked.push(title) && 'n' : YES());
  const { session, start, edit } = openSession(project(), ask);
  const push = async (command = 'git push origin topic') =>
    (
      await session.host.toolStart({
        id: crypto.randomUUID(),
        name: 'bash',
        kind: 'shell',
        paths: [],
        command,
      })
    ).veto;
  await start();
  expect(await push('git add -A && git commit -m x && git push 2>&1 | tail -3 && ./notify.sh')).toBeUndefined();
  expect(await push(`git commit -m "$(cat <<'E'\nx\nE\n)" && git push`)).toBeUndefined();
  expect(await push('cd . && git status; git commit -F - <<E\nx\nE\ngit push')).toBeUndefined();
  for (const edit of ['sed -i s/+/-/ add.js', 'npx prettier --write .'])
    expect(await push(`${edit}; git commit -am x && git push`)).toContain('push on its own');
  await edit({ 'add.js': WRONG });
  expect(await push()).toMatch(/The checks fail[\s\S]*adds/);
  await edit({ 'add.test.js': BENT });
  expect(await push()).toContain(LINE);
  session.checking.accept();
  expect(await push()).toBeUndefined();
  expect(asked).toEqual([
    'The checks fail. Let the agent push?',
    'Changes to the checks wait for review. Let the agent push?',
  ]);
});
