import { expect, test } from 'vitest';
import { complete } from '../../../src/app/features/command-line/completion.ts';
import { splitWords } from '../../../src/app/panel/run-command.ts';

test('quotes group words, and an apostrophe is only an apostrophe', () => {
  expect(splitWords(`check 'rm -rf /' "say \\"hi\\"" don't won't ""`)).toEqual([
    'check',
    'rm -rf /',
    'say "hi"',
    "don't",
    "won't",
    '',
  ]);
});

test('completion offers names, then listed words and flags', () => {
  const commands = [
    { name: 'verify', summary: '', args: '[run|last]', options: { '-q, --quick': '' } },
    { name: 'tone', aliases: ['theme'], summary: '' },
  ];
  const lines = (typed: string) =>
    complete(typed, commands, (name) => (name === 'tone' ? [['reckoner-scope', '']] : undefined)).map(
      ({ line }) => line,
    );
  expect(lines('th')).toEqual(['theme ']);
  expect(lines('verify ')).toEqual(['verify run ', 'verify last ', 'verify --quick ']);
  expect(lines('theme sc')).toEqual(['theme reckoner-scope ']);
  expect(lines('nothing x')).toEqual([]);
});
