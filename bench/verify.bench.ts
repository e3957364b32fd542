import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { recordTrust } from '../src/engine/verify/trust.ts';
import { installPackage, openSession, YES } from '../test/rig/checked.ts';
import { createSandbox, type Sandbox } from '../test/rig/sandbox.ts';
import { median, printTable, timed } from './measure.ts';

const FILES = Number(process.env.BENCH_FILES ?? 500);
const TESTS = FILES / 5;
const RUNS = 3;
/** Modules import the one before them in chains of this length, and the last of each chain has a test. */
const CHAIN = 4;

const source = (at: number, body = 'item.price * item.amount'): string => `${
  at % CHAIN ? `import { total as inner } from './m${at - 1}.ts';` : 'const inner = (_items: Item[]): number => 0;'
}
export interface Item { readonly name: string; readonly price: number; readonly amount: number }
export const byName = (items: Item[]): Map<string, Item> => new Map(items.map((item) => [item.name, item]));
export function total(items: Item[]): number {
  return inner(items) + items.reduce((sum, item) => sum + ${body}, 0);
}
`;

function createProject(): Sandbox {
  const compilerOptions = { strict: true, module: 'preserve', target: 'es2022', skipLibCheck: true, types: [] };
  const files: Record<string, string> = {
    '.gitignore': 'node_modules\n',
    'package.json': '{ "type": "module", "scripts": { "test": "tsc --noEmit && vitest run" } }',
    'tsconfig.json': JSON.stringify({ compilerOptions: { ...compilerOptions, allowImportingTsExtensions: true } }),
  };
  for (let at = 0; at < FILES - TESTS; at++) files[`src/m${at}.ts`] = source(at);
  for (let at = 0; at < TESTS; at++) {
    files[`src/m${at}.test.ts`] = `import { expect, test } from 'vitest';
import { total } from './m${at * CHAIN + CHAIN - 1}.ts';
test('totals', () => expect(total([{ name: 'a', price: 2, amount: 3 }])).toBe(${6 * CHAIN}));
`;
  }
  const sandbox = createSandbox(files);
  installPackage(sandbox, 'typescript', 'tsc');
  installPackage(sandbox, 'vitest');
  return sandbox;
}

function plainChecks({ root, env }: Sandbox): Promise<void> {
  const options = { cwd: root, env: { ...env, CI: 'true', PATH: `${join(root, 'node_modules/.bin')}:${env.PATH}` } };
  return new Promise((resolve, reject) => {
    execFile('sh', ['-c', 'tsc --noEmit && vitest run'], options, (error) => (error ? reject(error) : resolve()));
  });
}

/** From the end of a turn that breaks one file to its first failure, and to the feedback. */
async function breakOneFile(sandbox: Sandbox, body: string, run: number, warm: boolean): Promise<[number, number]> {
  const { session, start, edit, round } = openSession(sandbox, YES);
  const [file, at] = [`src/m${run}.ts`, run];
  recordTrust(session.workspace, session.checking.checks());
  if (warm) await session.prepare();
  // An edit of the user's, which no earlier result covers.
  else sandbox.write({ 'src/notes.ts': `export const edited = ${Date.now()};\n` });
  await start();
  await edit({ [file]: source(at, body) });
  let first = Number.NaN;
  const ended = performance.now();
  session.on((event) => {
    if (event.type === 'verify-failure') first ||= performance.now() - ended;
  });
  const { feedback } = await round();
  const whole = performance.now() - ended;
  if (!feedback) throw new Error('The failure was not found.');
  await round({ [file]: source(at) }, { outcome: 'aborted' });
  session.checking.accept();
  // An aborted round leaves its files to be checked with the next turn, which would slow the next measurement.
  await session.checking.verify();
  await session.dispose();
  return [first, whole];
}

export default async function verify(): Promise<void> {
  const sandbox = createProject();
  const plain: number[] = [];
  for (let run = 0; run < 2; run++) plain.push(await timed(() => plainChecks(sandbox)));
  const peer = Math.min(...plain);

  const rows: Record<string, string | number>[] = [];
  for (const warm of [true, false]) {
    for (const [slip, body] of [
      ['type error', 'item.price * item.amount * (item.missing ?? 1)'],
      ['failing test', 'item.price + item.amount'],
    ] as const) {
      const times: [number, number][] = [];
      for (let run = 0; run < RUNS; run++) times.push(await breakOneFile(sandbox, body, run, warm));
      const [first, feedback] = [median(times.map(([ms]) => ms)), median(times.map(([, ms]) => ms))];
      rows.push({
        [`${FILES} files, ${TESTS} of them tests`]: `${slip}, ${warm ? 'baseline ready' : 'no baseline'}`,
        'first failure, ms': first,
        'feedback, ms': feedback,
        'tsc then vitest, ms': peer,
        'first failure ÷ that (target 0.5)': first / peer,
      });
    }
  }
  printTable(rows);

  const { start, round, all } = openSession(sandbox, YES);
  await start();
  const idle = await timed(round);
  printTable([
    { 'a turn that changed nothing, ms': idle, 'verifications started': String(all('verify-start').length) },
  ]);
}
