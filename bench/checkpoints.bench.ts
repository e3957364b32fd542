import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { promisify } from 'node:util';
import { Session } from '../src/engine/session/session.ts';
import { POLICIES } from '../src/engine/session/turn-policy.ts';
import { runDeferred } from '../test/rig/cleanup.ts';
import { createSandbox, type Sandbox } from '../test/rig/sandbox.ts';
import { median, printTable, timed } from './measure.ts';

/** `BENCH_FILES=1000,20000,100000` gives the full table, and takes longer than the usual three minutes. */
const SIZES = (process.env.BENCH_FILES ?? '1000,20000').split(',').map(Number);
const DATA_FILES = Number(process.env.BENCH_DATA ?? 10_000);
const ROUNDS = 9;
const MODEL_MS = 500;

const pathOf = (at: number): string => `p${Math.floor(at / 1000)}/d${Math.floor(at / 10) % 100}/f${at % 10}.ts`;

function gitIn({ root, env }: Sandbox, extra = {}) {
  return (...args: string[]) =>
    promisify(execFile)('git', ['-c', 'gc.auto=0', ...args], { cwd: root, env: { ...env, ...extra } });
}

/** A packed repository of 2 KB files, ten to a directory, with packages and ignored data beside them. */
async function createProject(size: number): Promise<Sandbox> {
  const sandbox = createSandbox({ '.gitignore': 'node_modules\ndata\n', 'node_modules/a/index.js': '' });
  for (let at = 0; at < size; at++) sandbox.write({ [pathOf(at)]: `export const value${at} = ${at};\n`.repeat(70) });
  for (let at = 0; at < DATA_FILES; at++) sandbox.write({ [`data/${at % 100}/${at}.csv`]: `${at},row\n`.repeat(200) });
  const git = gitIn(sandbox);
  // Git reads again any file that is as young as its index, which a real project's files are not.
  await setTimeout(1100);
  await git('-c', 'core.bigFileThreshold=1', 'add', '-A');
  await git('commit', '-qm', 'files');
  await git('repack', '-adq', '--window=0');
  return sandbox;
}

const checkpoint = (session: Session): Promise<string> =>
  session.history.buildTree(async (store) => (await store.snapshot()).tree);

async function measure(size: number) {
  const sandbox = await createProject(size);
  const git = gitIn(sandbox);
  const shadow = gitIn(sandbox, { GIT_DIR: join(sandbox.base, 'shadow'), GIT_WORK_TREE: sandbox.root });
  // As in the cockpit. With nobody to ask, a turn's start also waits for the git status that the agent is told.
  const session = new Session(sandbox.workspace(), POLICIES.cockpit);
  session.checking.setVerifies(false);
  await shadow('init', '-q');
  const designs = {
    reckoner: () => checkpoint(session),
    shadow: () => shadow('add', '-A').then(() => shadow('commit', '-qm', 'checkpoint')),
    stash: () =>
      git('add', '-A')
        .then(() => git('stash', 'create'))
        .then(() => git('reset', '-q')),
  };
  const first = { reckoner: await timed(() => session.history.mark('first')), shadow: await timed(designs.shadow) };

  let serial = 0;
  const change = (): string[] => {
    const paths = [0, 1, 2].map(() => pathOf((++serial * 7919) % size));
    sandbox.write(Object.fromEntries(paths.map((path) => [path, `export const changed = ${serial};\n`])));
    return paths;
  };
  const times: Record<string, number[]> = { reckoner: [], shadow: [], stash: [], wait: [], script: [], undo: [] };
  const entries = Object.entries(designs);
  for (let round = 0; round < ROUNDS; round++) {
    change();
    // Each design goes first in turn, so that none always finds the caches warm.
    for (const [name, take] of [...entries.slice(round % 3), ...entries.slice(0, round % 3)])
      times[name]?.push(await timed(take));
  }

  for (let round = 0; round < 10; round++) {
    // A launcher may start at once. A script could write before a checkpoint ends, so it waits for one.
    const [waits, command] = round % 2 ? [times.script, './generate.sh'] : [times.wait, 'npm run generate'];
    const call = { id: `call${round}`, name: 'bash', kind: 'shell', paths: [], command } as const;
    change();
    await session.prepare();
    change();
    const prompt = await timed(() => session.host.turnStart({ prompt: 'change three files', gated: true }));
    await setTimeout(MODEL_MS);
    waits?.push(prompt + (await timed(() => session.host.toolStart(call))));
    change();
    await session.host.toolEnd({ id: call.id, failed: false });
    await session.host.turnEnd({ outcome: 'completed', canContinue: false });
  }
  await session.dispose();
  const restarted = new Session(sandbox.workspace(), POLICIES.run);
  const restart = await timed(() => checkpoint(restarted));
  await restarted.dispose();
  for (let round = 0; round < 5; round++) {
    times.undo?.push(
      await timed(async () => {
        const { code, stdout, stderr } = await sandbox.reckoner('undo');
        if (code !== 0) throw new Error(stdout + stderr);
      }),
    );
  }
  const [ours, ofShadow, ofStash, wait, script, undo] = Object.values(times).map(median) as [
    number,
    number,
    number,
    number,
    number,
    number,
  ];
  return [
    {
      files: size,
      'checkpoint ms': ours,
      'shadow add + commit ms': ofShadow,
      'ratio (≤ 1)': ours / ofShadow,
      'add + stash create + reset ms': ofStash,
      'ratio (≤ 0.5)': ours / ofStash,
    },
    {
      files: size,
      'first ever ms': first.reckoner,
      "shadow's first ms": first.shadow,
      'first after a restart ms': restart,
      [`wait in a turn, ${MODEL_MS} ms model (≤ 20 at 20k)`]: wait,
      'before a script': script,
      'reckoner undo ms': undo,
    },
  ] as const;
}

export default async function checkpoints(): Promise<void> {
  const rows = [];
  for (const size of SIZES) rows.push(await measure(size).finally(runDeferred));
  console.log(`Three files changed beside ${DATA_FILES} ignored data files, medians of ${ROUNDS}:\n`);
  printTable(rows.map(([row]) => row));
  printTable(rows.map(([, row]) => row));
}
