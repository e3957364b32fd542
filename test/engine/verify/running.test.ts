import { execSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeRun, feedbackFor } from '../../../src/engine/verify/describe.ts';
import { recordTrust } from '../../../src/engine/verify/trust.ts';
import { createLintedSandbox, described, openSession, startTask, YES } from '../../rig/checked.ts';
import { createSandbox } from '../../rig/sandbox.ts';

/** A project with node:test files, each of which logs that it ran, and waits while `../hold-NAME` exists. */
function project(bodies) {
  const sandbox = createSandbox({
    'package.json': '{ "scripts": { "test": "node --test" } }',
    'add.js': 'exports.n = 1;\n',
  });
  const file = (
    name,
    body,
  ) => `const fs = require('node:fs'), assert = require('node:assert'), { n } = require('./add.js');
require('node:test')('${name}', async () => {
  fs.appendFileSync('${sandbox.base}/runs', '${name}\\n');
  while (fs.existsSync('${sandbox.base}/hold-${name}')) await new Promise((go) => setTimeout(go, 20));
  ${body}
});\n`;
  for (const [name, body] of Object.entries(bodies)) sandbox.write({ [`${name}.test.js`]: file(name, body) });
  const runs = (name) =>
    (sandbox.exists('../runs') ? sandbox.read('../runs') : '').split('\n').filter((each) => each === name).length;
  return { ...sandbox, runs, release: (name) => rmSync(join(sandbox.base, `hold-${name}`)) };
}
const IS_ONE = 'assert.equal(n, 1);';
const [SOUND, WRONG] = [{ 'add.js': 'exports.n = 1; // one\n' }, { 'add.js': 'exports.n = 2;\n' }];

/** Checks that no detection would find, judged as a task's are. */
async function judgeWith(sandbox, checks, edits) {
  const agent = openSession(sandbox);
  const { tree } = await startTask(agent.session);
  sandbox.write(edits);
  const { verdict } = await agent.session.finishTask({ tree, checks }, { command: ['true'], prompt: 'work' });
  return { ...agent, verdict };
}

test('a sound turn runs each test once, and a red one runs only what failed again', async () => {
  const sandbox = project({ add: IS_ONE, other: '' });
  expect((await openSession(sandbox).turn(WRONG)).status).toBe('failed');
  expect([sandbox.runs('add'), sandbox.runs('other')]).toEqual([3, 1]);
  expect((await openSession(sandbox).turn(SOUND)).status).toBe('passed');
  expect([sandbox.runs('add'), sandbox.runs('other')]).toEqual([4, 2]);
});

test('a test that fails only in company is not taken for flaky', async () => {
  const sandbox = createSandbox({ 'a.test.js': '', 'b.test.js': '' });
  const run = `test $# = 0 && grep -q pollutes b.test.js || exit 0; echo 'a.test.js:1: polluted'; exit 1`;
  sandbox.write({ 'suite.sh': run });
  const check = {
    name: 'suite',
    kind: 'test',
    command: 'sh suite.sh',
    rerun: { command: 'sh suite.sh "$@"', by: 'files' },
  };
  const { verdict } = await judgeWith(sandbox, [check], { 'b.test.js': 'pollutes' });
  expect([described(verdict.introduced), verdict.flaky]).toEqual([['a.test.js:1: polluted'], []]);
});

test('a build runs first and once, and the check that it fails is not reached', async () => {
  const sandbox = createSandbox({ '.gitignore': 'out\n', 'a.js': 'fine' });
  const prepare = [`echo build >> ${sandbox.base}/log; ! grep -Hn BAD a.js && mkdir -p out && cp a.js out/`];
  const checks = ['unit', 'system'].map((name) => ({
    name,
    kind: 'test',
    prepare,
    command: `cat out/a.js >> ${sandbox.base}/log`,
  }));
  expect((await judgeWith(sandbox, checks, { 'a.js': 'built\n' })).verdict.status).toBe('passed');
  expect(sandbox.read('../log')).toBe('build\nbuilt\nbuilt\n');
  const { verdict } = await judgeWith(sandbox, checks, { 'a.js': ' BAD\n' });
  expect([verdict.status, verdict.introduced[0].file]).toEqual(['failed', 'a.js']);
  expect(sandbox.read('../log')).not.toContain('BAD');
});

test('a check that writes output runs on a copy', async () => {
  const sandbox = createSandbox({ '.gitignore': 'dist\n', 'dist/a.js': 'served' });
  const check = { name: 'build', kind: 'typecheck', writes: true, command: 'cp a.js dist/' };
  expect((await judgeWith(sandbox, [check], { 'a.js': 'new' })).verdict.status).toBe('passed');
  expect(sandbox.read('dist/a.js')).toBe('served');
});

test('a guess that cannot run on the starting tree is advisory, and the user is told once', async () => {
  const sandbox = createSandbox();
  const guess = { name: 'guess', kind: 'lint', guessed: true, command: 'echo no settings; exit 2' };
  const checks = [guess, { name: 'suite', kind: 'test', command: 'true' }];
  const first = await judgeWith(sandbox, checks, { 'a.js': '1' });
  const second = await judgeWith(sandbox, checks, { 'a.js': '2' });
  expect([first.verdict.status, second.verdict.status]).toEqual(['passed', 'passed']);
  const told = ({ all }) => all('notice').filter(({ message }) => message.includes('guess')).length;
  expect([told(first), told(second)]).toEqual([1, 0]);
  const working = { ...guess, command: '! grep -q 3 a.js' };
  expect((await judgeWith(sandbox, [working], { 'a.js': '3' })).verdict.status).toBe('failed');
});

test('the suites of one session take turns, also with their baselines', async () => {
  const sandbox = createSandbox({ 'a.js': '' });
  const alone = `mkdir ${sandbox.base}/busy || touch ${sandbox.base}/clash; sleep 0.1; rmdir ${sandbox.base}/busy`;
  const checks = ['a', 'b'].map((name) => ({ name, kind: 'test', command: `${alone}; ! grep -Hn ${name} a.js` }));
  expect((await judgeWith(sandbox, checks, { 'a.js': ' a' })).verdict.status).toBe('failed');
  expect(sandbox.exists('../clash')).toBe(false);
});

/** A cockpit that has learned that the suite is slow, and whose `far` test is being held. */
async function slowSuite() {
  const sandbox = project({ add: 'assert.ok(n);', far: IS_ONE });
  sandbox.configure('[verify]\nsuite_budget_seconds = 0.01\n');
  const agent = openSession(sandbox, YES);
  recordTrust(agent.session.workspace, agent.session.checking.checks());
  await agent.session.checking.verify();
  sandbox.write({ '../hold-far': '' });
  return { sandbox, ...agent };
}

test('a slow suite runs on after the turn, and what it finds is outstanding', async () => {
  const { sandbox, session, turn, all } = await slowSuite();
  expect((await turn(WRONG)).verdict).toBeUndefined();
  expect([session.busy, all('verify-provisional')[0].note]).toEqual([false, 'related tests pass']);
  await session.host.turnStart({ prompt: 'a question', gated: true });
  await session.host.turnEnd({ outcome: 'completed', canContinue: true });
  sandbox.release('far');
  await expect.poll(() => session.checking.outstanding().map(({ code }) => code), { timeout: 30_000 }).toEqual(['far']);
  expect(all('verify-start')).toHaveLength(2);
});

test.each(['the agent', 'the user'])(
  'an edit by %s stops that suite, and the next turn answers for both',
  async (who) => {
    const { sandbox, session, turn, start, edit, all } = await slowSuite();
    await turn(WRONG);
    if (who === 'the agent') await start().then(() => edit({ 'b.js': '' }));
    else sandbox.write({ 'b.js': '' });
    await expect.poll(() => all('verify-end').length, { timeout: 30_000 }).toBe(2);
    expect(all('verify-end')[1].verdict).toBeUndefined();
    sandbox.release('far');
    if (who === 'the user') await start();
    await session.host.turnEnd({ outcome: 'completed', canContinue: false });
    await expect
      .poll(() => session.checking.outstanding().map(({ code }) => code), { timeout: 30_000 })
      .toEqual(['far']);
  },
);

test('a run waits for a slow suite, unless a related test has failed already', async () => {
  const sandbox = project({ add: 'assert.ok(n);', far: IS_ONE });
  sandbox.configure('[verify]\nsuite_budget_seconds = 0.01\n');
  const { session, start, round } = openSession(sandbox);
  await session.checking.verify();
  await start();
  expect((await round({ 'add.js': 'exports.n = 0;\n' })).verdict.introduced.map(({ code }) => code)).toEqual(['add']);
  expect((await round(WRONG)).verdict.introduced.map(({ code }) => code)).toEqual(['far']);
});

test('each check is shown by name with its output as it runs, and without secrets', async () => {
  const command = 'echo token=abc123def456; echo halfway; while [ -e ../hold ]; do sleep 0.02; done';
  const sandbox = createSandbox({ '.reckoner/toolchain.toml': `[x]\ntest = "${command}"\n`, '../hold': '' });
  const { turn, all } = openSession(sandbox, YES);
  const ending = turn({ 'a.js': '' });
  const shown = () => all('verify-progress').at(-1)?.checks[0];
  await expect
    .poll(shown, { timeout: 30_000 })
    .toMatchObject({ name: 'x test', state: 'running', output: [expect.not.stringContaining('abc123'), 'halfway'] });
  rmSync(join(sandbox.base, 'hold'));
  expect((await ending).status).toBe('passed');
});

test('while feedback is held, failures are found and wait for the send key', async () => {
  const { session, start, round } = openSession(createLintedSandbox(), YES);
  session.checking.setHoldsFeedback(true);
  await start();
  expect(await round({ 'src/a.py': 'BADa\n' })).toMatchObject({ status: 'failed', held: 'asked', feedback: undefined });
  session.checking.setHoldsFeedback(false);
  await start();
  expect((await round({ 'src/b.py': '' })).feedback).toContain('BADa');
});

test.each([
  ['ran the check', 'node --test', {}, 1],
  ['ran it after a cd', 'cd . && node --test 2>&1', {}, 1],
  ['piped it', 'node --test | cat', {}, 2],
  ['set a variable for it', 'FAST=1 node --test', {}, 2],
  ['ran a part of it', 'node --test add.test.js', {}, 2],
  ['edited afterwards', 'node --test', { 'b.txt': '' }, 2],
])('when the agent %s (%s, %o), the tests run %i times', async (_what, typed, later, times) => {
  const sandbox = project({ add: IS_ONE });
  const { session, start, edit, round } = openSession(sandbox);
  const command = typed.replace('node --test', session.checking.checks()[0].command);
  await start();
  await edit(SOUND);
  await session.host.toolStart({ id: 't', name: 'bash', kind: 'shell', paths: [], command, cwd: sandbox.root });
  const cleanOutput = execSync(command, { cwd: sandbox.root, env: sandbox.env, encoding: 'utf8' });
  await session.host.toolEnd({ id: 't', failed: false, cleanOutput });
  expect([(await round(later)).status, sandbox.runs('add')]).toEqual(['passed', times]);
});

test("a run of the agent's whose exit code is not known counts for nothing", async () => {
  const sandbox = project({ add: IS_ONE });
  const { session, start, edit, round } = openSession(sandbox);
  await start();
  await edit(WRONG);
  const { command } = session.checking.checks()[0];
  await session.host.toolStart({ id: 't', name: 'bash', kind: 'shell', paths: [], command, cwd: sandbox.root });
  await session.host.toolEnd({ id: 't', failed: false });
  expect((await round()).status).toBe('failed');
});

test("two Reckoners in one tree see each other's verdicts, and keep each other's unchecked changes", async () => {
  const sandbox = createLintedSandbox();
  const [one, two] = [openSession(sandbox, YES), openSession(sandbox, YES)];
  await two.session.prepare();
  await one.turn({ 'src/a.py': 'BADa\n' });
  await expect.poll(() => two.session.checking.verdict?.status, { timeout: 30_000 }).toBe('failed');
  one.session.checking.accept();
  await expect.poll(() => two.all('outstanding').at(-1).failures, { timeout: 30_000 }).toEqual([]);

  await two.start();
  await one.turn({ 'src/b.py': 'BADb\n' }, { outcome: 'error' });
  await two.round({ 'src/c.py': 'fine\n' }, { canContinue: false });
  await one.turn();
  expect(described(one.session.checking.outstanding())).toEqual(['src/b.py:1: BADb']);
});

test('a run that the user asked for leads with the new failures, and counts most of the old', () => {
  const failure = (message) => ({ check: 'lint', kind: 'lint', file: 'a.js', message });
  const old = Array.from({ length: 40 }, (_, at) => failure(`old ${at}`));
  const results = [{ check: { name: 'lint' }, status: 'failed', failures: [...old, failure('fresh')] }];
  expect(describeRun({ results, introduced: [failure('fresh')] }).split('\n')).toEqual([
    '1 new failure:',
    '  a.js: fresh',
    'lint: failed',
    ...[0, 1, 2].map((at) => `  a.js: old ${at}`),
    '  and 37 more',
    '40 older failures in all. --json lists each.',
  ]);
  expect(describeRun({ results, introduced: [] })).toMatch(/old 9\n {2}and 31 more\n41 failures in all/);
});

test('feedback has one entry for one cause, and no frame twice', () => {
  const failure = (code, line, message, detail) => ({
    check: 'unit',
    kind: 'test',
    file: 'a.test.js',
    line,
    code,
    message,
    detail,
  });
  const thrown = '    at total (cart.js:4:9)';
  const text = feedbackFor([
    failure('one', 1, 'TypeError: items is not iterable', `${thrown}\n    at a.test.js:1:1`),
    failure('two', 2, 'TypeError: items is not iterable', `${thrown}\n    at a.test.js:2:1`),
    failure('three', 3, 'AssertionError: not equal', `- 3\n+ 4\n${thrown}`),
    failure('four', 4, 'AssertionError: not equal', '- 5\n+ 6'),
  ]);
  expect(text.split('\n').slice(2, -2)).toEqual([
    'a.test.js:1: one: TypeError: items is not iterable',
    thrown,
    '    at a.test.js:1:1',
    '  the same: a.test.js:2: two',
    'a.test.js:3: three: AssertionError: not equal',
    '- 3',
    '+ 4',
    'a.test.js:4: four: AssertionError: not equal',
    '- 5',
    '+ 6',
  ]);
});
