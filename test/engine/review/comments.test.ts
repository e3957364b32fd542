import fc from 'fast-check';
import { expect, test } from 'vitest';
import { anchorAt, locate } from '../../../src/engine/review/anchors.ts';
import { promptFor } from '../../../src/engine/review/prompt.ts';
import { numbered, wholePatch } from '../../rig/review.ts';

const text = (...lines: string[]) => `${lines.join('\n')}\n`;

/** Comments on the line at this index of the patch, and says where that stands after a later edit. */
function follow(before: string, after: string, index: number, later: string) {
  const { first, changed } = locate(anchorAt(wholePatch(before, after), [index]), wholePatch(after, later));
  return [first, changed];
}

test('a comment follows its line past any edits of other lines, and knows when its own has changed', () => {
  const edit = fc.record({ at: fc.nat(29), insert: fc.nat(3), remove: fc.boolean() });
  fc.assert(
    fc.property(fc.nat(29), fc.array(edit, { maxLength: 6 }), fc.boolean(), (own, edits, rewrites) => {
      const lines = numbered(30).split('\n').slice(0, -1);
      const later = lines.flatMap((line, at) => {
        const { insert = 0, remove = false } = edits.find((each) => each.at === at) ?? {};
        if (at === own) return rewrites ? 'rewritten' : line;
        return [...Array(insert).fill('more'), ...(remove ? [] : [line])];
      });
      const [first, changed] = follow(text(...lines), text(...lines), own, text(...later));
      expect(changed).toBe(rewrites);
      if (!rewrites) expect(first).toBe(later.indexOf(lines[own]) + 1);
    }),
    { seed: 21, numRuns: 150 },
  );
});

test('an equal line elsewhere is not taken for the one that changed', () => {
  const two = (first: string, second: string) => text('f() {', first, '}', '', 'g() {', second, '}');
  const same = two('return null', 'return null');
  expect(follow(same, same, 5, two('return null', 'return 1'))).toEqual([6, true]);
  expect(follow(same, same, 5, `// top\n${two('return 1', 'return null')}`)).toEqual([7, false]);
  expect(follow(same, same, 5, same.replaceAll('\n', '\r\n'))).toEqual([6, false]);
});

test('a comment on a removed line stands under it, and has changed once the line is back', () => {
  const [before, after] = [text('a', 'guard', 'b'), text('a', 'b')];
  const anchor = anchorAt(wholePatch(before, after), [1]);
  expect(locate(anchor, wholePatch(before, after))).toMatchObject({ at: 1, changed: false });
  expect(locate(anchor, wholePatch(after, before))).toMatchObject({ first: 2, changed: true });
});

test('a selection over hidden lines is about those too', () => {
  const lines = wholePatch(numbered(9), numbered(9));
  expect(locate(anchorAt(lines, [1, 7]), wholePatch('', `top\n${numbered(9)}`))).toMatchObject({
    first: 3,
    last: 9,
    changed: false,
  });
});

test('no secret on or near the lines is stored or sent, and no code ends its fence', () => {
  const key = ['-----BEGIN RSA PRIVATE KEY-----', 'plainbodyofthekey', '-----END RSA PRIVATE KEY-----'];
  const lines = wholePatch('', text(...key, 'DB_PASSWORD=hunter2hunter2', '```', 'end'));
  const anchor = anchorAt(lines, [3, 4]);
  const prompt = promptFor([{ comment: { id: '1', path: '.env', text: 'Out', anchor, version: '' } }]);
  expect(JSON.stringify(anchor) + prompt).not.toMatch(/hunter2|plainbody/);
  expect(prompt).toContain('1. .env:4-5\n````diff\n+DB_PASSWORD=[redacted]\n+```\n````\nOut');
  expect(locate(anchor, lines)).toMatchObject({ first: 4, changed: false });
});
