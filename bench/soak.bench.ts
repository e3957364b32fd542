import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import fc from 'fast-check';
import { runDeferred } from '../test/rig/cleanup.ts';
import { createSandbox, type Sandbox } from '../test/rig/sandbox.ts';
import { MISTAKES } from '../test/rig/scene.ts';
import { type Stage, startStage } from '../test/rig/stage.ts';
import { median, printTable, timed } from './measure.ts';

/** The run with kills has a fifth as many turns. Both read /proc, so they need Linux. */
const TURNS = Number(process.env.SOAK_TURNS ?? 1000);
const KILL_TURNS = Number(process.env.SOAK_KILL_TURNS ?? TURNS / 5);
const SEED = 11;

const CHECK = `#!/bin/sh
! grep -rn BUG src | sed -E 's/^([^:]+:[0-9]+):.*BUG (.*)/\\1:1: error: \\2/' | grep .
`;

/** On a signal, each of the cockpit's threads collects its garbage and notes the bytes that are left. */
const PROBE = `
const { BroadcastChannel, isMainThread } = require('node:worker_threads');
const channel = new BroadcastChannel('probe');
channel.onmessage = () => {
  gc();
  const { heapUsed, external } = process.memoryUsage();
  require('node:fs').appendFileSync(process.env.HOME + '/live', heapUsed + external + '\\n');
};
channel.unref();
if (isMainThread) process.on('SIGUSR2', () => (channel.postMessage(0), channel.onmessage()));
`;

async function liveMegabytes(sandbox: Sandbox, pid: number): Promise<number> {
  const file = join(sandbox.home, 'live');
  const figures = (): number[] => sandbox.read(file).split('\n').filter(Boolean).map(Number);
  sandbox.write({ [file]: '' });
  process.kill(pid, 'SIGUSR2');
  while (figures().length < 2) await delay(20);
  return figures().reduce((sum, bytes) => sum + bytes) / 2 ** 20;
}

/** Lessons that differ only in a number count as one, so each turn's mistake is spelt in letters. */
const wordOf = (turn: number): string => `z${String(turn).replace(/\d/g, (digit) => 'abcdefghij'.charAt(+digit))}z`;

async function createProject(): Promise<Sandbox> {
  const files = { '.reckoner/toolchain.toml': '[shop]\nlint = "./check"\n', check: CHECK, 'src/start.ts': '' };
  const sandbox = createSandbox(files);
  await sandbox.reckoner('trust');
  return sandbox;
}

/** A turn that changes `file`. A mistaken one fails its check, and is fixed in a second round. True if it was told so. */
async function work(stage: Stage, turn: number, file: string, mistaken: boolean): Promise<boolean> {
  let told = false;
  await stage.begin(`Change ${file} for ${wordOf(turn)}`);
  if (mistaken) {
    await stage.edit({ [file]: `// BUG ${wordOf(turn)} is not defined\n` });
    told = Boolean((await stage.end())?.feedback);
  }
  await stage.edit({ [file]: `export const ${wordOf(turn)} = 1;\n` });
  await stage.end();
  return told;
}

const inProc = (pid: number | string, file: string): string => {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
};

/** The processes whose environment names the sandbox, and the children of `parent`, which covers zombies. */
function processesOf({ base }: Sandbox, parent: number): number {
  const ours = (pid: string): boolean =>
    inProc(pid, 'environ').includes(base) || inProc(pid, 'status').includes(`PPid:\t${parent}\n`);
  return readdirSync('/proc').filter((pid) => /^\d+$/.test(pid) && ours(pid)).length;
}

async function soak(): Promise<void> {
  const sandbox = await createProject();
  sandbox.write({ '../probe.cjs': PROBE });
  sandbox.env.NODE_OPTIONS = `--expose-gc --require ${join(sandbox.base, 'probe.cjs')}`;
  // The scrollback starts full, or its filling would pass for growth.
  sandbox.write({ [join(sandbox.home, 'screen')]: 'an earlier line\r\n'.repeat(10_100) });
  const stage = await startStage(sandbox);
  const pid = sandbox.sessions()[0]?.pid ?? 0;
  const field = (name: string): number => Number(new RegExp(`${name}:\\s*(\\d+)`).exec(inProc(pid, 'status'))?.[1]);
  const rows: Record<string, string | number>[] = [];
  let times: number[] = [];
  for (let turn = 1; turn <= TURNS; turn++) {
    times.push(await timed(() => work(stage, turn, `src/part-${turn % 50}.ts`, turn % 5 === 0)));
    stage.cockpit.press(`the agent prints a line in turn ${turn} `.repeat(20));
    if (turn % Math.ceil(TURNS / 10) !== 0) continue;
    // Housekeeping follows a turn.
    await delay(1000);
    rows.push({
      turn: String(turn),
      'resident MB': field('VmRSS') / 1024,
      // Only twice, since collecting also lowers the resident size that follows.
      'live MB': rows.length === 0 || turn === TURNS ? await liveMegabytes(sandbox, pid) : '',
      descriptors: String(readdirSync(`/proc/${pid}/fd`).length),
      threads: String(field('Threads')),
      processes: String(processesOf(sandbox, pid)),
      'median turn, ms': median(times),
    });
    times = [];
  }
  printTable(rows);
  stage.cockpit.pty.kill('SIGTERM');
  await stage.cockpit.exited;
  const lessons = sandbox.read(MISTAKES).match(/^id: /gm)?.length;
  console.log(`${lessons} lessons of ${Math.floor(TURNS / 5)}; ${processesOf(sandbox, pid)} processes left.\n`);
}

/** Each turn writes a file of its own and earns a lesson. Every cockpit is killed at a random point of its work. */
async function kills(): Promise<void> {
  const sandbox = await createProject();
  // A killed cockpit leaves its temporary folders behind.
  sandbox.env.TMPDIR = sandbox.base;
  const moments = fc.sample(fc.noBias(fc.nat(1000)), { seed: SEED, numRuns: KILL_TURNS });
  const finished: number[] = [];
  /** The turns whose mistake was sent back. Each is owed a lesson, even if its fix came after the kill. */
  const told: number[] = [];
  let [turn, killed, pace] = [0, 0, 1000];
  while (turn < KILL_TURNS) {
    const stage = await startStage(sandbox);
    let alive = true;
    const killing = delay((3 * pace * (moments[killed] ?? 0)) / 1000).then(() => {
      alive = false;
      for (const { pid, state } of sandbox.sessions()) if (state !== 'stopped') process.kill(pid, 'SIGKILL');
    });
    while (alive && turn < KILL_TURNS) {
      pace = Math.max(
        pace / 2,
        await timed(async () => (await work(stage, ++turn, `src/part-${turn}.ts`, true)) && told.push(turn)),
      );
      if (alive) finished.push(turn);
    }
    await killing;
    await stage.cockpit.exited;
    killed++;
  }
  const last = await startStage(sandbox);
  await work(last, 0, 'src/start.ts', false);
  last.cockpit.pty.kill('SIGTERM');
  await last.cockpit.exited;

  const all = Array.from({ length: turn }, (_, at) => at + 1);
  const intact = (each: number): boolean =>
    sandbox.exists(`src/part-${each}.ts`) && sandbox.read(`src/part-${each}.ts`).includes(`const ${wordOf(each)} `);
  const lessons = sandbox.exists(MISTAKES) ? sandbox.read(MISTAKES) : '';
  const lostFiles = all.filter((each) => !intact(each));
  const lostLessons = told.filter((each) => !lessons.includes(`${wordOf(each)} is not defined`));
  const timeline = (await sandbox.reckoner('checkpoints', '--json')).stdout;
  const store = join(sandbox.home, '.reckoner/checkpoints');
  sandbox.git('--git-dir', join(store, readdirSync(store)[0] ?? ''), 'fsck', '--no-dangling');
  const lostCheckpoints = finished.slice(-50).filter((each) => !timeline.includes(`for ${wordOf(each)}`));
  printTable([
    {
      turns: String(turn),
      kills: String(killed),
      'finished turns': String(finished.length),
      'files lost': String(lostFiles.length),
      'lessons owed': String(told.length),
      'lessons lost': String(lostLessons.length),
      'checkpoints lost, of the last 50': String(lostCheckpoints.length),
      'processes left': String(processesOf(sandbox, -1)),
    },
  ]);
  const lost = [...lostFiles, ...lostLessons, ...lostCheckpoints];
  if (lost.length > 0) throw new Error(`Work was lost in turns ${lost.join(', ')}.`);
}

export default async function benchmark(): Promise<void> {
  if (TURNS > 0) await soak().finally(runDeferred);
  if (KILL_TURNS > 0) await kills();
}
