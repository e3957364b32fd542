import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addRule, rulesOf } from '../../../src/engine/memory/rules/rules.ts';
import { isForbiddenBy } from '../../../src/engine/memory/rules/spellings.ts';
import { MemoryStore } from '../../../src/engine/memory/store.ts';
import { openWorkspace } from '../../../src/engine/platform/workspace.ts';
import { openSession } from '../../rig/checked.ts';
import { createSandbox, REPOSITORY } from '../../rig/sandbox.ts';

const RULES = '.reckoner/memory/rules.md';
const BY_HAND = `# Rules

- Use pnpm.
  command: npm
- Change the schema instead.
  path: src/gen/
- Use the logger.
  pattern: \`console.log($$$)\`
  files: src/**/*.{ts,js}
`;

function open(files: Record<string, string> = { [RULES]: BY_HAND }) {
  const sandbox = createSandbox({ 'src/old.ts': 'console.log("old");\nexport {};\n', 'src/gen/api.ts': '', ...files });
  const opened = openSession(sandbox);
  async function shell(command: string) {
    const { veto } = await opened.session.host.toolStart({
      id: command,
      name: 'bash',
      kind: 'shell',
      paths: [],
      command,
    });
    await opened.session.host.toolEnd({ id: command, failed: false });
    return veto;
  }
  return { ...opened, sandbox, shell };
}

test('commands and paths are refused through wrappers, with the guardrails off, and each stop is counted', async () => {
  const { session, start, shell, sandbox } = open();
  session.setGuardrails(false);
  await start();
  for (const line of ['npm i', 'cd src && env CI=1 bash -c "npm test"'])
    expect(await shell(line)).toContain('Use pnpm.');
  for (const line of ['echo x > src/gen/api.ts', 'rm -r src/gen', 'mv src lib'])
    expect(await shell(line)).toContain('Change the schema');
  for (const line of [
    'pnpm i',
    'echo npm',
    'cat src/gen/api.ts',
    'touch src/general.ts',
    'mkdir -p src',
    'cp a.ts src',
  ])
    expect([line, await shell(line)]).toEqual([line, undefined]);
  for (const line of [
    `rm ${RULES}`,
    `echo > ${RULES}`,
    'rm -r .reckoner',
    'reck rules accept x',
    'npx reckoner --json rule add --say x --command ls',
    'node ../bin/reckoner.js rule remove 3',
  ])
    expect(await shell(line)).toContain('Only the user changes the rules');
  expect((await sandbox.reckoner('metrics')).stdout).toMatch(
    /3 stops +protects `src\/gen\/`\n +2 stops +refuses `npm`/,
  );
});

test.each([
  ['git push --force', 'git push -uf origin x', true],
  ['git push -f', 'git -C app push origin +main', true],
  ['git push --force', 'git push --follow-tags', false],
  ['git commit --no-verify', 'git commit -nm x', true],
  ['npm install', 'npm i left-pad', true],
  ['npm install', 'npm run i', false],
])('a rule on %j and the command %j: %s', (listed, line, forbidden) =>
  expect(isForbiddenBy(listed, line.split(' '))).toBe(forbidden),
);

test("a linked worktree is held to the project's rules, and leaves the main one's file to its branch", async () => {
  const sandbox = createSandbox({ [RULES]: BY_HAND });
  const linked = join(sandbox.base, 'linked');
  sandbox.git('worktree', 'add', '-q', linked);
  const { session, start, round } = openSession({ workspace: () => openWorkspace(linked, sandbox.env), write() {} });
  const vetoOf = async (command: string) =>
    (await session.host.toolStart({ id: command, name: 'bash', kind: 'shell', paths: [], command })).veto;
  await start('Always use tabs');
  expect(await vetoOf('touch src/gen/api.ts')).toContain('Change the schema');
  expect(await vetoOf(`echo > ${RULES}`)).toContain('Only the user changes the rules');
  await round(() => {
    sandbox.git('checkout', '-qb', 'lax');
    sandbox.git('rm', '-q', RULES);
  });
  await session.dispose();
  expect([sandbox.exists(RULES), sandbox.read('.reckoner/memory/preferences.md')]).toEqual([
    false,
    expect.stringContaining('Always use tabs'),
  ]);
});

test('a pattern fails a turn on its changed lines only, in a project with no checks, and makes no lesson', async () => {
  const { start, round, session } = open();
  await start();
  const moved = { 'src/old.ts': 'export {};\nif (1) {\n  console.log("old");\n}\n', 'tool.ts': 'console.log(1);\n' };
  const broken = await round({ ...moved, 'src/new.ts': '// console.log(1)\nconsole.log(2);\n' });
  expect(broken.introduced).toEqual([expect.stringMatching(/^src\/new\.ts:2: .*Use the logger\.$/)]);
  expect((await round({ 'src/new.ts': 'log(2);\n' })).status).toBe('unchecked');
  expect(session.memory.entries().filter(({ category }) => category !== 'rules')).toEqual([]);
});

test('a breach stays outstanding through later turns and a verify, until its line goes', async () => {
  const { turn, session, sandbox } = open();
  await turn({ 'src/new.ts': 'console.log(2);\n' });
  expect((await turn({ 'src/other.ts': 'export {};\n' })).introduced).toEqual([
    expect.stringContaining('src/new.ts:1'),
  ]);
  await session.dispose();
  expect((await sandbox.reckoner('verify')).code).toBe(1);
  expect((await openSession(sandbox).turn({ 'src/new.ts': 'log(2);\n' })).introduced).toEqual([]);
});

test('a rule that would not hold as it was written is named, or read as it was meant', async () => {
  const rules = '- A.\n  path: gen/, out/\n- B.\n  command: make # old\n- C.\n  pattern: foo((\n';
  const { start, round, shell, all, session, sandbox } = open({ [RULES]: rules });
  await start();
  expect([await shell('touch out/a'), await shell('make x')]).toEqual([
    expect.stringContaining('A.'),
    expect.stringContaining('B.'),
  ]);
  await round({ 'src/new.ts': 'f();\n' });
  expect(all('notice').map(({ message }) => message)).toEqual([expect.stringContaining('rules.md:5 enforces nothing')]);
  const problemOf = (text: string) => {
    sandbox.write({ [RULES]: text });
    return [rulesOf(session.memory).length, session.memory.problems().join()];
  };
  expect(problemOf('- D.\n  command: cargo\n  command: rustc\n')).toEqual([
    1,
    expect.stringContaining('several things'),
  ]);
  expect(problemOf('<<<<<<< HEAD\n- E.\n  command: a\n=======\n- F.\n  command: b\n>>>>>>> main\n')).toEqual([
    2,
    expect.stringContaining('merge conflict'),
  ]);
  const twice = await sandbox.reckoner('rule', 'add', '--say', 'x', '--path', 'a', '--path', 'b');
  expect([twice.code, twice.stderr]).toEqual([2, expect.stringContaining('given twice')]);
});

test('a rule that an agent deletes unseen still holds, and is put back', async () => {
  const { start, round, session, sandbox } = open();
  await start();
  const { status } = await round(
    () => {
      rmSync(join(sandbox.root, RULES));
      sandbox.write({ 'src/new.ts': 'console.log(2);\n' });
    },
    { canContinue: false },
  );
  expect(status).toBe('failed');
  await session.dispose();
  expect(
    rulesOf(session.memory)
      .map(({ target }) => target.text)
      .sort(),
  ).toEqual(['console.log($$$)', 'npm', 'src/gen/']);
});

test("an agent's proposal is tried on its examples, and is enforced only after a yes", async () => {
  const { session, start, shell } = open({});
  const propose = (forbid: object) => session.tools.call('remember', { category: 'rules', note: 'Not that.', forbid });
  const pattern = { kind: 'pattern', text: 'eval($X)' };
  expect((await propose({ ...pattern, broken: 'run(a)', fixed: 'go(a)' })).text).toContain('not match the broken');
  expect((await propose({ ...pattern, broken: 'eval(a)', fixed: 'eval(b)' })).text).toContain('the fixed code too');
  expect((await propose({ ...pattern, broken: 'eval(a)', fixed: 'parse(a)' })).text).toContain('Proposed');
  await propose({ kind: 'command', text: 'yarn' });
  await start();
  expect(await shell('yarn')).toBeUndefined();
  await session.answerOffer('yes');
  expect(await shell('yarn')).toContain('Not that.');
});

test('a mistake that is made twice with the same call brings a proposal', async () => {
  const { session, start, round, all } = open({
    '.reckoner/toolchain.toml': '[typescript]\ntypecheck = "sh check.sh"\n',
    'check.sh': `! grep -rn parseFloat src | sed -E 's/^([^:]*):([0-9]*):.*/\\1(\\2,1): error TS2322: Not cents./' | grep .\n`,
  });
  for (const file of ['src/a.ts', 'src/b.ts']) {
    await start();
    await round({ [file]: 'export const price = parseFloat(text);\n' });
    await round({ [file]: 'export const price = cents(text);\n' });
  }
  await session.dispose();
  expect(all('offer')).toHaveLength(1);
  expect(rulesOf(session.memory)).toMatchObject([{ proposed: true, target: { text: 'parseFloat($$$)' } }]);
});

test('rules are added, listed and removed on the command line, and bad ones are refused', async () => {
  const sandbox = createSandbox({ a: '' });
  const pattern = 'if $X:\n    raise   $Y';
  await sandbox.reckoner('rule', 'add', '--say', 'Return it.', '--pattern', pattern, '--files', '*.py');
  const listed = JSON.parse((await sandbox.reckoner('rule', 'list', '--json')).stdout);
  expect(listed).toMatchObject([{ say: 'Return it.', kind: 'pattern', target: pattern, files: ['*.py'] }]);
  for (const [problem, ...args] of [
    ['one of', '--say', 'x'],
    ['--say', '--command', 'npm'],
    ['one command', '--say', 'x', '--command', 'a | b'],
    ['not code', '--say', 'x', '--pattern', 'f(((]'],
  ])
    expect((await sandbox.reckoner('rule', 'add', ...args)).stderr).toContain(problem);
  await sandbox.reckoner('rule', 'remove', listed[0].id);
  expect((await sandbox.reckoner('rule')).stdout).toContain('no rules');
});

test.each([
  ['CRLF and a BOM', `\ufeff${BY_HAND.replaceAll('\n', '\r\n')}`],
  [
    'capitals and spaces',
    BY_HAND.replace(/(command|path|pattern|files):(.*)/g, (_, key, rest) => `${key.toUpperCase()}:${rest}  `),
  ],
  ['blank lines', BY_HAND.replaceAll('\n', '\n\n')],
])('rules.md with %s reads like a clean one', (_, text) => {
  const read = (content: string) =>
    rulesOf(new MemoryStore(createSandbox({ [RULES]: content }, { git: false }).workspace())).map(
      ({ summary, target, files }) => ({ summary, target, files }),
    );
  expect(read(text)).toEqual(read(BY_HAND));
  expect(read(text)).toHaveLength(3);
});

test('rules as version 1 stores them open whole', () => {
  const stored = readFileSync(join(REPOSITORY, 'test/fixtures/formats/rules-1.md'), 'utf8');
  expect(rulesOf(new MemoryStore(createSandbox({ [RULES]: stored }, { git: false }).workspace()))).toMatchObject([
    { summary: 'Return the error.', target: { text: 'if $X:\n    raise $Y' }, files: ['*.py'], proposed: true },
    { summary: 'Use pnpm.', target: { kind: 'command', text: 'npm' }, proposed: false },
  ]);
});

test.each(['{a,b}'.repeat(30), '**/a/'.repeat(15)])(
  'a glob that would take hours to match is refused: %s',
  async (text) => {
    const { sandbox, start, shell } = open({ [RULES]: `- Keep out.\n  path: ${text}\n` });
    const store = new MemoryStore(sandbox.workspace(), () => {});
    await expect(addRule(store, { say: 'Keep out', target: { kind: 'path', text } })).rejects.toThrow('a simpler one');
    await start();
    expect(await shell(`touch ${'a/'.repeat(40)}b`)).toBeUndefined();
  },
);
