import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fieldFrame } from '../../src/components/braille.ts';
import { type Driver, KEYS } from '../rig/driver.ts';
import { createSandbox } from '../rig/sandbox.ts';
import { CART, createShop, MISTAKES } from '../rig/scene.ts';
import { startStage } from '../rig/stage.ts';

const WIDE = { cols: 160, rows: 48 };
const { leader } = KEYS;
const field = (cockpit: Driver) => cockpit.lines().at(-2)?.slice(1, 4);
const cell = (cockpit: Driver, x: number, y: number) => cockpit.terminal.buffer.active.getLine(y)?.getCell(x);

test('the footer follows the agent through each activity, and comes to rest', async () => {
  const { cockpit, hooks, begin, end } = await startStage(createSandbox({ 'a.txt': '' }), WIDE);
  await cockpit.waitFor(/CONTEXT ⠂+ \?/);
  await cockpit.waitFor(/project ⠄ main /);
  await begin('Work');
  await cockpit.waitFor('thinking');
  const first = field(cockpit);
  await cockpit.waitFor(() => field(cockpit) !== first);
  const verbs = {
    read: 'reading',
    search: 'searching',
    edit: 'editing',
    shell: 'running',
    fetch: 'fetching',
    recall: 'recalling',
  } as const;
  for (const kind of Object.keys(verbs) as (keyof typeof verbs)[]) {
    await hooks.call('toolStart', { id: kind, name: kind, kind, paths: [] });
    await cockpit.waitFor(verbs[kind]);
    await hooks.call('toolEnd', { id: kind, failed: false });
  }
  const streaming = setInterval(() => hooks.report({ type: 'token' }), 40);
  await cockpit.waitFor('answering').finally(() => clearInterval(streaming));
  hooks.report({ type: 'compaction', active: true });
  await cockpit.waitFor('compacting');
  hooks.report({ type: 'waiting', waiting: true });
  await cockpit.waitFor('waiting');
  hooks.report({
    type: 'usage',
    usage: { model: 'm-1', costUsd: 1.5, contextTokens: 95, contextWindow: 100, estimated: true },
  });
  hooks.report({ type: 'steps', steps: [true, false, false].map((done) => ({ text: 'step', done })) });
  await cockpit.waitFor(/STEPS ⣿⣀⣀ 1\/3 +CONTEXT \S+ ~5% left.*\n.*m-1 ⠄ \$1\.50/);
  await end();
  await cockpit.waitFor('⣀   idle');
});

test('the docked pane shows what was learned, injected and written by hand, as it happens', async () => {
  const sandbox = await createShop([]);
  const { cockpit, begin, edit, end } = await startStage(sandbox, WIDE);
  await cockpit.waitFor('Nothing learned yet');
  await begin('Add a rate to the cart');
  await edit({ 'src/cart.ts': `${CART}// BUG undefined discountRate\n` });
  await end();
  await edit({ 'src/cart.ts': `${CART}// mended\n` });
  await end();
  await cockpit.waitFor(/JUST LEARNED.*\n.*✓ /);
  await cockpit.waitFor(/✓ passed 1 fixed/);
  await cockpit.waitFor('main +1');
  await begin('Use discountRate in src/cart.ts');
  await cockpit.waitFor(/THIS TURN[\s\S]*↳ /);
  sandbox.write({ '.reckoner/memory/preferences.md': '## 2026-03-01 09:00\nTabs, never spaces.\n' });
  await cockpit.waitFor('○ Tabs, never spaces.');
  cockpit.press(leader, 'l');
  await cockpit.waitFor('enter read');
  cockpit.resize(40, 8);
  await cockpit.waitFor(/╭─ LESSONS .{24} ─╮[\s\S]*esc close.*\n.*CONTEXT/);
});

test('text from files, lessons and agents cannot reach the terminal as escape sequences', async () => {
  const evil = 'boo\x1b]52;c;aGk=\x07\x1b[2J\x9b31m\u202e!';
  const sandbox = await createShop([{ summary: `Lesson ${evil}`, fix: `+fix ${evil}` }]);
  const { cockpit, hooks, turn } = await startStage(sandbox, WIDE);
  hooks.report({ type: 'usage', usage: { model: evil } });
  await turn(`Prompt ${evil}`, { 'src/a.ts': `// BUG ${evil}\n` });
  for (const [keys, shown] of [
    ['d', 'boo␛]52;c;aGk=␇␛[2J'],
    ['v', '✗ src/a.ts:1'],
    ['l\r', '+ fix boo'],
    ['o', 'AGENT'],
  ]) {
    cockpit.press(leader, keys);
    await cockpit.waitFor(shown);
    expect(cockpit.screen()).toContain('agent got:');
  }
  expect(cockpit.output()).not.toMatch(/\x1b\]52|\x9b|\u202e/);
});

test('a phosphor draws the agent too, unless it is switched off or colour is', async () => {
  async function start(config: string, env = {}) {
    const sandbox = createSandbox();
    Object.assign(sandbox.env, env);
    sandbox.configure(config);
    return (await startStage(sandbox)).cockpit;
  }
  const amber = await start('theme = "reckoner-exect"\n');
  expect([cell(amber, 0, 0)?.getFgColor(), cell(amber, 0, 5)?.getBgColor()]).toEqual([0xffb753, 0x16100a]);
  amber.press(leader, '/tone dusk\r');
  await amber.waitFor(() => cell(amber, 0, 0)?.isFgDefault() === true);
  const off = await start('theme = "reckoner-exect"\ntube = false\n');
  expect([cell(off, 0, 0)?.isFgDefault(), cell(off, 6, 22)?.isFgRGB()]).toEqual([true, true]);
  const plain = await start('theme = "reckoner-exect"\n', { NO_COLOR: '1' });
  plain.press(leader, '?');
  await plain.waitFor('ANYWHERE');
  expect(plain.output()).not.toMatch(/\x1b\[(\d+;)*[34]8;/);
});

test('settings choose the keys, the nerd footer and reduced motion', async () => {
  const sandbox = createSandbox();
  sandbox.configure(
    'footer = "nerd"\nreduced_motion = true\n[keys]\nleader = ["Ctrl+G"]\nmode = []\n[keys.menu]\nhelp = "h"\n',
  );
  const { cockpit, begin } = await startStage(sandbox);
  await cockpit.waitFor(/\uf07b .*project +\ue0a0 main/);
  await begin('Work');
  await cockpit.waitFor('thinking');
  expect(cockpit.lines().at(-1)?.slice(1, 4)).toBe(fieldFrame('thinking', 6));
  cockpit.press(leader, KEYS.ctrlT, '\x07h');
  await cockpit.waitFor('ctrl+g u');
  cockpit.press('q');
  await cockpit.waitFor('agent got:\\u001c\\u0014');
  sandbox.configure('[keys]\nleader = ["Control-G"]\n');
  expect((await sandbox.reckoner('tone')).stderr).toContain('Name a key such as');
});

test('the terminal is notified of a finished turn only while it is unfocused', async () => {
  const { cockpit, begin, end } = await startStage(createSandbox());
  const rung = () => cockpit.output().split('demo in project: done').length - 1;
  await begin('Watched');
  await end();
  cockpit.press('\x1b[O', '§');
  await cockpit.waitFor('§');
  expect(rung()).toBe(0);
  await begin('Unwatched');
  await end();
  await cockpit.waitFor(() => rung() === 1);
});

test('lost hooks and a failing view stay on show, and the panel works on', async () => {
  const sandbox = await createShop();
  sandbox.configure('theme = "missing"\n');
  const { cockpit, hooks, gone } = await startStage(sandbox, WIDE);
  await cockpit.waitFor('There is no theme "missing"');
  hooks.report({ type: 'steps', steps: [{ text: {} as never, done: false }] });
  await cockpit.waitFor('STEPS');
  cockpit.press(leader, 'o');
  await cockpit.waitFor('FAULT panel');
  hooks.report({ type: 'steps', steps: [] });
  hooks.close();
  await cockpit.waitFor('hooks failed');
  cockpit.press(leader, 't', 'typing');
  await cockpit.waitFor('agent got:typing');
  await cockpit.waitFor(/FAULT panel, hooks.*\n.*theme reckoner/);
  cockpit.press(leader, 'o');
  await cockpit.waitFor(/FAULTS[\s\S]*– guardrails/);
  cockpit.press('x');
  await gone('FAULT');
});

test('the footer calls nothing passed that was not checked, and says what is switched off', async () => {
  const sandbox = await createShop();
  const { cockpit, hooks, turn, begin, edit } = await startStage(sandbox, WIDE);
  await turn('Good', { 'src/a.ts': '1\n' });
  await cockpit.waitFor('✓ passed');
  await begin('Interrupted');
  await edit({ 'src/a.ts': '2\n' });
  await hooks.call('turnEnd', { outcome: 'aborted', canContinue: false });
  await cockpit.waitFor('– unchecked');
  await turn('Bad', { 'src/a.ts': '// BUG\n' });
  await cockpit.waitFor(/idle .*✗ failed 1 new/);
  cockpit.press(leader, 'q');
  await cockpit.exited;

  sandbox.configure('[guardrails]\nenabled = false\n');
  const next = (await startStage(sandbox, WIDE)).cockpit;
  await next.waitFor(/✗ failed 1 new.*\n.*guardrails off/);
  next.press(leader, 'a', leader, '/verify\r');
  await next.waitFor('VERIFY – off');
});

test('a slow command shows that it runs, and once left it reports in the footer', async () => {
  const check = '#!/bin/sh\nuntil [ -e "$HOME/go" ]; do sleep 0.05; done\n';
  const sandbox = await createShop([], { check });
  const { cockpit } = await startStage(sandbox);
  cockpit.press(leader, '/verify baseline\r');
  await cockpit.waitFor(/RUNNING +\/verify baseline/);
  cockpit.press('q', 'typing');
  await cockpit.waitFor('agent got:typing');
  sandbox.write({ [join(sandbox.home, 'go')]: '' });
  await cockpit.waitFor(() => /baseline/i.test(cockpit.lines().at(-1) ?? ''));
  expect(cockpit.screen()).not.toContain('COMMAND');
});

test('orient prints where things stand', async () => {
  const sandbox = await createShop(undefined, { '.pi/tasks.md': '# Discounts\n- [x] Read\n- [ ] Round it\n' });
  sandbox.write({ [join(sandbox.root, 'new.txt')]: '' });
  const { stdout } = await sandbox.reckoner('orient');
  expect(stdout).toMatch(
    /BRANCH +main, 1 file changed\nTASK +Discounts \(1\/2 done\)\nNEXT STEP +Round it\nMEMORY +mistakes 3/,
  );
  expect(JSON.parse((await sandbox.reckoner('orient', '--json')).stdout).memory.recent[0].path).toContain(MISTAKES);
});
