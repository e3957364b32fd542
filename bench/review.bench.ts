import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { readText } from '../src/engine/platform/files.ts';
import { findProgram } from '../src/engine/platform/programs.ts';
import { runDeferred } from '../test/rig/cleanup.ts';
import { type Driver, KEYS, startInTerminal, startReckoner } from '../test/rig/driver.ts';
import { BINARY, createSandbox, REPOSITORY, type Sandbox } from '../test/rig/sandbox.ts';
import { startStage } from '../test/rig/stage.ts';
import { median, percentile, printTable, timed } from './measure.ts';

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 9);
const SIZE = { cols: 200, rows: 50 };
/** On the first changed line of every file. */
const MARK = 'isEdited';

type Files = Record<string, string>;
type Row = Record<string, string | number>;

/** Reckoner's own sources, so that the code is real. */
const SOURCES = readdirSync(join(REPOSITORY, 'src/engine'), { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.ts'))
  .sort()
  .map((name) => readFileSync(join(REPOSITORY, 'src/engine', name), 'utf8'))
  .filter((text) => text.length > 4000);

/** Files of `copies` sources each, and the same with every `step`th line edited. */
function change(count: number, copies: number, step: number): [Files, Files] {
  const before = Array.from({ length: count }, (_, at): [string, string] => [
    `src/part${String(at % 40).padStart(2, '0')}/file${at}.ts`,
    Array.from({ length: copies }, (_, copy) => SOURCES[(at + copy) % SOURCES.length]).join(''),
  ]);
  const edit = (text: string): string =>
    text
      .split('\n')
      .map((line, at) => (at > 1 && at % step === 0 ? `${line} // edited` : line))
      .join('\n')
      .replace(/^/, `const ${MARK} = true;\n`);
  return [Object.fromEntries(before), Object.fromEntries(before.map(([path, text]) => [path, edit(text)]))];
}

const CHANGES: Readonly<Record<string, () => [Files, Files]>> = {
  '20 files': () => change(20, 2, 25),
  '2,000 files': () => change(2000, 1, 25),
  '50 MB in 100 files': () => change(100, 38, 1),
};

/** The most memory that these processes have had, in all, in MB. Linux only. */
function peakMb(...pids: number[]): number {
  const peak = (pid: number): number => Number(/VmHWM:\s+(\d+)/.exec(readText(`/proc/${pid}/status`) ?? '')?.[1]);
  return process.platform === 'linux' ? pids.reduce((sum, pid) => sum + peak(pid), 0) / 1024 : Number.NaN;
}

const childrenOf = (pid: number): number[] =>
  execFileSync('ps', ['-A', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' })
    .split('\n')
    .flatMap((line) =>
      Number(line.trim().split(/\s+/)[1]) === pid && /review\.js/.test(line) ? Number.parseInt(line, 10) : [],
    );

/** From a key until the screen differs. */
async function keyTimes(screen: Driver, key: string): Promise<number[]> {
  const times: number[] = [];
  for (let round = 0; round < 2 * ROUNDS; round++) {
    await delay(120);
    const before = screen.screen();
    times.push(
      await timed(() => {
        screen.press(key);
        return screen.waitFor((now) => now !== before);
      }),
    );
  }
  return times;
}

async function inCockpit(sandbox: Sandbox, after: Files): Promise<Row> {
  const { cockpit, turn, gone } = await startStage(sandbox, SIZE);
  await turn('Edit them all', after);
  await cockpit.waitFor('idle');
  await delay(2000);
  const opens: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    if (round > 0) cockpit.press('q');
    await gone('REVIEW');
    await delay(300);
    opens.push(
      await timed(() => {
        cockpit.press(KEYS.leader, 'd');
        return cockpit.waitFor(MARK);
      }),
    );
  }
  await cockpit.waitFor(/files \+\d/);
  const row: Row = { 'leader d, first': opens[0] ?? 0, 'leader d': median(opens) };
  for (const [name, key] of Object.entries({ 'a line': 'j', 'a page': ' ', 'next file': '\t' })) {
    const times = await keyTimes(cockpit, key);
    row[`${name}; p95`] = `${median(times).toFixed(0)}; ${percentile(times, 0.95).toFixed(0)}`;
  }
  row['session MB'] = peakMb(...sandbox.sessions().map(({ pid }) => pid));
  cockpit.press(KEYS.leader, 'q');
  await cockpit.exited;
  return row;
}

/** From the start of a program until it shows the change's first line. */
async function fromShell(start: () => Driver, name: string): Promise<Row> {
  const times: number[] = [];
  let megabytes = 0;
  for (let round = 0; round < ROUNDS; round++) {
    const began = performance.now();
    const screen = start();
    await screen.waitFor(MARK);
    times.push(performance.now() - began);
    await delay(300);
    megabytes = Math.max(megabytes, peakMb(screen.pty.pid, ...childrenOf(screen.pty.pid)));
    screen.press('q');
    await screen.exited;
  }
  return { [name]: median(times), [`${name} MB`]: megabytes };
}

async function printing({ root, env }: Sandbox): Promise<Row> {
  const child = spawn(process.execPath, [BINARY, 'diff'], { cwd: root, env });
  let megabytes = 0;
  child.stdout.on('data', () => {
    if (child.exitCode === null) megabytes = peakMb(child.pid ?? 0) || megabytes;
  });
  const ms = await timed(() => once(child, 'close'));
  return { diff: ms, 'diff MB': megabytes };
}

/** Milliseconds to coloured code on an emulated screen. lazygit, with delta for its colours, runs if both are on PATH. */
export default async function review(): Promise<void> {
  const [lazygit, delta] = ['lazygit', 'delta'].map((name) => findProgram(name, process.env));
  const cockpit: Row[] = [];
  const shell: Row[] = [];
  for (const [name, make] of Object.entries(CHANGES)) {
    if (!name.startsWith(process.env.BENCH_CHANGE ?? '')) continue;
    const [before, after] = make();
    const sandbox = createSandbox(before);
    cockpit.push({ change: name, ...(await inCockpit(sandbox, after)) });
    const row = {
      change: name,
      ...(await fromShell(() => startReckoner(sandbox, ['review', 'uncommitted'], SIZE), 'review')),
    };
    if (lazygit && delta) {
      sandbox.env.PATH += `:${dirname(delta)}`;
      const settings =
        'disableStartupPopups: true\ngit:\n  autoFetch: false\n  paging:\n    pager: delta --paging=never\n';
      sandbox.write({ [join(sandbox.home, '.config/lazygit/config.yml')]: settings });
      Object.assign(row, await fromShell(() => startInTerminal(sandbox, [lazygit], SIZE), 'lazygit'));
    }
    shell.push({ ...row, ...(await printing(sandbox)) });
    await runDeferred();
  }
  printTable(cockpit);
  printTable(shell);
}
