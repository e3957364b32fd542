import { describe, expect, test } from 'vitest';
import { verdictOf } from '../../../src/engine/verify/judge.ts';
import { openSession } from '../../rig/checked.ts';
import { createSandbox } from '../../rig/sandbox.ts';

const ran = (kind, result = {}, check = {}) => ({
  result: {
    check: { name: kind, kind, command: kind, ...check },
    status: 'passed',
    failures: [],
    durationMs: 1,
    ...result,
  },
  introduced: [],
  preexisting: [],
  undecided: [],
  flaky: [],
});
const OLD = { status: 'failed', failures: [{ check: 'test', kind: 'test', code: 'old', message: 'no' }] };
const EMPTY = { status: 'empty', ran: 0 };
const JS = { reads: '\\.js$' };

function statusOf(judged, subject = {}) {
  const about = { changed: ['a.js'], declined: [], hasStrayTests: () => false, ...subject };
  return verdictOf('', judged, [], about).status;
}

describe('with nothing new failing', () => {
  test.each([
    ['a suite that passes', 'passed', [ran('test', { ran: 2 })]],
    ['a suite with an old failure and a pass', 'passed', [ran('test', { ...OLD, ran: 2 })]],
    ['a compiler', 'passed', [ran('typecheck')]],
    ['a compiler beside an empty suite', 'passed', [ran('typecheck'), ran('test', EMPTY)]],
    ['a linter where there are no tests', 'passed', [ran('lint')]],
    ['a linter beside an empty suite', 'unchecked', [ran('lint'), ran('test', EMPTY)]],
    ['a formatter', 'unchecked', [ran('format')]],
    ['a suite for other files', 'unchecked', [ran('test', { ran: 2 }, { covers: '\\.py$' })]],
    ['a suite in which no test passed', 'unknown', [ran('typecheck'), ran('test', { ...OLD, ran: 1 })]],
    ['a suite that stopped at a failure', 'unknown', [ran('test', { ...OLD, ran: 5, finished: false })]],
    ['a failing suite that gives no count', 'unknown', [ran('lint'), ran('test', OLD)]],
    ['a chain that fails', 'unknown', [ran('test', { ...OLD, ran: 5 }, { command: 'unit && browser' })]],
    ['a suite after a cd', 'passed', [ran('test', { ...OLD, ran: 5 }, { command: 'cd web && unit' })]],
    ['a suite that is not installed', 'unknown', [ran('typecheck'), ran('test', { status: 'broken', advisory: 'x' })]],
    ['a linter that is not installed', 'passed', [ran('test'), ran('lint', { status: 'broken', advisory: 'x' })]],
  ])('%s gives %s', (_what, status, judged) => expect(statusOf(judged)).toBe(status));

  test('each changed source file needs evidence, and other files do not', () => {
    expect(statusOf([ran('test', {}, JS)], { changed: ['a.js', 'b.py'] })).toBe('unchecked');
    expect(statusOf([ran('test', {}, JS)], { changed: ['a.js', 'README.md'] })).toBe('passed');
  });

  test('a linter is not enough beside tests that are declined, or that no check runs', () => {
    expect(statusOf([ran('lint')], { declined: [ran('test').result.check] })).toBe('unchecked');
    expect(statusOf([ran('lint')], { hasStrayTests: () => true })).toBe('unchecked');
  });
});

test.each(['src/coverage/plan.js', 'src/target/plan.json', 'test-results/plan.js', 'test/samples/plan.log'])(
  'a change to %s is checked',
  async (file) => {
    const sandbox = createSandbox({
      '.reckoner/toolchain.toml': `[x]\ntest = "grep -q good ${file}"\n`,
      [file]: 'good',
    });
    expect((await openSession(sandbox).turn({ [file]: 'bad' })).status).toBe('failed');
  },
);

test('a C file that only another target of the makefile builds is not passed by the tests', async () => {
  const Makefile = 'test: t.c\n\ttest -s $<\nexample: examples/one.c\n\t$(CC) $< -o one\n';
  const { turn } = openSession(createSandbox({ Makefile, 't.c': '1\n', 'examples/one.c': '1\n' }));
  expect((await turn({ 't.c': '2\n' })).status).toBe('passed');
  expect((await turn({ 'examples/one.c': 'garbage(\n' })).status).toBe('unchecked');
});
