import { setTimeout as delay } from 'node:timers/promises';
import { runDeferred } from '../test/rig/cleanup.ts';
import { KEYS } from '../test/rig/driver.ts';
import { CART, createShop } from '../test/rig/scene.ts';
import { startStage } from '../test/rig/stage.ts';
import { median, percentile, printTable, timed } from './measure.ts';

const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 15);
const SIZES = [
  { cols: 80, rows: 24 },
  { cols: 160, rows: 48 },
];

/** The key after the leader, and words that show only once the overlay has its content. */
const OVERLAYS = [
  ['key menu', '', 'next theme'],
  ['lessons', 'l', 'enter read'],
  ['orientation', 'o', 'PROTECTIONS'],
  ['help', '?', 'AFTER THE LEADER'],
  ['command line', '/', 'tab complete'],
  ['checkpoints', 'c', 'enter review'],
] as const;

function rowOf({ cols, rows }: { cols: number; rows: number }, overlay: string, times: number[]) {
  const [first = 0, ...later] = times;
  return {
    window: `${cols}×${rows}`,
    overlay,
    'first ms': first,
    'median ms': median(times),
    'p95 ms': percentile(later, 0.95),
  };
}

/** Milliseconds from a key to the overlay on an emulated screen, with 10,000 lessons. */
export default async function panel(): Promise<void> {
  const lessons = Array.from({ length: 10_000 }, (_, at) => ({
    summary: `src/module${at % 400}.ts:${at % 90}: TS2322: the value of field${at} is not assignable to its type`,
    fix: `-const field${at} = '1';\n+const field${at} = 1;`,
  }));
  const rows = [];
  for (const size of SIZES) {
    const sandbox = await createShop(lessons);
    sandbox.configure('theme = "reckoner-scope"\n');
    const { cockpit, turn, gone } = await startStage(sandbox, size);
    await turn('Repeat the cart', { 'src/long.ts': CART.repeat(400) });
    await delay(1000);
    for (const [overlay, key, shows] of OVERLAYS) {
      const times: number[] = [];
      for (let round = 0; round < ROUNDS; round++) {
        await delay(40);
        times.push(
          await timed(() => {
            cockpit.press(KEYS.leader, key);
            return cockpit.waitFor(shows);
          }),
        );
        cockpit.press(KEYS.ctrlC);
        await gone(shows);
      }
      rows.push(rowOf(size, overlay, times));
    }
    await runDeferred();
  }
  printTable(rows);
}
