import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { parseInvocation } from '../../src/app/cli/parse.ts';
import { commandsFor, keyClash, withMenuKeys } from '../../src/app/features/catalog.ts';
import { FEATURES } from '../../src/app/features/registry.ts';
import { createSandbox } from '../rig/sandbox.ts';

test('bash completes commands, their actions and their flags', async () => {
  const { stdout: script } = await createSandbox().reckoner('completions', 'bash');
  const complete = (...words: string[]) =>
    execFileSync(
      'bash',
      [
        '-c',
        `${script}\nCOMP_WORDS=(reckoner "$@") COMP_CWORD=$#; _reckoner; echo "\${COMPREPLY[@]}"`,
        'bash',
        ...words,
      ],
      { encoding: 'utf8' },
    ).trim();
  expect(complete('und')).toBe('undo');
  expect(complete('infra', 'd')).toBe('down');
  expect(complete('run', '--pr')).toBe('--prompt');
});

test('the help has examples, and names a command that only the cockpit has', async () => {
  const sandbox = createSandbox();
  expect((await sandbox.reckoner('--help')).stdout).toContain('reckoner -- pi');
  expect((await sandbox.reckoner('run', '--help')).stdout).toContain('reckoner run --prompt');
  expect(await sandbox.reckoner('plan')).toMatchObject({ code: 2, stderr: expect.stringContaining('/plan') });
  expect(await sandbox.reckoner('pi')).toMatchObject({ code: 2, stderr: expect.stringContaining('reckoner -- pi') });
});

test.each(
  commandsFor(FEATURES, 'cli').flatMap(({ name, examples = [] }) => examples.map((example) => [example, name])),
)('the example "%s" parses', (example, name) => {
  const line = example.replace(/ (>|\|).*/, '');
  const words = execFileSync('sh', ['-fc', `printf '%s\\0' ${line}`], { encoding: 'utf8' })
    .split('\0')
    .slice(0, -1);
  expect(parseInvocation(words, commandsFor(FEATURES, 'cli'))).toMatchObject({ command: { name } });
});

test('no two actions have the same key by default', () => {
  expect(keyClash(withMenuKeys(createSandbox().workspace().settings, FEATURES).keys)).toBeUndefined();
});
