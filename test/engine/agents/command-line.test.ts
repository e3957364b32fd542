import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bareCommand, recognise, withModel } from '../../../src/engine/agents/command-line.ts';
import { defaultAgent } from '../../../src/engine/agents/default-agent.ts';
import { agentStatePaths, findAdapter } from '../../../src/engine/agents/registry.ts';
import { routeCommand } from '../../../src/engine/agents/routing.ts';
import { describeCall } from '../../../src/engine/agents/tool-calls.ts';
import type { Argv } from '../../../src/engine/platform/process.ts';
import { createSandbox } from '../../rig/sandbox.ts';

const argv = (line: string) => line.split(' ') as unknown as Argv;

test.each([
  ['pi', 'pi'],
  ['/opt/tools/bin/opencode --continue', 'opencode'],
  ['./node_modules/.bin/claude', 'claude'],
  ['npx -y @openai/codex@latest', 'codex'],
  ['npx -p @google/gemini-cli gemini', 'gemini'],
  ['npm exec -- opencode-ai@1.19.5', 'opencode'],
  ['pnpm dlx @mariozechner/pi-coding-agent', 'pi'],
  ['env DEBUG=1 bunx @anthropic-ai/claude-code', 'claude'],
  ['node /lib/node_modules/@earendil-works/pi-coding-agent/dist/cli.js', 'pi'],
  ['vim pi', undefined],
  ['npx cowsay claude', undefined],
  ['node pi.js', undefined],
  ['./pilot', undefined],
  ['demo', undefined],
])('%s is %s', (line, name) => expect(recognise(argv(line))?.name).toBe(name));

test('--agent overrides recognition, and a wrong name lists the right ones', async () => {
  expect((await findAdapter(['./wrapper'], 'codex'))?.name).toBe('codex');
  await expect(findAdapter(['pi'], 'cursor')).rejects.toThrow(/"cursor".*pi, opencode, claude, codex, gemini/);
});

test('a model replaces the one given, and a side job keeps no prompt or session', () => {
  expect(withModel(argv('npx -y @openai/codex -m big --search'), 'small').join(' ')).toBe(
    'npx -y @openai/codex --model small --search',
  );
  expect(bareCommand(argv('claude --continue --model=big hello'), 'claude').join(' ')).toBe('claude --model=big');
  expect(bareCommand(argv('op run -- codex resume -c a=b --oss --yolo'), 'codex').join(' ')).toBe(
    'op run -- codex -c a=b --oss',
  );
});

test("routing is empty by default, prefers the agent's own table, and yields to --model for building", () => {
  const sandbox = createSandbox();
  const routed = (line: string, role) =>
    routeCommand(argv(line), sandbox.workspace().settings, argv(line)[0], role).join(' ');
  expect(routed('pi', 'plan')).toBe('pi');
  sandbox.configure('[routing]\nbuild = "b"\nreview = "r"\n[routing.agents.claude]\nbuild = "opus"\n');
  expect(routed('pi', 'build')).toBe('pi --model b');
  expect(routed('claude', 'build')).toBe('claude --model opus');
  expect(routed('pi --model mine', 'build')).toBe('pi --model mine');
  expect(routed('pi --model mine', 'review')).toBe('pi --model r');
});

test('the default agent is the setting, else the only one installed', () => {
  const sandbox = createSandbox();
  sandbox.env.PATH = sandbox.bin;
  const install = (name: string) => sandbox.write({ [join(sandbox.bin, name)]: '#!/bin/sh\n' });
  expect(() => defaultAgent(sandbox.workspace())).toThrow('No known agent');
  install('codex');
  expect(defaultAgent(sandbox.workspace())).toEqual(['codex']);
  install('pi');
  expect(() => defaultAgent(sandbox.workspace())).toThrow('Several agents are installed (pi, codex)');
  sandbox.configure('default_agent = "pi --model m"');
  expect(defaultAgent(sandbox.workspace())).toEqual(['pi', '--model', 'm']);
});

test('state paths follow XDG and the variables of the agent', () => {
  const sandbox = createSandbox();
  Object.assign(sandbox.env, { XDG_DATA_HOME: '/data', CODEX_HOME: '/codex' });
  expect(agentStatePaths(['opencode'], sandbox.workspace())).toEqual(
    expect.arrayContaining(['/data/opencode', join(sandbox.home, '.config/opencode')]),
  );
  expect(agentStatePaths(['codex'], sandbox.workspace())).toContain('/codex');
  expect(agentStatePaths(['sh'], sandbox.workspace())).toEqual([]);
});

test('a call names every path of a patch, and the directory of a command', () => {
  const patchText =
    '*** Begin Patch\r\n*** Update File: a b.ts\r\n*** Move to: ../.env\r\n+*** Add File: quoted\r\n*** Delete File: /c\r\n';
  expect(describeCall('1', 'apply_patch', { patchText }, '/p/q')).toMatchObject({
    kind: 'edit',
    paths: ['/p/q/a b.ts', '/p/.env', '/c'],
  });
  expect(describeCall('2', 'Bash', { command: 'ls', workdir: 'sub' }, '/p')).toMatchObject({
    kind: 'shell',
    cwd: '/p/sub',
  });
  expect(describeCall('3', 'read', { path: '~/.ssh/id' }, '/p').paths[0]).toMatch(/^\/[^~]*\.ssh\/id$/);
  expect(describeCall('4', 'grep_search', { include: '*.ts', path: 7 }, '/p')).toMatchObject({
    kind: 'search',
    paths: [],
  });
});
