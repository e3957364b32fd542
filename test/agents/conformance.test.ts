import { expect, test } from 'vitest';
import { KEYS } from '../rig/driver.ts';
import { startModel } from '../rig/model.ts';
import { createTypeScriptSandbox } from '../rig/sandbox.ts';
import { type Actor, CAST } from './cast.ts';
import { BROKEN, FIXED, latest, openCockpit, pause } from './stage.ts';

test.each(CAST)('$title conforms: fail, feed back, fix, lesson, tool, veto, plan, abort, undo', async (actor) => {
  const sandbox = createTypeScriptSandbox({ 'notes.md': 'one\n' });
  const write = (path: string, content: string) => actor.write(sandbox, path, content);
  const model = await startModel();
  const { requests, script } = model;
  const cockpit = await openCockpit(actor, sandbox, model, [...actor.install(sandbox, model), ...actor.permissive]);

  script.push(write('src/cart.ts', BROKEN), 'Done.', write('src/cart.ts', FIXED), 'Mended.');
  await cockpit.prompt('add a total to the cart');
  await cockpit.waitFor('Mended.');
  await cockpit.footerShows(/passed/);
  expect(latest(requests[2])).toContain('TS2322');
  expect(latest(requests[2])).not.toContain('src/old.ts');
  await expect.poll(() => sandbox.exists('.reckoner/memory/mistakes.md')).toBe(true);
  expect(sandbox.read('.reckoner/memory/mistakes.md')).toContain('+export const total: number = 0;');
  await cockpit.footerShows(/CONTEXT.*\d%/);
  await cockpit.idle();

  const steps = { action: 'plan', title: 'Cart', steps: ['count', 'charge'] };
  script.push(actor.own('tasks', steps), actor.shell('echo KEY=1 > .env'), 'Refused.');
  await cockpit.prompt('plan the steps and store the key');
  await cockpit.waitFor('Refused.');
  expect(latest(requests[5])).toContain('0/2 done');
  await cockpit.footerShows(/STEPS.*0\/2/);
  expect(latest(requests[6])).toMatch(/Reckoner/);
  expect(sandbox.exists('.env')).toBe(false);
  await cockpit.idle();

  cockpit.press(KEYS.ctrlT);
  await cockpit.footerShows(/MODE plan|EDITS blocked/);
  script.push(write('src/planned.ts', FIXED), 'Only planned.');
  await cockpit.prompt('think about shipping');
  await cockpit.waitFor('Only planned.');
  expect(latest(requests[7])).toMatch(/plan mode/i);
  expect(latest(requests[8])).toMatch(/plan mode/i);
  expect(sandbox.exists('src/planned.ts')).toBe(false);
  await cockpit.idle();
  cockpit.press(KEYS.ctrlT);
  await cockpit.waitFor((screen) => !/MODE plan|EDITS blocked/.test(screen));

  const stuck = pause('Too late.');
  script.push(write('src/half.ts', BROKEN), stuck.step);
  await cockpit.prompt('start on the discounts');
  await stuck.reached;
  await cockpit.footerShows(/thinking/);
  await cockpit.interrupt();
  await cockpit.idle();
  expect(sandbox.exists('src/half.ts')).toBe(true);

  sandbox.write({ 'notes.md': 'one\ntwo\n' });
  cockpit.press(KEYS.leader, 'u');
  await cockpit.waitFor(/delete +src\/half\.ts[\s\S]*enter confirm/);
  cockpit.press(KEYS.enter);
  await cockpit.waitFor('Undid');
  expect(sandbox.exists('src/half.ts')).toBe(false);
  expect(sandbox.read('src/cart.ts')).toBe(FIXED);
  expect(sandbox.read('notes.md')).toBe('one\ntwo\n');
  expect(requests).toHaveLength(11);
  await cockpit.quit();
  expect(cockpit.screen()).toContain(`To resume with Reckoner: reckoner -- ${actor.name} `);

  // The next agent of the cast gets the lesson, and goes through a fix round without a screen.
  const next = CAST[(CAST.indexOf(actor) + 1) % CAST.length] as Actor;
  script.push(next.write(sandbox, 'src/tax.ts', BROKEN), 'Done.', next.shell('rm src/tax.ts'), 'All "clear".');
  const command = [...next.install(sandbox, model), ...(next.name === 'codex' ? next.permissive : [])];
  const run = await sandbox.reckoner(
    'run',
    '--json',
    '--unattended',
    '--prompt',
    'tax the cart total',
    '--',
    ...command,
  );
  expect(JSON.parse(run.stdout)).toMatchObject({ outcome: 'completed', reply: 'All "clear".', rounds: 1 });
  expect(requests[11]).toContain('+export const total: number = 0;');
  expect(requests[13]).toMatch(/tax the cart total.*src\/tax\.ts:1/);
  if (next.name === 'pi' || next.name === 'opencode') expect(JSON.parse(run.stdout).costUsd).toBeCloseTo(4);
  if (next.name === 'claude') expect(JSON.parse(run.stdout).costUsd).toBeGreaterThan(0);
});
