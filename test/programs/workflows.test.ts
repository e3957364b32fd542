import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createSandbox, REPOSITORY } from '../rig/sandbox.ts';

const TASK_WORKFLOW = join(REPOSITORY, 'examples/reckoner-task.yml');

test.each([TASK_WORKFLOW, join(REPOSITORY, '.github/workflows/ci.yml')])('%s passes actionlint', (file) => {
  const { status, stdout } = spawnSync('actionlint', [file], { encoding: 'utf8' });
  expect([status, stdout]).toEqual([0, '']);
});

test("an issue's text reaches the task as one argument, and none of it runs", () => {
  const script =
    /name: Run the task[\s\S]*?run: \|\n([\s\S]*?)\n\n/.exec(readFileSync(TASK_WORKFLOW, 'utf8'))?.[1] ?? '';
  expect(script).not.toContain('{{');
  const sandbox = createSandbox();
  sandbox.write({
    [join(sandbox.bin, 'gh')]: '#!/bin/sh\n',
    [join(sandbox.bin, 'reckoner')]: `#!/bin/sh\nprintf '%s\\0' "$@" > arguments\n`,
  });
  const [TITLE, BODY] = ['--help "$(touch ran)"', "`touch ran`; ' \n::error::x"];
  execFileSync('bash', ['-ec', script], { cwd: sandbox.root, env: { ...sandbox.env, TITLE, BODY, ISSUE: '7' } });
  expect(sandbox.read('arguments').split('\0')).toEqual([
    'task',
    'target',
    `--prompt=${TITLE}\n\n${BODY}\n\nCloses #7`,
    '--',
    'pi',
    '',
  ]);
  expect(sandbox.exists('ran')).toBe(false);
});
