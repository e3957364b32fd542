import fc from 'fast-check';
import { expect, test } from 'vitest';
import { KEYS } from '../rig/driver.ts';
import { CART, createShop, LESSONS } from '../rig/scene.ts';
import { startStage } from '../rig/stage.ts';

const { leader, ctrlC } = KEYS;
const INSIDE = [...'jkgG /4漢😀', '\t', '\x1b[A', '\x1b[6~', '\x7f', '\x17', '\x1b[200~one\ntwo\x1b[201~'];

test('no mix of keys, sizes and outsize text faults the panel', async () => {
  const odd = ['漢字😀'.repeat(900), 'x'.repeat(20_000), 'a\tb\n\n   c'].map((summary) => ({
    summary,
    fix: `+${summary}`,
  }));
  const { cockpit, turn, hooks } = await startStage(await createShop([...odd, ...LESSONS]));
  await turn('😀'.repeat(500), {
    [`src/${'深'.repeat(60)}.ts`]: `${'y'.repeat(300_000)}\n// BUG ${'z'.repeat(3000)}\n`,
    'src/many.ts': CART.repeat(4000),
  });
  const visit = fc.record({
    cols: fc.integer({ min: 40, max: 200 }),
    rows: fc.integer({ min: 8, max: 50 }),
    keys: fc.array(fc.constantFrom(...INSIDE), { maxLength: 6 }),
  });
  const opened = {
    d: 'REVIEW',
    c: 'CHECKPOINTS',
    u: 'UNDO',
    l: /enter (read|keep)|esc clear/,
    'l\r': 'LESSON  ',
    o: 'ORIENTATION',
    '?': 'HELP',
    '/': 'COMMAND',
  };
  const visits = fc.sample(visit, { seed: 11, numRuns: 24 });
  for (const [at, { cols, rows, keys }] of visits.entries()) {
    const [key, shows] = Object.entries(opened)[at % 8];
    cockpit.resize(cols, rows);
    cockpit.press(leader, key, ...keys);
    await cockpit.waitFor((screen) => /FAULT|panel failed/.test(screen) || new RegExp(shows).test(screen));
    cockpit.press(leader, 'a');
    hooks.report({ type: 'usage', usage: { contextTokens: at + 1, contextWindow: 100 } });
    await cockpit.waitFor((screen) => screen.includes(` ${99 - at}%`) && !new RegExp(shows).test(screen));
  }
  cockpit.resize(120, 40);
  cockpit.press(ctrlC, leader, 'o');
  await cockpit.waitFor('PROTECTIONS');
  expect(cockpit.screen()).not.toContain('FAULT');
});
