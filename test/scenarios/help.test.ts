import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { parseInvocation } from '../../src/app/cli/parse.ts';
import { commandsFor, keyClash, withMenuKeys } from '../../src/app/features/catalog.ts';
import { candidatesFor } from '../../src/app/features/help/candidates.ts';
import { FEATURES } from '../../src/app/features/registry.ts';
import { createSandbox } from '../rig/sandbox.ts';

test('completions know actions, flags and their values, and leave an agent its own words', async () => {
  const workspace = createSandbox().workspace();
  const complete = async (line: string) =>
    (await candidatesFor(line.split(' '), commandsFor(FEATURES, 'cli'), workspace)).map(([word]) => word);
  expect(
    await Promise.all(['und', '--json infra d', 'run --pr', '--work', 'run --prompt ', '-- pi und'].map(complete)),
  ).toEqual([['undo'], ['down'], ['--prompt'], ['--worktree'], [], []]);
});

test('the help names every command, and fits 48 lines of 100 columns', () => {
  const commands = commandsFor(FEATURES, 'cli');
  const lines = parseInvocation(['--help'], commands).help.split('\n');
  expect(lines.length).toBeLessThanOrEqual(48);
  expect(lines.filter((line) => line.length > 100)).toEqual([]);
  const listed = lines.flatMap(
    (line) => /^ {2}(\w+) {2}/.exec(line)?.[1] ?? line.replace(/^ +(also )?/, '').split(/,\s*/),
  );
  expect(commands.map(({ name }) => name).filter((name) => !listed.includes(name))).toEqual([]);
});

test('a mistyped command gets a suggestion, and a program does not', () => {
  const parse = (word: string) => () => parseInvocation([word], commandsFor(FEATURES, 'cli'), { PATH: '/usr/bin' });
  expect(parse('lnad')).toThrow(/\(Did you mean land\?\)$/);
  expect(parse('tar')).toThrow("tar is a program, and no command of Reckoner's. To start an agent: reckoner -- tar");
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
