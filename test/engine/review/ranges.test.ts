import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { storeDirectory } from '../../../src/engine/checkpoints/location.ts';
import { directoryKey } from '../../../src/engine/platform/project.ts';
import { planCommit } from '../../../src/engine/review/commit.ts';
import { reviewFolder } from '../../../src/engine/review/notes.ts';
import { Outcomes } from '../../../src/engine/review/outcomes.ts';
import { asUser, sh } from '../../rig/history.ts';
import { createReviewed, numbered } from '../../rig/review.ts';

test('the default range starts where the last look ended, but keeps what never came on screen', async () => {
  const { open, turn, paths } = createReviewed();
  await turn('one', { a: '1\n', b: '1\n' });
  const first = await open();
  first.markShown(first.files[0]);
  await first.dispose();
  expect(await paths()).toEqual(['a', 'b']);
  await turn('two', { c: '1\n' });
  const second = await open();
  expect(second.files.map(({ path }) => path)).toEqual(['b', 'c']);
  for (const file of second.files) second.markShown(file);
  await second.dispose();
  expect((await open()).scope.title).toMatch(/^nothing new/);
  await turn('three', { a: '1\n2\n' });
  expect((await open()).files.map(({ path, content }) => [path, content.patch.lines.map(({ kind }) => kind)])).toEqual([
    ['a', ['context', 'added']],
  ]);
});

test("what a merge brings is left out, and git's ranges mean what they do in git", async () => {
  const { sandbox, session, turn, paths } = createReviewed({ a: '0\n' });
  sh(sandbox, 'git branch work; echo 1 > theirs; git add .; git commit -qm theirs; git switch -q work');
  const { turn: one } = await turn('one', { a: '1\n' });
  sh(sandbox, 'git commit -qam one');
  await turn('two', { 'new file': '1\n' });
  expect(await paths('branch')).toEqual(['a', 'new file']);
  expect(await paths('main')).toEqual(['a', 'new file']);
  expect(await paths('main...HEAD')).toEqual(['a']);
  expect(await paths('main', 'HEAD')).toEqual(['a', 'theirs']);
  expect(await paths('main^!')).toEqual(['theirs']);
  expect(await paths('uncommitted')).toEqual(['new file']);
  const { turn: last } = await session.turn(() =>
    session.shell(() => sh(sandbox, 'git merge -q --no-edit main; echo 1 > z')),
  );
  expect(await paths('turn')).toEqual(['z']);
  expect(await paths(`${last.id}..${one.id}`)).toEqual(['a', 'new file', 'z']);
  expect(sandbox.git('status', '--porcelain')).toBe('?? "new file"\n?? z\n');
  await expect(paths('--output=x')).rejects.toThrow('no revision');
});

test('work that was committed on another branch does not read as taken out', async () => {
  const { sandbox, open, turn } = createReviewed({ a: '1\n', b: '1\n' });
  sh(sandbox, 'git switch -qc work');
  await turn('there', { a: 'there\n', b: 'there\n', new: '1\n' });
  const first = await open();
  for (const file of first.files) first.markShown(file);
  await first.dispose();
  await asUser(() => sh(sandbox, 'git add .; git commit -qm there; git switch -q main; echo 1 > mine'));
  await turn('here', { b: '1\nhere\n' });
  expect((await open()).files.map(({ path, content }) => [path, content.patch.lines.map(({ text }) => text)])).toEqual([
    ['b', ['1', 'here']],
    ['mine', ['1']],
  ]);
});

test('a comment follows its file through renames that git never saw, and 300 may wait', async () => {
  const { sandbox, session, open, turn } = createReviewed();
  await turn('make', { one: numbered(9) });
  const review = await open();
  review.saveComments([{ ...review.draft(review.files[0], [3]), text: 'Why?' }]);
  for (const move of ['one two', 'two three']) await session.turn(() => session.shell(() => sh(sandbox, `mv ${move}`)));
  expect((await open('uncommitted')).files).toMatchObject([
    { path: 'three', comments: [{ place: { first: 4, changed: false } }] },
  ]);
  review.saveComments(Array.from({ length: 298 }, () => ({ ...review.draft(review.files[0], []), text: 'No' })));
  expect(() => review.requireRoomForComment()).not.toThrow();
  review.saveComments([{ ...review.draft(review.files[0], []), text: 'No' }]);
  expect(() => review.requireRoomForComment()).toThrow('300 comments wait already');
});

test("each hunk knows its prompt, and the user's own", async () => {
  const text = numbered(60);
  const { sandbox, open, turn } = createReviewed({ a: text });
  await turn('first', { a: text.replace('line 5\n', 'five\n') });
  await asUser(() => sandbox.write({ a: sandbox.read('a').replace('line 20\n', 'mine\n') }));
  await turn('second', { a: sandbox.read('a').replace('line 40\n', '').replace('line 6\n', 'six\n') });
  // A later commit that leaves the file out changes nothing about who made it.
  sh(sandbox, 'GIT_COMMITTER_DATE=2090-01-01T00:00:00Z git commit -q --allow-empty -m other');
  expect((await planCommit(await open())).message).toBe('first\n\nsecond');
  for (const words of [[], ['uncommitted']]) {
    const review = await open(...words);
    await review.attribute('a');
    expect(review.files[0].authors.map((each) => each.map(({ label }) => label))).toEqual([
      ['first', 'second'],
      ['you'],
      ['second'],
    ]);
  }
});

test("a mark clears when the file changes again, and the user's settings of git change nothing", async () => {
  const { sandbox, open } = createReviewed({ a: '1\n\n', 'dir/b': '1\n' });
  sh(sandbox, 'git config color.ui always; git config diff.noprefix true; git config diff.external false');
  sh(
    sandbox,
    'echo 2 >> a; rm -r dir; echo 3 > dir; echo 4 > "$(printf \'caf\\351*\')"; echo 2 > cafe; git init -q nested',
  );
  const review = await open();
  expect(review.files.map(({ path, content }) => [path, content.patch.lines.map(({ text }) => text).join()])).toEqual([
    ['dir/b', '1'],
    ['a', '1,,2'],
    ['cafe', '2'],
    ['caf\ufffd*', '4'],
    ['dir', '3'],
  ]);
  review.setSeen(review.files, true);
  sandbox.write({ a: '3\n' });
  expect((await open()).files.map(({ seen }) => seen)).toEqual([true, false, true, true, true]);
});

test('a long change is cut and says so, and a small one to a large file is whole', async () => {
  const long = numbered(150_000);
  const { sandbox, open } = createReviewed({ edited: long });
  sandbox.write({ edited: long.replace('line 70000\n', 'new\n'), made: long, huge: long.repeat(3) });
  const [edited, huge, made] = (await open()).files.map(({ content }) => content.patch);
  expect([edited.extent, edited.lines.length, made.extent, huge.sizes]).toEqual(['hunks', 8, 'cut', [3 * long.length]]);
});

test('version 1 of the notes and the outcomes opens whole', async () => {
  const { sandbox, open } = createReviewed({ 'cart.py': 'def total():\n    return 1\n' });
  const workspace = sandbox.workspace();
  const folder = reviewFolder(workspace.home, directoryKey(workspace.project.root));
  const fixtures = join(import.meta.dirname, '../../fixtures/formats');
  cpSync(join(fixtures, 'review-notes-1.json'), join(folder, 'notes.json'));
  cpSync(join(fixtures, 'outcomes-1.json'), join(storeDirectory(workspace.home, sandbox.root), 'outcomes.json'));
  sandbox.write({ 'cart.py': 'def total():\n    return 2\n', 'seen.txt': '1\n' });
  expect((await open()).files).toMatchObject([
    { comments: [{ comment: { text: 'Why two?' }, place: { first: 2, changed: false } }] },
    { seen: true },
  ]);
  const { trees, agents } = new Outcomes(workspace);
  expect([...trees.values(), ...agents.values()]).toEqual(['passed', 'accepted', 'pi']);
});
