import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { KEYS } from '../rig/driver.ts';
import { CART, createShop, LESSONS, MISTAKES } from '../rig/scene.ts';
import { type Stage, startStage } from '../rig/stage.ts';

const { leader, enter, escape: esc, ctrlC } = KEYS;
const BROKEN = `${CART}export const rate = nope; // BUG Cannot find name nope\n`;

/** Presses keys, and waits for what they should bring up. */
const driving =
  ({ cockpit }: Stage) =>
  async (keys: string, ...shown: (string | RegExp)[]) => {
    cockpit.press(keys);
    for (const each of shown) await cockpit.waitFor(each);
  };

/** Nothing that was typed to an overlay reached the agent, and nothing resized it. */
async function expectUndisturbed({ cockpit }: Stage, got = '') {
  cockpit.press('§');
  await cockpit.waitFor(`agent got:${got}§`);
  expect(cockpit.screen()).not.toContain('[resized]');
}

describe.each([
  { cols: 80, rows: 24 },
  { cols: 160, rows: 48 },
])('at $cols×$rows', (size) => {
  test('the menu, help, mode and orientation', async () => {
    const stage = await startStage(await createShop(), size);
    const { cockpit, hooks, gone } = stage;
    const press = driving(stage);
    await press(leader, 'KEYS ─', /d +review +v +verify now +l +lessons/);
    await press('p', 'MODE plan');
    await press(KEYS.ctrlT, 'MODE build');
    await press('\x1bOP?', /ctrl\+\\ u +Preview an undo/);
    await press('G', '/orient');
    await press('g', 'ANYWHERE');
    await press('q');
    await gone('HELP');

    await stage.begin('Keep the discounted prices in whole cents');
    hooks.report({
      type: 'steps',
      steps: [
        { text: 'Read', done: true },
        { text: 'Round it', done: false },
      ],
    });
    await press(`${leader}o`, /BRANCH +main, clean/, /MODE +build/, /NEXT STEP +Round it/, /✓ guardrails/);
    await press('\t', 'No checks have run yet');
    await press('3', 'MISTAKES  3', 'time zone');
    await press('\x1b[C', 'BUDGET', /✓ Prices are whole cents/, 'WHAT THE MODEL WAS GIVEN');
    await press(esc);
    await gone('ORIENTATION');
    await cockpit.waitFor(() => !cockpit.terminal.buffer.active.getLine(0)?.getCell(0)?.isDim());
    await press('\x1b[111;6u', 'ORIENTATION');
    await press(ctrlC);
    await gone('ORIENTATION');

    await press(`${leader}[`, 'lines back');
    await press('q');
    await gone('lines back');
    await press(`${leader}${leader}${leader}${KEYS.ctrlT}${leader}z`);
    await expectUndisturbed(stage, '\\u001c\\u0014');
    await press(`${leader}q`, 'in the middle of a turn');
    await press('q');
    await gone('in the middle of a turn');
    await press(`${leader}q`, 'y end it');
    await press('y');
    await cockpit.exited;
    expect(cockpit.terminal.buffer.active.type).toBe('normal');
  });

  test('the diff, undo, redo and the timeline', async () => {
    const sandbox = await createShop();
    const stage = await startStage(sandbox, size);
    const press = driving(stage);
    await press(`${leader}d`, 'No file differs');
    await press(`${leader}u`, 'Nothing to undo');
    await press(`${leader}c`, 'No checkpoints yet');
    await stage.cockpit.waitFor(() => !!stage.cockpit.terminal.buffer.active.getLine(0)?.getCell(0)?.isDim());
    await stage.turn('Add the items', { 'src/items.ts': 'export type Item = 1;\n' });
    const long = Array.from({ length: 100 }, (_, at) => `export const line${at} = 1;\n`).join('');
    await stage.turn('Add tax', { 'src/a-long.ts': long, 'src/cart.ts': CART.replace('total', 'sum') });

    await press(`${leader}d`, /REVIEW .* 3 files +\+102 -1/, /1 \+ export const line0/);
    await press('\t', /3 +- export function total/, /3 \+ export function sum/);
    await press(`${leader}u`, 'enter confirm', /delete +src\/a-long\.ts/, /restore +src\/cart\.ts/);
    await press(' ', /keep +src\/a-long\.ts/, '1 file');
    await press(enter, 'Undid');
    expect([sandbox.read('src/cart.ts'), sandbox.read('src/a-long.ts')]).toEqual([CART, long]);
    await press(`${leader}c`, /Add tax +undone/, /Add the items +passed +demo +1 file/);
    await press(`${leader}r`, 'REDO', 'enter confirm');
    await press(enter, 'Redid');
    expect(sandbox.read('src/cart.ts')).toContain('function sum');

    await press(`${leader}cG${enter}`, '+ export type Item');
    await press('q', 'CHECKPOINTS');
    await press('u', 'GO BACK', /delete +src\/items\.ts/, 'enter confirm');
    await press(enter);
    await expect.poll(() => sandbox.exists('src/items.ts')).toBe(false);
    await stage.gone('GO BACK');
    await expectUndisturbed(stage);
  });

  test('an undo over a later edit waits for the user to decide', async () => {
    const sandbox = await createShop();
    const stage = await startStage(sandbox, size);
    const press = driving(stage);
    await stage.turn('Rename', { 'src/cart.ts': CART.replace('total', 'sum') });
    const mine = CART.replace('total', 'mine');
    sandbox.write({ 'src/cart.ts': mine });
    await press(`${leader}u`, /conflict +src\/cart\.ts/, 'Later edits overlap in 1 file', 'F overwrite');
    await press(`${enter} `, 'Every file is left out');
    expect(sandbox.read('src/cart.ts')).toBe(mine);
    await press(' F', 'Undid');
    expect(sandbox.read('src/cart.ts')).toBe(CART);
  });

  test('verify, send and accept', async () => {
    const stage = await startStage(await createShop(), size);
    const press = driving(stage);
    await press(`${leader}a`, 'Nothing to accept');
    await stage.turn('Add a rate', { 'src/cart.ts': BROKEN });
    await press('', '✗ failed 1 new', 'sends the failures', /^agent got:/);
    await press(`${leader}v`, 's send to the agent', '✗ src/cart.ts:6', 'Cannot find name nope');
    await press('s');
    await expect.poll(() => stage.sent.join()).toContain('src/cart.ts:6');
    await press(`${leader}s`);
    await expect.poll(() => stage.sent.length).toBe(2);
    await press(`${leader}a`, 'Accepted 1 failure', '○ ready');
    await press(`${leader}v`, '1 FROM BEFORE', '○ src/cart.ts:6', 'v run again');
    await press('q');
    await expectUndisturbed(stage);
  });

  test('lessons are filtered, read, pinned, edited and deleted', async () => {
    const sandbox = await createShop();
    sandbox.write({
      [join(sandbox.bin, 'nano')]:
        '#!/bin/sh\necho "$1" > "$HOME/position"; sed "s/time zone/locale/" "$2" > "$2.new"; mv "$2.new" "$2"\n',
    });
    sandbox.env.EDITOR = 'nano';
    const stage = await startStage(sandbox, size);
    const press = driving(stage);
    await stage.begin('Keep the discounted prices in whole cents');
    await press(`${leader}l`, 'THIS TURN', '↳', 'REPEATS', '3 times', 'RECENT', '1/3');
    await press(enter, 'FIX', '+   return Math.round(cents * 0.9);', /mistakes\.md:\d+/);
    await press('q/nothing like it', 'No lesson matches');
    await press(`\x15INVOICE test${enter}`, '1/1', 'p pin');
    await press('p', 'p unpin', '◆ The invoice');
    expect(sandbox.read(MISTAKES)).toContain('pinned: true');
    await press('e', 'locale');
    expect(sandbox.read(join(sandbox.home, 'position'))).toBe('+1\n');
    await press('xn');
    await press('x', 'Delete this lesson?');
    expect(sandbox.read(MISTAKES)).toContain('invoice');
    await press('y', 'Deleted the lesson', 'No lesson matches');
    expect(sandbox.read(MISTAKES)).not.toContain('invoice');
    expect(sandbox.read(MISTAKES)).toContain(LESSONS[1].summary);
    await press(esc, '1/2');
    await press('q');
    await expectUndisturbed(stage);
  });

  test('the command line completes, remembers and shows reports', async () => {
    const sandbox = await createShop();
    const stage = await startStage(sandbox, size);
    const press = driving(stage);
    await press(`${leader}/`, 'tab complete', /build +\w/);
    await press('ton\t', /reckoner-wopr +Cyan/);
    await press(`wo\t${enter}`, 'theme reckoner-wopr');
    await press(`${leader}t`, 'theme dusk');
    await press(`${leader}/\x1b[A`, '/ tone reckoner-wopr');
    await press(`\x17${enter}`, 'THEME', '● dusk');
    await press(`j${enter}`, 'theme factory');
    expect((await sandbox.reckoner('tone')).stdout).toContain('* factory');
    await press(`${leader}/nonsense${enter}`, 'There is no command /nonsense');
    await press(`${leader}/plan --loudly${enter}`, "unknown option '--loudly'");
    await press(
      `${leader}//inject --prompt "discounted prices, whole cents"${enter}`,
      'COMMAND  /inject',
      'Read before acting',
    );
    await press('q');
    await stage.gone('COMMAND  /inject');
    await stage.hooks.call('runCommand', '/plan');
    await press('', 'MODE plan');
    await stage.hooks.call('runCommand', 'orient');
    await press('', 'ORIENTATION');
    await press('q');
    await expectUndisturbed(stage);
  });

  test('a question takes no key of a user who is typing, and scrolls', async () => {
    const tables = Array.from({ length: 60 }, (_, at) => `[part${at}]\nlint = "true ${at}"\n`).join('');
    const sandbox = await createShop();
    sandbox.write({ '.reckoner/toolchain.toml': tables });
    const stage = await startStage(sandbox, size);
    const press = driving(stage);
    const turn = stage.turn('Add a file', { 'src/a.ts': '' });
    await press('', 'CONFIRM', 'waiting', 'y yes');
    await press('', '↓ more');
    await press('\x1b[F', 'true 59');
    await press('any way', 'stop typing to answer', 'y yes');
    await press(`${leader}d`, /REVIEW[\s\S]*src\/a\.ts/);
    expect(stage.cockpit.screen()).not.toContain('CONFIRM');
    await press('q', 'y yes');
    await press('n');
    await turn;
    await stage.gone('CONFIRM');
    await expectUndisturbed(stage, 'any way');
  });
});

test('a burst of keys reaches the command line whole, and the tabs of the orientation stay in one row', async () => {
  const { cockpit } = await startStage(await createShop());
  cockpit.press(KEYS.leader, '/', 'x'.repeat(3000), 'end of burst');
  await cockpit.waitFor('xxxend of burst');
  cockpit.press(KEYS.ctrlC, KEYS.leader, 'o', '\t', '\t');
  await cockpit.waitFor(/OVERVIEW +VERIFY +LESSONS +PROMPT.*\n.*─{20}━{7}─/);
});
