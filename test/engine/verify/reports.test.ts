import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseFileList } from '../../../src/engine/languages/reports/diagnostics.ts';
import { parseTap } from '../../../src/engine/languages/reports/tap.ts';
import { quoteFailure } from '../../../src/engine/languages/reports/unread.ts';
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
  ['xo', '\n  a.js:3:1\n  ⚠  1:1  Meh  semi\n  ✖  3:1  No x  no-undef\n\n  1 error', 'a.js|3|no-undef|No x'],
  ['stylelint', 'a.css\n  4:3  ✖  No unit  zero-unit', 'a.css|4|zero-unit|No unit'],
  ['a file without an extension', '  Gemfile:2:1: C: Space', 'Gemfile|2||C: Space'],
  ['MSBuild', 'A.cs(4,9): error CS0103: No x [A.csproj]', 'A.cs|4|CS0103|No x'],
  [
    'Maven',
    '[ERROR] COMPILATION ERROR :\n[ERROR] /p/A.java:[4,9] no x\n[INFO] BUILD FAILURE\n[ERROR] /p/A.java:[4,9] no x',
    '/p/A.java|4||no x',
  ],
  [
    'Surefire',
    '[ERROR] a.ATest.adds -- Time elapsed: 0.1 s <<< FAILURE!\nError: no\n\tat a.ATest.adds(ATest.java:7)\n[ERROR] Tests run: 2, Failures: 1, Errors: 0, Skipped: 0',
    'src/test/java/a/ATest.java|7|ATest > adds|Error: no',
  ],
  [
    'Gradle',
    'ATest > adds() FAILED\n    Error at ATest.java:7\n\nBUILD FAILED in 1s',
    '||ATest > adds()|Error at ATest.java:7',
  ],
  [
    'Minitest',
    '  1) Failure:\nA#test_b [test/a_test.rb:4]:\nExpected: 1\n\n2 runs, 2 assertions, 1 failures',
    'test/a_test.rb|4|A > test_b|Expected: 1',
  ],
  [
    'PHPUnit',
    'There was 1 failure:\n\n1) A::testB\nno\n\n/p/A.php:9\n\nFAILURES!\nTests: 2, Assertions: 2, Failures: 1.',
    '/p/A.php|9|A > testB|no',
  ],
  [
    'dotnet test',
    '  Failed A.B [1 ms]\n  Error Message:\n   no\n  Stack Trace:\n     at A.B() in /p/A.cs:line 8\n\nFailed!  - Failed:     1, Passed:     2',
    '/p/A.cs|8|A.B|no',
  ],
  [
    'TRX',
    '<TestRun><Results><UnitTestResult testName="B" outcome="Failed"><Output><Message>no</Message></Output></UnitTestResult></Results></TestRun>',
    '||B|no',
  ],
  [
    'CTest',
    '1/1 Test #1: sums ....Subprocess aborted***Exception:    0.00 sec\nassert no\n\n0% tests passed, 1 tests failed out of 1',
    '||sums|assert no',
  ],
  [
    'Bun',
    'a.test.ts:\n1 | x\nerror: no\n    at a.test.ts:5:1\n(fail) g > t [1.00ms]\n 0 pass\n 1 fail',
    'a.test.ts|5|g > t|error: no',
  ],
  [
    'AVA',
    "TAP version 13\nnot ok 1 - t\n  ---\n    name: AssertionError\n    at: 'file:///p/t.js:4:2'\n  ...\n1..1",
    'file:///p/t.js|4|t|AssertionError',
  ],
  [
    "AVA's own report",
    `  Uncaught exception in b.js\n\n  Error: gone\n\n  ✘ b.js exited with a non-zero exit code: 1\n  ✔ a › good
  ✘ [fail]: a › sums\n  ✘ [fail]: a › throws Error thrown in test\n  ─\n
  a › sums\n\n  a.js:4\n\n   4: t.is(a, 1);\n\n  Difference (- actual, + expected):\n\n  - 2\n  + 1\n\n  › file://a.js:4:4\n\n\n
  a › throws\n\n  Error thrown in test:\n\n  TypeError {\n  }\n\n  TypeError: no\n      at f (file:///p/f.js:1:3)
      at file:///p/a.js:5:2\n      at Test.run (file:///p/node_modules/ava/lib/test.js:5:3)\n\n  ─\n\n  2 tests failed`,
    'b.js|||Error: gone',
    'a.js|4|sums|Difference (- actual, + expected):',
    'file:///p/a.js|5|throws|TypeError: no',
  ],
  [
    "Gradle's full form",
    'CartTest > total FAILED\n    AssertionError: expected:<3>\n        at shop.CartTest.total(CartTest.java:4)\n\nBUILD FAILED',
    'src/test/java/shop/CartTest.java|4|CartTest > total|AssertionError: expected:<3>',
  ],
  [
    'a panic in the standard library',
    `test t ... FAILED\n---- t stdout ----\nthread 't' panicked at /rustc/1/time.rs:2:1:\noverflow\nstack backtrace:
   0: panic\n             at /rustc/1/time.rs:2:1\n   1: parse\n             at ./src/a.rs:7:3\ntest result: FAILED. 0 passed; 1 failed`,
    'src/a.rs|7|t|overflow',
  ],
  [
    "a symbol that Maven's compiler lacks",
    '[ERROR] /p/A.java:[3,9] cannot find symbol\n  symbol:   method f()\n[INFO] BUILD FAILURE\n[ERROR] /p/A.java:[3,9] cannot find symbol\n[ERROR]   symbol:   method f()',
    '/p/A.java|3||cannot find symbol: method f()',
  ],
  [
    'the linker',
    "ld: t.c:(.text+0x1): undefined reference to `f'\nld: t.c:(.text+0x9): undefined reference to `f'\nmake: *** [t] Error 1",
    "|||undefined reference to `f'",
  ],
  [
    'subtests',
    '<testsuite><testcase name="t"><failure>a</failure><failure>b</failure></testcase></testsuite>',
    '||t|a',
    '||t|b',
  ],
  [
    'a compiler beside tests',
    'a.ts(3,1): error TS2304: No x.\nTAP version 13\nnot ok 1 - t\n1..1',
    '||t|failed',
    'a.ts|3|TS2304|No x.',
  ],
  ['go text', '--- FAIL: TestA (0.00s)\n    a_test.go:5: no\nFAIL', 'a_test.go|5|TestA|no'],
];

test.each(FORMATS)('reads %s, with either line ending', async (_name, output, ...expected) => {
  for (const stdout of [output, output.replaceAll('\n', '\r\n')]) {
    const { findings } = await parseOutput({ stdout });
    expect(findings.map(({ file, line, code, message }) => [file, line, code, message].join('|'))).toEqual(expected);
  }
});

test('keeps what looks like a failure and was not read, and not the summaries', async () => {
  const { unread } = await parseOutput({
    stdout: 'a.c:1:1: error: old\nerror: cannot open b.c\nFound 2 errors.\nmake: *** Error 1',
  });
  expect(unread).toBe('error: cannot open b.c');
});

test('quotes unknown output around its failure', () => {
  const noise = Array.from({ length: 200 }, (_, at) => `step ${at}`);
  const quoted = quoteFailure([...noise, 'FAILED: sums differ', ...noise].join('\n')).split('\n');
  expect([quoted[3], quoted.length]).toEqual(['FAILED: sums differ', 14]);
});

test.each([
  ['TAP version 13\nok 1 - a\n1..1', { ran: 1, passes: 1, finished: true }],
  ['TAP version 13\nok 1 - a', { passes: 1, finished: false }],
  ['Ran 3 tests in 0.1s\n\nOK (skipped=3)', { ran: 0, passes: 0 }],
  ['!!! stopping after 1 failures !!!\n1 failed, 2 passed in 0.1s', { ran: 3, passes: 2, finished: false }],
])('says how far %j got', async (stdout, counts) => {
  expect(await parseOutput({ stdout })).toMatchObject(counts);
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

test.each([
  ['> Task :test NO-SOURCE', 0],
  ['> Task :test\nA > b SKIPPED', 0],
  ['> Task :test\nA > b SKIPPED\nA > c PASSED', 1],
  ['> Task :a:test UP-TO-DATE\n> Task :b:test NO-SOURCE', undefined],
])('of Gradle, %j ran %s tests', async (printed, ran) => {
  expect((await parseOutput({ stdout: `${printed}\nBUILD SUCCESSFUL` })).ran).toBe(ran);
});

test('a failure keeps what a person would paste of it', async () => {
  const first = async (stdout) => (await parseOutput({ stdout })).findings[0];
  expect((await first('a.go:3:1: too many arguments\n\thave (int)\n\twant ()')).detail).toBe('\thave (int)\n\twant ()');
  const panic = 'panic: range\ntesting.tRunner({0x1})\n\t/go/t.go:1 +0x1\nx/env.name({0x2})\n\t/p/env.go:7 +0x2';
  expect(await first(`--- FAIL: TestA (0.00s)\n${panic}`)).toMatchObject({ file: '/p/env.go', line: 7 });
  const body = 'test_a.py:6: in m\nsrc/b.py:3: in m\nE   ModuleNotFoundError: no x';
  const report = `<testsuite><testcase name="a"><error message="collection failure">${body}</error></testcase></testsuite>`;
  expect((await first(report)).detail).toBe('  File "src/b.py", line 3');
  const failed = (text) =>
    first(`<testsuite><testcase name="a" file="a.py"><failure>${text}</failure></testcase></testsuite>`);
  const doctest =
    '007 Some prose.\n008     >>> odd(1)\n009     True\n010     >>> odd(2)\nExpected:\n    False\nGot:\n    True';
  expect(await failed(`${doctest}\n\n/p/a.py:10: DocTestFailure`)).toMatchObject({
    line: 10,
    message: '>>> odd(2)',
    detail: expect.stringMatching(/^Expected:\n +False\nGot:\n +True/),
  });
  const helper =
    "want = 'a'\ngot = 'b'\n\n    def same(want, got):\n>       assert want == got\nE       AssertionError";
  expect(
    (await failed(`>       same('a', f())\n\na.py:4: \n_ _ _ _ \n\n${helper}\n\nh.py:2: AssertionError`)).detail,
  ).toBe(`  File "h.py", line 2\nassert want == got\nwant = 'a'\ngot = 'b'`);
  const located = { ancestorTitles: [], title: 'a', status: 'failed', failureMessages: ['no'], location: { line: 5 } };
  const vitest = { testResults: [{ name: 'a.test.ts', status: 'failed', assertionResults: [located] }] };
  expect((await first(json(vitest))).line).toBe(5);
  expect(await first('a.c:1:1: warning: old [-Wall]\nFAIL: sums')).toBeUndefined();
  expect(quoteFailure(' a.js | 1 | 2 | 3 | 4 | 5\nSyntaxError: no\n    at f (node:internal/a:1:1)')).toBe(
    'SyntaxError: no',
  );
});

test('the time that tap prints is no part of a name', () => {
  const { findings, passed } = parseTap([
    'TAP version 13',
    'ok 1 - a # time=3ms',
    'not ok 2 - b # time=12.5ms {',
    '1..2',
  ]);
  expect([findings.map(({ code }) => code), passed]).toEqual([['b'], [{ code: 'a' }]]);
});
