import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createLintedSandbox, openSession, YES } from '../rig/checked.ts';
import { createSandbox, type Sandbox } from '../rig/sandbox.ts';

const MISTAKES = '.reckoner/memory/mistakes.md';

const DAMAGE: Record<string, (bytes: Buffer) => Buffer | string> = {
  emptied: () => '',
  'cut in half': (bytes) => bytes.subarray(0, bytes.length >> 1),
  'overwritten with noise': (bytes) => Buffer.from(bytes.map((byte, at) => byte * 31 + at * 17)),
  'replaced by null': () => 'null\n',
};

function filesUnder(directory: string) {
  const entries = readdirSync(directory, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
}

/** A session that makes a mistake, fixes it, and undoes a later turn. Returns its faults. */
async function work(sandbox: Sandbox, word: string) {
  const { session, all, turn } = openSession(sandbox, YES);
  await session.prepare();
  expect((await turn({ 'src/a.py': `BAD${word}\n` })).introduced).toEqual([expect.stringContaining(word)]);
  expect((await turn({ 'src/a.py': `${word}\n` })).status).toBe('passed');
  await turn({ 'src/a.py': 'unwanted\n' });
  await session.history.restore(session.history.nextRestore('undo'));
  expect(sandbox.read('src/a.py')).toBe(`${word}\n`);
  await session.dispose();
  expect(sandbox.read(MISTAKES)).toContain(`BAD${word}`);
  return { faults: all('fault'), store: await session.history.buildTree(async (store) => store.shadow.dir) };
}

test.each(Object.keys(DAMAGE))('with every file of its state %s, the next session works', async (kind) => {
  const sandbox = createLintedSandbox();
  const { store } = await work(sandbox, 'first');
  const leftOver = '{"version":1,"pins":[],"steps":[]}';
  sandbox.write({ [join(store, `live/${2 ** 22 + 1}-x.claim`)]: leftOver, [join(store, 'restore.json')]: leftOver });
  for (const file of [join(sandbox.home, '.reckoner'), join(sandbox.root, '.reckoner/memory')].flatMap(filesUnder)) {
    const bytes = readFileSync(file);
    // A memory file that is no longer text is the user's to mend, and is never written over.
    const refused = file.endsWith('.md') && kind.includes('noise');
    if (file.includes('/objects/') || bytes.length === 0 || refused) continue;
    rmSync(file);
    writeFileSync(file, DAMAGE[kind](bytes));
  }
  expect((await work(sandbox, 'second')).faults).toEqual([]);
  for (const command of ['checkpoints', 'verify last', 'lessons', 'metrics', 'reinforce status']) {
    expect(await sandbox.reckoner(...command.split(' ')), command).toMatchObject({ code: 0, stderr: '' });
  }
});

test('objects that a power cut left empty are stored again, so new turns can be undone', async () => {
  const sandbox = createLintedSandbox();
  const { store } = await work(sandbox, 'first');
  for (const file of filesUnder(join(store, 'objects'))) {
    rmSync(file);
    writeFileSync(file, '');
  }
  const { session, turn } = openSession(sandbox, YES);
  await turn({ 'src/a.py': 'unwanted\n' });
  await session.history.restore(session.history.nextRestore('undo'));
  expect(sandbox.read('src/a.py')).toBe('first\n');
});

test('a lesson that could not be written is written by a later session, with its own fix', async () => {
  const sandbox = createLintedSandbox({ '.reckoner/memory': 'a file in the way' });
  const first = openSession(sandbox, YES);
  await first.turn({ 'src/a.py': 'BADnew\n' });
  await expect(first.turn({ 'src/a.py': 'mended\n' })).rejects.toThrow('memory:');
  await first.session.dispose();
  rmSync(join(sandbox.root, '.reckoner/memory'));
  const second = openSession(sandbox, YES);
  await second.turn({ 'src/a.py': 'later\n' });
  await second.turn({ 'src/a.py': 'later still\n' });
  expect(second.session.memory.entries()).toMatchObject([{ repeatCount: 1, fix: expect.stringContaining('+mended') }]);
});

test('a code cache that is damaged inside is rebuilt', async () => {
  const sandbox = createSandbox({ 'a.ts': 'export function original() {}\n' });
  const { stdout } = await sandbox.reckoner('repo_map', 'symbols');
  const [cache] = filesUnder(join(sandbox.home, '.reckoner')).filter((file) => readFileSync(file).includes('original'));
  writeFileSync(cache, readFileSync(cache, 'latin1').replaceAll('original', 'damaged!'), 'latin1');
  expect(stdout).toContain('original');
  expect((await sandbox.reckoner('repo_map', 'symbols')).stdout).toBe(stdout);
});

test.each([0, 4096])('a task database that is damaged from byte %i is named, and left as it is', async (from) => {
  const sandbox = createSandbox();
  await sandbox.reckoner('init');
  const file = join(sandbox.home, '.reckoner/tasks.db');
  const damaged = readFileSync(file).fill(0xab, from);
  writeFileSync(file, damaged);
  expect((await sandbox.reckoner('status')).stderr).toMatch(/tasks\.db.*move the file aside|Run reckoner doctor/);
  expect((await sandbox.reckoner('doctor')).stdout).toMatch(/FAIL +database .*tasks\.db/);
  expect(readFileSync(file).equals(damaged)).toBe(true);
});
