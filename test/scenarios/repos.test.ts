import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BoardSource } from '../../src/engine/factory/observe/board.ts';
import { withDatabase } from '../../src/engine/factory/state/database.ts';
import { Sqlite } from '../../src/engine/platform/sqlite.ts';
import { createFactory } from '../rig/factory.ts';
import { createSandbox, REPOSITORY } from '../rig/sandbox.ts';

const RECK_CONFIG = `[general]
repos_dir = "~/.reckoner/repos"
worktrees_dir = "~/elsewhere/worktrees"
logs_dir = "~/elsewhere/logs"
db_path = "~/.reckoner/reckoner.db"
[pas]
binary = "pas"
default_model = "sonnet"
default_max_budget_usd = 10.0
default_max_steps = 200
[git]
auto_pr = false
pr_prefix = "bot"
commit_author = "Shop Bot <bot@example.invalid>"
[linters]
enabled = true
max_fix_iterations = 3
max_file_lines = 500
`;

test("reck's settings, database and clone are taken as they are", async () => {
  const factory = createFactory(undefined, RECK_CONFIG);
  const theirs = join(factory.home, '.reckoner/reckoner.db');
  const old = new Sqlite(theirs, 0);
  old.exec('CREATE TABLE tasks (id TEXT)');
  old.dispose();
  const before = factory.read(theirs);
  factory.git('clone', '-q', '--bare', '--filter=blob:none', `file://${factory.origin}`, factory.bare);

  expect(await factory.json('init')).toMatchObject({ code: 0, database: join(factory.home, '.reckoner/tasks.db') });
  expect((await factory.reckoner('add', `file://${factory.origin}`)).code).toBe(0);
  factory.agent('echo 1 > a.txt');
  const task = await factory.json('task', 'shop', '--prompt', 'add a', '--', 'agent');
  expect(task).toMatchObject({ state: 'done', logs: join(factory.home, 'elsewhere/logs', task.id) });
  expect(factory.inBare('log', '-1', '--format=%an', `bot/feat/${task.id}-add-a`)).toBe('Shop Bot');
  expect(factory.inOrigin('branch')).toBe('* main');
  expect(factory.read(theirs)).toBe(before);
});

test('init writes settings that load, and doctor fails while there is no agent', async () => {
  const sandbox = createSandbox();
  expect((await sandbox.reckoner('init')).code).toBe(0);
  expect(sandbox.read(join(sandbox.home, '.reckoner/config.toml'))).toContain('# pr_prefix = "reckoner"');
  const { code, stdout } = await sandbox.reckoner('doctor');
  expect([code, stdout]).toEqual([1, expect.stringMatching(/ok +git[\s\S]*FAIL +default agent[\s\S]*ok +database/)]);
});

test('a repository is added once and without its old files, follows a renamed branch, and is removed', async () => {
  const factory = createFactory({ 'big.txt': 'old\n' });
  const old = factory.git('rev-parse', 'HEAD:big.txt').trim();
  factory.git('rm', '-q', 'big.txt');
  factory.git('commit', '-qm', 'drop');
  factory.git('push', '-q', 'origin', 'main');
  await factory.reckoner('add', `file://${factory.origin}`);
  await factory.reckoner('add', `${factory.origin}/`, '--working-dir', '.');
  expect(await factory.json('list')).toMatchObject({ length: 1, 0: { name: 'shop', workingDir: factory.root } });
  expect(factory.inBare('rev-list', '--objects', '--all', '--missing=print')).toContain(`?${old}`);

  factory.inOrigin('branch', '-m', 'main', 'trunk');
  factory.agent('true');
  expect(await factory.task('--prompt', 'look')).toMatchObject({ state: 'done', baseBranch: 'trunk' });
  expect((await factory.reckoner('sync', 'shop')).stdout).toContain('trunk is at');

  renameSync(factory.origin, `${factory.origin}.away`);
  const offline = await factory.json('task', 'shop', '--prompt', 'look', '--', 'agent');
  expect(offline).toMatchObject({ state: 'failed', error: expect.stringContaining('Cannot fetch'), worktree: null });
  expect((await factory.reckoner('remove', 'shop')).code).toBe(0);
  expect(factory.exists(factory.bare)).toBe(false);
});

test('a clone with no origin is its own, and gets the branch without being disturbed', async () => {
  const factory = createFactory();
  factory.git('remote', 'remove', 'origin');
  factory.agent('echo 1 > a.txt');
  const task = await factory.task('--prompt', 'add a');
  expect(task).toMatchObject({ state: 'done', repo: 'project' });
  expect(factory.git('show', `${task.branch}:a.txt`)).toBe('1\n');
  expect(factory.git('status', '--porcelain', '--branch')).toBe('## main\n');

  const unpushed = await factory.task('--prompt', 'add a', '--no-pr');
  const next = /git fetch .*/.exec((await factory.reckoner('status', unpushed.id)).stdout)?.[0] ?? '';
  execFileSync('sh', ['-c', next], { cwd: factory.root, env: factory.env, stdio: 'pipe' });
  expect(factory.git('show', `${unpushed.branch}:a.txt`)).toBe('1\n');
});

test('lint checks the default branch in a worktree that it removes', async () => {
  const factory = createFactory({
    '.reckoner/toolchain.toml': '[text]\nlint = "! grep -Hn TODO a.txt"\n',
    'a.txt': 'TODO\n',
  });
  expect(await factory.reckoner('lint', '.')).toMatchObject({ code: 1, stdout: expect.stringContaining('a.txt:1') });
  expect(readdirSync(join(factory.home, '.reckoner/worktrees'))).toEqual([]);
});

test('the first stored format opens whole, and a newer one is refused', async () => {
  const factory = createFactory();
  const [fixture, home] = [join(REPOSITORY, 'test/fixtures/formats/tasks-v1'), join(factory.home, '.reckoner')];
  await factory.reckoner('add', factory.origin);
  const sql = new Sqlite(join(home, 'kept.db'), 0);
  sql.exec(factory.read(join(fixture, 'tasks.sql')).replaceAll('/BASE', factory.base));
  factory.configure('[general]\ndb_path = "kept.db"\n[confinement]\nenabled = false\n');
  cpSync(join(fixture, 'logs'), join(home, 'logs'), { recursive: true });

  const task = await factory.json('status', 'reck-0000beef');
  expect(task).toMatchObject({
    state: 'waiting',
    node: 'approve',
    steps: 1,
    costUsd: 0.25,
    transitions: { length: 4 },
  });
  expect((await factory.reckoner('logs', task.id, '--app')).stdout).toContain('Drafted.');
  factory.inBare('branch', task.branch, 'origin/main');
  sql.run('UPDATE tasks SET baseCommit = ?', factory.inBare('rev-parse', task.branch));
  factory.agent('echo 1 > a.txt');
  expect(await factory.json('resume', task.id, '--answer', 'yes')).toMatchObject({ state: 'done', steps: 3 });
  expect(factory.prompts()[0]).toContain('Drafted.');

  sql.exec('PRAGMA user_version = 99');
  sql.dispose();
  expect((await factory.reckoner('status')).stderr).toContain('newer Reckoner');
});

test("the clone has the origin's kind of objects, whatever git would choose", async () => {
  const factory = createFactory();
  factory.env.GIT_DEFAULT_HASH = 'sha256';
  factory.agent('echo one > one.txt');
  expect((await factory.task('--prompt', 'work', '--no-pr')).code).toBe(0);
  expect(factory.inBare('rev-parse', '--show-object-format')).toBe('sha1');
});

test('the second stored format opens with its upstream and its rounds', async () => {
  const factory = createFactory();
  const sql = new Sqlite(join(factory.home, '.reckoner/tasks.db'), 0);
  sql.exec(factory.read(join(REPOSITORY, 'test/fixtures/formats/tasks-v2.sql')));
  sql.dispose();
  await withDatabase(factory.workspace(), (database) => {
    expect(database.repo('shop').upstream).toBe('https://github.invalid/acme/shop.git');
    expect(new BoardSource(database).detail(database.task('0000cafe')).pipeline).toEqual([
      { label: 'Fix the test check', state: 'done' },
      { label: 'Address the review', state: 'current' },
    ]);
  });
});
