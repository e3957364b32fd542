import { join } from 'node:path';
import { expect, test } from 'vitest';
import { placeHunks } from '../../../src/engine/memory/causes.ts';
import { smallDiff } from '../../../src/engine/memory/evidence.ts';
import { logMetric, readMetrics, recurrences } from '../../../src/engine/memory/metrics.ts';
import { parseDiff } from '../../../src/engine/platform/diff.ts';
import { openSession, YES } from '../../rig/checked.ts';
import { createCheckedSandbox } from '../../rig/memory.ts';

function start(sandbox = createCheckedSandbox(), cockpit = false) {
  const { session, events } = openSession(sandbox, cockpit ? YES : undefined);
  /** A prompt, then the files that the agent writes in each round. */
  async function turn(prompt: string, ...rounds: Record<string, string>[]) {
    const context = await session.host.turnStart({ prompt, gated: true });
    await session.host.checkpointed();
    for (const files of rounds) {
      sandbox.write(files);
      await session.host.turnEnd({ outcome: 'completed', canContinue: true });
    }
    return context;
  }
  async function read(path: string) {
    await session.host.toolStart({ id: path, name: 'read', kind: 'read', paths: [join(sandbox.root, path)] });
    return (await session.host.toolEnd({ id: path, failed: false })).context;
  }
  return { sandbox, session, events, turn, read, store: session.memory };
}

test('the same mistake in another file is a repeat, three promote it, and its returns are counted', async () => {
  const { session, turn, store } = start();
  await turn('add the ledger', { 'src/ledger.ts': 'BAD\nBAD\n' }, { 'src/ledger.ts': 'good\n' });
  expect(store.entries()).toMatchObject([
    { repeatCount: 1, trigger: 'add the ledger', branch: 'main', fix: expect.stringContaining('+good') },
  ]);
  for (const file of ['src/b.ts', 'src/c.ts'])
    await turn('extend src/ledger.ts', { [file]: '\nBAD\n' }, { [file]: 'fine\n' });
  await turn('extend src/ledger.ts', { 'src/d.ts': 'fine\n' });
  expect(store.entries()).toMatchObject([
    { repeatCount: 3, promoted: true, resolved: true, files: ['src/ledger.ts', 'src/b.ts', 'src/c.ts'] },
  ]);
  await session.dispose();
  expect([...recurrences(readMetrics(store)).values()]).toEqual([{ injected: 2, recurred: 2, flagged: true }]);
  logMetric(store, { type: 'applied', payload: { changes: 1 } });
  expect([...recurrences(readMetrics(store)).values()]).toEqual([{ injected: 2, recurred: 2, flagged: false }]);
});

test('a change that only swaps one error for another is not recorded as the fix', async () => {
  const { turn, store } = start();
  await turn('add a', { 'src/a.ts': 'BAD\n' }, { 'src/a.ts': 'WORSE\n' }, { 'src/a.ts': 'good\n' });
  expect(store.entries().map(({ fix }) => fix?.split('\n').slice(-2).join(' '))).toEqual(['-BAD +good']);
});

test('a mistake that is given up on, and fixed in a later turn, counts once', async () => {
  const { turn, store } = start();
  await turn('add a', ...['1', '2', '3', '4'].map((n) => ({ 'src/a.ts': `BAD // ${n}\n` })));
  expect(store.entries()).toMatchObject([{ resolved: false, repeatCount: 1 }]);
  await turn('mend it', { 'src/a.ts': 'good\n' });
  expect(store.entries()).toMatchObject([
    { resolved: true, repeatCount: 1, trigger: 'add a', fix: expect.stringContaining('+good') },
  ]);
});

test('a mistake that later sessions inherit still counts once', async () => {
  const sandbox = createCheckedSandbox();
  for (const text of ['BAD\n', 'BAD\n// more\n', 'good\n']) {
    const { session, turn } = openSession(sandbox);
    await turn({ 'src/a.ts': text });
    await session.dispose();
  }
  expect(start(sandbox).store.entries()).toMatchObject([{ resolved: true, repeatCount: 1 }]);
});

test('a preference is not told back to the conversation that has just heard it', async () => {
  const { sandbox, session, turn } = start();
  expect((await turn('Always use tabs', {})).stable).not.toContain('tabs');
  await session.dispose();
  expect((await start(sandbox).turn('hello')).stable).toContain('Always use tabs');
});

test("a file's lesson arrives when it is first opened, and again after a compaction, which is journalled", async () => {
  const { sandbox, session, turn, read, store } = start();
  await store.remember('mistakes', 'Keep the exports sorted', [join(sandbox.root, 'src/main.ts')]);
  await turn('look around');
  expect([await read('check.sh'), await read('src/main.ts'), await read('src/main.ts')]).toEqual([
    undefined,
    expect.stringContaining('exports sorted'),
    undefined,
  ]);
  session.host.report({ type: 'steps', steps: [{ text: 'Write the docs', done: false }] });
  for (const active of [true, false]) session.host.report({ type: 'compaction', active });
  expect(await read('check.sh')).toContain('exports sorted');
  await session.dispose();
  expect(store.entries().filter(({ category }) => category === 'journal')).toMatchObject([
    { summary: expect.stringMatching(/look around.*Write the docs/s) },
  ]);
  expect((await start(sandbox).turn('where were we?')).relevant).toContain('Write the docs');
});

test('the stable part survives edits, which the next turn hears of beside its prompt', async () => {
  const { turn } = start();
  const first = await turn('one', { 'src/new.ts': 'fine\n' });
  expect(first).toEqual({ stable: expect.stringContaining('Branch main, nothing uncommitted.'), relevant: '' });
  expect(await turn('two', {})).toEqual({
    stable: first.stable,
    relevant: 'Now: Branch main, 1 uncommitted file: src/new.ts.',
  });
  expect((await turn('three', {})).relevant).toBe('');
});

test('a cockpit hears of an edit from outside, also in a folder that was not there', async () => {
  const { sandbox, session, events } = start(undefined, true);
  await session.prepare();
  for (const [at, text] of ['- One', '- Two'].entries()) {
    sandbox.write({ '.reckoner/memory/codebase.md': text });
    await expect.poll(() => events.filter(({ type }) => type === 'memory-changed')).toHaveLength(at + 1);
  }
});

test('a large diff is cut to its first whole hunks, and a secret file is left out', () => {
  const hunk = (line: number) => `@@ -${line} +${line} @@\n-old ${'x '.repeat(200)}\n+new${line}\n`;
  const file = (name: string, hunks: string) =>
    `diff --git a/${name} b/${name}\n--- a/${name}\n+++ b/${name}\n${hunks}`;
  const diff = file('.env', '@@ -0,0 +1 @@\n+HOST=inner\n') + file('a.ts', [10, 200, 400, 900].map(hunk).join(''));
  expect(smallDiff(placeHunks(parseDiff(diff))).text.match(/new\d+|inner/g)).toEqual(['new10', 'new200']);
  for (const name of ['deploy/id_ed25519', 'prod.env', '.envrc', '.pgpass']) {
    expect(smallDiff(placeHunks(parseDiff(file(name, '@@ -0,0 +1 @@\n+inner\n')))).text).toBe('');
  }
});

test('the model is offered once, after there are reflections', async () => {
  const sandbox = createCheckedSandbox({ '.reckoner/reflections/a.md': '', '.reckoner/reflections/b.md': '' });
  const offers = async () => {
    const { session, events } = start(sandbox, true);
    session.host.report({ type: 'agent', command: ['pi'] });
    await session.prepare();
    await session.dispose();
    return events.filter((event) => event.type === 'notice' && event.message.includes('/reinforce allow')).length;
  };
  expect([await offers(), await offers()]).toEqual([1, 0]);
});
