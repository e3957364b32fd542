import { expect, test } from 'vitest';
import { type Driver, KEYS, startInTerminal, startReckoner } from '../rig/driver.ts';
import { isRunning } from '../rig/processes.ts';
import { startPuppet } from '../rig/puppet.ts';
import { BINARY, createSandbox, type Sandbox } from '../rig/sandbox.ts';

const RESTORED = { mouseTrackingMode: 'none', bracketedPasteMode: false, sendFocusMode: false, wraparoundMode: true };
const GREEDY = `echo $$ >../pid; printf '\\033[?1003h\\033[?1h\\033[?25l'; echo up$((1+1))`;

function expectRestored({ terminal }: Driver) {
  expect(terminal.modes).toMatchObject({ ...RESTORED, applicationCursorKeysMode: false });
  expect(terminal.buffer.active.type).toBe('normal');
}

async function startShell(sandbox: Sandbox) {
  sandbox.env.PS1 = 'outer> ';
  sandbox.write({ [`${sandbox.bin}/reckoner`]: `#!/bin/sh\necho $$ >../cockpit\nexec node '${BINARY}' "$@"\n` });
  const shell = startInTerminal(sandbox, ['/bin/sh', '-i']);
  await shell.waitFor('outer>');
  return shell;
}

test('T13: a burst of resizes reaches the agent as one, and an overlay as none', async () => {
  const { cockpit, reads, type } = await startPuppet();
  for (let cols = 90; cols >= 70; cols--) cockpit.resize(cols, 20);
  expect(await reads('<size 70x18>')).toBe('<size 70x18>');
  cockpit.press(KEYS.leader);
  await cockpit.waitFor('quit');
  expect(await type(KEYS.leader)).toBe(KEYS.leader);
});

test('the agent’s last words stay in the shell, however much came before, also with CI set', async () => {
  const sandbox = createSandbox();
  sandbox.env.CI = 'true';
  const script = `printf '\\033[?1049hfull screen\\033[?1049l'; seq 30000; printf 'resume with \\033[38;2;1;2;3m--id 7\\n'; exit 3`;
  const cockpit = startReckoner(sandbox, ['--', 'sh', '-c', script]);
  expect(await cockpit.exited).toBe(3);
  expectRestored(cockpit);
  expect(cockpit.screen()).toContain('30000\nresume with --id 7\n');
  expect(cockpit.output()).toContain('\x1b[38;2;1;2;3m--id 7');
});

test('the agent gets the user’s environment, less what would promise images', async () => {
  const sandbox = createSandbox();
  Object.assign(sandbox.env, { 'odd.name': 'a b', KITTY_WINDOW_ID: '1', TERM_PROGRAM: 'ghostty', LINES: '9' });
  const cockpit = startReckoner(sandbox, ['--', 'env']);
  await cockpit.exited;
  expect(cockpit.screen()).toContain('odd.name=a b');
  expect(cockpit.screen()).not.toMatch(/KITTY|ghostty|LINES/);
});

test.each(['SIGTERM', 'SIGINT'])('T14: %s restores the terminal and leaves no child', async (signal) => {
  const sandbox = createSandbox();
  const stubborn = signal === 'SIGTERM' ? "trap '' HUP;" : '';
  const cockpit = startReckoner(sandbox, [
    '--',
    'sh',
    '-c',
    `${stubborn} sleep 600 & echo $! >../child; ${GREEDY}; wait`,
  ]);
  await cockpit.waitFor('up2');
  cockpit.pty.kill(signal);
  expect(await cockpit.exited).toBe(stubborn ? 137 : 129);
  expectRestored(cockpit);
  await expect.poll(() => ['../pid', '../child'].some((file) => isRunning(sandbox.read(file)))).toBe(false);
});

test('a fault on the main thread is shown, and the agent runs on', async () => {
  const sandbox = createSandbox({ 'fault.cjs': "process.on('SIGUSR2', () => { throw new Error('planted'); });" });
  const agent = ['sh', '-c', 'echo ready; read word; echo "got $word"'];
  const cockpit = startInTerminal(sandbox, [
    process.execPath,
    '-r',
    `${sandbox.root}/fault.cjs`,
    BINARY,
    '--',
    ...agent,
  ]);
  await cockpit.waitFor('ready');
  process.kill(sandbox.sessions()[0].pid, 'SIGUSR2');
  await cockpit.waitFor(/ready.*terminal failed: planted/s);
  cockpit.press('this', KEYS.enter);
  expect(await cockpit.exited).toBe(0);
  expect(cockpit.screen()).toContain('got this');
});

test('T14: a fault that never stops restores the terminal, shows the error and leaves no child', async () => {
  const crash = "process.on('SIGUSR2', () => setInterval(() => { throw new Error('planted'); }));";
  const sandbox = createSandbox({ 'crash.cjs': crash });
  const agent = ['sh', '-c', `${GREEDY}; sleep 600`];
  const cockpit = startInTerminal(sandbox, [
    process.execPath,
    '-r',
    `${sandbox.root}/crash.cjs`,
    BINARY,
    '--',
    ...agent,
  ]);
  await cockpit.waitFor('up2');
  process.kill(sandbox.sessions()[0].pid, 'SIGUSR2');
  expect(await cockpit.exited).toBe(1);
  expectRestored(cockpit);
  expect(cockpit.screen()).toContain('planted');
  await expect.poll(() => isRunning(sandbox.read('../pid'))).toBe(false);
});

test('T14: after a SIGKILL of the session the agent ends, and the client repairs the terminal', async () => {
  const sandbox = createSandbox({ 'agent.sh': `${GREEDY}; sleep 600` });
  sandbox.env.TMPDIR = sandbox.base;
  const shell = await startShell(sandbox);
  shell.press('reckoner -- sh agent.sh; stty -a; echo end$((2+2))\r');
  await shell.waitFor('up2');
  process.kill(sandbox.sessions()[0].pid, 'SIGKILL');
  await shell.waitFor('end4');
  expectRestored(shell);
  expect(shell.screen()).toMatch(/\sicanon\s/);
  await expect.poll(() => isRunning(sandbox.read('../pid'))).toBe(false);
});

test.each([
  ['the terminal', 'process.stdin.resume();'],
  ['the agent itself', "process.stdin.setRawMode(true).on('data', () => process.kill(0, 'SIGTSTP'));"],
])('Ctrl+Z, acted on by %s, returns to the shell, and fg to the agent', async (_, reading) => {
  const onWake = "let n = 0; process.on('SIGCONT', () => console.log('woke', ++n));";
  const sandbox = createSandbox({ 'agent.cjs': `${reading} ${onWake} console.log('agent', 1 + 1);` });
  const shell = await startShell(sandbox);
  shell.press('reckoner -- node agent.cjs\r');
  await shell.waitFor('agent 2');
  for (const round of [1, 2]) {
    shell.press('\x1a');
    await shell.waitFor((screen) => screen.split('Stopped').length > round && /outer>\s*$/.test(screen));
    expectRestored(shell);
    shell.press('fg\r');
    await shell.waitFor(`woke ${round}`);
    expect(shell.screen()).toContain('agent 2');
  }
  process.kill(Number(sandbox.read('../cockpit')), 'SIGTERM');
  await shell.waitFor(/outer>\s*$/);
});

test('S2, S4: a terminal that reads nothing never holds the agent back, and Ctrl+C still gets through', async () => {
  const flood = `trap 'echo >../stopped; exit 5' INT; while :; do od -An -v -N 99999 /dev/urandom; echo >>../rounds; done`;
  const sandbox = createSandbox();
  const cockpit = startReckoner(sandbox, ['--', 'sh', '-c', flood]);
  await cockpit.waitFor(() => sandbox.exists('../rounds'));
  cockpit.pty.pause();
  const before = sandbox.read('../rounds').length;
  await expect.poll(() => sandbox.read('../rounds').length).toBeGreaterThan(before + 60);
  cockpit.press(KEYS.ctrlC);
  await expect.poll(() => sandbox.exists('../stopped')).toBe(true);
  cockpit.pty.resume();
  expect(await cockpit.exited).toBe(5);
  expectRestored(cockpit);
});

test('after a SIGKILL of the client the session runs on, and `reckoner reset` repairs the terminal', async () => {
  const sandbox = createSandbox({ 'agent.sh': `${GREEDY}; sleep 600` });
  const shell = await startShell(sandbox);
  shell.press('reckoner -- sh agent.sh; reckoner reset; stty -a; echo end$((2+2))\r');
  await shell.waitFor('up2');
  process.kill(Number(sandbox.read('../cockpit')), 'SIGKILL');
  await shell.waitFor('end4');
  await expect.poll(() => sandbox.sessions()).toMatchObject([{ state: 'idle', attached: false }]);
  await shell.waitFor(() => shell.terminal.buffer.active.type === 'normal');
  expectRestored(shell);
  expect(isRunning(sandbox.read('../pid'))).toBe(true);
});

test.each([
  ['throws', "setTimeout(() => { throw new Error('planted'); });"],
  ['sends nonsense', "parentPort.postMessage({ type: 'layer', id: 'footer', layer: {} });"],
])('when the panel %s, the agent runs on and gets every key', async (_, fault) => {
  const plant = `const { parentPort } = require('node:worker_threads'); if (parentPort) ${fault}`;
  const agent = ['sh', '-c', 'stty raw -echo; echo ready; od -An -N1 -tx1'];
  const sandbox = createSandbox({ 'plant.cjs': plant });
  const cockpit = startInTerminal(sandbox, [
    process.execPath,
    '-r',
    `${sandbox.root}/plant.cjs`,
    BINARY,
    '--',
    ...agent,
  ]);
  await cockpit.waitFor(/ready.*the agent runs on/s);
  cockpit.press(KEYS.ctrlT);
  expect(await cockpit.exited).toBe(0);
  expect(cockpit.screen()).toContain(' 14');
});
