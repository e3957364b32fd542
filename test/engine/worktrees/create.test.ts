import { execFileSync } from 'node:child_process';
import { mkdirSync, realpathSync, renameSync, statSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { forecast } from '../../../src/engine/worktrees/forecast.ts';
import { openWorktree } from '../../rig/landing.ts';
import { createSandbox } from '../../rig/sandbox.ts';

test('a worktree gets the .env files, the settings and a port, and names the work that it leaves behind', async () => {
  const sandbox = createSandbox({ '.gitignore': '.env\ndata\nnode_modules\n', 'a.txt': 'a\n', 'web/b.txt': 'b\n' });
  sandbox.write({ '../common.env': 'A=1\n', 'web/.env.local': 'B=1\n', 'data/big': 'x', 'node_modules/p/.env': 'no' });
  sandbox.write({ 'a.txt': 'mine\n', 'notes.md': 'mine\n', '.reckoner/toolchain.toml': '' });
  symlinkSync('../common.env', join(sandbox.root, '.env'));
  const [one, two] = await Promise.all([openWorktree(sandbox), openWorktree(sandbox, 'two')]);
  expect([...one.record.carried].sort()).toEqual(['.env', '.reckoner/toolchain.toml', 'web/.env.local']);
  expect(one.warnings).toEqual(['The worktree lacks your uncommitted changes to 2 files: a.txt, notes.md.']);
  expect([one.read('a.txt'), one.exists('data'), one.git('branch', '--show-current')]).toEqual([
    'a\n',
    false,
    'reckoner/one\n',
  ]);
  one.write({ '.env': 'A=2\n' });
  expect(sandbox.read('.env')).toBe('A=1\n');
  expect(Number(one.workspace.env.RECKONER_PORT)).toBeGreaterThan(1023);
  expect(two.record.port).not.toBe(one.record.port);
});

test('.worktreeinclude takes the place of the default, however it was saved', async () => {
  const sandbox = createSandbox({
    '.gitignore': '.env\ncerts\ndist\n',
    '.worktreeinclude': '\ufeff# Keys\r\n\r\ncerts/\r\ndist/app.js\r\n',
  });
  sandbox.write({ '.env': 'A=1\n', 'certs/dev/key.pem': 'k', 'dist/app.js': '1', 'dist/other.js': '2' });
  expect((await openWorktree(sandbox)).record.carried).toEqual(['certs/dev/key.pem', 'dist/app.js']);
  for (const list of ['a\n'.repeat(1001), 'a'.repeat(100_001)]) {
    sandbox.write({ '.worktreeinclude': list });
    await expect(openWorktree(sandbox, 'two')).rejects.toThrow('.worktreeinclude has over 1000 patterns or 100 KB');
  }
});

test('it says why it cannot, and leaves nothing', async () => {
  await expect(openWorktree(createSandbox({}, { git: false }))).rejects.toThrow('not in a repository');
  const empty = createSandbox({}, { git: false });
  empty.git('init', '-q');
  await expect(openWorktree(empty)).rejects.toThrow('this repository has none yet');
  const sandbox = createSandbox();
  await expect(openWorktree(sandbox, 'one', '--orphan')).rejects.toThrow('There is no branch or commit "--orphan"');
  sandbox.git('branch', 'reckoner/one');
  await expect(openWorktree(sandbox)).rejects.toThrow('The branch reckoner/one or its worktree exists already');
  expect(sandbox.git('worktree', 'list').trim().split('\n')).toHaveLength(1);
});

function installedProject() {
  const sandbox = createSandbox({
    '.gitignore': 'node_modules\n.venv\n',
    'package-lock.json': '1',
    'packages/lib/index.js': '',
  });
  const { root, bin } = sandbox;
  sandbox.write({
    'node_modules/dep/index.js': 'dep',
    'node_modules/.cache/old': root,
    'node_modules/.bin/tool': `#!/bin/sh\necho ${root}/node_modules ${root}-other\n`,
    '.venv/pyvenv.cfg': '',
    '.venv/lib/site-packages/own.pth': `${root}/src\n`,
    [join(bin, 'npm')]: '#!/bin/sh\nmkdir node_modules; echo installed > node_modules/by-setup\n',
  });
  symlinkSync(join(root, 'packages/lib'), join(root, 'node_modules/lib'));
  return sandbox;
}

test('packages are copied when the lockfile matches, and nothing in the copy or the environment leads back', async () => {
  const sandbox = installedProject();
  Object.assign(sandbox.env, {
    VIRTUAL_ENV: join(sandbox.root, '.venv'),
    PATH: `${sandbox.root}/.venv/bin:${sandbox.env.PATH}`,
  });
  const one = await openWorktree(sandbox);
  expect([one.said, one.exists('node_modules/.cache')]).toEqual([[], false]);
  expect(statSync(one.at('node_modules/dep/index.js')).nlink).toBe(1);
  expect(realpathSync(one.at('node_modules/lib'))).toBe(one.at('packages/lib'));
  expect(execFileSync(one.at('node_modules/.bin/tool')).toString()).toBe(
    `${one.at('node_modules')} ${sandbox.root}-other\n`,
  );
  expect(one.read('.venv/lib/site-packages/own.pth')).toBe(`${one.at('src')}\n`);
  expect([one.workspace.env.VIRTUAL_ENV, one.workspace.env.PATH?.split(':')[0]]).toEqual([
    one.at('.venv'),
    one.at('.venv/bin'),
  ]);
  expect(await one.remove()).toBeUndefined();
});

test('the set-up runs for another lockfile, and for one that is newer than the packages; its failure is told', async () => {
  const sandbox = installedProject();
  const later = new Date(Date.now() + 60_000);
  utimesSync(join(sandbox.root, 'package-lock.json'), later, later);
  const stale = await openWorktree(sandbox);
  expect([stale.exists('node_modules/by-setup'), stale.exists('node_modules/dep'), stale.exists('.venv')]).toEqual([
    true,
    false,
    true,
  ]);
  sandbox.write({ 'package-lock.json': '2', [join(sandbox.bin, 'npm')]: '#!/bin/sh\necho offline >&2; exit 1\n' });
  const other = await openWorktree(sandbox, 'two');
  expect([other.said[0], other.warnings[0]]).toEqual([
    expect.stringMatching(/^Set-up: npm ci/),
    expect.stringMatching(/^The set-up failed: .*\(offline\)/),
  ]);
});

test('the forecast counts uncommitted work, and writes nothing in the repository', async () => {
  const sandbox = createSandbox({ 'a.txt': '1\n2\n3\n4\n5\n', 'b.txt': 'b\n' });
  const [one, two, three] = [
    await openWorktree(sandbox),
    await openWorktree(sandbox, 'two'),
    await openWorktree(sandbox, 'three'),
  ];
  one.write({ 'a.txt': 'one\n2\n3\n4\n5\n', 'new.txt': 'one\n' });
  two.write({ 'a.txt': '1\n2\n3\n4\ntwo\n', 'new.txt': 'two\n' });
  three.write({ 'b.txt': 'three\n' });
  three.git('commit', '-qam', 'b');
  sandbox.write({ 'b.txt': 'main\n' });
  sandbox.git('commit', '-qam', 'b');
  const before = [sandbox.git('count-objects'), one.git('status', '--short')];
  const found = await forecast([one.record, two.record, three.record], sandbox.env);
  expect(found.get(one.record.root)).toMatchObject({
    ahead: 0,
    behind: 1,
    uncommitted: 2,
    conflicts: [],
    clashes: new Map([[two.record.root, ['new.txt']]]),
  });
  expect(found.get(three.record.root)).toMatchObject({ ahead: 1, behind: 1, uncommitted: 0, conflicts: ['b.txt'] });
  expect([sandbox.git('count-objects'), one.git('status', '--short')]).toEqual(before);
});

test('a worktree stays for a commit, a change, a detached commit, or ignored data that was made, moved in or changed', async () => {
  const sandbox = createSandbox({ '.gitignore': '.env\ndata\nnode_modules\n.eslintcache\n', 'a.txt': 'a\n' });
  sandbox.write({ '.env': 'A=1\n', '../old.db': 'old' });
  const one = await openWorktree(sandbox);
  one.write({ 'node_modules/p/index.js': '', '__pycache__/a.pyc': '', '.eslintcache': '', 'a.txt': 'b\n' });
  expect(await one.remove()).toEqual({ why: 'uncommitted changes to a.txt', bytes: expect.any(Number) });
  one.git('checkout', '-q', '--detach');
  one.git('commit', '-qam', 'b');
  expect((await one.remove())?.why).toBe('1 commit that main lacks');
  sandbox.git('merge', '-q', one.git('rev-parse', 'HEAD').trim());
  mkdirSync(one.at('data'));
  renameSync(join(sandbox.base, 'old.db'), one.at('data/old.db'));
  one.write({ '.env': 'A=2\n' });
  expect((await one.remove())?.why).toBe('files that no commit would hold: .env, data/old.db');
});

test("install scripts run after a copy, and leave the user's hooks pointing at their own tree", async () => {
  const sandbox = installedProject();
  const prepare =
    'git config core.hooksPath "$PWD/hooks"; echo "$PWD/.venv/python" > "$(git rev-parse --git-common-dir)/hooks/pre-push"; mkdir out; echo > out/index.js';
  sandbox.write({
    'package.json': JSON.stringify({ main: './out/index.js', scripts: { prepare: 'setup', build: 'make' } }),
    '.gitignore': 'node_modules\n.venv\nout/\n',
    [join(sandbox.bin, 'npm')]: `#!/bin/sh\n${prepare}\n`,
  });
  sandbox.git('add', '-A');
  sandbox.git('commit', '-qm', 'scripts');
  const one = await openWorktree(sandbox);
  expect([one.said, one.exists('out/index.js')]).toEqual([['Set-up: npm run prepare'], true]);
  expect([sandbox.git('config', 'core.hooksPath'), sandbox.read('.git/hooks/pre-push')]).toEqual([
    `${sandbox.root}/hooks\n`,
    `${sandbox.root}/.venv/python\n`,
  ]);
  one.git('config', 'core.hooksPath', one.at('by-the-agent'));
  one.write({ 'out/more.js': '' });
  expect([await one.remove(), sandbox.git('config', 'core.hooksPath')]).toEqual([
    undefined,
    `${sandbox.root}/by-the-agent\n`,
  ]);
});

test("an environment that no ignore file names is copied, and is nobody's work", async () => {
  const sandbox = createSandbox({ '.gitignore': 'build/\n' });
  sandbox.write({ 'env/pyvenv.cfg': '', 'env/lib/pip/build/a.py': '', 'env/lib/b.py': '' });
  const one = await openWorktree(sandbox);
  expect([one.warnings, one.record.carried, one.exists('env/lib/pip/build/a.py')]).toEqual([[], [], true]);
  one.write({ 'env/lib/pip/build/new.py': '', 'env/lib/new.py': '' });
  expect(await one.remove()).toBeUndefined();
});
