import { join } from 'node:path';
import { expect, test } from 'vitest';
import { type Driver, KEYS, startReckoner } from '../rig/driver.ts';
import { createFactory } from '../rig/factory.ts';
import { createSandbox } from '../rig/sandbox.ts';
import { createShop } from '../rig/scene.ts';
import { startStage } from '../rig/stage.ts';

const { leader, enter } = KEYS;
const TAX = Array.from({ length: 40 }, (_, at) => `export const rate${at + 1} = ${at + 1};\n`).join('');
const NANO = '#!/bin/sh\necho "$1" > "$HOME/position"; echo "// mine" >> "$2"\n';

const driving =
  (screen: Driver) =>
  async (keys: string, ...shown: (string | RegExp)[]) => {
    screen.press(keys);
    for (const each of shown) await screen.waitFor(each);
  };

/** A click on the first place where the screen shows this text. */
function click(screen: Driver, text: string) {
  const y = screen.lines().findIndex((line) => line.includes(text));
  const place = `0;${screen.lines()[y].indexOf(text) + 1};${y + 1}`;
  return `\x1b[<${place}M\x1b[<${place}m`;
}

test.each([
  { cols: 80, rows: 24 },
  { cols: 200, rows: 50 },
])('every action of a review, at $cols×$rows', async (size) => {
  const sandbox = await createShop([], { 'src/tax.ts': TAX, 'staged.txt': '1\n' });
  sandbox.write({
    [join(sandbox.bin, 'nano')]: NANO,
    '.git/hooks/commit-msg': '#!/bin/sh\ngrep -q "^wip" "$1" && { echo "No wip here" >&2; exit 1; }; exit 0\n',
    'staged.txt': '2\n',
  });
  sandbox.git('add', 'staged.txt');
  sandbox.env.EDITOR = 'nano';
  const { cockpit, turn, begin, end, gone } = await startStage(sandbox, size);
  const press = driving(cockpit);
  const first = TAX.replace('rate5 = 5', 'rate5 = 50');
  const second = first.replace('rate30 = 30', 'rate30 = 300');
  await turn('Raise five', { 'src/tax.ts': first, 'package-lock.json': '{}\n' });
  await turn('Raise thirty', { 'src/tax.ts': second, 'src/z.ts': '// BUG one\n\x1b[2Jlet a;\n// BUG two\n' });

  // The file with failures comes first, and they stand at their lines.
  await press(`${leader}d`, /REVIEW +since you last looked +3 files \+6 -2/, /1 \+ \/\/ BUG one *\n.*new failure/);
  await press('', '␛[2Jlet a;', /✗ z\.ts[\s\S]*M tax\.ts[\s\S]*A package-lock\.json/);
  await press('}a', '1 finding to go', /failed 1 new +(⠄|CONTEXT)/);
  await press('}b', 'It goes back with your comments');
  await press(click(cockpit, 'tax.ts'), '█src/tax.ts', /⋯ 1 line +by "Raise five"/, /⋯ 18 lines +by "Raise thirty"/);
  await press(
    '',
    size.cols > 150 ? /5 - export const rate5 = 5; +│ +5 \+ .* = 50;/ : /5 - .* = 5; *\n.* 5 \+ .* = 50;/,
  );
  await press(click(cockpit, '18 lines'), 'rate12 = 12');
  await press(
    `-/rate5 = 50${enter}vjcNever use eval here${enter}`,
    /not sent +5-6\s.*\n.*Never use eval here/,
    's send 2',
  );
  await press('p', 'as a preference');
  expect(sandbox.read('.reckoner/memory/preferences.md')).toContain('Never use eval here');
  await press('P', 'enter enforce');
  await press(`\t\t\t\x15eval($$$)${enter}`, 'A rule now');
  expect(sandbox.read('.reckoner/memory/rules.md')).toContain('eval($$$)');

  await press(']x', 'Reverted the hunk at src/tax.ts:30');
  expect(sandbox.read('src/tax.ts')).toBe(first);
  await press('u', 'Undid');
  expect(sandbox.read('src/tax.ts')).toBe(second);
  await press(`/rate30 = 300${enter}e`, '+ // mine', 'by you');
  expect(sandbox.read(join(sandbox.home, 'position'))).toBe('+30\n');
  await press('G', 'Folded');
  await press('X', 'Reverted the changes to package-lock.json');
  expect(sandbox.exists('package-lock.json')).toBe(false);

  await press('gms', '2 comments: Sent', 'I reviewed the changes', 'src/tax.ts:5-6');
  const told = await begin('I reviewed the changes, and have comments.');
  expect(told.relevant).toContain('reverted the changes to package-lock.json');
  sandbox.write({ 'src/z.ts': 'let a;\n' });
  await end(false);
  await press(`${leader}d`, /1 file /, 'sent; this line changed');
  await press('\t', 'not changed', 'sent; these lines did not change');

  await press(`rjjj${enter}`, /REVIEW +uncommitted/);
  await press(`r/session${enter}`, /REVIEW +the session/);
  await press('C', '› Raise five', '○ staged.txt');
  await press(`\x15wip${enter}`, 'No wip here');
  await press(`\x15Raise the rates${enter}`, 'Committed 2 files');
  expect(sandbox.git('show', '--name-only', '--format=%s')).toBe('Raise the rates\n\nsrc/tax.ts\nsrc/z.ts\n');
  expect(sandbox.git('status', '--porcelain')).toBe('M  staged.txt\n');
  await press('M', '2 of 2 seen');
  await press('q');
  await gone('REVIEW');
  await press(
    `${leader}c`,
    /◇ Raise the rates/,
    /✗ Raise thirty +failed +demo +2 files \+4 -1/,
    /✓ Raise five +passed/,
  );
  await press(`Gvk${enter}`, /REVIEW +2 turns from "Raise five"/);
  expect(cockpit.screen()).not.toContain('FAULT');
});

test('without an agent, comments and marks outlast the process, and the terminal is given back', async () => {
  const sandbox = createSandbox({ 'a.py': 'x = 1\n', 'old.md': TAX, 'logo.png': '\0one' });
  sandbox.git('mv', 'old.md', 'new.md');
  sandbox.write({ 'a.py': 'x = 2\n', 'logo.png': '\0other' });
  const review = startReckoner(sandbox, ['review'], { cols: 80, rows: 24 });
  review.terminal.parser.registerOscHandler(11, () => {
    review.press('\x1b]11;rgb:ffff/ffff/ffff\x1b\\');
    return true;
  });
  const press = driving(review);
  await press('', 'uncommitted', 'was old.md', 'A binary file, 4 B → 6 B');
  const cell = () => review.terminal.buffer.active.getLine(0)?.getCell(10);
  await review.waitFor(() => cell()?.isBgDefault() === true && (cell()?.getFgColor() ?? 0) < 0x008000);
  await press(`jjcWhy two?${enter}\tms`, 'No agent is running here');
  await press('q');
  expect(await review.exited).toBe(0);
  expect(review.terminal.buffer.active.type).toBe('normal');
  expect(sandbox.git('status', '--porcelain')).toBe(' M a.py\n M logo.png\nR  old.md -> new.md\n');

  sandbox.write({ 'a.py': 'import os\nx = 2\n' });
  expect((await sandbox.reckoner('review')).stdout).toMatch(/logo\.png +seen[\s\S]*a\.py:2 \(not sent\): Why two\?/);
  expect((await sandbox.reckoner('review', '--take-comments')).stdout).toContain(
    '1. a.py:2\n```diff\n+x = 2\n```\nWhy two?',
  );
  expect(await sandbox.reckoner('review', 'nowhere')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no revision'),
  });
  sandbox.write({ 'a.py': 'x = "\x1b[2J"\r\n' });
  expect((await sandbox.reckoner('diff', 'HEAD')).stdout).toContain('-x = 1\n+x = "␛[2J"\r\n');
});

test('going back to green or to broken code, and a restart over it, never reads ready', async () => {
  const sandbox = await createShop([]);
  const { cockpit, turn, begin, edit } = await startStage(sandbox, { cols: 160, rows: 30 });
  const press = driving(cockpit);
  await turn('Good', { 'src/a.ts': 'good\n' });
  await turn('Bad', { 'src/a.ts': '// BUG\n' });
  await press('', /THIS TURN'S FILES.*\n.*src\/a\.ts/, /✗ shop.* failing/);
  await turn('Worse', { 'src/b.ts': '// BUG\n' });
  await press(`${leader}cU`, 'GO BACK  after Good', 'enter confirm');
  await press(enter, 'Went back', '✓ passed');
  expect([sandbox.read('src/a.ts'), sandbox.exists('src/b.ts')]).toEqual(['good\n', false]);
  await press(`${leader}u`, 'enter confirm');
  await press(enter, 'Undid', '✗ failed');
  await press(`${leader}w`, '[resized]');
  await cockpit.waitFor((screen) => !screen.includes('LESSONS'));
  expect((await sandbox.reckoner('checkpoints')).stdout).toMatch(/1 file +Bad +\[failed, demo, \+1 -1\]/);
  expect((await sandbox.reckoner('undo', '--to', 'green')).code).toBe(0);
  expect(sandbox.read('src/a.ts')).toBe('good\n');
  await cockpit.waitFor('✓ passed');

  await begin('Cut short');
  await edit({ 'src/a.ts': 'half\n' });
  await press(`${leader}q`, 'y end it');
  await press('y');
  await cockpit.exited;
  await (await startStage(sandbox)).cockpit.waitFor('– unchecked');
});

test("a task's branch is reviewed by its id, and its comments start another round", async () => {
  const factory = createFactory();
  factory.agent('case "$prompt" in *"Say more"*) echo more >> note.txt;; *) echo one > note.txt;; esac');
  const { id } = await factory.task('--no-pr', '--prompt', 'Write a note');
  const review = startReckoner(factory, ['review', id], { cols: 80, rows: 24 });
  const press = driving(review);
  await press('', 'Write a note', '1 + one');
  await press('X', 'on the branch of');
  await press(`jcSay more${enter}s`, 'has another round');
  await press('q');
  await expect
    .poll(async () => (await factory.reckoner('status', id)).stdout, { interval: 500 })
    .toMatch(/state +done/);
  expect((await factory.reckoner('diff', id)).stdout).toContain('+one\n+more\n');
});

test('an agent without hooks hears of a revert through a comment', async () => {
  const sandbox = createSandbox({ a: '1\n' });
  sandbox.write({ a: '2\n' });
  const cockpit = startReckoner(sandbox, ['--', 'cat'], { cols: 100, rows: 24 });
  const press = driving(cockpit);
  await press('', 'idle');
  await press(`${leader}d`, '1 + 2');
  await press('X', 's tells the agent');
  await press('s', /1\. a +I reverted the changes to a\./);
});

test('a failure that a revert took away is outstanding again when that is undone, and makes no lesson', async () => {
  const check = '#!/bin/sh\ngrep -q 1000 src/a.ts || { echo "src/b.ts:1:1: error: not a second"; exit 1; }\n';
  const sandbox = await createShop([], { check, 'src/a.ts': '1000\n', 'src/b.ts': '\n' });
  const { cockpit, turn } = await startStage(sandbox);
  const press = driving(cockpit);
  await turn('Break', { 'src/a.ts': '1001\n' });
  await press(`${leader}d`, 'new failure');
  await press('\tX', 'Reverted', '✓ passed');
  await press('u', 'Undid', 'new failure');
  await turn('Go on', { 'src/c.ts': '1\n' });
  expect((await sandbox.reckoner('verify', 'last')).stdout).toContain('failed');
  expect(sandbox.exists('.reckoner/memory/mistakes.md')).toBe(false);

  sandbox.write({ 'src/a.ts': '1000 by hand\n' });
  await sandbox.reckoner('verify');
  sandbox.write({ 'src/a.ts': 'junk\n' });
  await sandbox.reckoner('undo', '--to', 'green');
  expect(sandbox.read('src/a.ts')).toBe('1000 by hand\n');
});
