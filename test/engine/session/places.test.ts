import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createLintedSandbox, openSession, YES } from '../../rig/checked.ts';
import { defer } from '../../rig/cleanup.ts';
import { openWorktree } from '../../rig/landing.ts';
import { createSandbox } from '../../rig/sandbox.ts';

function start() {
  const sandbox = createLintedSandbox({ 'src/a.py': 'good\n' });
  sandbox.git('add', '-A');
  sandbox.git('commit', '-qm', 'lint');
  const rig = openSession(sandbox, YES);
  const { host } = rig.session;
  const other = join(sandbox.root, '.claude/worktrees/other');
  async function write(root: string, text: string) {
    const [id, path] = [crypto.randomUUID(), join(root, 'src/a.py')];
    const { veto } = await host.toolStart({ id, name: 'write', kind: 'edit', paths: [path] });
    if (!veto) sandbox.write({ [path]: text });
    await host.toolEnd({ id, failed: false });
    return veto;
  }
  const stop = async (canContinue = true) => (await host.turnEnd({ outcome: 'completed', canContinue })).feedback;
  const add = () => rig.edit(() => sandbox.git('worktree', 'add', '-q', other));
  return { ...rig, sandbox, other, write, stop, add };
}

test('a turn that writes in two trees gets the failures of both at once, and ends on the worse verdict', async () => {
  const { sandbox, session, other, write, stop, add, all, start: prompt } = start();
  await prompt();
  await add();
  await write(other, 'BADthere\n');
  await write(sandbox.root, 'BADhere\n');
  const feedback = await stop();
  for (const text of ['BADhere', 'BADthere', `That is in ${other}.`]) expect(feedback).toContain(text);
  await write(sandbox.root, 'mended\n');
  await stop(false);
  expect(all('changed').flatMap(({ paths }) => paths.filter((path) => path.includes('other/')))).toEqual([]);
  expect([all('turn-start').length, all('turn-end').map(({ rounds }) => rounds)]).toEqual([1, [1]]);
  expect([
    all('verify-end').at(-1)?.verdict?.status,
    session.workspace.project.root,
    session.checking.outstanding().length,
  ]).toEqual(['failed', other, 1]);
});

test('plan mode holds in the worktree, and one that is removed in mid-turn leaves no fault', async () => {
  const { sandbox, session, other, write, stop, add, edit, all, start: prompt } = start();
  await prompt();
  await add();
  session.setMode('plan');
  session.host.report({ type: 'folder', path: other });
  expect(await write(other, 'no\n')).toMatch(/plan mode/i);
  session.setMode('build');
  await write(other, 'BAD\n');
  await edit(() => sandbox.git('worktree', 'remove', '--force', other));
  expect([await stop(), all('fault'), session.workspace.project.root]).toEqual([undefined, [], sandbox.root]);
});

test("another session's worktree is not followed into", async () => {
  const { sandbox, session, all } = start();
  session.host.report({ type: 'folder', path: (await openWorktree(sandbox)).record.root });
  expect(all('moved')).toEqual([]);
});

test('a new worktree borrows the baseline, which excuses an old failure and is not run again', async () => {
  const lint = "echo >> ~/runs; grep -Hn BAD *.txt | sed 's/:BAD/:1: error: BAD/' | grep . && exit 1; exit 0";
  const sandbox = createSandbox({ '.reckoner/toolchain.toml': `[text]\nlint = "${lint}"\n`, 'old.txt': 'BAD\n' });
  const runs = () => sandbox.read(join(sandbox.home, 'runs')).length;
  await sandbox.reckoner('trust');
  const user = openSession(sandbox, YES);
  await user.session.prepare();
  const worktree = await openWorktree(sandbox);
  const own = openSession({ workspace: () => worktree.workspace, write: worktree.write }, YES);
  await own.session.checking.borrowBaseline(user.session.checking);
  await own.session.prepare();
  expect([worktree.isLikeOrigin, runs()]).toEqual([true, 1]);
  expect([(await own.turn({ 'new.txt': 'fine\n' })).verdict?.introduced, runs()]).toEqual([[], 2]);
  expect((await own.turn({ 'new.txt': 'BAD too\n' })).status).toBe('failed');
});

test('a session goes along when its folder is renamed, between turns or during one, and can undo them all', async () => {
  const { sandbox, session, write, stop, start: prompt } = start();
  const earlier = process.cwd();
  defer(() => process.chdir(earlier));
  process.chdir(join(sandbox.root, 'src'));
  const [second, third] = ['second', 'third'].map((name) => join(sandbox.base, name));
  const turn = async (root: string, text: string, meanwhile = () => {}) => {
    await prompt();
    await write(root, text);
    meanwhile();
    await stop(false);
    await session.turnOver();
  };
  await turn(sandbox.root, 'one\n');
  renameSync(sandbox.root, second);
  await turn(second, 'two\n');
  await turn(second, 'three\n', () => renameSync(second, third));
  for (const text of ['two\n', 'one\n', 'good\n']) {
    await session.history.recover();
    await session.history.restore(session.history.nextRestore('undo'));
    expect(sandbox.read('../third/src/a.py')).toBe(text);
  }
  await session.dispose();
  expect(['.', '../second'].map(sandbox.exists)).toEqual([false, false]);
});
