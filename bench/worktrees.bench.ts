import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { openWorkspace } from '../src/engine/platform/workspace.ts';
import { setupCommand } from '../src/engine/worktrees/setup.ts';
import { BINARY, createSandbox } from '../test/rig/sandbox.ts';
import { median, printTable, timed } from './measure.ts';

const ROUNDS = 5;

/** `BENCH_INSTALLED` lists clones with a lockfile and their packages installed. The installers use this user's caches. */
export default async function benchmark() {
  const clones = process.env.BENCH_INSTALLED?.split(delimiter) ?? [];
  if (clones.length === 0) return console.log('Not run. Set BENCH_INSTALLED to clones whose packages are installed.');
  const rows = [];
  for (const cwd of clones) {
    const sandbox = createSandbox({}, { git: false });
    const offline = { npm_config_offline: 'true', UV_OFFLINE: '1' };
    const env = { ...process.env, ...offline, RECKONER_HOME: join(sandbox.home, '.reckoner') };
    const run = (program: string, ...args: string[]) => execFileSync(program, args, { cwd, env, stdio: 'pipe' });
    const reckoner = (...args: string[]) => run(process.execPath, BINARY, ...args);
    const install = setupCommand(openWorkspace(cwd, env), []);
    const plain = join(sandbox.base, 'plain');
    sandbox.configure('[verify]\nwarm_baseline = false\n');
    const [ours, theirs] = [[], []] as [number[], number[]];
    for (let round = 0; round < ROUNDS; round++) {
      run('sync');
      theirs.push(
        await timed(() => run('sh', '-c', `git worktree add -q --detach "$0" && cd "$0" && ${install}`, plain)),
      );
      run('sync');
      ours.push(await timed(() => reckoner('new', '--name', `bench-${round}`, '--worktree', '--', 'cat')));
      rmSync(plain, { recursive: true });
      run('git', 'worktree', 'prune');
    }
    const listing = await timed(() => reckoner('sessions'));
    for (let round = 0; round < ROUNDS; round++) reckoner('stop', `bench-${round}`, '--discard');
    rows.push({
      clone: basename(cwd),
      install,
      'new --worktree, ms': median(ours),
      'worktree add and install, ms': median(theirs),
      ratio: median(ours) / median(theirs),
      [`sessions with ${ROUNDS}, ms`]: listing,
    });
  }
  printTable(rows);
}
