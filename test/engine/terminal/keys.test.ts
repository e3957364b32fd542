import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KeyReader } from '../../../src/engine/terminal/key-reader.ts';
import { asCommand, canonicalName, parseKeys } from '../../../src/engine/terminal/keys.ts';

const SPELLINGS = {
  'ctrl+t': ['\x14', '\x1b[116;5u', '\x1b[116;69:2u', '\x1b[27;5;116~', '\x1b[1077::116;5u'],
  'ctrl+\\': ['\x1c', '\x1b[92;5u', '\x1b[27;5;92~'],
  'ctrl+shift+o': ['\x1b[111;6u', '\x1b[111:79;6:1u', '\x1b[27;6;79~', '\x1b[79;6u'],
  f1: ['\x1bOP', '\x1b[P', '\x1b[11~', '\x1b[1;1:1P', '\x1b[[A'],
  f12: ['\x1b[24~'],
  'alt+b': ['\x1bb', '\x1b[98;3u'],
  'alt+backspace': ['\x1b\x7f', '\x1b[127;3u'],
  'ctrl+left': ['\x1b[1;5D'],
  'shift+enter': ['\x1b[13;2u', '\x1b[27;2;13~'],
  'shift+tab': ['\x1b[Z', '\x1b[9;2u'],
  enter: ['\r', '\x1b[13u', '\x1bOM', '\x1b[57414u'],
  escape: ['\x1b[27u', '\x1b[27;1:1u'],
  delete: ['\x1b[3~'],
  up: ['\x1b[A', '\x1bOA'],
  G: ['G', '\x1b[103;2u'],
  '?': ['?', '\x1b[47:63;2u', '\x1b[47;2;63u', '\x1b[27;2;63~'],
  '😀': ['😀'],
  space: [' ', '\x1b[32u'],
  wheelup: ['\x1b[<64;3;4M', '\x1b[M`!!'],
  modifier: ['\x1b[57442;5u'],
  report: ['\x1b[?1;2c', '\x1b]11;rgb:0/0/0\x1b\\', '\x1b]10;rgb:0/0/0\x07', '\x1b[?7u', '\x1b[6;20;10t'],
  paste: ['\x1b[200~\x14\x1b[Aü\x1b[201~'],
};

test.each(Object.entries(SPELLINGS))('%s has one name in every encoding', (name, spellings) => {
  const { keys } = parseKeys(Buffer.from(spellings.join('')).toString('latin1'));
  expect(keys.map((key) => key.name)).toEqual(spellings.map(() => name));
});

function readAll(bytes: Buffer, length: number) {
  const keys = [];
  const reader = new KeyReader((read) => keys.push(...read));
  for (let at = 0; at < bytes.length; at += length) reader.read(bytes.subarray(at, at + length));
  reader.dispose();
  return keys;
}

test('keys come out the same wherever the reads are split', () => {
  const typed = fc.array(fc.constantFrom(...Object.values(SPELLINGS).flat()), { minLength: 1 });
  const property = fc.property(typed, fc.integer({ min: 1, max: 9 }), (spellings, length) => {
    const keys = readAll(Buffer.from(spellings.join('')), length);
    expect(keys.map(({ raw }) => Buffer.from(raw, 'latin1').toString())).toEqual(spellings);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('no byte is lost or changed, whatever arrives', () => {
  const unit = fc.constantFrom(...'\x1b\x1b[[]O;:1u~M<\\\x07\xe2\x80\xf0\xff');
  const property = fc.property(fc.string({ unit, maxLength: 30 }), (input) => {
    expect(
      parseKeys(input, true)
        .keys.map(({ raw }) => raw)
        .join(''),
    ).toBe(input);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test.each([
  ['\x1b', 'escape'],
  ['\x1b[', 'alt+['],
])('a lone %j is a key once nothing follows', async (raw, name) => {
  const keys = await new Promise((resolve) => new KeyReader(resolve).read(Buffer.from(raw)));
  expect(keys).toMatchObject([{ raw, name }]);
});

test('settings may spell a key in any order and case', () => {
  expect(['Shift+Ctrl+O', 'Esc', 'F1', 'G', 'ctrl++'].map(canonicalName)).toEqual([
    'ctrl+shift+o',
    'escape',
    'f1',
    'G',
    'ctrl++',
  ]);
});

test.each([
  ['\x1b[1079::112u', 'з', 'p'],
  ['\x1b[1074:1042:100;2;1042u', 'В', 'D'],
  ['\x1b[1093::91u', 'х', '['],
  ['\x1b[233:50:50u', 'é', '2'],
  // Dvorak has its own Latin letters, which count as they are printed.
  ['\x1b[112::114u', 'p', 'p'],
])('%j types %s, and as a command is %s', (raw, text, command) => {
  const [key] = parseKeys(raw).keys;
  expect([key.text, asCommand(key).name]).toEqual([text, command]);
});
