import { setTimeout as delay } from 'node:timers/promises';
import { runDeferred } from '../test/rig/cleanup.ts';
import { KEYS, startReckoner } from '../test/rig/driver.ts';
import { createSandbox, type Sandbox } from '../test/rig/sandbox.ts';
import { median, printTable, timed } from './measure.ts';
import { usage } from './terminal/processes.ts';

const ROUNDS = 9;
const SIZE = { cols: 160, rows: 48 };
const MANY = Number(process.env.BENCH_SESSIONS ?? 50);

const start = (sandbox: Sandbox, name: string): Promise<unknown> =>
  sandbox.reckoner(
    'new',
    '--name',
    name,
    '--',
    'sh',
    '-c',
    `seq -f '${name} %0100g' 500; echo "end of ${name}"; read _`,
  );

async function medianOf(work: (round: number) => Promise<number>): Promise<number> {
  const times: number[] = [];
  for (let round = 0; round < ROUNDS; round++) times.push(await work(round));
  return median(times);
}

/** What a session costs while detached, and how long it takes to reach one. */
export default async function sessions(): Promise<void> {
  const sandbox = createSandbox({ 'a.txt': 'a\n' });
  for (const name of ['first', 'second']) await start(sandbox, name);
  // V8 tidies its heap some seconds after a start.
  await delay(20_000);
  const pids = sandbox
    .sessions()
    .slice(0, 1)
    .map(({ pid }) => pid);
  const before = usage(pids);
  await delay(3000);
  const figures: Record<string, number> = {
    'Detached and never shown, MB': before.memoryMb,
    'Detached, wake-ups in 3 s': usage(pids).wakeUps - before.wakeUps,
  };
  figures['Attach to a full screen, ms'] = await medianOf(async () => {
    const startedAt = performance.now();
    const client = startReckoner(sandbox, ['attach', 'first'], SIZE);
    await client.waitFor(/end of first[\s\S]*KEYS/);
    const ms = performance.now() - startedAt;
    client.press(KEYS.leader, 'D');
    await client.exited;
    return ms;
  });
  figures['Detached after being shown, MB'] = usage(pids).memoryMb;
  const client = startReckoner(sandbox, ['attach', 'first'], SIZE);
  await client.waitFor('KEYS');
  figures['Switch, ms'] = await medianOf(async (round) => {
    await delay(300);
    const [key, name] = round % 2 ? ['1', 'first'] : ['2', 'second'];
    return timed(() => {
      client.press(KEYS.leader, key);
      return client.waitFor(new RegExp(`end of ${name}[\\s\\S]*KEYS`));
    });
  });
  for (let at = 2; at < MANY; at++) await start(sandbox, `more${at}`);
  await delay(3000);
  figures[`sessions, with ${MANY}, ms`] = await medianOf(() => timed(() => sandbox.reckoner('sessions')));
  figures[`The board, with ${MANY}, ms`] = await medianOf(async () => {
    const ms = await timed(() => {
      client.press(KEYS.leader, 'b');
      return client.waitFor('more9');
    });
    client.press('q');
    await client.waitFor((screen) => !screen.includes('BOARD'));
    return ms;
  });
  printTable(Object.entries(figures).map(([measure, value]) => ({ measure, value })));
  await runDeferred();
}
