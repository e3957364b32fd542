import { expect, test } from 'vitest';
import { findChecks } from '../../../src/engine/verify/detect.ts';
import { keyOf } from '../../../src/engine/verify/key.ts';
import { affects } from '../../../src/engine/verify/select.ts';
import { createSandbox } from '../../rig/sandbox.ts';

const json = JSON.stringify;
const programs = (folder: string, ...names: string[]) =>
  Object.fromEntries(names.map((name) => [`${folder}/${name}`, '#!/bin/sh\n']));
const project = (files) => createSandbox(files, { git: false });
const commands = (sandbox) => findChecks(sandbox.workspace()).map(({ name, command }) => `${name}: ${command}`);

test('where nothing is declared, a tool is guessed if it is configured and installed, but never a formatter', () => {
  const sandbox = project({ 'package.json': '{}', 'tsconfig.json': '{}', '.prettierrc': '{}' });
  expect(commands(sandbox)).toEqual([]);
  sandbox.write(programs('node_modules/.bin', 'tsc', 'eslint', 'prettier'));
  expect(commands(sandbox)).toEqual(['tsc: tsc --noEmit']);
});

test.each([
  ['vitest --reporter verbose', 'vitest: vitest run', true],
  ['cross-env TZ=UTC vitest run src', 'vitest: vitest run src', false],
  ['pnpm exec vitest --watch -u', 'vitest: vitest run', true],
  ['jest --watchAll', 'jest: jest', true],
  ['mocha -R dot test', 'mocha: mocha test', false],
  ['node --test --test-reporter=spec test/', 'node:test: node --test --test-reporter=tap test/', false],
  ['ava --config $npm_package_name', 'tests: pnpm run test', false],
])('the test script %s', (script, command, narrows) => {
  const sandbox = project({ 'package.json': `\ufeff${json({ scripts: { test: script } })}`, 'pnpm-lock.yaml': '' });
  expect(commands(sandbox)).toEqual([command]);
  expect(findChecks(sandbox.workspace())[0].narrow !== undefined).toBe(narrows);
});

test('a tsconfig that only refers to others is checked through them', () => {
  const references = '{ "files": [], "references": [{ "path": "./tsconfig.app.json" }] } // comment';
  const sandbox = project({ 'tsconfig.json': references, ...programs('node_modules/.bin', 'tsc') });
  expect(commands(sandbox)).toEqual(['tsc: tsc --noEmit -p ./tsconfig.app.json']);
});

test.each([
  [
    'pnpm-workspace.yaml',
    'packages:\r\n  # ours\r\n  - \'packages/*\'\r\n  - "!packages/attic"\r\ncatalog:\r\n  - x\r\n',
  ],
  ['package.json', json({ workspaces: ['./packages/*', '!packages/attic'], scripts: { test: 'turbo test' } })],
])('a change reaches the workspaces of %s that depend on it', (file, text) => {
  const member = (name, ...needs) => ({
    [`packages/${name}/package.json`]: json({
      name,
      scripts: { test: 'jest' },
      dependencies: Object.fromEntries(needs.map((need) => [need, '*'])),
    }),
  });
  const members = { ...member('core'), ...member('ui', 'core'), ...member('web', 'ui'), ...member('attic') };
  const checks = findChecks(project({ 'package.json': '{}', [file]: text, ...members }).workspace());
  const reached = (path) => checks.filter((check) => affects([path], check)).map(({ directory }) => directory);
  expect(reached('packages/ui/a.ts')).toEqual(['packages/ui', 'packages/web']);
  expect(reached('packages/core/a.ts')).toEqual(['packages/core', 'packages/ui', 'packages/web']);
  expect(reached('tsconfig.base.json')).toHaveLength(3);
});

test("projects in folders are found, with the user's defaults in place of what was detected", () => {
  const sandbox = project({
    'api/pyproject.toml': '[tool.mypy]\nfiles = ["src"]\n[tool.ruff]\n[tool.black]\n',
    'api/tests/test_a.py': '',
    'examples/demo/pyproject.toml': '[tool.mypy]\n',
    ...programs('api/.venv/bin', 'mypy', 'ruff', 'pytest', 'pyright'),
  });
  expect(commands(sandbox)).toEqual(['api ruff: ruff check .', 'api mypy: mypy', 'api pytest: pytest']);
  sandbox.configure('[toolchain.defaults.python]\nlint = "flake8"\ntest = ""\n[toolchain.defaults.go]\nlint = "x"\n');
  expect(commands(sandbox)).toEqual(['api mypy: mypy', 'api python lint: flake8']);
});

test('toolchain.toml replaces detection, and a mistake in it is named', () => {
  const sandbox = project({
    'package.json': json({ scripts: { test: 'jest' } }),
    '.reckoner/toolchain.toml': '[python]\nlint = "ruff check --fix . && ruff format . && prettier -w ."\n',
  });
  expect(commands(sandbox)).toEqual(['python lint: ruff check . && ruff format --check . && prettier --check .']);
  sandbox.write({ '.reckoner/toolchain.toml': '[python]\ntests = "pytest"\n' });
  expect(() => commands(sandbox)).toThrow(/toolchain\.toml.*tests/);
});

test('a definition covers the rules that a command reaches, and no others', () => {
  const makefile = (only, docs) => `ONLY = ${only}\ntest: unit\nunit:\n\tpytest $(ONLY)\ndocs:\n\t${docs}\n`;
  const sandbox = project({ 'package.json': json({ scripts: { test: 'make test' } }) });
  const keyWith = (text) => {
    sandbox.write({ Makefile: text });
    return keyOf(findChecks(sandbox.workspace())[0]);
  };
  expect(keyWith(makefile('tests', 'a'))).toBe(keyWith(makefile('tests', 'b')));
  expect(keyWith(makefile('tests', 'a'))).not.toBe(keyWith(makefile('tests/easy', 'a')));
});

test('defaults for a language that is not known are refused', () => {
  const sandbox = project({ 'pyproject.toml': '' });
  sandbox.configure('[toolchain.defaults.pyton]\nlint = "x"');
  expect(() => commands(sandbox)).toThrow(/"pyton". Use one of .*python/);
});
