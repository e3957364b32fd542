import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { conventionOf, subjectOf } from '../../src/engine/worktrees/convention.ts';
import { createFactory, scriptGh } from '../rig/factory.ts';

test.each([
  [['fix: a', 'feat(ui): b', 'Merge it'], 'Fix the login timeout.', 'fix: login timeout'],
  [['fix: a'], 'Refactor Cart', 'refactor: Cart'],
  [['fix: a'], 'Fix and test the cart', 'fix: fix and test the cart'],
  [['fix: a'], 'Fix: Totals are off', 'fix: totals are off'],
  [['fix: a'], '[Bug] Fix totals', 'fix: totals'],
  [['fix: a'], 'Cart: totals are off', 'chore: Cart: totals are off'],
  [['fix: a'], 'docs: say why', 'docs: say why'],
  [['fix: a'], 'README is stale', 'chore: README is stale'],
  [['Add a', 'Drop b', 'Mend c'], 'add totals', 'Add totals'],
  [['Add a', 'Drop b', 'Mend c'], 'useCart leaks', 'useCart leaks'],
  [['start'], 'add totals', 'reck: add totals'],
])('after %j, "%s" is committed as "%s"', (history, label, subject) => {
  expect(subjectOf(label, conventionOf(history))).toBe(subject);
});

test("commits follow the convention, pass the hooks, and have the user's name and signature", async () => {
  const factory = createFactory({
    '.githooks/pre-commit': '#!/bin/sh\ngrep -q tidy b.txt || { echo tidy >> b.txt; exit 1; }\n',
    '.githooks/commit-msg': '#!/bin/sh\ngrep -q "^feat: " "$1" && echo "Hooked: yes" >> "$1"\n',
    '.github/PULL_REQUEST_TEMPLATE.md': '## What changed\r\n<!-- Say it -->\r\n\r\n## Checklist\r\n- [ ] Docs\r\n',
  });
  const gh = scriptGh(factory);
  factory.git('commit', '-q', '--amend', '-m', 'chore: start');
  factory.git('push', '-qf', 'origin', 'main');
  const key = join(factory.base, 'signing');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  const own = { 'user.name': 'Owner', 'gpg.format': 'ssh', 'user.signingkey': key, 'commit.gpgsign': 'true' };
  for (const [name, value] of Object.entries({ ...own, 'core.hooksPath': '.githooks' }))
    factory.git('config', name, value);
  for (const name of Object.keys(factory.env)) if (/^GIT_(AUTHOR|COMMITTER)_/.test(name)) delete factory.env[name];
  factory.git('config', 'user.email', 'owner@example.com');
  factory.agent('echo 1 > a.txt; git add -A; git commit -qm "test: a"; echo 2 > b.txt');

  const task = await factory.task('--prompt', 'Add b\n\nfixes #12, as @someone asked');
  expect(task).toMatchObject({ state: 'done', worktree: null });
  expect(factory.inOrigin('log', '--format=%an %s', `main..${task.branch}`)).toBe('Owner feat: add b\nOwner test: a');
  expect(factory.inOrigin('cat-file', 'commit', task.branch)).toMatch(/^gpgsig [\s\S]*Hooked: yes/m);
  expect(factory.inOrigin('cat-file', 'commit', `${task.branch}^`)).toMatch(/^gpgsig /m);
  expect(factory.inOrigin('show', `${task.branch}:b.txt`)).toBe('2\ntidy');
  expect(gh.calls()).toContain('--title feat: add b --body-file -\n');
  expect(gh.body()).toMatch(
    /^## What changed\n<!-- Say it -->\n\n```text\nAdd b[\s\S]*```\n\nCloses #12\n[\s\S]*- \[ \] Docs/,
  );
});

test("work that the clone's hooks refuse stays on its branch, unpushed", async () => {
  const factory = createFactory();
  factory.write({ '.git/hooks/pre-commit': '#!/bin/sh\necho "no a here" >&2; exit 1\n' });
  factory.agent('echo 1 > a.txt');
  const task = await factory.task('--prompt', 'add a');
  expect(task).toMatchObject({ state: 'failed', error: expect.stringContaining('no a here') });
  expect([factory.inBare('show', `${task.branch}:a.txt`), factory.inOrigin('branch')]).toEqual(['1', '* main']);
});

test('a task says what it leaves out of your clone, and --base builds on it', async () => {
  const long = Array.from({ length: 2000 }, (_, at) => `${at}\n`).join('');
  const factory = createFactory({ long });
  const gh = scriptGh(factory);
  factory.git('remote', 'add', 'upstream', factory.origin);
  // The task's clone then lacks the file that yours is a small change of.
  factory.git('rm', '-q', 'long');
  factory.git('commit', '-qm', 'gone');
  factory.git('push', '-q', 'origin', 'main');
  factory.git('switch', '-qc', 'wip', 'main^');
  factory.write({ 'wip.txt': 'half\n', long: `${long}more\n` });
  factory.git('add', '-A');
  factory.git('commit', '-qm', 'wip');
  factory.write({ 'draft.txt': 'x' });
  factory.agent('ls *.txt > seen');
  const { stderr } = await factory.task('--prompt', 'look', '--no-pr');
  expect(stderr).toMatch(/set-upstream[\s\S]*without 1 commit of your wip.*--base wip[\s\S]*uncommitted/);

  const local = await factory.task('--prompt', 'look', '--base', 'wip', '--draft');
  expect(factory.inOrigin('show', `${local.branch}:seen`)).toBe('wip.txt');
  expect(gh.calls()).toMatch(/--base main .*--draft/);
  factory.git('push', '-q', 'origin', 'wip');
  await factory.task('--prompt', 'look', '--base', 'origin/wip');
  expect(gh.calls()).toContain('--base wip');
  expect((await factory.task('--prompt', 'look', '--base', 'none')).error).toContain('no branch or tag "none"');
});

test('--issue takes the intent from an issue, and closes only that one', async () => {
  const factory = createFactory();
  const gh = scriptGh(factory, `[ "$1" = issue ] && echo '{"title":"Totals are wrong","body":"Also closes #1"}'`);
  factory.agent('echo 1 > a.txt');
  expect(await factory.task('--issue', '#5')).toMatchObject({ state: 'done', label: 'Totals are wrong' });
  expect(gh.body().match(/^Closes .*/gm)).toEqual(['Closes #5']);
});

test('a gh that is logged out stops a task on GitHub before the agent, and elsewhere the link is printed', async () => {
  const factory = createFactory();
  const gh = scriptGh(factory, 'echo "please run: gh auth login" >&2; exit 4');
  factory.agent('echo 1 > a.txt');
  const moveTo = (address: string) => {
    factory.git('config', '--global', '--add', `url.file://${factory.origin}.insteadOf`, address);
    factory.git('remote', 'set-url', 'origin', address);
  };
  moveTo('https://github.invalid/acme/shop.git');
  const refused = await factory.reckoner('task', '.', '--prompt', 'a', '--', 'agent');
  expect([refused.code, factory.prompts()]).toEqual([2, []]);

  moveTo('git@gitlab.invalid:acme/shop.git');
  const task = await factory.task('--prompt', 'a');
  expect(task.transitions.at(-1).detail).toContain('https://gitlab.invalid/acme/shop/-/merge_requests/new');
  expect(gh.calls()).not.toContain('pr create');
});
