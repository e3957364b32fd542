import { join } from 'node:path';
import { expect, test } from 'vitest';
import { rewritingOf } from '../../../src/engine/agents/hooks/rewriting.ts';
import { createSandbox } from '../../rig/sandbox.ts';

test('a command is rewritten only for a known program, of a tested version or later, with no rival hook', async () => {
  const sandbox = createSandbox({}, { git: false });
  const workspace = sandbox.workspace();
  function rewrites(program: string, answer: string, tool = 'Bash', more = {}) {
    sandbox.write({ [join(sandbox.bin, program)]: `#!/bin/sh\n${answer}\n` });
    const rewriting = rewritingOf({ command: [program, '--verbose'], workspace, runtimeDir: sandbox.bin });
    return rewriting(tool, { command: './report.sh', ...more });
  }
  const recent = 'echo "2.10.0 (Claude Code)"';
  expect(await rewrites('claude', recent)).toBe(true);
  expect(await rewrites('claude', 'echo "2.1.99 (Claude Code)"')).toBe(false);
  expect(await rewrites('claude', 'echo nightly')).toBe(false);
  expect(await rewrites('claude', `${recent}; exit 1`)).toBe(false);
  expect(await rewrites('my-wrapper', recent)).toBe(false);
  expect(await rewrites('claude', recent, 'PowerShell')).toBe(false);
  expect(await rewrites('claude', recent, 'Bash', { run_in_background: true })).toBe(false);
  const plugin = '../home/.claude/plugins/cache/market/short/1.0.0/hooks/hooks.json';
  sandbox.write({ [plugin]: '{"hooks":{"Stop":[]}}', '../home/.claude.json': '{}' });
  expect(await rewrites('claude', recent)).toBe(true);
  sandbox.write({ [plugin]: '{"hooks":{"PreToolUse":[]}}' });
  expect(await rewrites('claude', recent)).toBe(false);
});
