import { expect, test } from 'vitest';
import { lintProject } from '../../../src/engine/verify/standalone.ts';
import { createLintedSandbox, described, openSession, startTask } from '../../rig/checked.ts';
import { createSandbox } from '../../rig/sandbox.ts';

const finding = (file: string, status = 'fail') =>
  JSON.stringify({ rule: 'no-todo', status, level: 'error', file, message: 'has a TODO', remediation: 'Do it.' });
const NO_TODO = `#!/bin/sh
test "$1" = "$RECKONER_REPO_ROOT" || exit 2
for file in $(grep -rl TODO "$1/src"); do echo '${finding("'$file'")}'; done
echo '${finding('src/soft.py', 'warn')}'
`;
const lines = (amount: number) => 'x\n'.repeat(amount);
const lint = (sandbox) => lintProject(sandbox.workspace(), new AbortController().signal);

test('a drop-in linter has a baseline, and heeds .lintignore as people save it', async () => {
  const sandbox = createSandbox({
    '.reckoner/linters/no-todo': NO_TODO,
    '.reckoner/linters/README.md': 'not a program',
    '.lintignore': '\ufeff# generated\r\n\r\nsrc/gen/\r\n*.pb.py\r\n',
    'src/old.py': 'TODO',
  });
  const { start, round } = openSession(sandbox);
  await start();
  const { introduced, feedback } = await round({ 'src/a.py': 'TODO', 'src/gen/b.py': 'TODO', 'src/c.pb.py': 'TODO' });
  expect(introduced).toEqual(['src/a.py: no-todo: has a TODO']);
  expect(feedback).toContain('Do it.');
  const { verdict } = await round({ '.lintignore': 'src/gen\n*.pb.py\nsrc/a.*\n' });
  expect(verdict.review.map(({ summary }) => summary)).toEqual([
    'src/a.py: no-todo: has a TODO (linter no-todo, as it was)',
  ]);
});

test('a malformed finding is reported, and exit code 2 means that the linter broke', async () => {
  const sandbox = createSandbox({ '.reckoner/linters/sloppy': `#!/bin/sh\necho '{"rule":"x"}'\necho hello\n` });
  const { verdict } = await openSession(sandbox).turn({ 'a.py': '' });
  expect([verdict.status, verdict.note]).toEqual(['unknown', 'linter sloppy printed 2 malformed findings']);
  expect(described(verdict.undecided)[0]).toContain('"status" is missing');

  sandbox.write({ '../home/.reckoner/linters/broken': '#!/bin/sh\nexit 2\n' });
  expect((await lint(sandbox)).map(({ check, status }) => `${check.name} ${status}`)).toEqual([
    'linter sloppy failed',
    'global linter broken broken',
    'file-size passed',
  ]);
});

const LIMITED = { '.reckoner/config.toml': '[linters]\nmax_file_lines = 500\n' };

test('without a limit that somebody set, a long file only gets a warning', async () => {
  const { verdict } = await openSession(createLintedSandbox({ 'src/a.py': '' })).turn({ 'src/a.py': lines(501) });
  expect(verdict.status).toBe('passed');
  expect(verdict.results.at(-1).advisory).toBe('src/a.py grew past 500 lines');
});

test('a file is at fault in the turn that takes it past the limit', async () => {
  const sandbox = createLintedSandbox({ ...LIMITED, 'src/long.py': lines(600), 'src/a.py': lines(500) });
  const { turn } = openSession(sandbox);
  const grown = await turn({
    'src/long.py': lines(700),
    'src/a.py': lines(501),
    'src/gen.py': `# @generated\n${lines(600)}`,
  });
  expect(grown.introduced).toEqual(['src/a.py: file-size: is longer than 500 lines']);
  expect((await turn({ 'src/b.py': '' })).introduced).toEqual(grown.introduced);
  expect((await turn({ 'src/a.py': lines(5) })).status).toBe('passed');
});

test('the built-in rules do not make a project look checked', async () => {
  const sandbox = createSandbox({ ...LIMITED, 'a.py': '' });
  expect(await lint(sandbox)).toEqual([]);
  expect((await openSession(sandbox).turn({ 'a.py': lines(501) })).status).toBe('unchecked');
  expect((await lint(sandbox))[0].findings).toMatchObject([{ rule: 'file-size', file: 'a.py' }]);
});

const FORMATTED = '[text]\nformat = "for f in src/*; do tr -s \' \' < $f > t && mv t $f; done"\nlint = "sh lint.sh"\n';

test('a resumed task formats only what it changed, and is judged against its start', async () => {
  const sandbox = createLintedSandbox({ '.reckoner/toolchain.toml': FORMATTED, 'src/old.py': 'BADold   ugly\n' });
  const first = openSession(sandbox);
  const start = JSON.stringify(await startTask(first.session));
  first.session.checking.setVerifies(false);
  await first.turn({ 'src/a.py': 'BADa   one\n' });
  await first.turn({ 'src/b.py': 'step   two\n' });
  await first.session.dispose();
  expect(sandbox.runs()).toEqual([]);

  const { session, all } = openSession(sandbox);
  const command = ['sh', '-c', 'grep -q BADa && echo "fixed   now" > src/a.py'] as const;
  const finish = await session.finishTask(JSON.parse(start), { command, prompt: 'the intent' });
  expect(finish).toMatchObject({ verdict: { status: 'passed' }, rounds: 1, held: undefined });
  const texts = ['a', 'b', 'old'].map((name) => sandbox.read(`src/${name}.py`));
  expect(texts).toEqual(['fixed now\n', 'step two\n', 'BADold   ugly\n']);
  expect(all('formatted')[0].results).toMatchObject([{ check: { language: 'text' }, exitCode: 0 }]);
});

test.each([
  ['takes paths', 'sed -i.orig "s/  */ /g" "$@"; rm */*.orig'],
  ['takes none', 'sed -i.orig "s/  */ /g" */*; rm */*.orig'],
])('a formatter that %s keeps to its scope, and to files that were formatted', async (_kind, write) => {
  const toolchain = `[text]\nformat = { write = '${write}', scope = ["src/**"] }\n`;
  const sandbox = createSandbox({ '.reckoner/toolchain.toml': toolchain, 'src/tidy': 'a b\n', 'src/messy': 'a  b\n' });
  const { session } = openSession(sandbox);
  const start = await startTask(session);
  const files = ['src/tidy', 'src/new', 'src/messy', 'vendor/new'];
  sandbox.write(Object.fromEntries(files.map((file) => [file, 'a  c\n'])));
  await session.finishTask(start, { command: ['true'], prompt: 'work' });
  expect(files.map(sandbox.read)).toEqual(['a c\n', 'a c\n', 'a  c\n', 'a  c\n']);
});

test('a task that gets nowhere stops, and the checks that it added count', async () => {
  const sandbox = createSandbox();
  const { session } = openSession(sandbox);
  const start = await startTask(session);
  sandbox.write({ '.reckoner/toolchain.toml': '[x]\ntest = "echo no; exit 1"\n' });
  const finish = await session.finishTask(start, { command: ['true'], prompt: 'the intent' });
  expect(finish).toMatchObject({ verdict: { status: 'failed' }, rounds: 1, held: 'stuck' });
});
