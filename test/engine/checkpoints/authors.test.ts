import { linkSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import type { Recorded } from '../../../src/engine/checkpoints/recording.ts';
import { openHistory } from '../../rig/history.ts';
import { createSandbox } from '../../rig/sandbox.ts';

const LINES = '1\n2\n3\n4\n5\n6\n7\n8\n9\n';

function start() {
  const sandbox = createSandbox({ a: LINES, b: 'b\n', c: 'c\n', 'src/d': 'd\n' });
  return { sandbox, rig: openHistory(sandbox) };
}

const authors = ({ changes }) => Object.fromEntries(changes.map(({ path, author }) => [path, author]));

/** Moves Reckoner's clock, and not the disk's, so that what is on disk looks older or newer than it is. */
const shiftClock = (ms: number) =>
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + ms, shouldAdvanceTime: true });

afterEach(() => vi.useRealTimers());

test('files that the user saves, adds or deletes between tools are neither undone nor blamed', async () => {
  const { sandbox, rig } = start();
  const recorded = await rig.turn(async () => {
    await rig.asUser(() => sandbox.write({ b: 'mine\n' }));
    await rig.edit('a', 'agent\n');
    await rig.asUser(() => rmSync(join(sandbox.root, 'src/d')));
    await rig.shell(() => sandbox.write({ c: 'agent\n' }));
    await rig.asUser(() => sandbox.write({ 'notes/new': 'mine\n' }));
  });
  expect(authors(recorded)).toEqual({ a: 'agent', b: 'user', c: 'agent', 'src/d': 'user', 'notes/new': 'user' });
  const blamed = await rig.history.store.changes(recorded.base.tree, recorded.after.tree);
  expect(blamed.map(({ path }) => path)).toEqual(['a', 'c']);
  expect((await rig.preview('undo'))?.steps).toContainEqual(
    expect.objectContaining({ path: 'b', action: 'keep', author: 'user' }),
  );

  expect((await rig.go('undo')).message).toBe(
    'Undid "a turn": a; c (author uncertain). Left alone: b, notes/new, src/d.',
  );
  expect(['a', 'b', 'c', 'notes/new'].map(sandbox.read)).toEqual([LINES, 'mine\n', 'c\n', 'mine\n']);
  expect(sandbox.exists('src/d')).toBe(false);
});

test('in a file that both edit, undo takes out only the lines of the agent', async () => {
  const { sandbox, rig } = start();
  const recorded = await rig.turn(async () => {
    await rig.asUser(() => sandbox.write({ a: `first\n${LINES}` }));
    await rig.edit('a', sandbox.read('a').replace('5', 'agent'));
    await rig.asUser(() => sandbox.write({ a: `${sandbox.read('a')}last\n` }));
  });
  expect(authors(recorded)).toEqual({ a: 'both' });
  await rig.go('undo');
  expect(sandbox.read('a')).toBe(`first\n${LINES}last\n`);
});

test("a save that the agent's edit overwrote comes back", async () => {
  const { sandbox, rig } = start();
  await rig.turn(async () => {
    await rig.asUser(() => sandbox.write({ b: 'mine\n' }));
    await rig.edit('b', 'agent\n');
  });
  await rig.go('undo');
  expect(sandbox.read('b')).toBe('mine\n');
});

test("the user's edit of the agent's own lines is a conflict", async () => {
  const { sandbox, rig } = start();
  await rig.turn(async () => {
    await rig.edit('b', 'agent\n');
    await rig.asUser(() => sandbox.write({ b: 'agent, corrected\n' }));
  });
  expect(await rig.go('undo')).toMatchObject({ done: false, message: expect.stringContaining('same lines') });
  expect(sandbox.read('b')).toBe('agent, corrected\n');
});

test.each([
  ['x=1', 'x = 1;\n', 'agent'],
  ["import b from 'b'\nlet x = f(a,b)", 'import a from "a";\nconst x = f(\n  a,\n  b,\n);\n', 'agent'],
  ['x = a + b - c', 'x = a - b - c', 'both'],
])("%j, changed to %j after the agent's edit, is by: %s", async (written, later, author) => {
  const { sandbox, rig } = start();
  const recorded = await rig.turn(async () => {
    await rig.edit('new', written);
    await rig.asUser(() => sandbox.write({ new: later }));
  });
  expect(authors(recorded)).toEqual({ new: author });
});

test("a moved directory is the agent's although its files keep their times, and is seen as renames", async () => {
  const { sandbox, rig } = start();
  const recorded = await rig.turn(() =>
    rig.shell(() => renameSync(join(sandbox.root, 'src'), join(sandbox.root, 'lib'))),
  );
  expect(recorded.changes).toMatchObject([
    { path: 'lib/d', author: 'agent', renamedFrom: 'src/d' },
    { path: 'src/d', author: 'agent' },
  ]);
});

test.each([60_000, -60_000])("a disk whose clock is %d ms off does not hide the agent's changes", async (ms) => {
  const { sandbox, rig } = start();
  shiftClock(ms);
  expect(authors(await rig.turn(() => rig.shell(() => sandbox.write({ b: 'x' }))))).toEqual({ b: 'agent' });
});

test.each([true, false])('what an editor saves during a script is left, and checked (hooks: %s)', async (hooked) => {
  const { sandbox, rig } = start();
  const history = '../home/.config/Code/User/History';
  await rig.asUser(() => sandbox.write({ [`${history}/1/old.txt`]: 'agent\n' }));
  const work = () => sandbox.write({ b: 'mine\n', [`${history}/2/new.txt`]: 'mine\n', c: 'agent\n' });
  const recorded = await rig.turn(() => (hooked ? rig.shell(work) : work()));
  const checked = await rig.history.store.changes(recorded.base.tree, recorded.after.tree);
  expect([checked.map(({ path }) => path), authors(recorded).b]).toEqual([['b', 'c'], 'unknown']);
  expect((await rig.go('undo')).message).toContain(': c (author uncertain). Left alone: b.');
});

test('a file that an edit tool named is uncertain if it also changed during a script', async () => {
  const { sandbox, rig } = start();
  await rig.turn(async () => {
    await rig.edit('a', LINES.replace('1', 'agent'));
    await rig.edit('b', 'agent\n');
    await rig.shell(() => sandbox.write({ a: sandbox.read('a').replace('9', 'anyone') }));
  });
  expect((await rig.go('undo')).message).toBe('Undid "a turn": b; a (author uncertain).');
});

test("a rename during the tests is the user's, and a write through a hard link is the command's", async () => {
  const { sandbox, rig } = start();
  const at = (path) => join(sandbox.root, path);
  linkSync(at('c'), at('link'));
  const work = () => {
    renameSync(at('a'), at('final'));
    rmSync(at('b'));
    sandbox.write({ link: 'agent\n' });
  };
  await rig.turn(() => rig.shell(work, { writes: [at('link')], alsoChanges: ({ gone }) => gone }));
  await rig.go('undo');
  expect([sandbox.exists('a'), ...['final', 'b', 'c'].map(sandbox.read)]).toEqual([false, LINES, 'b\n', 'c\n']);
});

test('once the hooks are lost, nothing is put down to the user', async () => {
  const { sandbox, rig } = start();
  const recorded = await rig.turn(async () => {
    await rig.edit('a', 'agent\n');
    rig.loseHooks();
    await rig.asUser(() => sandbox.write({ b: 'unreported\n' }));
  });
  expect(authors(recorded)).toEqual({ a: 'unknown', b: 'unknown' });
});

test('undo passes over a turn in which only the user changed something', async () => {
  const { sandbox } = start();
  const rig = openHistory(sandbox, { hooked: true });
  await rig.turn(() => rig.edit('a', 'agent\n'), 'first');
  await rig.turn(() => sandbox.write({ b: 'mine\n' }), 'a question');
  expect((await rig.go('undo')).message).toBe('Undid "first": a.');
});

test('without hooks, a save from before the prompt is not part of the turn, and an early write is', async () => {
  const { sandbox, rig } = start();
  await rig.history.prepare();
  sandbox.write({ b: 'saved while typing\n' });
  await rig.asUser(() => {});
  const saved = Date.now();
  await rig.asUser(() => sandbox.write({ a: 'written at once\n' }));
  // The prompt is noticed so late that the first write is out of reach, and the second is not.
  vi.useFakeTimers({ toFake: ['Date'], now: saved + 1500 });
  expect(authors(await rig.turn(() => {}, 'a turn', false))).toEqual({ a: 'unknown' });
  await rig.go('undo');
  expect(['a', 'b'].map(sandbox.read)).toEqual([LINES, 'saved while typing\n']);
});

test('without hooks, a save from just before Enter is not part of the turn', async () => {
  const { sandbox, rig } = start();
  await rig.history.prepare();
  await rig.asUser(() => sandbox.write({ b: 'saved\n', added: 'saved\n' }));
  rig.history.entered(Date.now());
  sandbox.write({ new: 'written at once\n' });
  expect(authors(await rig.turn(() => {}, 'a turn', false))).toEqual({ new: 'unknown' });
});

test('a file that the user adds and the agent then deletes comes back', async () => {
  const { sandbox, rig } = start();
  await rig.turn(async () => {
    await rig.asUser(() => sandbox.write({ notes: 'mine\n' }));
    expect(await rig.history.covers([join(sandbox.root, 'notes')])).toBe(true);
    await rig.shell(() => rmSync(join(sandbox.root, 'notes')));
  });
  await rig.go('undo');
  expect(sandbox.read('notes')).toBe('mine\n');
});

test("a save at the agent's permission prompt is the user's", async () => {
  const { sandbox, rig } = start();
  const recorded = await rig.turn(() =>
    rig.shell(async () => {
      rig.waits(true);
      await rig.asUser(() => sandbox.write({ b: 'mine\n' }));
      rig.waits(false);
      sandbox.write({ c: 'agent\n' });
    }),
  );
  expect(authors(recorded)).toEqual({ b: 'user', c: 'agent' });
});

test.each([
  ['completed', 0, { b: 'agent', c: 'agent' }],
  ['completed', 10_000, { c: 'agent' }],
  ['failed', 0, { c: 'agent' }],
])('when a background command has %s, a write %d ms earlier is traced or not', async (status, ms, expected) => {
  const { sandbox } = start();
  const rig = openHistory(sandbox, { hooked: true });
  await rig.turn(() => rig.history.commandStarted('call', 'generate -o ./c'));
  sandbox.write({ b: 'by anyone\n', c: 'generated\n' });
  await rig.asUser(() => shiftClock(ms));
  const prompt = `<task-notification>\n<tool-use-id>call</tool-use-id>\n<status>${status}</status>`;
  expect(authors(await rig.turn(() => {}, prompt))).toEqual(expected);
});

test("another session's edit is not put down to a command that runs meanwhile, even in one file", async () => {
  const { sandbox, rig } = start();
  const other = openHistory(sandbox);
  const recorded = await rig.turn(() =>
    rig.shell(async () => {
      await other.turn(async () => {
        await other.edit('b', 'other\n');
        await other.edit('a', LINES.replace('1', 'other'));
      });
      sandbox.write({ a: sandbox.read('a').replace('9', 'ours'), c: 'ours\n' });
    }),
  );
  expect(authors(recorded)).toEqual({ a: 'both', b: 'user', c: 'agent' });
  await rig.go('undo');
  expect(['a', 'b', 'c'].map(sandbox.read)).toEqual([LINES.replace('1', 'other'), 'other\n', 'c\n']);
});

test('a change that either of two agents may have made is checked with both, and undone with the first', async () => {
  const { sandbox, rig } = start();
  const other = openHistory(sandbox);
  let first: Recorded | undefined;
  const second = await rig.turn(async () => {
    first = await other.turn(() => sandbox.write({ 'new/either': 'x' }));
    sandbox.write({ ours: 'x' });
  });
  expect([authors(first), authors(second)]).toEqual([
    { 'new/either': 'unknown' },
    { 'new/either': 'unknown', ours: 'unknown' },
  ]);
  expect([second.base.tree, second.contestedAt]).toEqual([first.base.tree, first.contestedAt ?? 'some time']);
  expect((await rig.go('undo')).paths).toEqual(['ours']);
  expect((await other.go('undo')).message).toContain('at work too, and may have changed new/either.');
});

test('a hooked agent that runs no command contests nothing', async () => {
  const { sandbox, rig } = start();
  let first: Recorded | undefined;
  const second = await rig.turn(async () => {
    await rig.shell(() => {});
    first = await openHistory(sandbox).turn(() => rig.asUser(() => sandbox.write({ theirs: 'x' })));
  });
  expect([first.contestedAt, second.contestedAt, authors(second)]).toEqual([undefined, undefined, { theirs: 'user' }]);
});

test('an idle session undoes its turn while another works, but not in a file that the other has changed', async () => {
  const { sandbox, rig } = start();
  await rig.turn(() => rig.edit('a', LINES.replace('1', 'ours')));
  await rig.turn(() => rig.edit('b', 'ours\n'));
  const recorded = await openHistory(sandbox).turn(async () => {
    sandbox.write({ a: sandbox.read('a').replace('9', 'theirs') });
    expect((await rig.go('undo')).done).toBe(true);
    expect((await rig.go('undo')).message).toContain('is running a turn in which a changed');
  });
  expect(authors(recorded)).toEqual({ a: 'unknown', b: 'user' });
});

test('a session that was restarted still keeps its earlier turns from being undone while it works', async () => {
  const { sandbox, rig: shell } = start();
  const first = openHistory(sandbox, { session: 'one' });
  await first.turn(() => sandbox.write({ b: 'first\n' }));
  await first.dispose();
  await openHistory(sandbox, { session: 'one' }).turn(async () => {
    expect((await shell.go('undo')).message).toContain('is running a turn in this project');
  });
});
