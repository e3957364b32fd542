import { expect, test } from 'vitest';
import { AgentPty } from '../../../src/engine/terminal/agent-pty.ts';
import { defer } from '../../rig/cleanup.ts';
import { createSandbox } from '../../rig/sandbox.ts';

test('an agent that stops under a shell that does not notice is found, and goes on when woken', async () => {
  const { root, env } = createSandbox({}, { git: false });
  // Stopped itself, the shell is as deaf to its job as the /bin/sh of macOS is.
  const script = 'kill -STOP $PPID; echo ready; read line; echo "got $line"';
  const size = { cols: 40, rows: 5 };
  const agent = new AgentPty({ command: ['sh', '-c', script], cwd: root, env, size, runtimeDir: root });
  defer(() => agent.kill('SIGKILL'));
  let printed = '';
  agent.listen((data) => (printed += Buffer.from(data)));
  await expect.poll(() => printed).toContain('ready');
  expect(await agent.stopsUnnoticed(false)).toBe(false);

  agent.write(Buffer.from('\x1a'));
  expect(await agent.stopsUnnoticed(true)).toBe(true);
  agent.wake();
  agent.write(Buffer.from('on\n'));
  expect(await agent.exited).toBe(0);
  expect(printed).toContain('got on');
});
