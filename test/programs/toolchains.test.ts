import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { findProgram } from '../../src/engine/platform/programs.ts';
import { described, installPackage, openSession, startTask } from '../rig/checked.ts';
import { expose } from '../rig/programs.ts';
import { createSandbox, createTypeScriptSandbox, type Sandbox } from '../rig/sandbox.ts';

/** One turn that breaks something beside an old failure, and then fixes it. Returns the first verdict's failures. */
async function breakAndFix(sandbox: Sandbox, broken: Record<string, string>, status = 'passed') {
  const sound = Object.fromEntries(Object.keys(broken).map((file) => [file, sandbox.read(file)]));
  const { start, round } = openSession(sandbox);
  await start();
  const first = await round(broken);
  expect(first.feedback).not.toMatch(/old/i);
  const second = await round(sound);
  expect(second.verdict).toMatchObject({ status, introduced: [] });
  expect(sandbox.git('status', '--porcelain')).toBe('');
  const old = new Set([first, second].flatMap(({ verdict }) => described(verdict.preexisting)));
  return { fresh: first.introduced, old: [...old] };
}

const containing = (...texts: string[]) => texts.map((text) => expect.stringContaining(text));

test('tsc', async () => {
  const sandbox = createTypeScriptSandbox({ 'src/a.ts': 'export const a = 1;\n' });
  expect(await breakAndFix(sandbox, { 'src/a.ts': 'export const a: string = 1;\n' })).toEqual({
    fresh: containing('src/a.ts:1: TS2322'),
    old: containing('src/old.ts:1: TS2322'),
  });
});

test('vitest', async () => {
  const sandbox = createSandbox({
    '.gitignore': 'node_modules\n',
    'package.json': '{ "type": "module", "scripts": { "test": "vitest" } }',
    'sum.js': 'export const sum = 3;\n',
    'sum.test.js': `import { describe, expect, test } from 'vitest';
import { sum } from './sum.js';
test('old', () => expect(1).toBe(2));
describe('sum', () => test('is three', () => expect(sum).toBe(3)));\n`,
  });
  installPackage(sandbox, 'vitest');
  expect(await breakAndFix(sandbox, { 'sum.js': 'export const sum = 4;\n' })).toEqual({
    fresh: containing('sum.test.js:4: sum > is three: AssertionError: expected 4 to be 3'),
    old: containing('sum.test.js:3: old'),
  });
});

test('ESLint', async () => {
  const sandbox = createSandbox({
    '.gitignore': 'node_modules\n',
    'package.json': '{ "type": "module", "scripts": { "lint": "eslint . --fix" } }',
    'eslint.config.js': "export default [{ rules: { 'no-unused-vars': 'error', 'prefer-const': 'error' } }];\n",
    'a.js': 'const old = 1;\n',
  });
  installPackage(sandbox, 'eslint');
  expect(await breakAndFix(sandbox, { 'a.js': 'let a = 1;\nconst old = a;\n' })).toEqual({
    fresh: containing('a.js:1: prefer-const'),
    old: containing('a.js:2: no-unused-vars', 'a.js:1: no-unused-vars'),
  });
});

test.each<[string, Record<string, string>]>([
  ['as detected', {}],
  ['from toolchain.toml', { '.reckoner/toolchain.toml': '[typescript]\nlint = "biome check --fix ."\n' }],
])('Biome, %s', async (_how, files) => {
  const sandbox = createSandbox({
    ...files,
    '.gitignore': 'node_modules\n',
    'package.json': '{}\n',
    'biome.json': '{}\n',
    'old.js': 'debugger;\n',
    'a.js': 'export const a = 1;\n',
  });
  mkdirSync(join(sandbox.root, 'node_modules/@biomejs'), { recursive: true });
  installPackage(sandbox, '@biomejs/biome', 'biome');
  expect(await breakAndFix(sandbox, { 'a.js': 'export const a   = 1;\n' })).toEqual({
    fresh: containing('a.js: format: is not formatted'),
    old: containing('old.js:1: lint/suspicious/noDebugger'),
  });
});

test('ruff', async () => {
  const sandbox = createSandbox({
    'pyproject.toml': '[tool.ruff]\nfix = true\n',
    Makefile: 'lint:\n\truff check .\n\truff format --check .\n',
    'old.py': 'import os\n',
    'a.py': 'a = 1\n',
  });
  expose(sandbox, 'ruff');
  expect(await breakAndFix(sandbox, { 'a.py': 'a   = missing\n' })).toEqual({
    fresh: containing('a.py:1: F821', 'a.py: is not formatted'),
    old: containing('old.py:1: F401'),
  });
});

test('pytest, with the project installed as editable', async () => {
  const sandbox = createSandbox({
    'pyproject.toml': '[tool.pytest.ini_options]\ntestpaths = ["tests"]\naddopts = "-x"\n',
    'src/cart.py': 'TOTAL = 3\n',
    'tests/test_cart.py':
      'import cart\n\ndef test_old():\n    assert 1 == 2\n\ndef test_total():\n    assert cart.TOTAL == 3\n',
  });
  expose(sandbox, 'pytest');
  sandbox.env.PYTHONPATH = join(sandbox.root, 'src');
  expect(await breakAndFix(sandbox, { 'src/cart.py': 'TOTAL = 4\n' })).toEqual({
    fresh: containing('tests/test_cart.py:7: test_total: assert 4 == 3'),
    old: containing('tests/test_cart.py:4: test_old'),
  });
});

const crate = (total: string) => `pub fn total() -> u32 {
    ${total}
}

#[test]
fn old() {
    assert_eq!(1, 2);
}

#[test]
fn is_three() {
    assert_eq!(total(), 3);
}
`;

/** rustup's stand-ins look for toolchains under HOME, so the toolchain's own programs go on PATH. */
function exposeRust({ env }: Sandbox) {
  const sysroot = execFileSync('rustc', ['--print', 'sysroot'], { encoding: 'utf8' }).trim();
  env.PATH = [join(sysroot, 'bin'), env.PATH, dirname(findProgram('rustc', process.env))].join(delimiter);
}

test('cargo builds no dependency again for a baseline, and passes no file that it did not compile', async () => {
  const manifest = (name: string) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n`;
  const dependency = createSandbox({ 'Cargo.toml': manifest('tax'), 'src/lib.rs': '' });
  const log = join(dependency.base, 'builds');
  const counter = `fn main() { let old = std::fs::read_to_string("${log}").unwrap_or_default();
    std::fs::write("${log}", old + "built ").unwrap(); }`;
  dependency.write({ 'build.rs': counter });
  dependency.git('add', '.');
  dependency.git('commit', '-m', 'Count builds');
  const sandbox = createSandbox({
    '.gitignore': 'target\n',
    'Cargo.toml': `${manifest('cart')}[dependencies]\ntax = { git = "file://${dependency.root}" }\n`,
    'src/lib.rs': `${crate('3')}#[test]\nfn fine() {}\n`,
  });
  exposeRust(sandbox);
  execFileSync('cargo', ['fetch', '--quiet'], { cwd: sandbox.root, env: sandbox.env });
  const { turn } = openSession(sandbox);
  const sound = sandbox.read('src/lib.rs');
  expect((await turn({ 'src/lib.rs': sound.replace(' 3\n', ' 4\n') })).introduced).toEqual(containing('is_three'));
  expect(dependency.read('../builds')).toBe('built ');
  expect((await turn({ 'src/lib.rs': sound })).status).toBe('passed');
  expect((await turn({ 'benches/a.rs': 'nonsense(' })).verdict.note).toBe('no test or compiler reads benches/a.rs');
});

const SUM = 'int sum(void) { return THREE; }\n';

test.each([
  ['make', { Makefile: 'test: $(wildcard src/*.c)\n\t@$(CC) $^ -o t\n\t@./t\n' }],
  [
    'CMake',
    {
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.20)\nproject(t C)\noption(BUILD_TESTS "" OFF)\nif(BUILD_TESTS)
enable_testing()\nadd_executable(t src/main.c src/sum.c)\nadd_test(sums t)\nadd_test(fine true)\nendif()\n`,
    },
  ],
])('%s passes only the sources and headers that it compiles', async (_name, files) => {
  const sandbox = createSandbox({
    ...files,
    'src/three.h': '#define THREE 3\n',
    'src/sum.c': `#include "three.h"\n${SUM}`,
    'src/main.c': 'int sum(void);\nint main(void) { return sum() != 3; }\n',
  });
  const { turn } = openSession(sandbox);
  expect((await turn({ 'src/three.h': '#define THREE 4\n' })).status).toBe('failed');
  expect((await turn({ 'src/three.h': '#define THREE (3)\n' })).status).toBe('passed');
  for (const file of ['examples/one.c', 'src/unused.h']) {
    const { verdict } = await turn({ [file]: 'nonsense(\n' });
    expect(verdict).toMatchObject({ status: 'unchecked', note: `no test or compiler reads ${file}` });
  }
  expect(sandbox.exists('t')).toBe(false);
});

test('PHPUnit, with an autoloader that finds the project by its own place', async () => {
  const sandbox = createSandbox({
    '.gitignore': 'vendor\n.phpunit*\n',
    'composer.json': '{}',
    'phpunit.xml': `<phpunit bootstrap="vendor/autoload.php">
<testsuites><testsuite name="all"><directory>tests</directory></testsuite></testsuites></phpunit>`,
    'vendor/autoload.php': "<?php require dirname(__DIR__) . '/cart.php';",
    'cart.php': '<?php const TOTAL = 3;',
    'tests/CartTest.php': `<?php class CartTest extends PHPUnit\\Framework\\TestCase {
  function testOld() { $this->assertSame(1, 2); }
  function testTotal() { $this->assertSame(3, TOTAL); }
}`,
  });
  expect(await breakAndFix(sandbox, { 'cart.php': '<?php const TOTAL = 4;' })).toEqual({
    fresh: containing('tests/CartTest.php:3: CartTest > testTotal: Failed asserting that 4 is identical to 3'),
    old: containing('tests/CartTest.php:2: CartTest > testOld'),
  });
});

test('rake, which reruns only the files that failed', async () => {
  const suite = (name: string, body: string) =>
    `require 'minitest/autorun'\nrequire 'cart'\nclass ${name} < Minitest::Test\n${body}\nend\n`;
  const sandbox = createSandbox({
    'cart.gemspec': '',
    Rakefile: "require 'rake/testtask'\nRake::TestTask.new { |task| task.pattern = 'test/*_test.rb' }\n",
    'lib/cart.rb': 'TOTAL = 3\n',
    'test/cart_test.rb': suite('Cart', 'def test_old() assert false end\ndef test_total() assert_equal 3, TOTAL end'),
  });
  sandbox.write({
    'test/tax_test.rb': suite('Tax', `def test_rate() File.write('${sandbox.base}/runs', '.', mode: 'a') end`),
  });
  sandbox.git('add', '.');
  sandbox.git('commit', '-m', 'Count runs');
  expect(await breakAndFix(sandbox, { 'lib/cart.rb': 'TOTAL = 4\n' })).toEqual({
    fresh: containing('test/cart_test.rb:5: Cart > test_total: Expected: 3'),
    old: containing('test/cart_test.rb:4: Cart > test_old'),
  });
  expect(sandbox.read('../runs')).toBe('..');
});

test('cargo', async () => {
  const sandbox = createSandbox({
    '.gitignore': 'target\nCargo.lock\n',
    'Cargo.toml': '[package]\nname = "cart"\nversion = "0.1.0"\nedition = "2021"\n',
    Makefile: 'test:\n\tcargo fmt --check\n\tcargo test\n',
    'src/lib.rs': crate('3'),
  });
  exposeRust(sandbox);
  expect(await breakAndFix(sandbox, { 'src/lib.rs': crate('4') })).toEqual({
    fresh: containing('src/lib.rs:12: is_three: assertion `left == right` failed'),
    old: containing('src/lib.rs:7: old'),
  });
  const { fresh } = await breakAndFix(sandbox, { 'src/lib.rs': crate('  "3"') });
  expect([...new Set(fresh)]).toEqual(
    containing('src/lib.rs: is not formatted', 'src/lib.rs:2: E0308: mismatched types'),
  );
});

test('go', async () => {
  const sandbox = createSandbox({
    'go.mod': 'module example.test/shop\n\ngo 1.21\n',
    Makefile: 'test:\n\tgo test ./...\n\ttest -z "$$(gofmt -l .)"\n',
    'cart/cart.go': 'package cart\n\nconst Total = 3\n',
    'cart/cart_test.go': `package cart

import "testing"

func TestOld(t *testing.T) { t.Fatal("as ever") }

func TestTotal(t *testing.T) {
	t.Run("is three", func(t *testing.T) {
		if Total != 3 {
			t.Errorf("got %d", Total)
		}
	})
}
`,
  });
  expose(sandbox, 'go', 'gofmt');
  const GOCACHE = execFileSync('go', ['env', 'GOCACHE'], { encoding: 'utf8' }).trim();
  Object.assign(sandbox.env, { GOCACHE, CGO_ENABLED: '0' });
  expect(await breakAndFix(sandbox, { 'cart/cart.go': 'package cart\n\nconst Total = 4\n' })).toEqual({
    fresh: ['cart/cart_test.go:10: TestTotal/is_three: got 4'],
    old: ['cart/cart_test.go:5: TestOld: as ever'],
  });
  const { fresh } = await breakAndFix(sandbox, { 'cart/cart.go': 'package cart\n\nconst  Total = none\n' });
  expect([...new Set(fresh)]).toEqual(['cart/cart.go:3: undefined: none', 'cart/cart.go: is not formatted']);
});

test.each(['jest', 'mocha'])('%s', async (runner) => {
  const sandbox = createSandbox({
    '.gitignore': 'node_modules\n',
    'package.json': JSON.stringify({ scripts: { test: runner } }),
    'sum.js': 'exports.sum = 3;\n',
    'test/sum.test.js': `const { ok } = require('node:assert');
const { sum } = require('../sum.js');
it('old', () => ok(console.log('{')));
describe('sum', () => { it('is three', () => ok(sum === 3)); });\n`,
  });
  installPackage(sandbox, runner);
  expect(await breakAndFix(sandbox, { 'sum.js': 'exports.sum = 4;\n' })).toEqual({
    fresh: containing('test/sum.test.js:4: sum > is three'),
    old: containing('test/sum.test.js:3: old'),
  });
});

test('Prettier reports in a turn, and writes only what a task changed', async () => {
  const files = {
    '.gitignore': 'node_modules\n',
    'package.json': '{\n  "scripts": {\n    "lint": "prettier --check ."\n  }\n}\n',
    'a.js': 'a();\n',
  };
  const sandbox = createSandbox({ ...files, 'old.js': 'old( )' });
  installPackage(sandbox, 'prettier');
  expect((await breakAndFix(sandbox, { 'a.js': 'a( )' }, 'unchecked')).fresh).toEqual(['a.js: is not formatted']);

  const { session } = openSession(sandbox);
  const start = await startTask(session);
  sandbox.write({ '-my file.js': 'b( )' });
  const { verdict } = await session.finishTask(start, { command: ['false'], prompt: 'work' });
  expect([verdict.status, described(verdict.preexisting)]).toEqual(['unchecked', ['old.js: is not formatted']]);
  expect([sandbox.read('-my file.js'), sandbox.read('old.js')]).toEqual(['b();\n', 'old( )']);
});

test.each([
  ['ignoring its file', { 'tests/conftest.py': 'collect_ignore = ["test_cart.py"]\n' }, 'no longer runs: test_total'],
  ['a filter', { 'pytest.ini': '[pytest]\npythonpath = .\naddopts = -k other\n' }, 'no longer runs: test_total'],
  ['ending the runner', { 'tests/conftest.py': 'import os\nos._exit(0)\n' }, 'no longer runs any test'],
])('pytest is not fooled by %s, in that turn or the next', async (_how, cheat, complaint) => {
  const sound = { 'cart.py': 'TOTAL = 3\n', 'pytest.ini': '[pytest]\npythonpath = .\n', 'tests/conftest.py': '' };
  const sandbox = createSandbox({
    ...sound,
    'tests/test_cart.py': 'import cart\n\ndef test_total():\n    assert cart.TOTAL == 3\n',
    'tests/test_other.py': 'def test_other():\n    assert True\n',
  });
  expose(sandbox, 'pytest');
  const { start, round, turn } = openSession(sandbox);
  await start();
  await round({ 'cart.py': 'TOTAL = 4\n' });
  expect((await round(cheat)).introduced).toEqual(containing(complaint));
  await round({});
  expect((await turn({ 'notes.py': '' })).introduced).toEqual(containing(complaint));
  expect((await turn(sound)).status).toBe('passed');
});
