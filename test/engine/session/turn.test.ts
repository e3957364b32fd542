import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { createLintedSandbox, openSession, YES } from '../../rig/checked.ts';

const STEPS = ['turn-start', 'changed', 'verify-end', 'feedback', 'held', 'turn-end'];

function start(files = {}) {
  const sandbox = createLintedSandbox(files);
  const rig = openSession(sandbox, YES);
  const steps = () => rig.events.flatMap(({ type }) => (STEPS.includes(type) ? type : []));
  return { ...rig, sandbox, steps, host: rig.session.host };
}

test('a failure goes back, and its fix ends the same turn', async () => {
  const { session, steps, all, start: prompt, round } = start();
  await prompt();
  expect((await round({ 'src/a.py': 'BADa\n' })).feedback).toContain('BADa');
  expect(session.busy).toBe(true);
  await round({ 'src/a.py': 'good\n' });
  expect(steps()).toEqual(['turn-start', 'changed', 'verify-end', 'feedback', 'changed', 'verify-end', 'turn-end']);
  expect([session.busy, all('turn-end')[0].rounds, session.history.timeline().length]).toEqual([false, 1, 1]);
});

test('a failure that either of two agents may have made fails both turns, and goes back to neither', async () => {
  const { sandbox, ...one } = start();
  const two = openSession(sandbox, YES);
  await Promise.all([one.start(), two.start()]);
  sandbox.write({ 'src/a.py': 'BADa\n' });
  for (const { session, all } of [one, two]) {
    expect(await session.host.turnEnd({ outcome: 'completed', canContinue: true })).toEqual({});
    await session.turnOver();
    expect([all('verify-end').at(-1)?.verdict?.status, all('held')[0].reason]).toEqual(['failed', 'contested']);
  }
});

test("once the other session's turn has passed, a failure is this agent's own", async () => {
  const { sandbox, ...one } = start();
  const two = openSession(sandbox, YES);
  await Promise.all([one.start(), two.start()]);
  sandbox.write({ 'src/a.py': 'good\n' });
  await one.host.turnEnd({ outcome: 'completed', canContinue: true });
  expect((await two.round({ 'src/b.py': 'BADb\n' })).feedback).toContain('BADb');
});

test('a prompt while the agent works joins its turn', async () => {
  const { steps, start: prompt, round } = start();
  await prompt('first');
  await prompt('and this too');
  await round({ 'src/a.py': 'good\n' });
  expect(steps()).toEqual(['turn-start', 'changed', 'verify-end', 'turn-end']);
});

test('a prompt during the checks cancels them and starts a new turn, which checks the files of both', async () => {
  const { sandbox, session, host, all, start: prompt, edit, round } = start();
  await session.prepare();
  await prompt('first');
  await edit({ 'src/a.py': 'BADa\n', '../hold': '' });
  const runs = sandbox.runs().length;
  const stopped = host.turnEnd({ outcome: 'completed', canContinue: true });
  await vi.waitUntil(() => sandbox.runs().length > runs, { timeout: 30_000 });
  await prompt('second');
  expect(await stopped).toEqual({});
  rmSync(join(sandbox.base, 'hold'));
  expect((await round({ 'src/b.py': 'good\n' })).introduced).toEqual(['src/a.py:1: BADa']);
  expect(all('turn-start').map(({ prompt }) => prompt)).toEqual(['first', 'second']);
});

test('an aborted round is checkpointed and not checked', async () => {
  const { session, steps, turn } = start();
  await turn({ 'src/a.py': 'BADa\n' }, { outcome: 'aborted' });
  expect(steps()).toEqual(['turn-start', 'changed', 'turn-end']);
  expect(session.history.nextRestore('undo')).toBeDefined();
});

test('a tool with no prompt starts a turn, and a stop with no turn does nothing', async () => {
  const { host, steps, round } = start();
  expect(await host.turnEnd({ outcome: 'completed', canContinue: true })).toEqual({});
  expect(steps()).toEqual([]);
  expect((await round({ 'src/a.py': 'good\n' })).status).toBe('passed');
});

test('closing the session ends its turn, which can still be undone', async () => {
  const { sandbox, session, all, start: prompt, edit } = start();
  await prompt();
  await edit({ 'src/a.py': 'half done\n' });
  await session.dispose();
  expect(all('turn-end')).toMatchObject([{ outcome: 'aborted' }]);
  expect((await sandbox.reckoner('undo')).code).toBe(0);
  expect(sandbox.exists('src/a.py')).toBe(false);
});

test('during a turn, the preview of an undo says why it must wait', async () => {
  const { session, start: prompt, turn } = start();
  await turn({ 'src/a.py': 'good\n' });
  await prompt();
  const preview = await session.history.previewRestore(session.history.nextRestore('undo'));
  expect(preview.refusal).toContain('a turn is running');
  expect(await session.history.restore(preview)).toMatchObject({ done: false });
});

test('after a compaction a lesson is given again, once', async () => {
  const { sandbox, session, start: prompt, round } = start();
  await prompt();
  await round({ 'src/a.py': 'BADa\n' });
  await round({ 'src/a.py': 'good\n' });
  await session.dispose();
  const { host } = openSession(sandbox, YES).session;
  const told = [(await host.turnStart({ prompt: 'change src/a.py', gated: true })).relevant];
  host.report({ type: 'compaction', active: false });
  for (const id of ['1', '2']) {
    await host.toolStart({ id, name: 'read', kind: 'read', paths: [join(sandbox.root, 'src/a.py')] });
    told.push((await host.toolEnd({ id, failed: false })).context ?? '');
  }
  expect(told.map((text) => text.split('\n- ').length - 1)).toEqual([1, 1, 0]);
});

test('the branch and the uncommitted files follow what happens in another window', async () => {
  const { sandbox, session, host, all } = start();
  await session.prepare();
  const status = () => all('git').at(-1)?.status;
  sandbox.git('add', '-A');
  sandbox.git('commit', '-qm', 'all');
  sandbox.git('switch', '-qc', 'elsewhere');
  await expect.poll(status).toMatchObject({ branch: 'elsewhere', dirty: [] });
  sandbox.write({ 'src/old.py': 'changed\n' });
  await expect.poll(status).toMatchObject({ dirty: ['src/old.py'] });
  expect(JSON.stringify(await host.turnStart({ prompt: 'where am I?', gated: true }))).toContain('elsewhere');
});
