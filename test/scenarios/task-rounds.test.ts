import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { createFactory, type Factory } from '../rig/factory.ts';

/** A shell line with which someone else pushes a commit to a branch. */
const pushes = ({ root }: Factory, branch: string, script: string) =>
  `(cd "${root}"; git fetch -q; git checkout -q --detach origin/${branch}; ${script}; git add -A; git commit -qm theirs; git push -q origin HEAD:${branch})`;

test('a base that moved is merged in and checked, and a later round keeps what others pushed', async () => {
  const factory = createFactory({
    name: 'old\n',
    '.reckoner/toolchain.toml': `[x]\nlint = '! grep -Hnvf name /dev/null $(ls *.txt)'\n`,
  });
  factory.agent(`case "$prompt" in
    *use.txt:1*) cp name use.txt;;
    *) cp name use.txt; ${pushes(factory, 'main', 'echo new > name')};;
  esac`);
  const task = await factory.task('--prompt', 'use the name');
  expect(task).toMatchObject({ state: 'done', fixRounds: 1, baseCommit: factory.inOrigin('rev-parse', 'main') });
  expect(factory.inOrigin('diff', '--name-only', 'main', task.branch)).toBe('use.txt');
  expect(factory.inOrigin('show', `${task.branch}:use.txt`)).toBe('new');
  expect(factory.inOrigin('rev-list', '--merges', task.branch)).toBe('');

  const token = `ghp_${'a1B2'.repeat(9)}`;
  factory.agent(
    `touch mine; ${pushes(factory, task.branch, 'touch suggested')}; ${pushes(factory, 'main', `echo ${token} > public`)}`,
  );
  const round = await factory.json('resume', task.id, '--prompt', 'add mine');
  expect(round).toMatchObject({ state: 'done', worktree: null, rounds: [{ label: 'add mine', status: 'done' }] });
  expect(factory.inOrigin('diff', '--name-only', 'main', task.branch)).toBe('mine\nsuggested\nuse.txt');
  expect(factory.prompts().at(-1)).toMatch(/^add mine\n[\s\S]*use the name/m);
});

test('what someone amends away, before a round or during one, does not come back', async () => {
  const factory = createFactory();
  factory.agent('touch kept first second');
  const { id, branch } = await factory.task('--prompt', 'add three');
  const drops = (file: string) =>
    `(cd "${factory.root}"; git fetch -q; git checkout -q --detach origin/${branch}; git rm -q ${file}; git commit -q --amend -m less; git push -qf origin HEAD:${branch})`;
  execFileSync('sh', ['-c', drops('first')], { env: factory.env });
  factory.agent(`ls first second > seen; ${drops('second')}`);
  expect((await factory.json('resume', id, '--prompt', 'look')).state).toBe('done');
  expect(factory.inOrigin('log', '--format=%s', '--name-only', `main..${branch}`)).toBe(
    'reck: look\n\nseen\nless\n\nkept',
  );
  expect(factory.inOrigin('show', `${branch}:seen`)).toBe('second');
});

test('neither a dropped commit of the base, nor half-done work, nor conflict markers are pushed', async () => {
  const factory = createFactory();
  execFileSync('sh', ['-c', pushes(factory, 'main', 'touch oops')], { env: factory.env });
  factory.agent(`echo mine > a; git -C "${factory.root}" push -qf origin main`);
  const { id, branch } = await factory.task('--prompt', 'add a');
  const pushed = factory.inOrigin('rev-parse', branch);
  expect(factory.inOrigin('log', '--format=%s', '--name-only', `main..${branch}`)).toBe('reck: add a\n\na');

  factory.agent('touch half; echo FAIL');
  await factory.json('resume', id, '--prompt', 'add x');
  factory.agent(`${pushes(factory, 'main', 'echo theirs > a')}; git fetch -q; echo UNCHANGED`);
  expect((await factory.json('resume', id, '--prompt', 'why?')).error).toContain('gave up on is as it was');
  factory.agent('git merge origin/main; true');
  expect((await factory.json('resume', id, '--prompt', 'merge')).error).toContain('conflict markers in a');
  expect(factory.inOrigin('rev-parse', branch)).toBe(pushed);
});

test('a file that the base has come to filter is not pushed in clear', async () => {
  const factory = createFactory();
  for (const kind of ['clean', 'smudge']) factory.git('config', `filter.rot.${kind}`, 'tr a-z n-za-m');
  factory.agent(`echo clear > n.dat; ${pushes(factory, 'main', 'echo "*.dat filter=rot" > .gitattributes')}`);
  const { id, branch, error } = await factory.task('--prompt', 'add data');
  expect(factory.inOrigin('branch')).toBe('* main');
  const [, prompt, first, second] = /n\.dat has to .*"(run (git .*), then (git .*))"$/.exec(error) ?? [];
  factory.agent(`${first}; ${second}`);
  await factory.json('resume', id, '--prompt', prompt);
  expect(factory.inOrigin('show', `${branch}:n.dat`)).toBe('pyrne');
});

test('detached tasks wait for a slot in order, and a prompt steers a step that gave up', async () => {
  const factory = createFactory(undefined, '[task]\nmax_detached = 1');
  factory.agent(`case "$prompt" in *"use sqlite"*) touch db; exit;; esac
    until [ -e "$SCRATCH/go" ] || [ ! -d "$SCRATCH" ]; do sleep 0.05; done; echo FAIL`);
  const first = await factory.task('--prompt', 'first', '--detach');
  const second = await factory.task('--prompt', 'second', '--detach');
  await expect.poll(async () => (await factory.json('status', second.id)).doing).toMatch(/^Queued/);
  expect((await factory.reckoner('task', '.', '--spec', 'none.md', '--detach', '--', 'agent')).code).toBe(2);
  factory.file('go', '');
  await factory.reckoner('logs', second.id, '--follow');
  const [later, earlier] = await factory.json('status');
  expect([earlier.id, earlier.state, later.state]).toEqual([first.id, 'failed', 'failed']);
  expect(factory.prompts().map((prompt) => /^(first|second)$/m.exec(prompt)?.[0])).toEqual(['first', 'second']);

  expect(await factory.json('resume', first.id, '--prompt', 'use sqlite')).toMatchObject({ state: 'done', rounds: [] });
  expect(factory.inOrigin('log', '--format=%s', `main..${first.branch}`)).toBe('reck: first');
});
