import { join } from 'node:path';
import { connectHooks } from '../../src/engine/agents/hooks/socket-client.ts';
import { SOCKET_VARIABLE } from '../../src/engine/agents/hooks/socket-protocol.ts';
import { defer } from './cleanup.ts';
import { startReckoner } from './driver.ts';
import type { Sandbox } from './sandbox.ts';

/** Says where its hooks connect, draws `screen` if the sandbox has one, and prints the keys that reach it. */
const AGENT = `
const fs = require('node:fs');
fs.writeFileSync(process.env.HOME + '/socket', process.env.${SOCKET_VARIABLE});
process.stdin.setRawMode(true);
if (fs.existsSync(process.env.HOME + '/screen')) process.stdout.write(fs.readFileSync(process.env.HOME + '/screen'));
process.stdout.write('agent got:');
process.stdin.on('data', (keys) => process.stdout.write(JSON.stringify(String(keys)).slice(1, -1)));
process.stdout.on('resize', () => process.stdout.write('[resized]'));
`;

export type Stage = Awaited<ReturnType<typeof startStage>>;

/** The built cockpit around an agent whose hooks the caller works, so that any state can be held and looked at. */
export async function startStage(sandbox: Sandbox, size = { cols: 80, rows: 24 }) {
  const script = join(sandbox.home, 'agent.cjs');
  sandbox.write({ [script]: AGENT });
  const cockpit = startReckoner(sandbox, ['--agent', 'demo', '--', 'node', script], size);
  await cockpit.waitFor('agent got:');
  process.env[SOCKET_VARIABLE] = sandbox.read(join(sandbox.home, 'socket'));
  const sent: string[] = [];
  const hooks = await connectHooks((text) => sent.push(text));
  delete process.env[SOCKET_VARIABLE];
  defer(() => hooks.close());
  await cockpit.waitFor('idle');

  const begin = (prompt: string) => hooks.call('turnStart', { prompt, gated: true });
  const end = (canContinue = true) => hooks.call('turnEnd', { outcome: 'completed', reply: 'Done.', canContinue });
  async function edit(files: Record<string, string>) {
    const paths = Object.keys(files).map((name) => join(sandbox.root, name));
    await hooks.call('toolStart', { id: 'edit', name: 'edit', kind: 'edit', paths });
    sandbox.write(files);
    await hooks.call('toolEnd', { id: 'edit', failed: false });
  }
  /** A whole turn. Its failures, if any, wait for the send key. */
  async function turn(prompt: string, files: Record<string, string>) {
    await begin(prompt);
    await edit(files);
    await end(false);
  }
  const gone = (text: string) => cockpit.waitFor((screen) => !screen.includes(text));
  return { cockpit, hooks, sent, begin, edit, end, turn, gone };
}
