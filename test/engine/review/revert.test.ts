import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isChange } from '../../../src/engine/review/patch.ts';
import { revertFile, revertLines, revertRequest, withLinesReverted } from '../../../src/engine/review/revert.ts';
import { readTree, sh } from '../../rig/history.ts';
import { createReviewed, numbered, wholePatch } from '../../rig/review.ts';

const changesOf = (lines) => [...lines.keys()].filter((at) => isChange(lines[at]));

test('taking every change back gives the old bytes, whatever the line ends', () => {
  const file = fc
    .tuple(fc.array(fc.constantFrom('a', 'b', '', 'c\r', '\xe9', '}'), { maxLength: 12 }), fc.constantFrom('', '\n'))
    .map(([lines, end]) => lines.join('\n') + end);
  fc.assert(
    fc.property(file, file, (before, after) => {
      fc.pre(before !== after);
      const lines = wholePatch(before, after);
      expect(withLinesReverted(after, lines, changesOf(lines))).toBe(before);
    }),
    { seed: 21, numRuns: 500 },
  );
});

test('chosen lines go back alone, later edits stay, and lines that are gone or in doubt are refused', () => {
  const before = numbered(20);
  const after = before.replace('line 10\n', 'one\ntwo\n');
  const lines = wholePatch(before, after);
  const [removed, one, two] = changesOf(lines);
  expect(withLinesReverted(after, lines, [two])).toBe(before.replace('line 10\n', 'one\n'));
  expect(withLinesReverted(`top\n${after}`, lines, [removed, one, two])).toBe(`top\n${before}`);
  expect(withLinesReverted(after.replace('two', 'mine'), lines, [one])).toBeUndefined();
  expect(withLinesReverted(`top\n${after}${after}`, lines, [one])).toBeUndefined();
});

test.each(['turn', 'uncommitted'])(
  'from %s, each kind of file goes back whole, and undo brings it again',
  async (range) => {
    const files = {
      gone: 'gone\n',
      old: numbered(20),
      run: 'x\n',
      png: '\0a',
      crlf: 'a\r\nb\r\n',
      latin: Buffer.from('\xe9\n1\n', 'latin1'),
    };
    const { sandbox, session, open } = createReviewed({ '.gitattributes': 'crlf text eol=crlf\n', ...files });
    if (range === 'turn') chmodSync(join(sandbox.root, 'gone'), 0o600);
    const start = readTree(sandbox.root);
    const work = String.raw`rm gone; mv old new; echo more >> new; chmod +x run; printf '\0b' > png; ln -s run link
    printf 'a\r\nc\r\n' > crlf; printf '\350\n1\n' > latin`;
    await session.turn(() => session.shell(() => sh(sandbox, work)));
    const end = readTree(sandbox.root);
    const { store, scope, files: listed } = await open(range);
    for (const file of listed) {
      const { patch, version } = file.content;
      const byLines = ['crlf', 'latin'].includes(file.path);
      const reverts = await (byLines
        ? revertLines(store, file, patch, changesOf(patch.lines))
        : revertFile(store, scope, file, version));
      expect(await session.history.apply(await revertRequest(store, file.path, reverts))).toMatchObject({ done: true });
    }
    expect(readTree(sandbox.root)).toEqual(start);
    expect(session.history.takeNews()).toContain('The user reviewed and reverted latin');
    for (const _ of listed) await session.go('undo');
    expect(readTree(sandbox.root)).toEqual(end);
  },
);

test('a revert never takes an edit that the review did not show', async () => {
  const { sandbox, session, open, turn } = createReviewed();
  await turn('make', { a: '1\n' });
  const [ofTurn, ofDisk] = [await open('turn'), await open('uncommitted')];
  sandbox.write({ a: '1\nmine\n' });
  const plan = ({ store, scope, files: [file] }) => revertFile(store, scope, file, file.content.version);
  await expect(plan(ofDisk)).rejects.toThrow('has changed since');
  expect(await session.history.apply(await revertRequest(ofTurn.store, 'a', await plan(ofTurn)))).toMatchObject({
    done: false,
  });
  expect(sandbox.read('a')).toBe('1\nmine\n');
});

test('a renamed file goes back with the edits made since', async () => {
  const { sandbox, session, open } = createReviewed({ old: numbered(20) });
  await session.turn(() => session.shell(() => sh(sandbox, 'mv old new')));
  const { store, scope, files } = await open('turn');
  sh(sandbox, 'echo mine >> new');
  await session.history.apply(await revertRequest(store, 'new', await revertFile(store, scope, files[0], '')));
  expect([sandbox.exists('new'), sandbox.read('old')]).toEqual([false, `${numbered(20)}mine\n`]);
});
