import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findProgram } from '../../src/engine/platform/programs.ts';
import { installHookCaller } from '../rig/hook-caller.ts';
import { createSandbox } from '../rig/sandbox.ts';

const CALLS = `
  const tool = (tool_name, tool_input) => hook('PreToolUse', { tool_name, tool_input, tool_use_id: tool_name });
  return {
    first: hook('UserPromptSubmit', { prompt: 'go' }),
    garbage: execSync(command, { input: '{ not json' }).toString(),
    read: tool('Read', { file_path: 'a.txt' }),
    write: tool('Write', { file_path: 'a.txt', content: 'é\\u2028'.repeat(1_000_000) }),
    recall: tool('mcp__reckoner__recall', {}),
    fetch: tool('mcp__reckoner__web_fetch', {}),
  };`;

test.each(['with', 'without'])(
  'a hook gets context and vetoes, and approves only local tools of ours, %s curl',
  async (curl) => {
    const sandbox = createSandbox();
    if (curl === 'without') {
      for (const name of ['git', 'sh']) symlinkSync(findProgram(name, sandbox.env) as string, join(sandbox.bin, name));
      sandbox.env.PATH = sandbox.bin;
    }
    const { reply } = await installHookCaller(sandbox, CALLS)('--plan');
    expect(reply.first.hookSpecificOutput.additionalContext).toMatch(/plan mode/i);
    expect(reply.write.hookSpecificOutput.permissionDecision).toBe('deny');
    expect(reply.recall.hookSpecificOutput.permissionDecision).toBe('allow');
    expect([reply.garbage, reply.read, reply.fetch]).toEqual(['', {}, {}]);
  },
);

test('a run whose hooks never fire is an error', async () => {
  const result = await installHookCaller(createSandbox(), 'return "done";')();
  expect(result).toMatchObject({ outcome: 'error', error: expect.stringContaining("without Reckoner's hooks") });
});

test('hooks whose files and sockets are deleted in mid-run come back', async () => {
  const script = `
    const { existsSync, renameSync, rmSync } = require('node:fs');
    hook('UserPromptSubmit', { prompt: 'go' });
    const folder = require('node:path').dirname(plugin);
    renameSync(folder, folder + '-gone');
    rmSync(folder + '-gone', { recursive: true });
    while (!existsSync(plugin + '/../hooks.ready')) execSync('sleep 0.02');
    return hook('PreToolUse', { tool_name: 'Write', tool_input: { file_path: '.env' }, tool_use_id: '1' });`;
  const { reply, outcome } = await installHookCaller(createSandbox(), script)();
  expect([outcome, reply.hookSpecificOutput.permissionDecision]).toEqual(['completed', 'deny']);
});
