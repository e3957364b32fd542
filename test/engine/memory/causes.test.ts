import { chmodSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { adviceIn, withAdviceRequest } from '../../../src/engine/memory/advice.ts';
import { placeHunks } from '../../../src/engine/memory/causes.ts';
import { fadedLessons, readMetrics } from '../../../src/engine/memory/metrics.ts';
import { slipOf } from '../../../src/engine/memory/slips.ts';
import { parseDiff } from '../../../src/engine/platform/diff.ts';
import { openSession } from '../../rig/checked.ts';
import { createSandbox, type Sandbox } from '../../rig/sandbox.ts';

/** Each line of src that says `FAIL text` makes the check print that text as its error. */
function project(kind = 'typecheck', files = {}) {
  const sandbox = createSandbox({
    '.reckoner/toolchain.toml': `[typescript]\n${kind} = "sh check.sh"\n`,
    'check.sh': `! grep -rn FAIL src | sed -E 's/^([^:]*):([0-9]*):.*FAIL (.*)/\\1(\\2,1): error \\3/' | grep .\n`,
    'src/a.ts': 'one\n',
    ...files,
  });
  const open = openSession(sandbox);
  async function turn(broken: Record<string, string>, fixed: Record<string, string>, reply?: string) {
    await open.start();
    const { feedback } = await open.round(broken);
    await open.round(fixed, { reply });
    return feedback;
  }
  return { ...open, sandbox, turn, lessons: () => open.session.memory.entries() };
}

const large = (line: string) => `${line}\n${'// and so on\n'.repeat(1000)}`;

/** A new session of an agent with hooks. `edit` resolves to what comes with the tool's result, without its heading. */
async function nextSession(sandbox: Sandbox, prompt = 'tidy the banner') {
  const next = openSession(sandbox);
  const { host } = next.session;
  const context = await host.turnStart({ prompt, gated: true });
  async function edit(path: string, text: string) {
    await host.toolStart({ id: text, name: 'edit', kind: 'edit', paths: [join(sandbox.root, path)] });
    sandbox.write({ [path]: text });
    return (await host.toolEnd({ id: text, failed: false })).context?.split('\n').slice(1);
  }
  return { ...next, ...context, edit };
}

function tested() {
  const sandbox = createSandbox({
    'package.json': '{"scripts":{"test":"node --test"}}',
    'README.md': 'Shouts.\n',
    'up.js': 'exports.up = (s) => s.toUpperCase();\n',
    'up.test.js': `for (const w of ['ant', 'bee', 'cow']) require('node:test')('up ' + w, () => require('assert').equal(require('./up').up(w), w.toUpperCase()));\n`,
  });
  return { ...openSession(sandbox), sandbox };
}

test('one slip that fails many tests is one lesson, which quotes the code that fixed it and reads as advice', async () => {
  const { start, round, session } = tested();
  await start();
  await round({ 'up.js': 'exports.up = (s) => s.toLowerCase();\n' });
  await round({ 'up.js': 'exports.up = (t) => t.toUpperCase();\n', 'README.md': 'Shouts t.\n' });
  const [lesson, ...others] = session.memory.entries();
  expect(others).toEqual([]);
  expect(lesson).toMatchObject({ files: ['up.js'], symptom: expect.stringContaining('up ant') });
  expect(lesson?.summary).toBe(
    'In `up` of up.js, write `exports.up = (t) => t.toUpperCase();`, not `exports.up = (s) => s.toLowerCase();`: the test "up ant" depends on it.',
  );
  expect(lesson?.fix).not.toContain('README');
});

test('a test that the turn wrote to fail first, and a fix that bends a test, teach nothing', async () => {
  const { start, round, session } = tested();
  const down = (expected: string) =>
    `require('node:test')('lowers', () => require('assert').equal(require('./up').down?.('A'), '${expected}'));\n`;
  const withDown = (body: string) => `exports.up = (s) => s.toUpperCase();\nexports.down = (s) => ${body};\n`;
  await start();
  expect((await round({ 'down.test.js': down('a') })).status).toBe('failed');
  expect((await round({ 'up.js': withDown('s.toLowerCase()') })).status).toBe('passed');
  await start();
  expect((await round({ 'up.js': withDown('s') })).status).toBe('failed');
  await round({ 'down.test.js': down('A') });
  expect(session.memory.entries()).toEqual([]);
});

test("the agent's line leads the lesson, and replaces Reckoner's wording but never the user's", async () => {
  const { turn, lessons, sandbox } = project();
  const broken = (file: string) => ({ [file]: 'FAIL TS2322: Prices are numbers.\n' });
  expect(await turn(broken('src/a.ts'), { 'src/a.ts': 'two\n' })).toContain('"Next time:"');
  await turn(broken('src/b.ts'), { 'src/b.ts': 'two\n' }, 'Fixed.\n\n**Next time:** keep prices as integer cents.');
  expect(lessons()).toMatchObject([{ summary: 'Keep prices as integer cents.', repeatCount: 2, advice: 'agent' }]);

  await turn({ 'src/c.ts': 'FAIL TS2345: No such unit.\n' }, { 'src/c.ts': 'three\n' });
  const path = '.reckoner/memory/mistakes.md';
  sandbox.write({ [path]: sandbox.read(path).replace(/^In src\/c\.ts.*/m, 'Units are metric.') });
  await turn({ 'src/d.ts': 'FAIL TS2345: No such unit.\n' }, { 'src/d.ts': 'x\n' }, 'Next time: do something else');
  expect(lessons().map(({ summary }) => summary)).toContain('Units are metric.');
});

test.each([
  ['Next time: none', ''],
  ['Next time: None (a typo).', ''],
  ['Done. Next time, regenerate the client first.', 'Regenerate the client first.'],
  ['Next time: Double-check the condition, and run the tests before finishing.', ''],
  ['Next time: be careful to cover edge cases such as empty input', ''],
  ['Next time: make sure prices stay integer cents', 'Make sure prices stay integer cents'],
  ['Next time: run `make check`', 'Run `make check`'],
  ['Next time: none of the ids may be reused', 'None of the ids may be reused'],
  [withAdviceRequest('It failed.'), undefined],
  ['It will pass the next time, I think, for sure', undefined],
])('the advice in %j is %j', (reply, advice) => expect(adviceIn(reply)).toBe(advice));

test.each([
  ['a parse error', "f( FAIL TS1005: ')' expected.", 'f()', 'Check that src/a.ts still parses after you edit it.'],
  ['a misspelt name', "totl FAIL TS2304: Cannot find name 'totl'.", 'total', 'The name is `total`, not `totl`.'],
  [
    'a misspelt name that is not quoted',
    'f.totl() FAIL TS1: f.totl undefined',
    'f.total()',
    'The name is `total`, not `totl`.',
  ],
])('%s leaves no lesson until it is repeated', async (_, broken, fixed, advice) => {
  const { turn, lessons } = project();
  await turn({ 'src/a.ts': `${broken}\n` }, { 'src/a.ts': `${fixed}\n` });
  expect(lessons()).toEqual([]);
  await turn({ 'src/a.ts': `${broken}\n` }, { 'src/a.ts': `${fixed}\n` });
  expect(lessons()).toMatchObject([{ summary: advice, repeatCount: 2 }]);
});

test('a parse error is a lesson at once if an old runtime explains it, and a lint rule if the agent names its code', async () => {
  const { turn, lessons } = project('lint');
  const mend = (name: string, error: string, advice: string) =>
    turn({ [`src/${name}.ts`]: `FAIL ${error}\n` }, { [`src/${name}.ts`]: `${name}\n` }, `Next time: ${advice}`);
  await mend('a', 'TS1005: Unexpected token.', 'This library is ES5, so join strings by hand.');
  await mend('b', 'TS6133: No break.', 'The linter bans `break` in loops.');
  expect(lessons().map(({ repeatCount }) => repeatCount)).toEqual([1, 1]);
});

test('a platitude leaves no lesson, and the same advice in other words is a repeat', async () => {
  const { turn, lessons, session } = project();
  const mend = (name: string, error: string, advice: string) =>
    turn({ [`src/${name}.ts`]: `FAIL ${error}\n` }, { [`src/${name}.ts`]: `${name}\n` }, `Next time: ${advice}`);
  await mend('a', 'TS2322: Wrong.', 'Read the code more carefully.');
  expect(lessons()).toEqual([]);
  await mend('b', 'TS2550: No toSorted.', 'We support Node 18, so copy and `sort`.');
  await mend('c', 'TS2339: No groupBy.', '`Object.groupBy` is too new for Node 18.');
  await mend('d', 'TS2345: No unit.', 'Weights are whole grams in the ledger.');
  expect(
    lessons()
      .map(({ summary, repeatCount }) => [summary, repeatCount])
      .sort(),
  ).toEqual([
    ['We support Node 18, so copy and `sort`.', 2],
    ['Weights are whole grams in the ledger.', 1],
  ]);
  await session.memory.remember('preferences', 'The scripts must run on Python 3.8.');
  await mend('e', 'TS2304: No match.', 'Python 3.8 has no `match`.');
  expect(lessons()).toHaveLength(3);
});

test('a lesson comes with the edit that uses what it names, in any file, and not with other work in its own', async () => {
  const { turn, session, sandbox } = project('typecheck', { 'src/routes.ts': 'decodePath(route)\n'.repeat(3) });
  const advice = 'Use `decodePath`, not `decode`, on paths.';
  await turn(
    { 'src/a.ts': large('decode(path) FAIL TS2345: Lost a slash.') },
    { 'src/a.ts': large('decodePath(path)') },
    `Next time: ${advice}`,
  );
  await session.dispose();
  const { relevant, edit } = await nextSession(sandbox);
  expect([
    relevant,
    await edit('src/a.ts', large('decodePath(path)\nbanner()')),
    await edit('src/b.ts', '// no need to decode\n'),
    await edit('src/b.py', 'decode(route)\n'),
    await edit('src/b.ts', 'decode(route)\n'),
    await edit('src/c.ts', 'decode(other)\n'),
  ]).toEqual(['', undefined, undefined, undefined, [`- ${advice} (in src/a.ts)`], undefined]);
});

test.each([
  ['deleting an empty file', 'test ! -e src/stray', 'Leave out the empty file src/stray'],
  ['making a file executable', 'test ! -e src/stray -o -x src/stray', 'Keep src/stray executable'],
])('a fix by %s is quoted as that, and not as another hunk of its round', async (kind, check, advice) => {
  const sandbox = createSandbox({ '.reckoner/toolchain.toml': `[sh]\ntest = "${check}"\n`, 'src/a.ts': 'one\n' });
  const { start, round, session } = openSession(sandbox);
  await start();
  expect((await round({ 'src/stray': '' })).status).toBe('failed');
  await round(() => {
    const stray = join(sandbox.root, 'src/stray');
    if (kind.startsWith('deleting')) rmSync(stray);
    else chmodSync(stray, 0o755);
    sandbox.write({ 'src/a.ts': 'two\n' });
  });
  const [lesson, ...others] = session.memory.entries();
  expect([lesson?.files, lesson?.summary.split(':')[0], others]).toEqual([['src/stray'], advice, []]);
  expect(lesson?.fix).not.toContain('two');
});

test('a change between two functions is in neither, and a change that the user takes back is no lesson', async () => {
  const code = (line: string) => ({ 'src/a.ts': `function above() {\n  one;\n}\n${line}\n` });
  const { turn, start, round, lessons, session, sandbox } = project();
  await turn(code('a FAIL TS2322: First.'), code('b'));
  await start();
  await round(code('c FAIL TS2345: Second.'), { canContinue: false });
  sandbox.write(code('b'));
  await session.checking.verify();
  expect(lessons().map(({ summary }) => summary.split(',')[0])).toEqual(['In src/a.ts']);
});

test('two causes in a round are two lessons, and two that stay unfixed are one', async () => {
  const broken = { 'src/a.ts': 'FAIL TS2322: First.\n', 'src/b.ts': 'FAIL TS2345: Second.\n' };
  const mended = project();
  await mended.turn(broken, { 'src/a.ts': 'a\n', 'src/b.ts': 'b\n' });
  expect(
    mended
      .lessons()
      .map(({ files }) => files.join())
      .sort(),
  ).toEqual(['src/a.ts', 'src/b.ts']);
  const stuck = project();
  await stuck.turn(broken, { 'src/c.ts': 'c\n' });
  expect(stuck.lessons()).toMatchObject([{ resolved: false }]);
});

test('advice that only retells a fix in a large file waits until it repeats, and then comes with its failure', async () => {
  const { turn, lessons, session, sandbox } = project('typecheck', { 'src/b.ts': 'splitArg(x)\n'.repeat(3) });
  const file = (line: string) => ({ 'src/a.ts': large(`function splitArg(arg) {\n  ${line}\n}`) });
  const mend = (error: string) =>
    turn(file(`cut(1) FAIL TS2345: ${error}`), file('cut(2)'), 'Next time: `splitArg` gets two dashes.');
  await mend('Prefix.');
  expect(lessons()).toEqual([]);
  await mend('Dash.');
  expect(lessons()).toMatchObject([{ summary: '`splitArg` gets two dashes.', repeatCount: 2 }]);
  await session.dispose();
  const { relevant, round } = await nextSession(sandbox);
  expect(relevant).toBe('');
  expect((await round({ 'src/c.ts': 'FAIL TS2345: Dash.\n' })).feedback).toMatch(/Dash.*two dashes.*Next time/s);
});

test('a lint rule that fires again is a convention: with the edit that breaks it, or in every turn without hooks', async () => {
  const { turn, lessons, session, sandbox } = project('lint');
  await turn({ 'src/a.ts': "var a FAIL TS6133: No 'var'.\n" }, { 'src/a.ts': 'const a\n' });
  expect(lessons()).toEqual([]);
  await turn({ 'src/b.ts': "var b FAIL TS6133: Not 'var'.\n" }, { 'src/b.ts': 'const b\n' });
  await session.dispose();
  const line = `- Follow the lint rule \`TS6133\`: "Not 'var'."`;
  const unhooked = openSession(sandbox).session.previewInjection('change src/b.ts', 5000);
  expect([unhooked.stable.split('\n').at(-1), unhooked.relevant]).toEqual([line, '']);
  const { stable, relevant, edit } = await nextSession(sandbox, 'change src/b.ts');
  expect(stable + relevant).not.toContain('TS6133');
  expect([await edit('src/c.ts', 'let c'), await edit('c.go', 'var c'), await edit('src/d.tsx', 'var d')]).toEqual([
    undefined,
    undefined,
    [line],
  ]);
});

test('a runtime that cannot parse new syntax is told to every session, in words that do not change', async () => {
  const { turn, session, sandbox } = project();
  const advice = 'This is ES5, so join strings with `+`.';
  const stables = [];
  for (const name of ['a', 'b']) {
    await turn(
      { [`src/${name}.ts`]: `FAIL TS1005: Parsing error: Unexpected ${name}.\n` },
      { [`src/${name}.ts`]: `${name}\n` },
      `Next time: ${advice}`,
    );
    const next = await nextSession(sandbox);
    stables.push(next.stable.split('\n').at(-1));
    await next.round();
  }
  expect([session.memory.entries()[0]?.repeatCount, ...stables]).toEqual([2, `- ${advice}`, `- ${advice}`]);
});

test('every preference reaches every session, and the user hears of those that have no room', async () => {
  const preferences = Array.from({ length: 50 }, (_, at) => `- Never call helper${at}.\n`).join('');
  const sandbox = createSandbox({ '.reckoner/memory/preferences.md': preferences });
  const roomy = await nextSession(sandbox);
  expect([roomy.stable.match(/Never call/g)?.length, roomy.all('notice')]).toEqual([50, []]);
  await roomy.round();
  sandbox.configure('[memory]\nbudget = 1000\n');
  const { stable, all } = await nextSession(sandbox);
  const left = 50 - (stable.match(/Never call/g)?.length ?? 0);
  expect(all('notice')).toMatchObject([{ message: expect.stringContaining(`No room for ${left} older preferences`) }]);
});

test('a change that is thrown away before the next turn is no lesson', async () => {
  const { round, session, sandbox, lessons } = project('typecheck', { 'src/a.ts': 'a\n' });
  for (const edits of [{ 'src/a.ts': 'FAIL TS2322: Wrong.\n' }, { 'src/b.ts': 'b\n' }]) {
    await session.host.turnStart({ prompt: 'work', gated: true });
    await session.host.checkpointed();
    await round(edits, { canContinue: false });
    sandbox.git('checkout', '.');
  }
  expect(lessons()).toEqual([]);
});

test('a lesson that is injected and never applies counts for nothing, and fades', async () => {
  const { turn, round, session, sandbox } = project();
  await turn(
    { 'src/a.ts': 'FAIL TS2322: Invoice rounding.\n' },
    { 'src/a.ts': 'a\n' },
    'Next time: mind invoice rounding',
  );
  // The first is still the conversation that learned it, which is not told again.
  for (const at of [0, 1, 2, 3, 4, 5]) {
    await session.host.turnStart({ prompt: 'invoice rounding', gated: true, conversation: `${at}` });
    await session.host.checkpointed();
    await round({ 'src/other.ts': `${at}\n` });
  }
  await session.dispose();
  expect(readMetrics(session.memory).flatMap((row) => (row.type === 'turn' ? row.payload.injected : []))).toEqual([]);
  expect(fadedLessons(session.memory).size).toBe(1);
  const next = openSession(sandbox).session;
  expect(next.previewInjection('invoice rounding', 5000).relevant).toBe('');
  expect(next.previewInjection('change src/a.ts', 5000).relevant).toContain('Mind invoice rounding');
});

test('without hooks, a lesson about one line of a large file needs words of the prompt, and goes when the line does', async () => {
  const { turn, session, sandbox } = project();
  const file = (line: string) => ({ 'src/a.ts': large(line) });
  await turn(file('refund(total) FAIL TS2554: Expected 2 arguments.'), file('refund(total, currency)'));
  await session.dispose();
  const next = openSession(sandbox).session;
  const told = (prompt: string) => next.previewInjection(prompt, 5000).relevant.includes('refund(total, currency)');
  expect([told('tidy the banner'), told('refund in any currency')]).toEqual([false, true]);
  sandbox.write(file('credit(total)'));
  expect(told('refund in any currency')).toBe(false);
});

test.each([
  ['syntax error: unexpected ), expected type', 'parse error'],
  ['expected [Function] to throw SyntaxError', undefined],
])('a test run that fails with %j is a slip: %s', (message, slip) => {
  const hunks = placeHunks(parseDiff('--- a/a.go\n+++ b/a.go\n@@ -1 +1 @@\n-id.()\n+id.String()\n'));
  expect(slipOf({ failures: [{ check: 'test', kind: 'test', message }], hunks }, () => false)).toBe(slip);
});
