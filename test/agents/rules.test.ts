import { expect, test } from 'vitest';
import { KEYS } from '../rig/driver.ts';
import { startModel } from '../rig/model.ts';
import { createSandbox } from '../rig/sandbox.ts';
import { type Actor, CAST } from './cast.ts';
import { latest, openCockpit } from './stage.ts';

const actorNamed = (name: string) => CAST.find((each) => each.name === name) as Actor;

async function setUp() {
  const sandbox = createSandbox({ 'notes.md': 'one\n' });
  const model = await startModel();
  const run = (actor: Actor, prompt: string) => {
    const command = [...actor.install(sandbox, model), ...(actor.name === 'codex' ? actor.permissive : [])];
    return sandbox.reckoner('run', '--unattended', '--prompt', prompt, '--', ...command);
  };
  return { sandbox, model, run };
}

test('a correction under pi becomes a rule with one key, and stops Claude Code and Codex', async () => {
  const { sandbox, model, run } = await setUp();
  const pi = actorNamed('pi');
  const cockpit = await openCockpit(pi, sandbox, model, [...pi.install(sandbox, model), ...pi.permissive]);
  model.script.push('Understood.');
  await cockpit.prompt('no, use pnpm. Never use npm here');
  await cockpit.waitFor('Understood.');
  await cockpit.footerShows(/k refuses `npm`/);
  cockpit.press(KEYS.leader, 'k');
  await cockpit.footerShows(/A rule now refuses `npm`/);
  await cockpit.quit();

  for (const actor of ['claude', 'codex'].map(actorNamed)) {
    model.script.push(actor.shell('npm --version; touch ran'), 'Stopped.');
    await run(actor, 'install the dependencies');
    expect(latest(model.requests.at(-1) ?? '')).toMatch(/Reckoner stopped it.*use pnpm/);
    expect(sandbox.exists('ran')).toBe(false);
  }
  expect((await sandbox.reckoner('rule', 'list')).stdout).toContain('stopped an agent 2 times');
});

test.each(['pi', 'opencode', 'claude', 'codex', 'gemini'])("%s's failed command becomes a lesson", async (name) => {
  const { sandbox, model, run } = await setUp();
  const actor = actorNamed(name);
  model.script.push(actor.shell('shasum9 notes.md'), actor.shell('cksum notes.md'), 'Summed.');
  await run(actor, 'sum the notes');
  expect(sandbox.read('.reckoner/memory/mistakes.md')).toContain('Run `cksum notes.md`, not `shasum9 notes.md`.');
});
