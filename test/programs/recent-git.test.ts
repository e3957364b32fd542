import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { readBranch } from '../../src/engine/platform/head.ts';
import { defer } from '../rig/cleanup.ts';
import { createSandbox } from '../rig/sandbox.ts';

const NEW_FORMATS = ['--object-format=sha256', '--ref-format=reftable'];
const OLD_FORMATS = ['--object-format=sha1', '--ref-format=files'];

/** The first git on PATH that can keep refs in a table. */
function recentGit() {
  const gits = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'git'));
  const recent = gits.find((git) =>
    spawnSync(git, ['init', '-h'], { encoding: 'utf8' }).stdout?.includes('ref-format'),
  );
  if (!recent) throw new Error('No git on PATH is 2.47 or later. .ci/run shows how to install one.');
  return recent;
}

test.each([
  ['an older project', OLD_FORMATS],
  ['a project in those formats', NEW_FORMATS],
])('with SHA-256 and reftable as the defaults of git, turns, undo and tasks work in %s', async (_which, formats) => {
  const check = '[text]\ntest = "! grep -Hn BAD a.txt"\n';
  const sandbox = createSandbox({ 'a.txt': 'one\n', '.reckoner/toolchain.toml': check }, { git: false });
  const { git, reckoner, read } = sandbox;
  symlinkSync(recentGit(), join(sandbox.bin, 'git'));
  git('config', '--global', 'init.defaultObjectFormat', 'sha256');
  git('config', '--global', 'init.defaultRefFormat', 'reftable');
  git('init', '-q', '-b', 'main', ...formats);
  git('add', '-A');
  git('commit', '-qm', 'start');
  git('branch', 'other');
  await reckoner('trust');
  vi.stubEnv('PATH', sandbox.env.PATH);
  defer(() => vi.unstubAllEnvs());
  const { project } = sandbox.workspace();
  const turn = (script: string) => reckoner('run', '--json', '--prompt', 'work', '--', 'sh', '-c', script);

  sandbox.write({ 'a.txt': 'mine\n' });
  expect(JSON.parse((await turn('echo BAD > a.txt')).stdout).verdict.status).toBe('failed');
  expect(readBranch(project)).toBe('main');
  git('switch', '-q', 'other');
  expect(readBranch(project)).toBe('other');
  expect((await reckoner('undo')).code, 'an undo on another branch').toBe(1);
  git('switch', '-q', 'main');
  await reckoner('undo');
  expect(read('a.txt')).toBe('mine\n');

  await turn('git stash -q');
  await reckoner('undo');
  expect(read('a.txt')).toBe('mine\n');

  const agent = ['sh', '-c', 'echo two > b.txt && git add b.txt && git commit -qm "Add b"'];
  const task = await reckoner('task', '.', '--json', '--no-pr', '--prompt', 'add b', '--', ...agent);
  expect(JSON.parse(task.stdout), task.stderr).toMatchObject({ state: 'done' });

  await reckoner('new', '--name', 'side', '--worktree', '--', 'sh', '-c', 'echo three > c.txt; cat');
  const [{ path }] = sandbox.sessions();
  await expect.poll(() => sandbox.exists(join(path, 'c.txt'))).toBe(true);
  const landed = await reckoner('land', 'side');
  expect(landed.code, landed.stdout + landed.stderr).toBe(0);
  expect(git('show', 'main:c.txt')).toBe('three\n');
});
