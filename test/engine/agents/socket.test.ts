import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { connectHooks } from '../../../src/engine/agents/hooks/socket-client.ts';
import { serveSocket } from '../../../src/engine/agents/hooks/socket-server.ts';
import type { AgentHost } from '../../../src/engine/agents/host.ts';
import { defer } from '../../rig/cleanup.ts';
import { createSandbox } from '../../rig/sandbox.ts';

async function connect(turnEnd: AgentHost['turnEnd'] = async () => ({})) {
  const sandbox = createSandbox({}, { git: false });
  const host: AgentHost = {
    turnStart: async ({ prompt }) => ({ stable: '', relevant: `about ${prompt}` }),
    toolStart: async () => ({}),
    toolEnd: async () => ({ context: 'of the file' }),
    turnEnd,
    interrupt() {},
    report() {},
  };
  vi.stubEnv('RECKONER_SOCKET', join(sandbox.base, 'hooks'));
  defer(() => vi.unstubAllEnvs());
  // The agent starts first.
  const connecting = connectHooks(() => {});
  const link = await serveSocket({ command: ['pi'], workspace: sandbox.workspace(), runtimeDir: sandbox.base }, host);
  return { link, client: await connecting };
}

test('any text crosses whole', async () => {
  const { link, client } = await connect();
  defer(link.dispose);
  const prompt = 'é\u2028\r\n😀'.repeat(50_000);
  expect((await client.call('turnStart', { prompt, gated: true }))?.relevant).toBe(`about ${prompt}`);
});

test('when Reckoner goes, a waiting hook is let go and later ones answer at once', async () => {
  const { link, client } = await connect(() => new Promise(() => {}));
  const waiting = client.call('turnEnd', { outcome: 'completed', canContinue: true });
  await link.dispose();
  expect(await waiting).toBeUndefined();
  expect(await client.call('turnStart', { prompt: '', gated: true })).toBeUndefined();
});
