import { stripVTControlCharacters } from 'node:util';
import fc from 'fast-check';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { Reader } from '../../../src/app/features/review/reader.ts';
import { loadThemes } from '../../../src/app/panel/themes.ts';
import { ChangedWords } from '../../../src/engine/review/words.ts';
import { defer } from '../../rig/cleanup.ts';
import { createReviewed, numbered, wholePatch } from '../../rig/review.ts';

const [{ colors }] = loadThemes('no-home', 'themes').themes;

async function read(before: Record<string, string>, after: Record<string, string>) {
  const { sandbox, open } = createReviewed(before);
  sandbox.write(after);
  const reader = new Reader(await open());
  defer(() => reader.dispose());
  return reader;
}

test('at any size and after any moves, each line fills the width, the cursor is in sight, and no code acts', async () => {
  const odd = `\t漢字😀${'é '.repeat(70)}\n\x1b]0;title\x07\x9b2J\u202e\u200b\ufdd0\n${'x'.repeat(9000)}\n`;
  const reader = await read(
    { 'a.ts': numbered(80), 'b.md': odd },
    {
      'a.ts': numbered(80).replace('line 9\n', odd).replace('line 70\n', ''),
      'b.md': odd.toUpperCase(),
      [`${'深'.repeat(40)}\x1b`]: odd,
    },
  );
  const { review } = reader;
  review.saveComments([{ ...review.draft(review.files[0], [9]), text: odd.slice(0, 900) }]);
  const size = fc.tuple(fc.integer({ min: 20, max: 220 }), fc.integer({ min: 4, max: 50 }), fc.boolean());
  const move = fc.tuple(fc.constantFrom('move', 'scroll'), fc.integer({ min: -12, max: 16 }));
  fc.assert(
    fc.property(size, fc.array(move, { maxLength: 3 }), ([cols, rows, sideBySide], moves) => {
      reader.fit(cols, rows, colors, sideBySide);
      for (const [how, far] of moves) reader[how](far);
      const lines = reader.lines().map((line) => line.replace(/\x1b\[[\d;]+m/g, ''));
      expect(new Set(lines.map((line) => stringWidth(line)))).toEqual(new Set([cols]));
      expect(lines.length).toBeLessThanOrEqual(rows);
      expect(lines.some((line) => line.startsWith('█'))).toBe(true);
      expect(lines.join('')).not.toMatch(/[\x00-\x1f\x7f-\x9f\u202e\u200b\ufdd0]/);
    }),
    { seed: 21, numRuns: 40 },
  );
});

test('paging skips no line, and a change that only an invisible thing makes can be seen', async () => {
  const reader = await read(
    { b: 'one\ntwo\nend\n' },
    { a: numbered(90).replaceAll('0\n', `0${' wraps'.repeat(30)}\n`), b: 'one\r\ntwo\nend' },
  );
  reader.fit(60, 12, colors, false);
  let shown = '';
  for (let page = 0; page < 20; page++, reader.scroll(10)) shown += stripVTControlCharacters(reader.lines().join('\n'));
  for (let line = 1; line <= 90; line++) expect(shown).toContain(`${line} + line ${line} `);
  expect(shown).toMatch(/\+ one␍[\s\S]*\+ end +∅ no final newline/);
});

test('code is coloured as the file that it is in, however far from its start', async () => {
  const python = `${'x = 1\n\n'.repeat(58)}"""\n${'words\n\nif old\n'.repeat(9)}"""\nif new: pass\n`;
  const { review } = await read({}, { 'a.py': python });
  const { syntax, patch } = review.files[0].content;
  expect([patch.lines.at(-3), patch.lines.at(-1)].map((line) => syntax.of(line)[0].kind)).toEqual([
    'string',
    'keyword',
  ]);
});

test('the words that changed are marked, unless the line was rewritten', () => {
  const marked = (before: string, after: string) => {
    const lines = wholePatch(before, after);
    const words = new ChangedWords(lines);
    return lines.flatMap(({ text }, at) => words.at(at).map(([start, end]) => text.slice(start, end)));
  };
  expect(marked('return price * 0.9;\n', 'return round(price * 0.9);\n')).toEqual(['round(', ')']);
  expect(marked('call(a, b)\n', 'call(\n  a,\n  c\n)\n').map((word) => word.trim())).toContain('b');
  expect(marked('if a:\n', '  if a:\n')).toEqual(['  ']);
  expect(marked('something else entirely\n', 'const total = 1\n')).toEqual([]);
});
