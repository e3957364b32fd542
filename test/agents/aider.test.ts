import { expect, test } from 'vitest';
import { installAider } from '../rig/agents.ts';
import { KEYS } from '../rig/driver.ts';
import { startPlainModel } from '../rig/model.ts';
import { createTypeScriptSandbox } from '../rig/sandbox.ts';
import { BROKEN, FIXED, latest, openCockpit, pause } from './stage.ts';

const AIDER = { name: 'aider', ready: /^> /m };
const PROJECT = { 'src/cart.ts': 'export {};\n', '.gitignore': 'node_modules\n.aider*\n' };

/** A reply in aider's format for whole files. */
const write = (words: string, path: string, content: string) => `${words}\n\n${path}\n\`\`\`\n${content}\`\`\`\n`;

test('aider on its screen alone: fail, feed back, fix, lesson, question, abort, undo', async () => {
  const sandbox = createTypeScriptSandbox(PROJECT);
  const thinking = pause(write('Added it, as you asked. '.repeat(10), 'src/cart.ts', BROKEN));
  const model = await startPlainModel(thinking.step, write('Mended.', 'src/cart.ts', FIXED));
  const { requests, script } = model;
  // The answer has to stream, or the screen may show it only together with its edit.
  Object.assign(model.mock.getFixtures()[0], { latency: 100, chunkSize: 20 });
  const cockpit = await openCockpit(AIDER, sandbox, model, [...installAider(sandbox, model), 'src/cart.ts']);

  await cockpit.prompt('add a total to the cart');
  await cockpit.footerShows(/thinking/);
  const motions = Promise.all([cockpit.footerShows(/answering/), cockpit.footerShows(/editing/)]);
  thinking.release();
  await motions;
  await cockpit.waitFor('Mended.');
  await cockpit.footerShows(/passed.*CONTEXT.*~/);
  await cockpit.idle();
  expect(latest(requests[1])).toMatch(/src\/cart\.ts:1: TS2322.*Fix the cause/);
  expect(latest(requests[1])).not.toContain('src/old.ts');
  await expect.poll(() => sandbox.exists('.reckoner/memory/mistakes.md')).toBe(true);
  expect(sandbox.read('.reckoner/memory/mistakes.md')).toContain('+export const total: number = 0;');

  script.push(write('Taxed.', 'src/tax.ts', FIXED));
  await cockpit.prompt('add the tax');
  await cockpit.waitFor('Create new file?');
  await cockpit.footerShows(/waiting/);
  cockpit.press(KEYS.enter);
  await cockpit.waitFor('Applied edit to src/tax.ts');
  await cockpit.idle();
  cockpit.press(KEYS.leader, 'u');
  await cockpit.waitFor(/delete +src\/tax\.ts[\s\S]*enter confirm/);
  cockpit.press(KEYS.enter);
  await cockpit.waitFor('Undid');
  expect([sandbox.exists('src/tax.ts'), sandbox.read('src/cart.ts')]).toEqual([false, FIXED]);

  script.push(pause('Too late.').step);
  await cockpit.prompt('start on the discounts');
  await cockpit.footerShows(/thinking/);
  cockpit.press(KEYS.ctrlC);
  await cockpit.idle();
  await cockpit.quit();

  // The next session is given the lesson by the send key.
  script.push('Noted.');
  const next = await openCockpit(AIDER, sandbox, model, [...installAider(sandbox, model), 'src/cart.ts']);
  await next.type('change the total in the cart');
  next.press(KEYS.leader, 's');
  await next.waitFor('+export const total: number = 0;');
  await next.enterUntil(() => requests.length > 4);
  expect(requests[4]).toMatch(/change the total in the cart.*\+export const total: number = 0;/);
});

test('without a screen, aider gets a prompt of many lines as one, and a fix round', async () => {
  const sandbox = createTypeScriptSandbox(PROJECT);
  const model = await startPlainModel(write('Added.', 'src/cart.ts', BROKEN), write('Mended.', 'src/cart.ts', FIXED));
  const agent = [...installAider(sandbox, model), 'src/cart.ts'];
  const run = await sandbox.reckoner('run', '--json', '--prompt', 'add a total\n\n/exit is a word', '--', ...agent);
  expect(JSON.parse(run.stdout)).toMatchObject({ outcome: 'completed', rounds: 1, verdict: { status: 'passed' } });
  expect(model.requests).toHaveLength(2);
  expect(model.requests[0]).toMatch(/add a total.*\/exit is a word/);
});
