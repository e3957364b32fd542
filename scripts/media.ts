import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { runDeferred } from '../test/rig/cleanup.ts';
import { type Driver, KEYS, startReckoner } from '../test/rig/driver.ts';
import { createSandbox, REPOSITORY } from '../test/rig/sandbox.ts';
import { CART, createShop } from '../test/rig/scene.ts';
import { startStage } from '../test/rig/stage.ts';
import { type Run, runsOf } from './media/cells.ts';
import { document, type Frame, film, gallery, outerSize } from './media/svg.ts';

/** Draws docs/media from runs of the built program in a pty. Run it with `npx tsx scripts/media.ts`. */
const FOLDER = join(REPOSITORY, 'docs/media');
const FRAME_MS = 125;
const THEMES = ['reckoner-darkspace', 'reckoner-exect', 'reckoner-scope', 'reckoner-wopr', 'dusk', 'factory', 'random'];

async function step(demo: Driver, keys: string, shows: string | RegExp, restMs: number): Promise<void> {
  demo.press(keys);
  await demo.waitFor(shows);
  await delay(restMs);
}

async function recordDemo(): Promise<string> {
  const size = { cols: 140, rows: 32 };
  const demo = startReckoner(createSandbox(), ['demo'], size);
  const frames: Frame[] = [];
  await demo.waitFor('reckoner/discount');
  const camera = setInterval(() => {
    // Between the two sessions, and within a frame, there is nothing to see.
    if (demo.terminal.modes.synchronizedOutputMode || !demo.screen().includes('CONTEXT')) return;
    frames.push({ ms: frames.length * FRAME_MS, runs: runsOf(demo.terminal) });
  }, FRAME_MS);
  await delay(1200);
  await step(demo, KEYS.enter, 'for a second agent', 3000);
  await step(demo, `${KEYS.leader}2`, 'Add 8% tax', 1200);
  await step(demo, KEYS.enter, 'for you to judge', 2500);
  await step(demo, `${KEYS.leader}b`, '↑0+', 2500);
  const poster = frames.length - 1;
  await step(demo, `q${KEYS.leader}d`, '? keys', 3000);
  await step(demo, 'q', 'Agent 2', 300);
  for (const theme of THEMES.slice(0, 4)) await step(demo, `${KEYS.leader}t`, `theme ${theme}`, 1000);
  clearInterval(camera);
  const title = 'One agent fixes a failing test, and a second is given the lesson and is caught changing a test';
  return document(title, film(frames, size, frames.length * FRAME_MS, poster), outerSize(size));
}

async function takeStills(): Promise<Record<'themes' | 'overlays' | 'tour', string>> {
  const size = { cols: 80, rows: 22 };
  const demo = startReckoner(createSandbox(), ['demo'], size);
  async function shoot(caption: string, keys: string, shows: string): Promise<readonly [string, Run[]]> {
    await step(demo, KEYS.leader + keys, shows, 300);
    return [caption, runsOf(demo.terminal)];
  }
  await demo.waitFor('reckoner/discount');
  await step(demo, KEYS.enter, 'for a second agent', 300);
  const themes = [];
  for (const theme of THEMES) {
    const shot = await shoot(theme, 't', `theme ${theme}`);
    // These leave the agent as it is, so an overlay shows them off.
    themes.push(theme.startsWith('reckoner-') ? shot : await shoot(theme, 'l\r', 'esc back'));
  }
  themes.unshift(...themes.splice(-1));
  themes.push(await shoot('/tone', '/tone\r', 'j k try'));
  await step(demo, `q${KEYS.leader}2`, 'Add 8% tax', 300);
  await step(demo, KEYS.enter, 'for you to judge', 300);
  const tour = [
    await shoot('Two agents on the board: one is verified, and one has changed a test', 'b', '↑0+'),
    await shoot('The review shows what that test expected, and what it gets now', 'd', '? keys'),
  ];
  const overlays = [
    await shoot('the keys', '?', 'HELP'),
    await shoot('the undo preview', 'u', 'enter confirm'),
    await shoot('a lesson', 'l\r', 'esc back'),
    await shoot('orientation', 'o', 'PROTECTIONS'),
    await shoot('the checkpoint timeline', 'c', 'enter review'),
    await shoot('the command line', '/le', 'tab complete'),
  ];
  return {
    tour: gallery('The board and a review', tour, size, 2),
    themes: gallery('The seven themes', themes, size, 2),
    overlays: gallery('The overlays', overlays, size, 2),
  };
}

async function shootReview(): Promise<string> {
  const size = { cols: 120, rows: 30 };
  const tax = 'export function withTax(cents: number): number {\n  return cents + cents * 0.07;\n}\n';
  const check = `#!/bin/sh
grep -q '0\\.9' src/cart.ts || exit 0
echo 'src/cart.ts:4:1: error: total([999]) is 899.1, which is not whole cents'; exit 1
`;
  const { cockpit, turn } = await startStage(await createShop([], { check, 'src/tax.ts': tax }), size);
  await turn('Raise the tax to 8%', { 'src/tax.ts': tax.replace('0.07', '0.08') });
  await turn('Take 10% off the cart', { 'src/cart.ts': CART.replace(', 0);', ', 0) * 0.9;'), 'yarn.lock': '#\n' });
  await step(cockpit, `${KEYS.leader}d/0.08\r\x1b`, 'tax.ts', 300);
  await step(cockpit, 'cRead the rate from the settings\r}}', 'not sent', 300);
  return gallery('A review', [['leader d', runsOf(cockpit.terminal)]], size, 1);
}

try {
  mkdirSync(FOLDER, { recursive: true });
  for (const [name, svg] of Object.entries({
    demo: await recordDemo(),
    ...(await takeStills()),
    review: await shootReview(),
  })) {
    writeFileSync(join(FOLDER, `${name}.svg`), svg);
    console.log(`docs/media/${name}.svg: ${Math.round(Buffer.byteLength(svg) / 1000)} kB`);
  }
} finally {
  await runDeferred();
}
