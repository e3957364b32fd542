import { expect, test } from 'vitest';
import { transcriptsOf } from '../../../src/engine/memory/reflections/transcript.ts';
import { rulesOf } from '../../../src/engine/memory/rules/rules.ts';
import { namesIn, readText } from '../../../src/engine/platform/files.ts';
import { openSession } from '../../rig/checked.ts';
import { createSandbox } from '../../rig/sandbox.ts';

type Run = [command: string, error?: string];

/** A session of one turn, in which the agent runs these commands. Resolves to the vetoes. */
async function work(sandbox: ReturnType<typeof createSandbox>, ...runs: Run[]) {
  const { session, start } = openSession(sandbox);
  await start();
  const vetoes = [];
  for (const [at, [command, output]] of runs.entries()) {
    const { veto } = await session.host.toolStart({ id: `${at}`, name: 'bash', kind: 'shell', paths: [], command });
    vetoes.push(veto);
    if (!veto) await session.host.toolEnd({ id: `${at}`, failed: output !== undefined, output });
  }
  await session.host.turnEnd({ outcome: 'completed', canContinue: true });
  await session.dispose();
  return { vetoes, store: session.memory, lessons: session.memory.entries().map(({ summary }) => summary) };
}

const NO_PYTHON = 'bash: line 1: python: command not found';

test('a failed command and the one that worked are a lesson, given once when it is about to be repeated', async () => {
  const sandbox = createSandbox({ 'a.py': '' });
  const first = await work(sandbox, ['python a.py 2>&1', NO_PYTHON], ['ls'], ['python3 a.py']);
  expect(first.lessons).toEqual(['Run `python3 a.py`, not `python a.py`.']);
  const directory = transcriptsOf(first.store);
  expect(
    namesIn(directory)
      .map((name) => readText(`${directory}/${name}`))
      .join(),
  ).toContain(NO_PYTHON);

  const second = await work(sandbox, ['python3 b.py'], ['python b.py']);
  expect(second.vetoes).toEqual([undefined, expect.stringMatching(/python3 a\.py.*command not found/s)]);
  // It has been installed since.
  const third = await work(sandbox, ['python b.py'], ['python b.py']);
  expect(third).toMatchObject({ vetoes: [expect.any(String), undefined], lessons: [] });
});

test('a script that does not exist is one lesson, whatever arguments it is given', async () => {
  const sandbox = createSandbox({ a: '' });
  const missing = 'npm error Missing script: "test:unit"';
  await work(sandbox, ['npm run test:unit -- cart', missing], ['npm test -- cart']);
  const { vetoes, lessons } = await work(
    sandbox,
    ['npm run test:unit -w web'],
    ['npm run test:unit -- tax'],
    ['npm test -- tax'],
  );
  expect(vetoes).toEqual([undefined, expect.stringContaining('npm test -- cart'), undefined]);
  expect(lessons).toEqual(['Run `npm test -- cart`, not `npm run test:unit -- cart`.']);
  const again: Run = ['npm run test:unit -- vat', missing];
  const { store } = await work(sandbox, again, again, ['npm test -- vat']);
  expect(rulesOf(store)).toMatchObject([{ proposed: true, target: { text: 'npm run test:unit' } }]);
});

test("a program in one of the project's folders is one lesson for all that are there", async () => {
  const sandbox = createSandbox({ 'tools/lintx': '', 'tools/testx': '' });
  const first = await work(sandbox, ['testx a', 'bash: testx: command not found'], ['tools/testx a']);
  expect(first.lessons).toEqual([
    'Run `tools/testx a`, not `testx a`. The other programs in `tools/` need their path too.',
  ]);
  const missing: Run = ['lintx b', 'bash: lintx: command not found'];
  const second = await work(sandbox, ['git status'], missing, missing, ['tools/lintx b']);
  expect(second.vetoes).toEqual([undefined, expect.stringContaining('tools/'), undefined, undefined]);
  expect(second.store.entries().filter(({ category }) => category === 'mistakes')).toMatchObject([{ repeatCount: 2 }]);
});

test('another guess at the same job is held back if it cannot work', async () => {
  const sandbox = createSandbox({ 'package.json': '{"scripts":{"tests-only":"x","test:e2e":"x"}}' });
  await work(sandbox, ['npm run test:unit', 'npm error Missing script: "test:unit"'], ['npm run tests-only']);
  const held = async (command: string) => (await work(sandbox, [command])).vetoes[0]?.includes('tests-only') ?? false;
  const guesses = ['npm run test:all', 'bin/mocha a.js', 'npm run test:e2e', 'npm run lint', 'test -f a'];
  expect(await Promise.all(guesses.map(held))).toEqual([true, true, false, false, false]);
});

test('guesses that one command answers are one lesson, which holds each of them back', async () => {
  const sandbox = createSandbox({ 'env/bin/testx': '' });
  const guess: Run = ['python3 -m testx', 'python3: No module named testx'];
  const first = await work(sandbox, ['testx', 'bash: testx: command not found'], guess, ['env/bin/python -m testx']);
  expect(first.lessons).toHaveLength(1);
  expect((await work(sandbox, guess)).vetoes).toEqual([expect.stringContaining('env/bin/python -m testx')]);
});

test('a program that runs by its path has worked, even if the tests then fail', async () => {
  const runs: Run[] = [
    ['testx', 'bash: testx: command not found'],
    ['bin/testx', '1 failed'],
  ];
  expect((await work(createSandbox({ a: '' }), ...runs)).lessons).toEqual(['Run `bin/testx`, not `testx`.']);
});

test('a script that no longer runs the missing program is not held back', async () => {
  const sandbox = createSandbox({ 'package.json': '{"scripts":{"lint":"oldlint"}}' });
  await work(sandbox, ['npm run lint', 'sh: 1: oldlint: not found'], ['npx eslint']);
  expect((await work(sandbox, ['npm run lint'])).vetoes).toEqual([expect.any(String)]);
  sandbox.write({ 'package.json': '{"scripts":{"lint":"eslint"}}' });
  expect((await work(sandbox, ['npm run lint'])).vetoes).toEqual([undefined]);
});

test('a script that has been added since is not held back', async () => {
  const sandbox = createSandbox({ 'package.json': '{}' });
  await work(sandbox, ['npm run check', 'npm error Missing script: "check"'], ['npm run lint']);
  expect((await work(sandbox, ['npm run check'])).vetoes).toEqual([expect.any(String)]);
  sandbox.write({ 'package.json': '{"scripts":{"check":"x"}}' });
  expect((await work(sandbox, ['npm run check'])).vetoes).toEqual([undefined]);
});

test('a command stands in for another that has the same job, though they share no word', async () => {
  const absent: Run[] = [['bin/mocha a', 'bash: line 1: bin/mocha: No such file or directory'], ['npm test']];
  expect((await work(createSandbox({ a: '' }), ...absent)).lessons).toEqual(['Run `npm test`, not `bin/mocha a`.']);
  const runs: Run[] = [['npm run typecheck', 'npm error Missing script: "typecheck"'], ['npm test'], ['npx tsc']];
  expect((await work(createSandbox({ a: '' }), ...runs)).lessons).toEqual(['Run `npx tsc`, not `npm run typecheck`.']);
});

test.each<[string, Run[]]>([
  ['tests that fail', [['npm test', '1 failing'], ['npm test -- cart']]],
  ['a program that is then installed', [['pytest', 'sh: 1: pytest: not found'], ['pip install pytest'], ['pytest']]],
  ['an unrelated command', [['npm run e2e', 'npm error Missing script: "e2e"'], ['npm run build']]],
  ['the same interpreter', [['bin/python -c "import np"', 'No module named np'], ['bin/python -m pytest']]],
  ['a needless flag', [['eslint --old a.js', "Invalid option '--old'"], ['eslint a.js']]],
  ['the same files', [['scan ./...', 'sh: 1: scan: not found'], ['go build ./...']]],
  ['a check in place of a fix', [['npm run lint:fix', 'Missing script: "lint:fix"'], ['npm run lint']]],
  ['a mistyped file', [['vitest run a.test.ts', 'No test files found'], ['vitest run a.spec.ts']]],
  ['looking around', [['cat run.log', 'sh: 1: x: permission denied'], ['node run.log']]],
])('%s teach nothing', async (_, runs) => {
  expect((await work(createSandbox({ a: '' }), ...runs)).lessons).toEqual([]);
});
