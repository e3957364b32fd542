import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseFileList } from '../../../src/engine/languages/reports/diagnostics.ts';
import { without } from '../../../src/engine/verify/compare.ts';
import { parseOutput } from '../../../src/engine/verify/read-output.ts';

const json = JSON.stringify;
const place = { physicalLocation: { artifactLocation: { uri: 'a.c' }, region: { startLine: 4 } } };

/** Each is a format, some output in it, and its findings as `file|line|code|message`. */
const FORMATS: [string, string, ...string[]][] = [
  ['tsc', 'app/(shop)/my page.tsx(3,1): error TS2304: No x.\n  More.', 'app/(shop)/my page.tsx|3|TS2304|No x.'],
  ['pretty tsc', 'a.ts:3:1 - error TS2304: No x.\n\n3 x\n  ~\nFound 1 error in a.ts:3', 'a.ts|3|TS2304|No x.'],
  ['stylish', '\n/p/a.js\n  1:7  error    No x  no-undef\n  2:1  warning  Meh  semi\n', '/p/a.js|1|no-undef|No x'],
  ['mypy', 'a.py:2: error: Bad type  [assignment]\na.py:2: note: See the docs', 'a.py|2|assignment|Bad type'],
  ['ty', 'a.py:2:5: error[invalid-assignment] Bad type', 'a.py|2|invalid-assignment|Bad type'],
  ['ruff', 'F401 [*] `os` is unused\n --> a.py:1:8\n  |', 'a.py|1|F401|`os` is unused'],
  ['warnings beside an error', 'a.c:1:1: warning: old\na.c:2:1: error: new', 'a.c|2||error: new'],
  ['rustc', 'error[E0308]: mismatched types\n --> src/a.rs:2:5', 'src/a.rs|2|E0308|mismatched types'],
  [
    'grep',
    'a.py:1:print(1)\nb.py:2:    print(2)\nc.go:3:\tprint(3)',
    'a.py|1||print(1)',
    'b.py|2||   print(2)',
    'c.go|3||print(3)',
  ],
  ['a compiler', '# pkg\n./a.go:7:2: undefined: x\nexit status 1', './a.go|7||undefined: x'],
  [
    'SARIF',
    json({ runs: [{ results: [{ ruleId: 'R1', message: { text: 'Leak' }, locations: [place] }] }] }),
    'a.c|4|R1|Leak',
  ],
  [
    'pyright',
    json({ generalDiagnostics: [{ file: 'a.py', severity: 'error', message: 'Bad', range: { start: { line: 0 } } }] }),
    'a.py|1||Bad',
  ],
  [
    'mocha, after what a test printed',
    `{ a: 1 }\n${json({ stats: { passes: 0, failures: 1 }, failures: [{ title: 'b', fullTitle: 'a b', err: { message: 'no' } }] })}`,
    '||a > b|no',
  ],
  [
    'jest, with a file that did not load',
    json({ testResults: [{ name: 'a.test.js', status: 'failed', message: 'No module', assertionResults: [] }] }),
    'a.test.js|||No module',
  ],
  [
    'JUnit',
    '<testsuite name="a.test.js"><testcase classname="c" name="007"><failure>1 &lt; 2\n at a.test.js:9:1</failure></testcase><testcase name="s"><skipped/></testcase></testsuite>',
    'a.test.js|9|c > 007|1 < 2',
  ],
  ['TAP', 'TAP version 13\nok 1 - a\nnot ok 2 - b \\# 1\nnot ok 3 - c # TODO later\n1..3', '||b # 1|failed'],
  ['vitest text', ' FAIL  a.test.ts > g > t\nError: no\n ❯ a.test.ts:5:1\n⎯⎯⎯[1/1]⎯', 'a.test.ts|5|g > t|Error: no'],
  [
    'jest text',
    'FAIL a.test.js\n  ● g › t\n\n    no\n\n      at x (a.test.js:5:1)\n\nTests: 1',
    'a.test.js|5|g > t|no',
  ],
  ['mocha text', '  1) t\n\n  1 failing\n\n  1) g\n       t:\n     Error: no\n', '||g > t|Error: no'],
  ['pytest text', 'a.py:3: AssertionError\nFAILED a.py::C::test_x[1 2] - no', 'a.py||C > test_x[1 2]|no'],
  ['unittest', `FAIL: test_x (m.C.test_x)\n${'-'.repeat(70)}\nTraceback:\n  File\nError: no`, '||test_x|Error: no'],
  ['node:test text', 'test at a.test.js:3:1\n✖ t (1.5ms)\n  Error: no', 'a.test.js|3|t|Error: no'],
  ['go text', '--- FAIL: TestA (0.00s)\n    a_test.go:5: no\nFAIL', 'a_test.go|5|TestA|no'],
];

test.each(FORMATS)('reads %s, with either line ending', async (_name, output, ...expected) => {
  for (const stdout of [output, output.replaceAll('\n', '\r\n')]) {
    const { findings } = await parseOutput({ stdout });
    expect(findings.map(({ file, line, code, message }) => [file, line, code, message].join('|'))).toEqual(expected);
  }
});

test('reads the lists of formatters', () => {
  const lines = ['Checking formatting...', 'src/my file.ts', 'Would reformat: a.py', '1 file would be reformatted'];
  expect(parseFileList(lines).map(({ file }) => file)).toEqual(['src/my file.ts', 'a.py']);
});

test('any splice of outputs is read without a fault', async () => {
  const piece = fc
    .tuple(fc.constantFrom(...FORMATS.map(([, output]) => output)), fc.nat(200), fc.nat(200))
    .map(([output, from, length]) => output.slice(from % 2 ? from : 0, from + length));
  const property = fc.asyncProperty(fc.array(fc.oneof(piece, fc.string())), async (pieces) => {
    for (const { message } of (await parseOutput({ stdout: pieces.join('\n') })).findings) expect(message).not.toBe('');
  });
  await fc.assert(property, { seed: 5, numRuns: 400 });
});

test('wherever lines move, exactly the added failures are new', () => {
  const failure = fc.record({
    check: fc.constant('lint'),
    kind: fc.constant('lint' as const),
    file: fc.constantFrom('a', 'b'),
    message: fc.constantFrom('x', 'y', 'see line 1', 'see line 2'),
    anchor: fc.constantFrom('p', 'q'),
    line: fc.nat(),
  });
  const property = fc.property(fc.array(failure), fc.array(failure), (old, added) => {
    const now = [...added, ...old.map((each) => ({ ...each, line: each.line + 7 }))];
    expect(without(now, old)).toHaveLength(added.length);
    expect(without(old, now)).toEqual([]);
  });
  fc.assert(property, { seed: 5 });
});
