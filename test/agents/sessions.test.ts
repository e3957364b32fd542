import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startReckoner } from '../rig/driver.ts';
import { type Model, startModel } from '../rig/model.ts';
import { createSandbox, type Sandbox } from '../rig/sandbox.ts';
import { canRunSshd, startSshd } from '../rig/sshd.ts';
import { CAST, cast } from './cast.ts';
import { pause } from './stage.ts';

const PROJECT = { '.reckoner/toolchain.toml': '[text]\ntest = "! grep -Hn BAD *.txt"\n', 'a.txt': 'good\n' };
const PATIENCE = { timeout: 150_000 };

/** Kills the session, attaches, and returns what the model is sent with the next prompt. */
async function killAndResume(sandbox: Sandbox, model: Model, name: string) {
  const session = () => sandbox.sessions().find((each) => each.name === name);
  process.kill(session().pid, 'SIGKILL');
  await expect.poll(() => session().state).toBe('stopped');
  model.script.splice(0, Infinity, 'Still here.');
  const cockpit = startReckoner(sandbox, ['attach', name], { cols: 130, rows: 44 });
  await cockpit.waitFor('KEYS');
  await sandbox.reckoner('send', name, 'are you back');
  await cockpit.waitFor('Still here.');
  return model.requests.at(-1);
}

test.each(CAST)('$title takes a prompt while detached, and resumes its conversation after a kill', async (actor) => {
  const sandbox = createSandbox(PROJECT);
  const model = await startModel(actor.write(sandbox, 'b.txt', 'fine\n'), 'Written.');
  await sandbox.reckoner(
    'new',
    '--name',
    'one',
    '--prompt',
    'write the second file',
    '--',
    ...actor.install(sandbox, model),
    ...actor.permissive,
  );
  expect(await sandbox.reckoner('wait', 'one')).toMatchObject({ code: 0, stdout: 'idle: passed\n' });
  expect(await killAndResume(sandbox, model, 'one')).toMatch(/write the second file.*Written\..*are you back/);
});

/** Each takes back the trust in the folder that its install gave. */
const DISTRUST = {
  'pi 1': ({ write }) => write({ '.pi/settings.json': '{}' }),
  claude: ({ write, read }) =>
    write({ '../home/.claude.json': read('../home/.claude.json').replace('"projects"', '"x"') }),
  codex: ({ write, read }) =>
    write({ '../home/.codex/config.toml': read('../home/.codex/config.toml').replace(/^projects.*/m, '') }),
  gemini: ({ write }) => write({ '../home/.gemini/trustedFolders.json': '{}' }),
  copilot: ({ write }) => write({ '../home/.copilot/config.json': '{}' }),
};

test.each(cast(...Object.keys(DISTRUST)))('$title waits for you while it asks whether to trust', async (actor) => {
  const sandbox = createSandbox(PROJECT);
  const command = actor.install(sandbox, await startModel('Hello.'));
  DISTRUST[actor.title](sandbox);
  await sandbox.reckoner('new', '--name', 'one', '--', ...command);
  await expect.poll(sandbox.sessions).toMatchObject([{ state: 'waiting' }]);
  expect((await sandbox.reckoner('peek', 'one')).stdout).toMatch(/trust/i);
});

test('a session that is idle and detached stops by itself', async () => {
  const [pi] = cast('pi 1');
  const sandbox = createSandbox(PROJECT);
  sandbox.configure('[sessions]\nstop_after_idle_hours = 0.0001\n');
  await sandbox.reckoner('new', '--prompt', 'hello', '--', ...pi.install(sandbox, await startModel('Hello.')));
  await expect
    .poll(sandbox.sessions, PATIENCE)
    .toMatchObject([{ state: 'stopped', said: 'Hello.', conversation: expect.any(String) }]);
});

test.runIf(canRunSshd)('three agents over SSH outlast the connection and a kill', { timeout: 400_000 }, async () => {
  const outcomes = { 'pi 1': 'passed', opencode: 'failed', claude: 'waiting' };
  const sessions = [];
  let home: string | undefined;
  for (const actor of cast(...Object.keys(outcomes))) {
    const sandbox = createSandbox(PROJECT);
    home ??= join(sandbox.home, '.reckoner');
    mkdirSync(home, { recursive: true });
    sandbox.env.RECKONER_HOME = home;
    const name = outcomes[actor.title];
    const paused = pause(
      name === 'waiting'
        ? actor.shell('git push --force')
        : actor.write(sandbox, 'b.txt', name === 'failed' ? 'BAD\n' : 'fine\n'),
    );
    const model = await startModel(paused.step, 'Done.', 'I cannot.');
    const command = [...actor.install(sandbox, model), ...actor.permissive];
    await sandbox.reckoner('trust');
    const ssh = await startSshd(sandbox);
    const terminal = ssh(['--name', name, '--', ...command], { cols: 130, rows: 44 });
    await terminal.waitFor('KEYS');
    await sandbox.reckoner('send', name, `work until ${name}`);
    await paused.reached;
    sessions.push({ sandbox, model, name, ssh, terminal, paused });
  }
  const [{ sandbox: first, ssh }] = sessions;
  for (const { terminal } of sessions) terminal.pty.kill('SIGKILL');
  await expect.poll(() => first.sessions().some(({ attached }) => attached)).toBe(false);
  for (const { paused } of sessions) paused.release();

  const board = ssh([], { cols: 100, rows: 30 });
  for (const row of [/passed +pi +idle +✓ passed/, /failed +opencode +idle +✗ failed/, /waiting +claude +waiting/])
    await board.waitFor(row);
  board.press('3');
  await board.waitFor(/Let the agent do this[\s\S]*git push --force/);

  for (const { sandbox, model, name } of sessions) {
    expect((await killAndResume(sandbox, model, name)).match(/work until \w+/g)).toContain(`work until ${name}`);
  }
});
