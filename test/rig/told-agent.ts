import { join } from 'node:path';
import { KEYS, startReckoner } from './driver.ts';
import type { Sandbox } from './sandbox.ts';

/**
 * A hooked agent whose prompt is a list of steps, as in `edit a.txt new, wait, shell git push`. A shell command is only
 * put to the gate, never run. `sneak` writes a file during a command that looks harmless, `wait` reads a line, and `stop`
 * ends a round, and `say` gives the last reply. What a landing asks of it is answered with the steps in `~/fix`.
 */
const AGENT = `
const fs = require('node:fs'), readline = require('node:readline');
let socket;
const connect = () => new Promise((done) => {
  socket = require('node:net').connect(process.env.RECKONER_SOCKET, done).once('error', () => setTimeout(() => done(connect()), 10));
});
const pending = new Map();
let serial = 0, turns = 0;
const hear = (line) => {
  const { id, result } = JSON.parse(line);
  pending.get(id)?.(result ?? {});
};
const call = (method, argument) => new Promise((done) => {
  pending.set(++serial, done);
  socket.write(JSON.stringify({ id: serial, method, argument }) + '\\n');
});
const lines = readline.createInterface({ input: process.stdin })[Symbol.asyncIterator]();
async function tool(use, work) {
  const id = 'call' + serial;
  const { veto } = await call('toolStart', { id, name: use.kind, paths: [], ...use });
  if (veto) return console.log('vetoed: ' + veto);
  work();
  console.log('ran ' + (use.command ?? 'an edit') + ' ' + ((await call('toolEnd', { id, failed: false })).context ?? ''));
}
(async () => {
  await connect();
  socket.removeAllListeners('error');
  readline.createInterface({ input: socket }).on('line', hear);
  await call('hello', { pid: process.pid });
  console.log('listening');
  for (let next; !(next = await lines.next()).done; ) {
    console.log('told: ' + (await call('turnStart', { prompt: next.value, gated: true })).relevant);
    const steps = next.value.startsWith('Reckoner is landing') ? fs.readFileSync(process.env.HOME + '/fix', 'utf8') : next.value;
    let reply;
    for (const step of steps.split(', ')) {
      const [verb, path, ...text] = step.split(' ');
      const write = () => fs.writeFileSync(path, text.join(' ') + '\\n');
      if (verb === 'edit') await tool({ kind: 'edit', paths: [require('node:path').resolve(path)] }, write);
      if (verb === 'sneak') await tool({ kind: 'shell', command: 'ls' }, write);
      if (verb === 'shell') await tool({ kind: 'shell', command: step.slice(6) }, () => {});
      if (verb === 'stop') console.log('sent back: ' + (await call('turnEnd', { outcome: 'completed', canContinue: true })).feedback);
      while (verb === 'until' && !fs.existsSync(path)) await new Promise((done) => setTimeout(done, 20));
      if (verb === 'say') reply = step.slice(4);
      if (verb === 'wait') console.log('paused'), await lines.next();
    }
    console.log('feedback: ' + ((await call('turnEnd', { outcome: 'completed', reply, canContinue: false })).feedback ?? 'none'));
    console.log('turn ' + ++turns + ' over');
  }
})();
`;

export function installToldAgent(sandbox: Sandbox) {
  const script = join(sandbox.base, 'told-agent.cjs');
  sandbox.write({ [script]: AGENT });
  return ['--agent', 'demo', '--', 'node', script];
}

export async function startToldAgent(sandbox: Sandbox, ...flags: string[]) {
  const cockpit = startReckoner(sandbox, [...flags, ...installToldAgent(sandbox)], { cols: 130, rows: 40 });
  await cockpit.waitFor('listening');
  return {
    cockpit,
    /** Types one of Reckoner's commands into its command line. */
    async command(line: string) {
      cockpit.press(KEYS.leader, '/');
      await cockpit.submit(line);
    },
  };
}
