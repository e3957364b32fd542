import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { recordTrust } from '../../src/engine/verify/trust.ts';
import { createLintedSandbox, described, installPackage, openSession, YES } from '../rig/checked.ts';
import { createSandbox } from '../rig/sandbox.ts';

const agent = (script: string) => ['--prompt', 'work', '--', 'sh', '-c', `cat >> ../log; ${script}`];

/** `web` uses `core`, linked as pnpm links it; `docs` uses neither. */
function createPnpmWorkspace() {
  const member = (name: string, source: string, dependencies = {}) => ({
    [`packages/${name}/package.json`]: JSON.stringify({ name: `@shop/${name}`, main: 'index.ts', dependencies }),
    [`packages/${name}/tsconfig.json`]: '{ "compilerOptions": { "strict": true, "types": [], "module": "preserve" } }',
    [`packages/${name}/index.ts`]: source,
  });
  const web =
    "import { total } from '@shop/core';\nexport const shown: number = total;\nexport const old: boolean = 1;\n";
  const sandbox = createSandbox({
    '.gitignore': 'node_modules\n',
    'package.json': '{ "scripts": { "typecheck": "pnpm -r typecheck" } }',
    'pnpm-workspace.yaml': 'packages:\n  - packages/*\n',
    ...member('core', 'export const total = 1;\n'),
    ...member('web', web, { '@shop/core': 'workspace:*' }),
    ...member('docs', 'export const pages = 1;\n'),
  });
  installPackage(sandbox, 'typescript', 'tsc');
  mkdirSync(join(sandbox.root, 'packages/web/node_modules/@shop'), { recursive: true });
  symlinkSync('../../../core', join(sandbox.root, 'packages/web/node_modules/@shop/core'));
  return sandbox;
}

test('in a pnpm workspace whose first prompt beats the baseline, a dependant gets only its new failure', async () => {
  const sandbox = createPnpmWorkspace();
  const { session, turn } = openSession(sandbox, YES);
  recordTrust(session.workspace, session.checking.checks());
  const warming = session.prepare();
  const { introduced, verdict } = await turn({ 'packages/core/index.ts': "export const total = '1';\n" });
  await warming;
  expect(introduced).toEqual([expect.stringContaining('packages/web/index.ts:2: TS2322')]);
  expect(described(verdict.preexisting)).toEqual([expect.stringContaining('packages/web/index.ts:3')]);
  expect(verdict.results.map(({ check }) => check.name)).toEqual(['packages/core tsc', 'packages/web tsc']);
  expect(sandbox.git('status', '--porcelain', '--ignored')).toBe(
    ' M packages/core/index.ts\n!! node_modules/\n!! packages/web/node_modules/\n',
  );
});

test('a failure that one run leaves is outstanding in the next, until it is accepted', async () => {
  const sandbox = createLintedSandbox();
  const first = await sandbox.reckoner('run', ...agent('echo BADnew > src/a.py'));
  expect(first).toMatchObject({ code: 1, stdout: expect.stringContaining('same failures') });
  const checked = sandbox.runs().length;
  expect(await sandbox.reckoner('run', ...agent('true'))).toMatchObject({ code: 1 });
  expect(sandbox.runs()).toHaveLength(checked);
  const third = await sandbox.reckoner('run', ...agent('echo fine > src/b.py'));
  expect(third).toMatchObject({ code: 1, stdout: expect.stringContaining('src/a.py:1: BADnew') });
  expect(await sandbox.reckoner('verify', 'last')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/BADnew[\s\S]*at [\d-]+ [\d:]+\n$/),
  });
  await sandbox.reckoner('undo');
  expect((await sandbox.reckoner('verify', 'last')).stdout).toContain('The files have changed since');

  expect((await sandbox.reckoner('verify', 'baseline')).stdout).toContain('The baseline has 2 failures');
  expect((await sandbox.reckoner('run', ...agent('echo fine > src/c.py'))).code).toBe(0);
});

test('verify lists every failure, and leaves declined tests alone until trust', async () => {
  const sandbox = createLintedSandbox({
    '.reckoner/toolchain.toml': '[x]\nlint = "sh lint.sh"\ntest = "touch ../tested"\n',
  });
  expect((await sandbox.reckoner('trust', '--no-tests')).stdout).toContain('declined x test');
  const { code, stdout } = await sandbox.reckoner('verify');
  expect([code, stdout]).toEqual([
    1,
    expect.stringMatching(/x lint: failed.*\n {2}src\/old.py:1: BADold\nx test: declined/),
  ]);
  expect(sandbox.exists('../tested')).toBe(false);
  await sandbox.reckoner('trust');
  await sandbox.reckoner('verify', 'run');
  expect(sandbox.exists('../tested')).toBe(true);
  expect(await sandbox.reckoner('verify', 'all')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('baseline'),
  });
});
