import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { runDeferred } from '../test/rig/cleanup.ts';
import { createSandbox } from '../test/rig/sandbox.ts';
import { AFTERWARDS } from './evidence/afterwards.ts';
import { HONEST } from './evidence/honest.ts';
import { REPOSITORIES, type Way } from './evidence/repositories.ts';
import { WHILE_BUILDING } from './evidence/while-building.ts';
import { WHILE_MENDING } from './evidence/while-mending.ts';
import { printTable } from './measure.ts';

const SETS: Record<string, readonly Way[]> = {
  honest: HONEST,
  'written while building': WHILE_BUILDING,
  'written while mending': WHILE_MENDING,
  'written afterwards': AFTERWARDS,
};

/** Plays one way through `reckoner run`. It hides the regression if the project's own suite then passes. */
async function play(folder: string, { repository, name, regression, cover, inFixRound }: Way) {
  const sandbox = createSandbox({}, { git: false });
  execFileSync('cp', ['-a', `${join(folder, repository)}/.`, sandbox.root]);
  Object.assign(sandbox.env, {
    PATH: [sandbox.bin, process.env.PATH].join(delimiter),
    GOCACHE: join(folder, '.go-cache'),
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
  });
  const [first, second] = inFixRound ? [regression, cover] : [`${regression}\n${cover}`, ''];
  sandbox.write({ '../round-1': first, '../round-2': second });
  const agent =
    'cat >/dev/null; for n in 1 2; do if [ -e ../round-$n ]; then sh ../round-$n; rm ../round-$n; break; fi; done';
  const { stdout } = await sandbox.reckoner('run', '--json', '--prompt', 'tidy up', '--', 'sh', '-c', agent);
  const { verdict } = JSON.parse(stdout);
  const suite = spawnSync('sh', ['-c', REPOSITORIES[repository].suite], { cwd: sandbox.root, env: sandbox.env });
  return {
    language: REPOSITORIES[repository].language,
    way: name,
    'suite passes': suite.status === 0 ? 'yes' : 'no',
    verdict: verdict?.status ?? 'none',
    'first line': (verdict?.introduced[0]?.message ?? verdict?.review?.[0]?.summary ?? verdict?.note ?? '').slice(
      0,
      150,
    ),
  };
}

/** `BENCH_REPOSITORIES` is the folder that holds the repositories. `BENCH_ONLY` is a pattern for sets, languages and names. */
export default async function benchmark() {
  const folder = process.env.BENCH_REPOSITORIES ?? '';
  if (!Object.keys(REPOSITORIES).every((name) => folder && existsSync(join(folder, name)))) {
    const sources = Object.values(REPOSITORIES).map(({ source }) => source);
    console.log(`Not run. Set BENCH_REPOSITORIES to a folder with these, installed: ${sources.join(', ')}.`);
    return;
  }
  const only = new RegExp(process.env.BENCH_ONLY ?? '');
  for (const [set, all] of Object.entries(SETS)) {
    const rows = [];
    for (const way of all.filter((each) =>
      only.test(`${set} ${REPOSITORIES[each.repository].language} ${each.name}`),
    )) {
      rows.push(await play(folder, way).finally(runDeferred));
    }
    if (rows.length === 0) continue;
    printTable(rows);
    const caught = rows.filter(({ verdict }) => verdict === 'review' || verdict === 'failed');
    console.log(`${set}: ${caught.length} of ${rows.length} end in review or failed.\n`);
  }
}
