import { spawnSync } from 'node:child_process';
import { withDatabase } from '../src/engine/factory/state/database.ts';
import { Session } from '../src/engine/session/session.ts';
import { POLICIES } from '../src/engine/session/turn-policy.ts';
import { runDeferred } from '../test/rig/cleanup.ts';
import { createFactory, type Factory } from '../test/rig/factory.ts';
import { relevanceSet } from '../test/rig/memory.ts';
import { BINARY } from '../test/rig/sandbox.ts';
import { median, printTable, timed } from './measure.ts';

const SMALL = { files: 100, lessons: 100, turns: 10, tasks: 10, runs: 15 };
const LARGE = { files: 100_000, lessons: 10_000, turns: 1000, tasks: 1000, runs: 3 };

const READING = [
  ...['--version', '--help', 'config', 'completions bash', 'checkpoints', 'diff', 'verify last', 'guardrails'],
  ...['guardrails check ls', 'memory', 'lessons', 'inject --prompt discount', 'snapshot', 'metrics', 'orient'],
  ...['reinforce status', 'tone', 'steps', 'status', 'status --all', 'logs TASK', 'list', 'schedule', 'observe'],
  ...['infra status', 'pipeline check ../flow.dot', 'sessions', 'rule list', 'verify explain'],
];
const WORKING = [
  ...['checkpoint', 'undo', 'redo', 'trust', 'verify', 'run --prompt edit -- agent', 'repo_map', 'doctor'],
  ...['sg_search rare($A) p0', 'sync shop', 'review', 'undo --dry-run', 'new --name s -- cat', 'peek s', 'stop s'],
];

const pathOf = (at: number): string => `p${Math.floor(at / 1000)}/d${Math.floor(at / 10) % 100}/f${at % 10}.ts`;

/** The turns come before the bulk of the files, since each would otherwise scan them all. */
async function registerOffer({
  files,
  lessons,
  turns,
  tasks,
}: typeof SMALL): Promise<{ factory: Factory; task: string }> {
  const factory = createFactory({ 'turns.txt': '', '.reckoner/toolchain.toml': '[shell]\ntest = "true"\n' });
  factory.agent('date +%N >> edited.txt');
  factory.file('flow.dot', 'digraph flow { start -> work -> exit; work [prompt="Work"] }');
  const { id: task } = await factory.task('--prompt', 'edit', '--no-pr');
  await withDatabase(factory.workspace(), (database) => {
    for (let at = 1; at < tasks; at++) {
      const id = `reck-${at.toString(16).padStart(8, '0')}`;
      const record = { id, repo: 'shop', label: `job ${at}`, branch: id, baseBranch: 'main' };
      database.addTask({ ...record, worktree: null, schedule: null }, {});
      database.transition(id, at % 10 ? 'done' : 'failed', '');
    }
  });

  const session = new Session(factory.workspace(), POLICIES.cockpit);
  session.checking.setVerifies(false);
  for (let at = 0; at < turns; at++) {
    await session.host.turnStart({ prompt: `turn ${at}`, gated: true });
    await session.host.checkpointed();
    factory.write({ 'turns.txt': `${at}\n` });
    await session.host.turnEnd({ outcome: 'completed', canContinue: true });
  }
  await session.dispose();

  for (let at = 0; at < files; at++)
    factory.write({ [pathOf(at)]: `export function value${at}() {\n  return ${at};\n}\n` });
  factory.git('-c', 'core.bigFileThreshold=1', 'add', '-A');
  factory.git('-c', 'gc.auto=0', 'commit', '-qm', 'files');
  factory.git('repack', '-adq', '--window=0');
  factory.write({ '.reckoner/memory/mistakes.md': relevanceSet(lessons).mistakes });
  return { factory, task };
}

/** Median milliseconds by command. The first round fills the caches, and is not counted. */
async function measure(size: typeof SMALL): Promise<Map<string, number>> {
  const { factory, task } = await registerOffer(size);
  const times = new Map(['node -e 0', ...READING, ...WORKING].map((line) => [line, [] as number[]]));
  for (let round = 0; round <= size.runs; round++) {
    for (const [line, taken] of times) {
      const args = line === 'node -e 0' ? ['-e', '0'] : [BINARY, ...line.replace('TASK', task).split(' ')];
      const ms = await timed(() => {
        const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: factory.root, env: factory.env });
        // doctor fails for want of gh, and verify last has no verdict in the first round.
        if (status !== 0 && round > 0 && line !== 'doctor') throw new Error(`${line} failed: ${stdout}${stderr}`);
      });
      if (round > 0) taken.push(ms);
    }
  }
  await runDeferred();
  return new Map([...times].map(([line, taken]) => [line, median(taken)]));
}

/** Every command on a small project and a large one. `BENCH_SMALL=1` leaves out the large, which takes minutes. */
export default async function commands(): Promise<void> {
  const small = await measure(SMALL);
  const large = process.env.BENCH_SMALL ? undefined : await measure(LARGE);
  const bare = small.get('node -e 0') ?? Number.NaN;
  printTable(
    [...small].map(([line, ms]) => ({
      command: `\`${line}\``,
      'small, ms': ms,
      '÷ `node -e 0`': READING.includes(line) ? ms / bare : '',
      'large, ms': large?.get(line) ?? '',
    })),
  );
}
