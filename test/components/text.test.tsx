import fc from 'fast-check';
import { useState } from 'react';
import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { useKeys } from '../../src/components/keys.ts';
import { ListItem, Paragraphs, Prose, Styled } from '../../src/components/text.tsx';
import { mountView } from '../rig/ink.tsx';

const pieces = fc.constantFrom(
  'a',
  'word',
  ' ',
  '  ',
  '漢字',
  '😀',
  '👨‍👩‍👧',
  'é',
  'e\u0301',
  '\t',
  '\x1b[31m',
  '\x9b',
  '\u202e',
  '⣿',
  '\n',
);
const texts = fc.array(pieces, { maxLength: 60 }).map((parts) => parts.join(''));

test('any text stays within its width, and brings no control character', () => {
  fc.assert(
    fc.property(texts, fc.integer({ min: 20, max: 60 }), (text, cols) => {
      const { root, rows } = mountView(<Paragraphs text={text} />, cols);
      expect(root.text).not.toContain('\x1b[31m');
      for (const row of rows()) {
        expect(stringWidth(row)).toBeLessThanOrEqual(cols);
        expect(row).not.toMatch(/[\x00-\x1f\x7f-\x9f\u202e]/);
      }
    }),
    { seed: 4, numRuns: 150 },
  );
});

test('text wraps between words, and a list item under its own indentation', () => {
  expect(
    mountView(<Paragraphs text={'one two three four\n- five six seven'} />, 10)
      .rows()
      .map((row) => row.trimEnd()),
  ).toEqual(['one two', 'three four', '- five six', '  seven']);
});

test('each line of wrapped prose has its colour', () => {
  const { root } = mountView(<Prose tone="muted">one two three four</Prose>, 10);
  const colours = root.text.split('\n').map((line) => /^\x1b\[38;2;[\d;]+m/.exec(line)?.[0]);
  expect(colours).toEqual([expect.any(String), colours[0]]);
});

test('a selected row keeps its height when it is drawn again', () => {
  function Row() {
    const [text, setText] = useState('a');
    useKeys({ x: () => setText('b') });
    return (
      <ListItem selected>
        <Styled>{text}</Styled>
      </ListItem>
    );
  }
  const { press, rows } = mountView(<Row />, 10);
  press('x');
  expect(rows().map((row) => row.trimEnd())).toEqual(['▌b']);
});
