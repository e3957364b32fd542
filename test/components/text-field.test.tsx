import { useState } from 'react';
import { expect, test } from 'vitest';
import { TextField } from '../../src/components/text-field.tsx';
import { mountView } from '../rig/ink.tsx';

function mountField(initial = '') {
  const field = { value: initial, submitted: [] as string[] };
  function Owner() {
    const [value, setValue] = useState(initial);
    field.value = value;
    return <TextField prompt="/" value={value} onChange={setValue} onSubmit={(line) => field.submitted.push(line)} />;
  }
  return { field, ...mountView(<Owner />, 40) };
}

test.each([
  ['lessons file src/a.ts', 'ctrl+w', 'lessons file |'],
  ['lessons file src/a.ts', 'alt+backspace alt+b alt+b', 'lessons file |src/a.'],
  ['one two', 'ctrl+a alt+d ctrl+e ctrl+y', ' twoone|'],
  ['one two', 'alt+b ctrl+k ctrl+b ctrl+d', 'one|'],
  ['one two', 'left left ctrl+u right', 'w|o'],
  ['a👨‍👩‍👧b', 'left backspace', 'a|b'],
  ['', 'backspace left delete ctrl+w', '|'],
])('"%s" after %s is "%s"', (text, keys, result) => {
  const { field, press } = mountField(text);
  press(...keys.split(' '), '|');
  expect(field.value).toBe(result);
});

test('Enter submits the whole line, wherever the caret is', () => {
  const { field, press, rows } = mountField();
  press('u', 'd', 'o', 'left', 'left', 'n', 'enter');
  expect([field.submitted, rows()]).toEqual([['undo'], ['/ undo']]);
});

test('a paste becomes one line of plain text, of a bounded length', () => {
  const { field, root } = mountField();
  root.press({ name: 'paste', raw: '', text: 'a\r\nb\x1b[2Jc' });
  expect(field.value).toBe('a bc');
  root.press({ name: 'paste', raw: '', text: 'x'.repeat(1_000_000) });
  expect(field.value).toHaveLength(8000);
});
