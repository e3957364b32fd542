import { join } from 'node:path';
import { expect, test } from 'vitest';
import { adapter } from '../../../src/engine/agents/qwen/adapter.ts';
import { createSandbox } from '../../rig/sandbox.ts';

test("Qwen Code keeps the machine's defaults, as they are really saved, and no hook of an outer session", async () => {
  const theirs =
    '\ufeff// Ours\r\n{ "ui": { "theme": "x" }, "hooks": { "Stop": [{ "hooks": [{ "name": "audit" }] }] } }\r\n';
  const sandbox = createSandbox({ 'defaults.json': theirs }, { git: false });
  sandbox.env.QWEN_CODE_SYSTEM_DEFAULTS_PATH = join(sandbox.root, 'defaults.json');
  for (const session of ['outer', 'inner']) {
    const runtimeDir = join(sandbox.base, session);
    const { env } = await adapter.launch({ command: ['qwen'], workspace: sandbox.workspace(), runtimeDir });
    sandbox.env.QWEN_CODE_SYSTEM_DEFAULTS_PATH = env.QWEN_CODE_SYSTEM_DEFAULTS_PATH;
  }
  expect(JSON.parse(sandbox.read(sandbox.env.QWEN_CODE_SYSTEM_DEFAULTS_PATH))).toMatchObject({
    ui: { theme: 'x' },
    hooks: { Stop: [{ hooks: [{ name: 'audit' }] }, { hooks: [{ command: expect.stringContaining('inner') }] }] },
  });
});
