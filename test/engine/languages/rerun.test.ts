import { expect, test } from 'vitest';
import { rerunArguments } from '../../../src/engine/languages/rerun.ts';

const by = (kind, directory = '') => ({
  name: 't',
  kind: 'test',
  command: 't',
  directory,
  rerun: { command: 't "$@"', by: kind },
});

test.each([
  [by('files', 'web'), [{ file: 'web/a.test.js' }, { file: 'web/a.test.js' }], ['./a.test.js']],
  [by('files'), [{ file: 'a.test.js' }, { code: 'no file' }], undefined],
  [by('node-ids'), [{ file: 't/test_a.py', code: 'Cart > test_sum[a > b]' }], ['./t/test_a.py::Cart::test_sum']],
  [
    by('dotted-names'),
    [
      { suite: 't.a.Cart', code: 'test_x' },
      { suite: 't.a.Cart.test_y', code: 'test_y' },
    ],
    ['t.a.Cart.test_x', 't.a.Cart.test_y'],
  ],
  [
    by('go-names'),
    [
      { suite: 'm/a', code: 'TestA/x' },
      { suite: 'm/a', code: 'TestB' },
    ],
    ['-run', '^(TestA|TestB)$', 'm/a'],
  ],
  [by('exact-names'), [{ suite: 'cargo', code: 'src/lib.rs - add' }], undefined],
])('names failed tests to their runner: %#', (check, tests, expected) => {
  expect(rerunArguments(check, tests)).toEqual(expected);
});
