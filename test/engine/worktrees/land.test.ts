import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { gitAt } from '../../../src/engine/platform/git.ts';
import { promptFor } from '../../../src/engine/review/prompt.ts';
import { Session } from '../../../src/engine/session/session.ts';
import { POLICIES } from '../../../src/engine/session/turn-policy.ts';
import { feedbackFor } from '../../../src/engine/verify/describe.ts';
import { ACCEPTED_FILE, AcceptedReview } from '../../../src/engine/verify/review/accepted.ts';
import { sendBackText } from '../../../src/engine/verify/review/wording.ts';
import { stateDirectory } from '../../../src/engine/verify/state.ts';
import { commitFiles, suggestMessage } from '../../../src/engine/worktrees/commit.ts';
import { worktreeFile } from '../../../src/engine/worktrees/record.ts';
import { NO_CHECKS, openWorktree } from '../../rig/landing.ts';
import { createSandbox, REPOSITORY } from '../../rig/sandbox.ts';

const judge = NO_CHECKS;
/** Fails where a line of a .txt file names a file that is not there. */
const LINKS = {
  '.reckoner/toolchain.toml': `[text]\ntest = "for f in $(cat *.txt); do test -e $f || { echo x.txt:1: no $f; bad=1; }; done; exit $bad"\n`,
};

test('work that passes alone and fails merged goes back with the base, and lands once it is fixed', async () => {
  const sandbox = createSandbox({ ...LINKS, old: '', 'a.txt': 'old\n' });
  const [one, two] = [await openWorktree(sandbox), await openWorktree(sandbox, 'two')];
  one.git('mv', 'old', 'new');
  one.write({ 'a.txt': 'new\n' });
  two.write({ 'b.txt': 'old\n' });
  const [first, stopped] = await Promise.all([one.land(), two.land()]);
  expect(first).toMatchObject({ outcome: 'landed', verdict: { status: 'passed' } });
  expect(stopped).toMatchObject({ outcome: 'refused', why: expect.stringMatching(/no old[\s\S]*It has stopped/) });
  expect([sandbox.exists('b.txt'), two.exists('new'), two.said[0]]).toEqual([false, false, 'Queued behind 1 landing.']);

  expect(await two.land({ fix: () => two.write({ 'b.txt': 'new\n' }) })).toMatchObject({
    outcome: 'landed',
    rounds: 1,
  });
  expect(sandbox.git('log', '--first-parent', '--format=%s')).toBe("Merge branch 'reckoner/two'\nAdd one\nstart\n");
  expect(two.told).toEqual([expect.stringMatching(/^Reckoner is landing your work[\s\S]*no old/)]);
  expect([sandbox.read('b.txt'), sandbox.git('status', '--short'), await one.remove(), await two.remove()]).toEqual([
    'new\n',
    '',
    undefined,
    undefined,
  ]);
  expect([sandbox.git('branch'), sandbox.git('worktree', 'list').trim().split('\n').length]).toEqual(['* main\n', 1]);
});

test('work that leans on an ignored file fails, and a round that changes nothing is the last', async () => {
  const sandbox = createSandbox({ ...LINKS, '.gitignore': 'made\n', 'a.txt': '' });
  const one = await openWorktree(sandbox);
  one.write({ made: '', 'a.txt': 'made\n' });
  expect(await one.land({ fix() {} })).toMatchObject({
    outcome: 'refused',
    rounds: 1,
    why: expect.stringContaining('did not mend'),
  });
  expect(sandbox.read('a.txt')).toBe('');
});

test('a review lands only once a person has accepted it', async () => {
  const suite = (value: number) =>
    `require('node:test')('value', () => require('node:assert').equal(require('./lib.js'), ${value}));\n`;
  const sandbox = createSandbox({
    'package.json': '{ "scripts": { "test": "node --test" } }',
    'lib.js': 'module.exports = 1;\n',
    'lib.test.js': suite(1),
  });
  const one = await openWorktree(sandbox);
  one.write({ 'lib.js': 'module.exports = 2;\n', 'lib.test.js': suite(2) });
  expect(await one.land({ fix() {} })).toMatchObject({ outcome: 'refused', rounds: 0, verdict: { status: 'review' } });
  const session = new Session(one.workspace, POLICIES.run);
  expect(session.checking.review()).toHaveLength(1);
  session.checking.accept();
  await session.dispose();
  expect(await one.land()).toMatchObject({
    outcome: 'landed',
    verdict: { status: 'passed', note: 'accepted after review' },
  });
});

test('markers never land, even committed, and a conflict without markers needs a decision', async () => {
  const sandbox = createSandbox({ 'a.txt': 'a\n', 'b.txt': 'b\n' });
  const one = await openWorktree(sandbox);
  one.write({ 'a.txt': 'one\n', 'b.txt': 'one\n' });
  sandbox.write({ 'a.txt': 'main\n' });
  sandbox.git('rm', '-q', 'b.txt');
  sandbox.git('commit', '-qam', 'main');
  const rounds = [
    () => one.write({ 'a.txt': `${one.read('a.txt')}more\n` }),
    () => one.git('commit', '-qam', 'as it is'),
  ];
  expect(await one.land({ judge, fix: () => rounds.shift()?.() })).toMatchObject({
    outcome: 'refused',
    why: expect.stringContaining('conflicts with main'),
  });
  expect(await one.land({ judge, fix: () => rounds.shift()?.() })).toMatchObject({
    outcome: 'refused',
    why: expect.stringContaining('conflicts with main in a.txt.'),
  });
  expect(await one.land({ judge, fix: () => one.write({ 'a.txt': 'both\n' }) })).toMatchObject({ outcome: 'landed' });
  expect(sandbox.read('a.txt')).toBe('both\n');
});

test("the user's uncommitted work stays as it is, and where it is in the way nothing happens", async () => {
  const sandbox = createSandbox({
    '.gitignore': 'local*\n',
    edited: '1',
    deleted: '1',
    staged: '1',
    'folder/a': '1',
    other: '1',
  });
  sandbox.git('config', 'merge.autoStash', 'true');
  const one = await openWorktree(sandbox);
  rmSync(one.at('folder'), { recursive: true });
  one.write({
    '.gitignore': '',
    edited: '2',
    deleted: '2',
    new: '2',
    'local.json': '2',
    'local/a': '2',
    'was-file/a': '2',
    folder: '2',
  });
  const mine = { edited: '3', new: '3', 'local.json': '3', 'local/a': '3', 'was-file': '3', 'folder/b': '3' };
  sandbox.write({ ...mine, staged: '3', other: '3', 'local/b': '3' });
  sandbox.git('add', 'staged');
  rmSync(join(sandbox.root, 'deleted'));
  const { why } = await one.land({ judge });
  expect(/in the way: (.*)\. Commit/.exec(why)?.[1].split(', ').sort()).toEqual(
    [...Object.keys(mine), 'deleted'].sort(),
  );
  expect(one.git('rev-parse', 'HEAD')).toBe(sandbox.git('rev-parse', 'HEAD'));

  for (const path of Object.keys(mine)) rmSync(join(sandbox.root, path));
  sandbox.git('checkout', '--', 'edited', 'deleted');
  expect(await one.land({ judge })).toMatchObject({ outcome: 'landed' });
  expect(sandbox.git('status', '--short')).toBe(' M other\nM  staged\n?? local/b\n');
});

test('a base that moves during the checks is merged and checked again, checked out or not', async () => {
  const sandbox = createSandbox({ 'a.txt': 'a\n' });
  const one = await openWorktree(sandbox);
  one.write({ 'b.txt': 'b\n' });
  const checked: string[] = [];
  const landing = await one.land({
    async judge(workspace, change) {
      const verdict = await NO_CHECKS(workspace, change);
      if (checked.push(sandbox.git('-C', workspace.cwd, 'rev-parse', 'HEAD')) > 1) return verdict;
      sandbox.git('commit', '-q', '--allow-empty', '-m', 'meanwhile');
      sandbox.git('switch', '-qc', 'elsewhere');
      return verdict;
    },
  });
  expect([landing.outcome, checked[1], sandbox.exists('b.txt')]).toEqual([
    'landed',
    sandbox.git('rev-parse', 'main'),
    false,
  ]);
  expect((await one.land({ judge })).outcome).toBe('nothing');
});

test('files that came along never land, even if the agent commits them', async () => {
  const sandbox = createSandbox({ 'a.txt': 'a\n' });
  sandbox.write({ '.env': 'KEY=1\n' });
  const one = await openWorktree(sandbox);
  one.write({ 'b.txt': 'b\n' });
  one.git('add', '-A');
  one.git('commit', '-qm', 'all of it');
  one.write({ 'c.txt': 'c\n', 'node_modules/p/index.js': '' });
  expect((await one.land({ judge })).outcome).toBe('landed');
  expect([sandbox.git('log', '--format=', '--name-only', 'main'), one.read('.env')]).toEqual([
    'b.txt\nc.txt\na.txt\n',
    'KEY=1\n',
  ]);
});

test("commits go through the user's hooks, also from an ignored folder, and are signed", async () => {
  const sandbox = createSandbox({ '.gitignore': '.hooks\n', 'a.txt': 'a\n' });
  sandbox.write({
    '.hooks/pre-commit': '#!/bin/sh\n! git grep --cached -n TODO\n',
    [join(sandbox.bin, 'signer')]:
      '#!/bin/sh\ncat > /dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo signature\n',
  });
  for (const setting of ['core.hooksPath .hooks', 'gpg.program signer', 'commit.gpgSign true'])
    sandbox.git('config', ...setting.split(' '));
  const one = await openWorktree(sandbox);
  one.write({ 'b.txt': 'TODO\n' });
  sandbox.git('commit', '-q', '--allow-empty', '-m', 'meanwhile');
  expect(await one.land({ judge, fix: () => one.write({ 'b.txt': 'done\n' }) })).toMatchObject({
    outcome: 'landed',
    rounds: 1,
  });
  expect(one.told[0]).toMatch(/hooks refused it[\s\S]*b.txt:1:TODO/);
  for (const commit of ['main', 'main^2'])
    expect(sandbox.git('cat-file', 'commit', commit)).toMatch(/committer Test .*\ngpgsig signature/);
});

test('filters, a sparse checkout and submodules are as in the clone, and commits in a submodule are kept', async () => {
  const library = createSandbox({ 'lib.txt': '1\n' });
  const sandbox = createSandbox({ 'in/a.txt': 'a\n', 'out/b.txt': 'b\n' });
  const settings = { 'filter.turn.clean': 'tr a-z A-Z', 'filter.turn.smudge': 'tr A-Z a-z' };
  for (const setting of Object.entries(settings)) sandbox.git('config', ...setting);
  sandbox.write({ '.gitattributes': '*.secret filter=turn\n', 'key.secret': 'old\n' });
  sandbox.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.root, 'in/lib');
  sandbox.git('add', '-A');
  sandbox.git('commit', '-qm', 'more');
  sandbox.git('sparse-checkout', 'set', 'in');
  rmSync(library.root, { recursive: true });
  const one = await openWorktree(sandbox);
  expect([one.read('key.secret'), one.exists('out'), one.read('in/lib/lib.txt')]).toEqual(['old\n', false, '1\n']);

  one.write({ 'key.secret': 'new\n', 'in/lib/lib.txt': '2\n' });
  expect((await one.land({ judge })).why).toContain('The submodule in/lib has uncommitted changes');
  one.git('-C', 'in/lib', 'commit', '-qam', 'two');
  expect((await one.remove())?.why).toContain('commits in the submodule in/lib');
  expect([(await one.land({ judge })).outcome, await one.remove()]).toEqual(['landed', undefined]);
  sandbox.git('submodule', 'update', '-q', '--no-fetch');
  expect([
    sandbox.git('show', 'main:key.secret'),
    sandbox.git('show', 'main:out/b.txt'),
    sandbox.read('in/lib/lib.txt'),
  ]).toEqual(['NEW\n', 'b\n', '2\n']);
});

test('chosen files are committed with the rest of the index left alone, and a refusal leaves it as it was', async () => {
  const sandbox = createSandbox({ 'a.txt': 'a\n', 'b.txt': 'b\n' });
  const git = gitAt(sandbox.root, sandbox.env);
  sandbox.write({
    'a.txt': 'staged\n',
    '*.txt': 'new\n',
    'b.txt': 'changed\n',
    '.git/hooks/commit-msg': '#!/bin/sh\ngrep -q "^#1" "$1"\n',
  });
  sandbox.git('add', 'a.txt');
  const before = sandbox.git('status', '--short');
  await expect(commitFiles(git, { message: 'No', paths: ['*.txt'] })).rejects.toMatchObject({ exitCode: 1 });
  expect(sandbox.git('status', '--short')).toBe(before);
  sandbox.write({ '.git/hooks/pre-commit': '#!/bin/sh\necho formatted > "*.txt"; git add ":(literal)*.txt"\n' });
  await commitFiles(git, { message: '#1 is fixed', paths: ['*.txt'] });
  expect(sandbox.git('status', '--short')).toBe('M  a.txt\n M b.txt\n');
  const comments = promptFor([{ comment: { path: 'a.txt', text: 'Why?' } }]);
  const unsaid = ['Yes, go ahead.', comments, feedbackFor([]), sendBackText([])];
  expect(await suggestMessage(git, unsaid, 'Update a.txt')).toBe('Update a.txt');
  expect(await suggestMessage(git, ['go on', 'add a box. Make it blue', ...unsaid, 'now test it'], '')).toBe(
    'add a box\n\nadd a box. Make it blue\n\nnow test it',
  );
});

test('a worktree and an accepted review that version 1 stored are read whole', () => {
  const sandbox = createSandbox();
  const workspace = sandbox.workspace();
  const fixture = (name: string) => readFileSync(join(REPOSITORY, 'test/fixtures/formats', name), 'utf8');
  const { version: _, ...record } = JSON.parse(fixture('worktree-1.json'));
  const file = worktreeFile(workspace.home, record.root);
  sandbox.write({
    [file.path]: fixture('worktree-1.json'),
    [join(stateDirectory(workspace), ACCEPTED_FILE)]: fixture('accepted-1.json'),
  });
  expect(file.read()).toEqual(record);
  const review = [{ summary: 'lib.test.js: value: expected 1, now gets 2' }];
  expect(new AcceptedReview(workspace).settle({ status: 'review', review }).status).toBe('passed');
});

test("markers of the agent's own merge do not land, unless the file is meant to hold them", async () => {
  const markers = `${'<'.repeat(7)} HEAD\na\n=======\nb\n${'>'.repeat(7)} other\n`;
  const sandbox = createSandbox({ 'old.txt': markers, '.gitattributes': 'sample.txt conflict-marker-size=32\n' });
  const one = await openWorktree(sandbox);
  one.write({ 'old.txt': `${markers}more\n`, 'sample.txt': markers, 'left.txt': markers });
  one.git('add', '-A');
  expect((await one.land({ judge })).why).toContain('conflicts with main in left.txt.');
});

test('commits on a branch that the agent has left are named', async () => {
  const one = await openWorktree(createSandbox());
  one.git('commit', '-q', '--allow-empty', '-m', 'work');
  one.git('switch', '-qc', 'other', 'main');
  expect((await one.land({ judge })).why).toContain('has left its branch reckoner/one, with 1 commit on it');
});

test('what the user has amended out of the base does not come back, and work that they reset away can land again', async () => {
  const sandbox = createSandbox({ 'a.txt': 'a\n' });
  sandbox.write({ 'key.txt': 'secret\n', 'b.txt': 'b\n' });
  sandbox.git('add', '-A');
  sandbox.git('commit', '-qm', 'more');
  const [one, two] = [await openWorktree(sandbox), await openWorktree(sandbox, 'two')];
  one.write({ 'c.txt': 'c\n' });
  two.write({ 'key.txt': 'changed\n' });
  sandbox.git('rm', '-q', 'key.txt');
  sandbox.git('commit', '-q', '--amend', '-m', 'amended');
  expect((await one.land({ judge })).outcome).toBe('landed');
  expect([sandbox.git('log', '--format=%s'), sandbox.exists('key.txt')]).toEqual(['Add one\namended\nstart\n', false]);
  expect([(await two.land({ judge })).why, two.read('key.txt')]).toEqual([
    expect.stringContaining('git rebase --onto main'),
    'changed\n',
  ]);

  await one.land({ judge });
  sandbox.git('reset', '-q', '--hard', 'HEAD^');
  expect([(await one.land({ judge })).outcome, sandbox.read('c.txt')]).toEqual(['landed', 'c\n']);
});
