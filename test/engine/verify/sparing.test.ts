import { chmodSync, existsSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { unbuiltByGo } from '../../../src/engine/languages/go/unbuilt.ts';
import { pythonEnvironment } from '../../../src/engine/languages/python/environment.ts';
import { rerunArguments } from '../../../src/engine/languages/rerun.ts';
import { diskTree } from '../../../src/engine/verify/disk-tree.ts';
import { checkRunOf } from '../../../src/engine/verify/environment.ts';
import { Scratch } from '../../../src/engine/verify/scratch.ts';
import { runChecks } from '../../../src/engine/verify/standalone.ts';
import { runsCheck } from '../../../src/engine/verify/typed-command.ts';
import { defer } from '../../rig/cleanup.ts';
import { createSandbox } from '../../rig/sandbox.ts';

const plain = (files) => createSandbox(files, { git: false });

test("a line of the agent's counts only if it runs the check's own program with its variables", () => {
  const sandbox = plain({ '.venv/bin/suite': '', 'other/suite': '' });
  chmodSync(join(sandbox.root, '.venv/bin/suite'), 0o755);
  const counts = (line, more = {}) =>
    runsCheck(
      line,
      sandbox.root,
      { name: 'a', kind: 'test', command: 'suite --tb=short', ...more },
      sandbox.workspace(),
    );
  const same = ['.venv/bin/suite', 'uv run suite -q', 'CI=true ./.venv/bin/suite -vv'];
  const others = ['suite', 'other/suite', 'uv run --python 3.9 suite', 'uv run suite -k a', 'A=1 uv run suite'];
  expect([...same, ...others].filter((line) => counts(line))).toEqual(same);
  const zoned = ['TZ=UTC uv run suite', 'TZ=CET uv run suite', 'uv run suite'];
  expect(zoned.map((line) => counts(line, { env: { TZ: 'UTC' } }))).toEqual([true, false, false]);
  // To a compiler, -v may mean its version.
  expect(counts('uv run suite -v', { kind: 'typecheck', command: 'suite' })).toBe(false);
});

test.each([
  ['go-names', [{ file: 'a.go' }, { file: 'cart/a_test.go' }], ['-run', 'NoTestButTheBuild', './.', './cart']],
  ['exact-names', [{ file: 'src/a.rs', code: 'E0425' }], ['NoTestButTheBuild']],
  ['classes', [{ code: 'Shop\\CartTest > total' }, { code: 'shop.TaxTest$Inner > rate' }], ['CartTest', 'TaxTest']],
  ['classes', [{ code: 'total' }], undefined],
])('a rerun by %s of %j is given %j', (by, failures, expected) => {
  expect(rerunArguments({ rerun: { by } }, failures)).toEqual(expected);
});

test('Go leaves out other modules, platforms and tags', () => {
  const tagged = (line) => `//go:build ${line}\n\npackage a\n`;
  const built = {
    'a.go': '',
    'windows.go': '',
    'b.go': tagged('!windows && (slow || plan9)'),
    'c.go': tagged('!go1.9'),
  };
  const left = { 'a_windows.go': '', 'a_plan9_amd64.go': '', 'd.go': tagged('ignore'), 'tools/e.go': '' };
  const sandbox = plain({ ...built, ...left, 'go.mod': '', 'tools/go.mod': '' });
  const full = (files) => Object.keys(files).map((file) => join(sandbox.root, file));
  const run = checkRunOf({ command: 'go test -tags slow ./...' }, sandbox.workspace(), undefined, '');
  expect(unbuiltByGo(full({ ...built, ...left }), run)).toEqual(full(left));
});

test('without a checkpoint, a build still runs on a copy, with the packages and old output', async () => {
  const files = { '.gitignore': 'dist\n', 'dist/a.js': 'served', 'node_modules/p/i.js': '', 'a.js': 'new' };
  const sandbox = plain(files);
  const command = 'grep -q served dist/a.js && cp a.js dist/ && test -e node_modules/p/i.js';
  const check = { name: 'build', kind: 'typecheck', writes: true, command };
  const [result] = await runChecks(sandbox.workspace(), [check], new AbortController().signal);
  expect([result.status, sandbox.read('dist/a.js')]).toEqual(['passed', 'served']);
});

test('nothing in a copy leads back to the code of the project', async () => {
  const sandbox = plain({ '.gitignore': 'out\n', 'vendor/autoload.php': '', 'out/CMakeCache.txt': '' });
  const finder = `MAPPING: dict[str, str] = {'cart': '${sandbox.root}/python/cart'}\n`;
  sandbox.write({ '../env/lib/python3.12/site-packages/__editable___cart_finder.py': finder });
  sandbox.env.VIRTUAL_ENV = join(sandbox.root, '../env');
  const workspace = sandbox.workspace();
  const scratch = new Scratch(workspace);
  defer(() => scratch.dispose());
  const copy = await scratch.copy(diskTree(workspace), '');

  expect(realpathSync(join(copy, 'vendor/autoload.php'))).toBe(join(copy, 'vendor/autoload.php'));
  expect(existsSync(join(copy, 'out'))).toBe(false);
  const { PYTHONPATH } = pythonEnvironment(checkRunOf({ command: 'pytest' }, workspace, copy, ''));
  expect(PYTHONPATH.split(':')).toContain(join(copy, 'python'));
});

test('pytest finds the project in place as it does in a copy, whatever its options', () => {
  const sandbox = plain({});
  const run = checkRunOf({ command: 'pytest --mypy', flags: '-q' }, sandbox.workspace(), undefined, '');
  expect(pythonEnvironment(run).PYTHONPATH.split(':')).toContain(sandbox.root);
});

test("in a linked work tree, an editable install of the main one imports this tree's code", () => {
  const sandbox = plain({});
  const linked = join(sandbox.base, 'linked');
  sandbox.write({ '.venv/lib/python3.12/site-packages/cart.pth': `${sandbox.root}/python\n`, '../linked/a.py': '' });
  sandbox.env.VIRTUAL_ENV = join(sandbox.root, '.venv');
  const main = sandbox.workspace();
  const workspace = { ...main, project: { ...main.project, root: linked } };
  const { PYTHONPATH } = pythonEnvironment(checkRunOf({ command: 'python -m unittest' }, workspace, undefined, ''));
  expect(PYTHONPATH.split(':')).toEqual([join(linked, 'python'), join(linked, 'src'), linked]);
});
