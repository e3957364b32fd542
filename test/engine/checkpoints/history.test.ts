import { randomBytes } from 'node:crypto';
import { existsSync, readdirSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { diskUse } from '../../../src/engine/checkpoints/retention.ts';
import { asUser, openHistory, readTree, sh } from '../../rig/history.ts';
import { createSandbox } from '../../rig/sandbox.ts';

function start(files = {}, settings = '') {
  const sandbox = createSandbox({ a: 'start\n', ...files });
  sandbox.configure(`[checkpoints]\n${settings}`);
  return { sandbox, rig: openHistory(sandbox) };
}

describe('moving through the timeline', () => {
  test('going back to a checkpoint takes every later change with it, and can be undone', async () => {
    const { sandbox, rig } = start();
    const mark = await rig.history.mark('known good');
    const marked = readTree(sandbox.root);
    await rig.turn(() => sandbox.write({ a: 'agent\n', 'new/b': 'b' }));
    sandbox.write({ mine: 'mine' });
    const latest = readTree(sandbox.root);

    const outcome = await rig.history.apply(await rig.previewReturn(mark));
    expect(outcome.message).toBe('Went back to "known good": a, mine, new/b.');
    expect(readTree(sandbox.root)).toEqual(marked);
    expect(rig.history.timeline().map(({ kind }) => kind)).toEqual(['restore', 'turn', 'manual']);
    await rig.go('undo');
    expect(readTree(sandbox.root)).toEqual(latest);
  });

  test('an undo that changes nothing is no success, and keeps its turn until that is skipped', async () => {
    const { sandbox, rig } = start();
    await rig.turn(() => sandbox.write({ a: 'one\n' }));
    await rig.turn(() => sandbox.write({ a: 'two\n' }));
    sandbox.write({ a: 'one\n' });
    expect(await rig.go('undo')).toMatchObject({ done: false, message: expect.stringMatching(/^Nothing was changed/) });
    expect((await rig.go('undo', ['a'])).done).toBe(false);
    expect((await rig.go('undo')).message).toContain('undo --skip');
    expect((await rig.history.apply(await rig.preview('undo'), [], { skip: true })).done).toBe(true);
    expect((await rig.go('undo')).done).toBe(true);
    expect(sandbox.read('a')).toBe('start\n');
  });

  test('the agent is told once, also of an undo by another process', async () => {
    const { sandbox, rig } = start();
    await rig.turn(() => sandbox.write({ a: 'agent\n' }), 'rename it');
    await openHistory(sandbox).go('undo');
    expect(rig.history.takeNews()).toMatch(/undid the changes of "rename it".*: a\./);
    expect(rig.history.takeNews()).toBe('');
    expect(openHistory(sandbox).history.takeNews()).toBe('');
  });

  test('undo is refused while a turn runs, here or in another cockpit', async () => {
    const { sandbox, rig } = start();
    await rig.turn(() => sandbox.write({ a: 'one\n' }));
    await rig.turn(async () => {
      expect((await rig.go('undo')).message).toContain('a turn is running');
      expect((await openHistory(sandbox).go('undo')).message).toContain(`process ${process.pid}`);
    });
    expect(sandbox.read('a')).toBe('one\n');
  });

  test('each of two cockpits undoes its own turn, and never the same one twice', async () => {
    const { sandbox, rig } = start();
    const other = openHistory(sandbox);
    await rig.turn(() => sandbox.write({ a: 'ours\n' }), 'ours');
    await other.turn(() => sandbox.write({ b: 'theirs\n' }), 'theirs');
    const preview = await rig.preview('undo');
    expect(preview?.title).toBe('Undo "ours"');
    const outcomes = await Promise.all([rig.history.apply(preview), other.history.apply(preview)]);
    expect(outcomes.map(({ done }) => done).sort()).toEqual([false, true]);
    expect(['a', 'b'].map(sandbox.read)).toEqual(['start\n', 'theirs\n']);
  });

  test('beside a cockpit, a shell undoes the newest turn and not an older return', async () => {
    const { sandbox, rig } = start();
    const mark = await rig.history.mark('good');
    sandbox.write({ a: 'broken' });
    await rig.history.apply({ direction: 'return', turn: mark });
    await rig.turn(() => sandbox.write({ later: 'x' }), 'newest');
    expect(openHistory(sandbox).history.next('undo')?.turn.prompt).toBe('newest');
  });

  test('a file that is away just while git stores it is seen when it is back', async () => {
    const { sandbox, rig } = start();
    const { store } = rig.history;
    await store.snapshot();
    sandbox.write({ 'new/file': 'x' });
    const git = store.shadow.git.bind(store.shadow);
    store.shadow.git = (args, options) => {
      if (args.includes('--add') && sandbox.exists('new')) sh(sandbox, 'mv new ../away');
      return git(args, options);
    };
    await store.snapshot();
    store.shadow.git = git;
    sh(sandbox, 'mv ../away new');
    expect(String(await store.readFile((await store.snapshot()).tree, 'new/file'))).toBe('x');
  });

  test('a store that is deleted during a session starts afresh', async () => {
    const { sandbox, rig } = start();
    await rig.turn(() => {});
    rmSync(join(sandbox.home, '.reckoner/checkpoints'), { recursive: true });
    await rig.turn(() => sandbox.write({ a: 'agent\n' }));
    await rig.go('undo');
    expect(sandbox.read('a')).toBe('start\n');
  });

  test('work done long after a cockpit died in a turn is not undone with that turn', async () => {
    const { sandbox, rig } = start({ gone: 'x' });
    const { store } = rig.history;
    const turn = { id: 'dead', time: Date.now(), prompt: 'cut short', before: await store.snapshot() };
    const claim = join(store.shadow.dir, `live/${2 ** 22 + 1}-x.claim`);
    sandbox.write({ [claim]: JSON.stringify({ version: 1, pins: [], turn }), a: 'a week of work\n' });
    utimesSync(claim, 1, 1);
    rmSync(join(sandbox.root, 'gone'));
    expect((await rig.go('undo')).message).toMatch(/Left alone: a, gone\..*undo --to dead/);
    expect([sandbox.read('a'), sandbox.exists('gone')]).toEqual(['a week of work\n', false]);
  });

  test('a damaged checkpoint changes nothing', async () => {
    const { sandbox, rig } = start();
    const { changes } = await rig.turn(() => sandbox.write({ a: 'agent\n', b: 'new' }));
    const { blob } = changes[0].before;
    rmSync(join(rig.history.store.shadow.dir, 'objects', blob.slice(0, 2), blob.slice(2)));
    await expect(rig.go('undo')).rejects.toThrow('The checkpoint is damaged');
    expect(['a', 'b'].map(sandbox.read)).toEqual(['agent\n', 'new']);
  });

  test('a secret in the prompt is not stored, and only the user can enter the store', async () => {
    const { sandbox, rig } = start();
    await rig.turn(() => sandbox.write({ a: 'x' }), 'use ghp_0123456789abcdefghij0123456789abcdef');
    expect(rig.history.timeline()[0].prompt).not.toContain('ghp_');
    expect(statSync(rig.history.store.shadow.dir).mode & 0o077).toBe(0);
  });
});

describe('what is not covered', () => {
  test('an edit in a cache is named at once, and again by the undo that cannot reverse it', async () => {
    const { sandbox, rig } = start({ '.gitignore': 'build/\n', 'build/out': 'old', 'build/CACHEDIR.TAG': '' });
    await rig.turn(() => sandbox.write({ a: 'one\n' }));
    await rig.turn(() => rig.edit('build/out', 'new'));
    expect(rig.notices()).toContain('Undo cannot reverse the edit of build/out');
    expect(await rig.go('undo')).toMatchObject({ done: false, message: expect.stringContaining('build/out') });
    expect(sandbox.read('a')).toBe('one\n');
  });

  test('files over the cap are named, and neither deleted nor overwritten', async () => {
    const big = 'x'.repeat(2000);
    const { sandbox, rig } = start(
      { gone: big, grows: 'small', shrinks: big },
      'max_file_mb = 0.001\ndata_quota_mb = 0.001',
    );
    await rig.turn(() => {
      rmSync(join(sandbox.root, 'gone'));
      sandbox.write({ a: 'x', grows: big, shrinks: 'small' });
    });
    expect(rig.notices()).toContain('cannot bring back gone:');
    expect((await rig.go('undo')).message).toMatch(/: a .*gone.*shrinks.*grows/);
    expect(['grows', 'shrinks'].map(sandbox.read)).toEqual([big, 'small']);
  });

  test('build output that has come to be ignored is let go at the next start', async () => {
    const { sandbox, rig } = start();
    await rig.turn(() => sandbox.write({ 'out/x': '1' }));
    await rig.turn(() => sandbox.write({ '.gitignore': 'out\n' }));
    await rig.dispose();
    expect((await openHistory(sandbox).turn(() => sandbox.write({ 'out/x': '2' }))).changes).toEqual([]);
  });

  test.each([
    ['echo out > src/.gitignore', ''],
    ['git rm -rq --cached src/out', 'out\n'],
  ])('and so is what "%s" makes ignored between two starts', async (command, ignored) => {
    const sandbox = createSandbox({ 'src/.gitignore': ignored });
    sandbox.write({ 'src/out/x': '1' });
    if (ignored) sandbox.git('add', '-f', 'src/out');
    for (const _ of 'ab') {
      const rig = openHistory(sandbox);
      await rig.history.prepare();
      await rig.dispose();
    }
    await asUser(() => sh(sandbox, command));
    expect((await openHistory(sandbox).turn(() => sandbox.write({ 'src/out/x': '2' }))).changes).toEqual([]);
  });

  test('the preview says that HEAD moved', async () => {
    const { sandbox, rig } = start();
    await rig.turn(() => sandbox.git('checkout', '-qb', 'side'));
    expect((await rig.preview('undo'))?.warnings.join()).toMatch(/HEAD moved from main at \w+ to side at/);
  });

  test("the global ignore file, installed packages, memory and Reckoner's own state are left out", async () => {
    const sandbox = createSandbox({ a: 'a', '.reckoner/memory/journal.md': 'shared in git' });
    sandbox.write({ [join(sandbox.home, '.config/git/ignore')]: '.idea/\r\n' });
    sandbox.env.RECKONER_HOME = join(sandbox.root, 'state');
    const { changes } = await openHistory(sandbox).turn(() =>
      sandbox.write({
        a: 'x',
        '.a.swp': 'x',
        '.idea/x': 'x',
        'node_modules/x': 'x',
        '.reckoner/memory/journal.md': 'x',
      }),
    );
    expect(changes.map(({ path }) => path)).toEqual(['a']);
  });

  test('the home directory is refused before anything is stored', async () => {
    const sandbox = createSandbox();
    await expect(openHistory(sandbox, { cwd: sandbox.home }).history.prepare()).rejects.toThrow('No checkpoints');
    expect(existsSync(join(sandbox.home, '.reckoner/checkpoints'))).toBe(false);
  });

  test.each(['max_files = 2', 'max_tree_mb = 0.001'])('a project past %s is refused unread', async (setting) => {
    const { rig } = start({ b: 'b', c: 'c'.repeat(2000) }, setting);
    await expect(rig.history.prepare()).rejects.toThrow(`raise checkpoints.${setting.split(' ')[0]}`);
    expect((await diskUse(rig.history.store.shadow)).total).toBe(0);
  });
});

describe('retention', () => {
  test('only the newest checkpoints are kept, and those still work', async () => {
    const { sandbox, rig } = start({}, 'keep = 2');
    for (const name of ['1', '2', '3', '4']) await rig.turn(() => sandbox.write({ a: name }), name);
    await rig.dispose();
    const next = openHistory(sandbox);
    expect(next.history.timeline().map(({ prompt }) => prompt)).toEqual(['4', '3']);
    await next.go('undo');
    await next.go('undo');
    expect(sandbox.read('a')).toBe('2');
  });

  test('the quota frees disk, packs that the user has dropped included, and says so', async () => {
    const { sandbox, rig } = start({ old: randomBytes(600_000) }, 'quota_mb = 0.5');
    sandbox.git('gc', '-q');
    rmSync(join(sandbox.root, 'old'));
    await rig.history.prepare();
    rmSync(join(sandbox.root, '.git/objects/pack'), { recursive: true });
    for (let turn = 0; turn < 6; turn++) await rig.turn(() => sandbox.write({ data: randomBytes(100_000) }));
    await rig.dispose();
    expect((await diskUse(rig.history.store.shadow)).total).toBeLessThan(0.5 * 1024 * 1024);
    expect(rig.notices()).toContain('Dropped the oldest');
    expect((await openHistory(sandbox).go('undo')).done).toBe(true);
  });

  test('the store of a project that has not been opened for too long is deleted', async () => {
    const { sandbox, rig } = start();
    const stores = join(sandbox.home, '.reckoner/checkpoints');
    sandbox.write({ [join(stores, 'old/live/x')]: '', [join(stores, 'recent/live/x')]: '' });
    utimesSync(join(stores, 'old/live'), 0, 0);
    await rig.history.prepare();
    await rig.dispose();
    expect(readdirSync(stores).filter((name) => !name.startsWith('project'))).toEqual(['recent']);
  });
});
