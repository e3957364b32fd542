import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KEYS, startReckoner } from '../rig/driver.ts';
import { createFactory } from '../rig/factory.ts';
import { BINARY, createSandbox, type Sandbox } from '../rig/sandbox.ts';
import { installToldAgent } from '../rig/told-agent.ts';

const PROJECT = {
  '.reckoner/toolchain.toml': '[text]\ntest = "! grep -Hn BAD *.txt"\n',
  '.gitignore': '*.db\n',
  'a.txt': 'good\n',
};

async function work(sandbox: Sandbox, name: string, prompt: string) {
  const started = await sandbox.reckoner(
    'new',
    '--name',
    name,
    '--worktree',
    '--prompt',
    prompt,
    ...installToldAgent(sandbox),
  );
  expect(started).toMatchObject({ code: 0, stdout: `${name}\n` });
  expect(await sandbox.reckoner('wait', name)).toMatchObject({ code: 0 });
}

test('two sessions work apart, are shown to conflict, land in turn from the board and the CLI, and are cleared away', async () => {
  const sandbox = createSandbox(PROJECT);
  await Promise.all([
    work(sandbox, 'one', 'edit a.txt one'),
    work(sandbox, 'two', 'edit a.txt two, edit found.db rows'),
  ]);
  const listed = JSON.parse((await sandbox.reckoner('sessions', '--json')).stdout);
  const two = listed.find(({ name }) => name === 'two');
  expect(two).toMatchObject({
    branch: 'reckoner/two',
    worktree: { base: 'main', ahead: 0, uncommitted: 1, conflictsWith: { one: ['a.txt'] } },
  });
  expect(sandbox.read('a.txt')).toBe('good\n');

  const cockpit = startReckoner(sandbox, ['attach', 'one'], { cols: 130, rows: 40 });
  await cockpit.waitFor('turn 1 over');
  cockpit.press(KEYS.leader, 'b');
  await cockpit.waitFor(/↑0\+ ↓0 ✗[\s\S]*Conflicts with one in a.txt/);
  cockpit.press('j', 'd');
  await cockpit.waitFor(/REVIEW +reckoner\/one against main[\s\S]*\+ one/);
  cockpit.press('q');
  await cockpit.waitFor('BOARD');
  cockpit.press('l');
  await cockpit.waitFor('Commit the work of one, and land it on main');
  cockpit.press('y');
  await cockpit.waitFor(/Landed one on main/);
  const sessions = async () => JSON.parse((await sandbox.reckoner('sessions', '--json')).stdout);
  await expect.poll(sessions).toContainEqual(expect.objectContaining({ name: 'one', changedFiles: 0 }));
  cockpit.press('q', KEYS.leader, 'q');
  await cockpit.exited;

  sandbox.write({ [join(sandbox.home, 'fix')]: 'edit a.txt both' });
  expect(await sandbox.reckoner('land', 'two')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Fix round 1. The work conflicts with main in a.txt[\s\S]*Landed two/),
  });
  expect(sandbox.read('a.txt')).toBe('both\n');
  expect((await sandbox.reckoner('stop', 'two')).stdout).toMatch(
    /stays on the list, since its worktree \(1 MB\) holds .*found.db/,
  );
  expect((await sandbox.reckoner('sessions')).stdout).toMatch(/two: Kept \(1 MB\)/);
  await sandbox.reckoner('stop', 'two', '--discard');
  expect([sandbox.sessions(), existsSync(two.path), sandbox.git('branch')]).toEqual([[], false, '* main\n']);
});

test('--pr pushes the work merged with the origin, twice, and leaves the base alone', async () => {
  const factory = createFactory(PROJECT);
  factory.write({
    [join(factory.bin, 'gh')]:
      '#!/bin/sh\necho "$@" >> ~/gh; case "$*" in *body-file*) cat > ~/body;; esac; echo https://example.test/pull/1\n',
  });
  await work(factory, 'one', 'edit b.txt one');
  factory.git('commit', '-q', '--allow-empty', '-m', 'theirs');
  factory.git('push', '-q', 'origin', 'main');
  factory.git('reset', '-q', 'HEAD^');
  expect(await factory.json('land', 'one', '--pr')).toMatchObject({ code: 0, url: 'https://example.test/pull/1' });
  await factory.reckoner('send', 'one', 'edit b.txt two');
  expect(await factory.json('land', 'one', '--pr')).toMatchObject({ code: 0 });
  expect(factory.inOrigin('log', '--first-parent', '--format=%s', 'main..reckoner/one').split('\n')).toEqual([
    'edit b.txt two',
    "Merge branch 'main' into reckoner/one",
    'edit b.txt one',
  ]);
  expect(factory.read(join(factory.home, 'gh')).match(/pr create/g)).toHaveLength(1);
  expect(factory.read(join(factory.home, 'body'))).toMatch(/What was asked[\s\S]*edit b.txt one[\s\S]*verify: passed/);
  await factory.reckoner('stop', 'one');
  expect([factory.exists('b.txt'), factory.sessions(), factory.git('branch')]).toEqual([
    false,
    [],
    '* main\n  reckoner/one\n',
  ]);
});

/**
 * Counts each commit hook, each file that a checkout writes and each phase of a ref's move. At the one
 * that `~/kill` names, Reckoner is killed, and in a power cut its git too.
 */
const POINTS = 16;
const FUSE = `#!/bin/sh
test -e ~/kill || exit 0
read at power < ~/kill
echo >> ~/count
test $(wc -l < ~/count) -ge $at || exit 0
rm ~/kill
kill -KILL $(cat ~/pid)
if [ $power = true ]; then kill -KILL 0; fi
`;

test('a landing that is killed at any point leaves the base before or after it, and loses nothing', async () => {
  const files = { 'a.txt': 'a\n', 'b.txt': 'b\n', 'gone.txt': 'gone\n', staged: '1\n', edited: '1\n' };
  async function killAt(at: number, power: boolean) {
    const sandbox = createSandbox({ ...files, '.gitattributes': '*.txt filter=fuse\n', '.gitignore': '*.db\n' });
    sandbox.write({
      [join(sandbox.bin, 'fuse')]: FUSE,
      '.git/hooks/reference-transaction': FUSE,
      '.git/hooks/pre-commit': FUSE,
    });
    sandbox.git('config', 'filter.fuse.smudge', 'fuse < /dev/null; cat');
    await sandbox.reckoner('new', '--name', 'one', '--worktree', '--', 'cat');
    const [{ path }] = sandbox.sessions();
    const work = { 'a.txt': 'A\n', 'b.txt': 'B\n', 'new/c.txt': 'C\n' };
    sandbox.write(Object.fromEntries(Object.entries(work).map(([name, text]) => [join(path, name), text])));
    rmSync(join(path, 'gone.txt'));
    await sandbox.reckoner('stop', 'one');
    sandbox.git('commit', '-q', '--allow-empty', '-m', 'meanwhile');
    sandbox.write({ staged: '2\n' });
    sandbox.git('add', 'staged');
    const mine = { staged: '3\n', edited: '2\n', untracked: '2\n', 'my.db': '2\n' };
    sandbox.write(mine);
    const before = sandbox.git('rev-parse', 'main');

    sandbox.write({ [join(sandbox.home, 'kill')]: `${at} ${power}\n` });
    const landing = spawn('sh', ['-c', 'echo $$ > ~/pid; exec "$@"', '-', process.execPath, BINARY, 'land', 'one'], {
      cwd: sandbox.root,
      env: sandbox.env,
      stdio: 'ignore',
      detached: true,
    });
    const [, signal] = await once(landing, 'exit');
    rmSync(join(sandbox.home, 'kill'), { force: true });
    const tip = sandbox.git('rev-parse', 'main');
    if (tip !== before) expect(sandbox.git('show', `${tip.trim()}:new/c.txt`)).toBe('C\n');
    for (const [name, text] of Object.entries(mine)) expect(sandbox.read(name)).toBe(text);

    if (sandbox.sessions().length > 0) expect(await sandbox.reckoner('land', 'one')).toMatchObject({ code: 0 });
    for (const [name, text] of Object.entries({ ...mine, ...work })) expect(sandbox.read(name)).toBe(text);
    expect([sandbox.git('status', '--short'), sandbox.git('show', ':staged'), sandbox.exists('gone.txt')]).toEqual([
      ' M edited\nMM staged\n?? untracked\n',
      '2\n',
      false,
    ]);
    expect([sandbox.sessions(), sandbox.git('worktree', 'list').trim().split('\n').length]).toEqual([[], 1]);
    return signal === 'SIGKILL';
  }

  const points = process.env.EVERY_KILL_POINT
    ? Array.from({ length: 2 * POINTS }, (_, at) => [1 + (at >> 1), at % 2 === 0] as const)
    : fc.sample(fc.tuple(fc.noBias(fc.integer({ min: 1, max: POINTS })), fc.boolean()), { seed: 20, numRuns: 4 });
  for (const [at, power] of points) expect(await killAt(at, power), `at ${at}`).toBe(true);
}, 900_000);
