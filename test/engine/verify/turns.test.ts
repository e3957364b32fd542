import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { recordTrust } from '../../../src/engine/verify/trust.ts';
import { createLintedSandbox, described, openSession, startTask, YES } from '../../rig/checked.ts';
import { createSandbox } from '../../rig/sandbox.ts';

const lessons = (sandbox) =>
  sandbox.exists('.reckoner/memory/mistakes.md') ? sandbox.read('.reckoner/memory/mistakes.md') : '';

/** Ends a round, and resolves once its check is running and waiting to be released. */
async function endAndHold(sandbox, session) {
  sandbox.write({ '../hold': '' });
  const before = sandbox.runs().length;
  const ending = session.host.turnEnd({ outcome: 'completed', canContinue: true });
  await expect.poll(() => sandbox.runs().length).toBeGreaterThan(before);
  return { ending, release: () => rmSync(join(sandbox.base, 'hold')) };
}

test('a turn that changed nothing runs no check, and one that passes needs no baseline', async () => {
  const sandbox = createLintedSandbox({ 'src/old.py': 'fine\n' });
  const { turn } = openSession(sandbox);
  expect((await turn()).verdict).toBeUndefined();
  expect(sandbox.runs()).toEqual([]);
  expect((await turn({ 'src/a.py': 'fine\n' })).status).toBe('passed');
  expect(sandbox.runs()).toEqual([sandbox.root]);
});

test('old failures stay old when lines move and files are renamed, and a duplicate is new', async () => {
  const body = 'one\ntwo\nthree\nfour\nfive\nsix\nx = BADold\n';
  const sandbox = createLintedSandbox({ 'src/old.py': body });
  const { turn } = openSession(sandbox);
  const renamed = await turn(() => {
    rmSync(join(sandbox.root, 'src/old.py'));
    sandbox.write({ 'src/new.py': `top\n${body}` });
  });
  expect([renamed.status, described(renamed.verdict.preexisting)]).toEqual(['passed', ['src/new.py:8: BADold']]);
  expect((await turn({ 'src/new.py': `y = BADold\n${body}` })).introduced).toEqual(['src/new.py:1: BADold']);
  // The first turn's verdict was the second's baseline.
  expect(sandbox.runs().filter((where) => where !== sandbox.root)).toHaveLength(1);
});

test('removing the second of two equal errors is a fix', async () => {
  const { start, round } = openSession(createLintedSandbox());
  await start();
  expect((await round({ 'src/old.py': 'BADold\nBADold\n' })).feedback).toContain('src/old.py:2');
  expect((await round({ 'src/old.py': 'BADold\nfine\n' })).status).toBe('passed');
});

test("what the user breaks between turns, or saves during one, is not the agent's", async () => {
  const sandbox = createLintedSandbox();
  const { session, turn, start } = openSession(sandbox);
  await turn({ 'src/a.py': 'fine\n' });
  sandbox.write({ 'src/between.py': 'BADbetween\n' });
  await start();
  await session.host.toolStart({ id: '1', name: 'write', kind: 'edit', paths: [join(sandbox.root, 'src/a.py')] });
  sandbox.write({ 'src/a.py': 'BADagent\n', 'src/during.py': 'BADduring\n' });
  await session.host.toolEnd({ id: '1', failed: false });
  await session.host.turnEnd({ outcome: 'completed', canContinue: true });
  expect(described(session.checking.outstanding())).toEqual(['src/a.py:1: BADagent']);
});

test('a baseline made while the user typed spares the copy', async () => {
  const sandbox = createLintedSandbox();
  const { session, turn } = openSession(sandbox, YES);
  await session.prepare();
  expect(sandbox.runs()).toEqual([]);
  recordTrust(session.workspace, session.checking.checks());
  await session.prepare();
  await session.prepare();
  expect((await turn({ 'src/a.py': 'BADnew\n' })).introduced).toEqual(['src/a.py:1: BADnew']);
  expect(sandbox.runs()).toEqual([sandbox.root, sandbox.root]);
});

test('a verdict on files that moved meanwhile is dropped', async () => {
  const sandbox = createLintedSandbox();
  const { session, start, edit, all } = openSession(sandbox);
  await start();
  await edit({ 'src/a.py': 'fine\n' });
  const { ending, release } = await endAndHold(sandbox, session);
  sandbox.write({ 'src/mine.py': 'BADmine\n' });
  release();
  expect(await ending).toEqual({});
  const { verdict } = all('verify-end')[0];
  expect([verdict.status, verdict.tree]).toEqual(['passed', (await startTask(session)).tree]);
  expect(described(verdict.preexisting)).toContain('src/mine.py:1: BADmine');
});

test('a check that writes a file each time still gets a verdict', async () => {
  const sandbox = createSandbox({ '.reckoner/toolchain.toml': '[x]\ntest = "echo ran >> report.txt"\n' });
  expect((await openSession(sandbox).turn({ 'a.py': '' })).status).toBe('passed');
});

test.each(['Esc', 'a new prompt'])('%s cancels the checks, and the next turn makes them', async (how) => {
  const sandbox = createLintedSandbox();
  const { session, start, edit, round, events } = openSession(sandbox);
  await start();
  await edit({ 'src/a.py': 'BADfirst\n' });
  const { ending, release } = await endAndHold(sandbox, session);
  if (how === 'Esc') {
    session.host.interrupt();
    await ending;
    sandbox.write({ 'src/mine.py': 'BADmine\n' });
  }
  await start('a question');
  expect(await ending).toEqual({});
  release();
  const order = events.map(({ type }) => type).filter((type) => /^(turn|verify)-/.test(type));
  expect(order).toEqual(['turn-start', 'verify-start', 'verify-end', 'turn-end', 'turn-start']);
  expect((await round()).introduced).toEqual(['src/a.py:1: BADfirst']);
});

test('the changes of a turn that ended in an error are checked after a restart', async () => {
  const sandbox = createLintedSandbox();
  const first = openSession(sandbox);
  await first.turn({ 'src/a.py': 'BADfirst\n' }, { outcome: 'error' });
  await first.session.dispose();
  expect((await openSession(sandbox).turn()).introduced).toEqual(['src/a.py:1: BADfirst']);
});

test('undo takes away the failures of its own turn, and brings back those that it fixed', async () => {
  const sandbox = createLintedSandbox();
  const { session, turn } = openSession(sandbox);
  const restore = async (direction) => {
    await session.history.restore(session.history.nextRestore(direction));
    return described(session.checking.outstanding());
  };
  await turn({ 'src/a.py': 'BADa\n', 'src/b.py': 'BADb\n' });
  await turn({ 'src/b.py': 'fine\n', 'src/c.py': 'BADc\n' });
  expect(await restore('undo')).toEqual(['src/a.py:1: BADa', 'src/b.py:1: BADb']);
  expect(await restore('redo')).toEqual(['src/a.py:1: BADa', 'src/c.py:1: BADc']);
  await restore('undo');
  expect(await restore('undo')).toEqual([]);
  expect((await turn({ 'src/d.py': 'fine\n' })).status).toBe('passed');
  expect(lessons(sandbox)).not.toMatch(/py:1: BAD[ac]/);
});

test('an old failure that a crash hid for a turn is still old', async () => {
  const lint = 'if grep -q CRASH src/*; then echo panic; exit 3; fi; sh lint.sh';
  const sandbox = createLintedSandbox({ '.reckoner/toolchain.toml': `[x]\nlint = "${lint}"\n` });
  const { turn } = openSession(sandbox);
  expect((await turn({ 'src/a.py': 'CRASH\n' })).introduced).toEqual([expect.stringContaining('exited with code 3')]);
  expect((await turn({ 'src/b.py': 'fine\n' })).status).toBe('failed');
  expect((await turn({ 'src/a.py': 'fine\n' })).status).toBe('passed');
});

test('a round that leaves the same failures ends the turn, and accepting them leaves no lesson', async () => {
  const sandbox = createLintedSandbox();
  const { session, start, round, turn } = openSession(sandbox, YES);
  await start();
  expect((await round({ 'src/a.py': 'BADa\n' })).feedback).toBeDefined();
  expect(await round({ 'src/a.py': '\nBADa\n' })).toMatchObject({
    feedback: undefined,
    held: 'stuck',
  });
  session.checking.accept();
  expect((await turn({ 'src/b.py': 'fine\n' })).status).toBe('passed');
  await turn({ 'src/a.py': 'fine\n' });
  expect(lessons(sandbox)).toBe('');
});

test('feedback waits for a question, and for a draft', async () => {
  const { session, start, round } = openSession(createLintedSandbox(), YES);
  const attempt = async (name, keys, reply) => {
    await start();
    session.terminal.typed(keys);
    const { held, feedback } = await round({ 'src/a.py': `BAD${name}\n` }, { reply });
    if (feedback) await round({ 'src/a.py': 'fine\n' });
    return held;
  };
  expect(await attempt('a', '', 'Done. **Shall I go on?**\n\n1. Yes\n2. No')).toContain('question');
  expect(await session.terminal.pendingText('')).toContain('BADa');
  expect(await attempt('b', 'and th', 'Done.')).toContain('typing');
  expect(await attempt('c', 'y\r\x1b[Aab\x7f\x7f', 'Why? Because.')).toBeUndefined();
  expect(await attempt('d', '', `Why?${'\n- a reason  '.repeat(60)}\nDone.`)).toBeUndefined();
  expect(await attempt('e', '', 'Which?\r\n\r\n- this  \r\n\r\n- that')).toContain('question');
});

test.each([
  ['does not exist', 'no-such-linter', 'did not run'],
  ['fails in a way that cannot be read', 'echo boom; exit 1', 'fails'],
  ['runs out of time', 'sleep 600 & wait', 'ran out of time'],
])('a check that %s, before and after, is no pass and sends nothing', async (_name, command, note) => {
  const sandbox = createSandbox({ '.reckoner/toolchain.toml': `[x]\nlint = "${command}"\ntypecheck = "true"\n` });
  if (command.includes('sleep')) sandbox.configure('[verify]\ntimeout_seconds = 0.5\n');
  const { start, round } = openSession(sandbox);
  await start();
  const { feedback, verdict } = await round({ 'a.py': '' });
  expect([feedback, verdict.status, verdict.note]).toEqual([undefined, 'unknown', expect.stringContaining(note)]);
});

test('checks get CI and a closed stdin, formatters do not write, and secrets are masked', async () => {
  const toolchain = `[x]
format = "echo formatted > a.py"
lint = "sh -c 'test -z \\"$1\\"' sh --fix"
test = "cat; test ! -e a.py || { echo a.py:1: CI=$CI token=abc123def456; exit 1; }"`;
  const sandbox = createSandbox({ '.reckoner/toolchain.toml': toolchain });
  const { introduced } = await openSession(sandbox).turn({ 'a.py': 'mine' });
  expect(introduced).toEqual([expect.stringMatching(/^a\.py:1: CI=true token=(?!abc)/)]);
  expect(sandbox.read('a.py')).toBe('mine');
});

test('the cockpit asks once, again when a script changes, and tests can be declined', async () => {
  const toolchain = '[x]\nlint = "sh lint.sh"\ntest = "touch ../tested"\n';
  const sandbox = createLintedSandbox({ '.reckoner/toolchain.toml': toolchain });
  const asked = [];
  const answers = [undefined, 'w', 'y'];
  const { turn } = openSession(sandbox, async ({ lines }) => answers[asked.push(lines) - 1]);
  expect((await turn({ 'src/a.py': 'BADa\n' })).status).toBe('unchecked');
  expect(sandbox.runs()).toEqual([]);
  expect((await turn({ 'src/b.py': '' })).introduced).toEqual(['src/a.py:1: BADa']);
  await turn({ 'src/c.py': '' });
  sandbox.write({ 'lint.sh': 'true' });
  await turn({ 'src/d.py': '' });
  const both = ['x lint: sh lint.sh', 'x test: touch ../tested'];
  expect(asked).toEqual([both, both, ['x lint: sh lint.sh']]);
  expect(sandbox.exists('../tested')).toBe(false);
});

test("two loops never run one project's tests at once", async () => {
  const toolchain = '[x]\ntest = "mkdir ../busy && sleep 0.3 && rmdir ../busy"\n';
  const sandbox = createSandbox({ '.reckoner/toolchain.toml': toolchain });
  const verdicts = await Promise.all(
    [openSession(sandbox), openSession(sandbox)].map(({ session }) => session.checking.verify()),
  );
  expect(verdicts.map(({ results }) => results[0].status)).toEqual(['passed', 'passed']);
});

test('without checkpoints a turn says that it was not checked, and verify still runs', async () => {
  const sandbox = createLintedSandbox({}, { git: false });
  Object.assign(sandbox.env, { RECKONER_HOME: join(sandbox.base, 'state'), HOME: sandbox.root });
  const { session, start, all } = openSession(sandbox);
  await start();
  await session.host.turnEnd({ outcome: 'completed', canContinue: true });
  expect(all('verify-end')[0].verdict).toMatchObject({
    status: 'unknown',
    note: expect.stringContaining('no checkpoints'),
  });
  expect(await sandbox.reckoner('verify')).toMatchObject({ code: 1, stdout: expect.stringContaining('BADold') });
});

test('a listener that throws does not break the turn', async () => {
  const { session, turn, all } = openSession(createLintedSandbox());
  session.on(() => {
    throw new Error('broken view');
  });
  expect((await turn({ 'src/a.py': 'BADa\n' })).status).toBe('failed');
  expect(all('notice')[0].message).toContain('broken view');
  expect(session.busy).toBe(false);
});

test('a failure that the user fixed by hand is no longer reported by a turn that changed nothing', async () => {
  const sandbox = createLintedSandbox();
  const { turn } = openSession(sandbox, YES);
  await turn({ 'src/a.py': 'BADa\n' });
  expect(await turn({}, { canContinue: true })).toMatchObject({ status: 'failed', feedback: undefined });
  sandbox.write({ 'src/a.py': 'fine\n' });
  expect((await turn()).status).toBe('passed');
  expect((await turn()).verdict).toBeUndefined();
});

test('the baseline copy has ignored folders and neighbours, and stands in for a full path', async () => {
  const sandbox = createLintedSandbox({ '.gitignore': 'generated\n' });
  const lint = `cd ${sandbox.root} && cat generated/a ../beside && touch generated/touched && sh lint.sh`;
  sandbox.write({ '.reckoner/toolchain.toml': `[x]\nlint = "${lint}"\n`, 'generated/a': '', '../beside': '' });
  expect((await openSession(sandbox).turn({ 'src/old.py': 'BADold\nBADnew\n' })).introduced).toEqual([
    'src/old.py:2: BADnew',
  ]);
});

test('a fix by hand passes only with the tests, though only a linter had failed', async () => {
  const sandbox = createLintedSandbox();
  sandbox.write({ '.reckoner/toolchain.toml': '[text]\nlint = "sh lint.sh"\ntest = "true"\n' });
  const { turn } = openSession(sandbox, YES);
  await turn({ 'src/a.py': 'BADa\n' });
  sandbox.write({ 'src/a.py': 'fine\n' });
  expect((await turn()).verdict.results.map(({ check }) => check.kind)).toContain('test');
});

test('no check runs ahead of a turn in plan mode', async () => {
  const sandbox = createLintedSandbox();
  const { session } = openSession(sandbox, YES);
  recordTrust(session.workspace, session.checking.checks());
  session.setMode('plan');
  await session.prepare();
  expect(sandbox.runs()).toHaveLength(0);
  session.setMode('build');
  await session.prepare();
  expect(sandbox.runs()).toHaveLength(1);
});
