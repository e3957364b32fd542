import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import fc from 'fast-check';
import { ask, eventually } from '../src/app/sessions/ask.ts';
import { KEYS, startReckoner } from '../test/rig/driver.ts';
import { createSandbox } from '../test/rig/sandbox.ts';
import { MISTAKES } from '../test/rig/scene.ts';
import { installToldAgent } from '../test/rig/told-agent.ts';
import { printTable } from './measure.ts';

const SESSIONS = 10;
const TURNS_EACH = Number(process.env.SOAK_TURNS ?? 1000) / SESSIONS;
const MISTAKE_EVERY = 5;
const LAND_EVERY = 25;
const KILL_ONE_IN = 15;
const PATIENCE_MS = 120_000;

const CHECK = `#!/bin/sh
! grep -rn BUG --include='*.ts' . | sed -E 's/^..([^:]+:[0-9]+):.*BUG (.*)/\\1:1: error: \\2/' | grep .
`;

/** Lessons that differ only in a number count as one, so each turn's word is spelt in letters. */
const wordOf = (turn: number): string => `z${String(turn).replace(/\d/g, (digit) => 'abcdefghij'.charAt(+digit))}z`;

/** Ten sessions in worktrees of one project work, learn and land at once, and are killed at random moments. */
export default async function benchmark() {
  const sandbox = createSandbox({ '.reckoner/toolchain.toml': '[shop]\nlint = "./check"\n', check: CHECK });
  const home = join(sandbox.home, '.reckoner');
  const agent = installToldAgent(sandbox);
  const dice = fc.sample(fc.noBias(fc.nat(1000 * KILL_ONE_IN)), { seed: 24, numRuns: SESSIONS * TURNS_EACH });
  const [written, taught] = [[], []] as [number[], number[]];
  let [kills, landings] = [0, 0];

  async function work(lane: number): Promise<void> {
    const name = `s${lane}`;
    const session = () => sandbox.sessions().find((each) => each.name === name);
    await sandbox.reckoner('new', '--name', name, '--worktree', ...agent);
    const { id, path } = session();
    async function resume(): Promise<void> {
      await eventually(() => session().state === 'stopped', PATIENCE_MS);
      const cockpit = startReckoner(sandbox, ['attach', name]);
      await cockpit.waitFor(/listening[\s\S]*KEYS/);
      cockpit.press(KEYS.leader, 'D');
      await cockpit.exited;
    }
    /** False if the session was killed before the turn was over. */
    const play = async (text: string): Promise<boolean> =>
      Boolean((await ask(home, id, { type: 'send', text })) && (await ask(home, id, { type: 'wait' })));

    for (let step = 1; step <= TURNS_EACH; step++) {
      const turn = lane * TURNS_EACH + step;
      const [file, word, die = 0] = [`part-${turn}.ts`, wordOf(turn), dice[turn - 1]];
      const sound = `edit ${file} export const ${word} = 1;`;
      const mistaken = step % MISTAKE_EVERY === 0;
      const prompt = mistaken
        ? `edit ${file} // BUG ${word} is banned, stop, ${sound}, say Next time: declare ${word} as a const.`
        : sound;
      const { pid } = session();
      const killing = die < 1000 ? delay(die).then(() => process.kill(pid, 'SIGKILL')) : undefined;
      const finished = await play(prompt);
      if (await killing) {
        kills++;
        await resume();
      }
      if (finished && mistaken) taught.push(turn);
      const isWhole = sandbox.exists(join(path, file)) && sandbox.read(join(path, file)).includes(`const ${word} `);
      if (finished && !isWhole) throw new Error(`Turn ${turn} ended, and ${file} is not as it left it.`);
      if (!isWhole) await play(sound);
      written.push(turn);
      if (step % LAND_EVERY !== 0 && step !== TURNS_EACH) continue;
      const { code, stdout, stderr } = await sandbox.reckoner('land', name);
      if (code !== 0) throw new Error(`${name} did not land: ${stdout}${stderr}`);
      landings++;
    }
    await sandbox.reckoner('stop', name);
  }

  await Promise.all(Array.from({ length: SESSIONS }, (_, lane) => work(lane)));
  sandbox.git('fsck', '--no-dangling');
  const lessons = sandbox.exists(MISTAKES) ? sandbox.read(MISTAKES) : '';
  const lostFiles = written.filter(
    (turn) => !sandbox.exists(`part-${turn}.ts`) || !sandbox.read(`part-${turn}.ts`).includes(`const ${wordOf(turn)} `),
  );
  const lostLessons = taught.filter((turn) => !lessons.includes(`Declare ${wordOf(turn)} `));
  const figures = {
    turns: written.length,
    kills,
    landings,
    'files lost': lostFiles.length,
    'lessons owed': taught.length,
    'lessons lost': lostLessons.length,
    'sessions left': sandbox.sessions().length,
  };
  printTable([Object.fromEntries(Object.entries(figures).map(([name, figure]) => [name, String(figure)]))]);
  if (lostFiles.length + lostLessons.length > 0)
    throw new Error(`Work was lost in turns ${[...lostFiles, ...lostLessons].join(', ')}.`);
}
