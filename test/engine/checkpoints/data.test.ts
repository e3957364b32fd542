import { closeSync, openSync, readdirSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { ToolPolicy } from '../../../src/engine/policy/policy.ts';
import { defer } from '../../rig/cleanup.ts';
import { asUser, openHistory, readTree, sh } from '../../rig/history.ts';
import { createSandbox } from '../../rig/sandbox.ts';

const FILES = { '.gitignore': 'data/\n', a: 'a\n', 'data/rows': 'rows\n', 'data/log': 'started\n' };

/** Data is then neither copied nor, past 1 kB, held open. */
const NO_ROOM = 'data_copy_mb = 0.001\ndata_quota_mb = 0.001';

function start(files = {}, settings = '') {
  const sandbox = createSandbox({ ...FILES, ...files });
  sandbox.configure(`[checkpoints]\n${settings}`);
  return { sandbox, rig: openHistory(sandbox), at: (path) => join(sandbox.root, path) };
}

describe('ignored data', () => {
  test('what a running program wrote stays, and makes no turn undoable', async () => {
    const { sandbox, rig } = start();
    await rig.turn(() => sh(sandbox, 'rm data/rows; echo one >> data/log; echo x > data/upload'));
    await rig.turn(() => sh(sandbox, 'echo two >> data/log'));
    expect((await rig.go('undo')).message).toMatch(/: data\/rows \(author uncertain\)\. .*data\/log, data\/upload/);
    expect(['data/rows', 'data/log', 'data/upload'].map(sandbox.read)).toEqual([
      'rows\n',
      'started\none\ntwo\n',
      'x\n',
    ]);
  });

  test("with hooks, the user's deletion stands and an edit tool's file goes", async () => {
    const { sandbox, rig, at } = start();
    await rig.turn(async () => {
      await rig.asUser(() => rmSync(at('data/rows')));
      await rig.edit('data/new', 'agent');
    });
    await rig.go('undo');
    expect(['data/rows', 'data/new'].map(sandbox.exists)).toEqual([false, false]);
  });

  test('a file comes back that a tool named before its whole folder was deleted', async () => {
    const { sandbox, rig } = start();
    const before = readTree(sandbox.root);
    await asUser(() => {});
    await rig.turn(async () => {
      await rig.edit('data/rows', 'agent');
      await rig.shell(() => sh(sandbox, 'rm -r data'));
    });
    await rig.go('undo');
    expect(readTree(sandbox.root)).toEqual(before);
  });

  test("undo goes back to the user's save that the agent then changed, and names data that they changed after it", async () => {
    const { sandbox, rig, at } = start({ 'data/later': 'old', 'data/moved': 'old' });
    await rig.turn(async () => {
      await rig.edit('data/later', 'agent');
      await rig.asUser(() => sandbox.write({ 'data/rows': 'mine', 'data/new': 'mine', 'data/later': 'both' }));
      expect(await rig.history.covers([at('data/new')])).toBe(true);
      await rig.shell(() => sh(sandbox, 'echo x > data/rows; rm data/new'));
      await rig.history.covers([]);
      await rig.asUser(() => sandbox.write({ 'data/moved': 'mine' }));
      const reach = { writes: [at('data/moved'), at('data/to')], alsoChanges: () => false };
      await rig.shell(() => sh(sandbox, 'mv data/moved data/to'), reach);
    });
    expect((await rig.go('undo')).message).toContain('by someone else, so left as it is: data/later.');
    expect(['rows', 'new', 'moved', 'later'].map((name) => sandbox.read(`data/${name}`))).toEqual([
      'mine',
      'mine',
      'mine',
      'both',
    ]);
    expect(sandbox.exists('data/to')).toBe(false);
    await rig.history.apply(await rig.previewReturn(rig.history.timeline()[0]));
    expect(['data/rows', 'data/later'].map(sandbox.read)).toEqual(['rows\n', 'old']);
  });

  test('a move is undone without any copy, and what was written since goes along', async () => {
    const { sandbox, rig } = start({}, 'data_copy_mb = 0.001');
    await rig.turn(() => sh(sandbox, 'mv data old'));
    sh(sandbox, 'echo mine >> old/rows');
    expect((await rig.go('undo')).paths).toEqual(['data/log', 'data/rows']);
    expect([sandbox.read('data/rows'), sandbox.exists('old')]).toEqual(['rows\nmine\n', false]);
  });

  test.each([
    'mv data/rows data/moved; echo x > data/moved',
    'mv data elsewhere; echo x > elsewhere/rows',
    'mv data/rows rows; echo x > rows',
    'mv data/twin data/rows',
    'cp -p data/twin data/new; mv data/new data/rows',
    'cp -p data/twin data/rows',
    'mv data/rows data/moved; cp -p data/twin data/moved',
    'chmod 600 data/rows',
  ])('after "%s", undo brings back every byte, and redo the turn', async (command) => {
    const { sandbox, rig } = start({ 'data/twin': 'twin\n' });
    await asUser(() => sh(sandbox, 'touch -d 2026-01-01 data/*'));
    const before = readTree(sandbox.root);
    await rig.turn(() => sh(sandbox, command));
    const after = readTree(sandbox.root);
    await rig.go('undo');
    expect(readTree(sandbox.root)).toEqual(before);
    await rig.go('redo');
    expect(readTree(sandbox.root)).toEqual(after);
  });

  test('a write that kept size and time is copied anew, also by the next process', async () => {
    const { sandbox, rig } = start({ 'data/twin': 'twin\n' });
    await asUser(() => sh(sandbox, 'touch -d 2026-01-01 data/*'));
    await rig.history.prepare();
    await rig.dispose();
    await asUser(() => sh(sandbox, 'cp -p data/twin data/rows'));
    const next = openHistory(sandbox);
    await next.turn(() => sh(sandbox, 'rm data/rows'));
    await next.go('undo');
    expect(sandbox.read('data/rows')).toBe('twin\n');
  });

  test('force leaves a file that the user has put back already', async () => {
    const { sandbox, rig } = start();
    await asUser(() => sh(sandbox, 'touch -d 2026-01-01 data/rows; cp -p data/rows ../saved'));
    await rig.turn(() => sh(sandbox, 'echo x > data/rows'));
    sh(sandbox, 'cp -p ../saved data/rows');
    await rig.go('undo', [], true);
    expect(sandbox.read('data/rows')).toBe('rows\n');
  });

  test('redo does not take another file of the same size and time for the one that undo restored', async () => {
    const { sandbox, rig } = start({ 'data/twin': 'twin\n' });
    await asUser(() => sh(sandbox, 'touch -d 2026-01-01 data/*'));
    await rig.turn(() => sh(sandbox, 'rm data/rows'));
    await rig.go('undo');
    sh(sandbox, 'mv data/twin data/rows');
    expect((await rig.go('redo')).message).toContain('data/rows (changed since)');
    expect(sandbox.read('data/rows')).toBe('twin\n');
  });

  test('redo removes a folder that undo made on the way to a file', async () => {
    const { sandbox, rig } = start();
    await rig.turn(() => sh(sandbox, 'rm data/rows'));
    sh(sandbox, 'rm -r data');
    await rig.go('undo');
    await rig.go('redo');
    expect(sandbox.exists('data')).toBe(false);
  });

  test.each([
    ['rm -r data', 'mkdir data; echo mine > data/rows'],
    [': > .gitignore', 'echo mine > data/rows'],
    [': > .gitignore; echo agent > data/rows', 'echo mine > data/rows'],
  ])('after "%s", a file that the user has written since stays', async (command, later) => {
    const { sandbox, rig } = start();
    await rig.turn(() => sh(sandbox, command));
    await asUser(() => sh(sandbox, later));
    expect((await rig.go('undo')).done).toBe(true);
    expect(sandbox.read('data/rows')).toBe('mine\n');
  });

  test('a file that was moved aside, and cannot go back, is named', async () => {
    const { sandbox, rig } = start();
    await rig.turn(() => sh(sandbox, 'mv data/rows data/aside; echo x > data/rows'));
    sh(sandbox, 'echo mine >> data/rows');
    expect((await rig.go('undo')).message).toMatch(/undo --force.*the earlier one is at data\/aside/);
  });

  test.each(['chmod 700 src', 'chmod -R 777 src data', 'rm src/b; chmod a-w src'])('%s is undone', async (command) => {
    const { sandbox, rig } = start({ 'src/b': 'b', 'src/deep/c': 'c' });
    await rig.history.prepare();
    await rig.dispose();
    sh(sandbox, 'chmod 750 src/deep');
    const [next, before] = [openHistory(sandbox), readTree(sandbox.root)];
    await next.turn(() => sh(sandbox, command));
    const after = readTree(sandbox.root);
    await next.go('undo');
    expect(readTree(sandbox.root)).toEqual(before);
    await next.go('redo');
    expect(readTree(sandbox.root)).toEqual(after);
    sh(sandbox, 'chmod -R u+w src');
  });

  test('without a copy or a hook, what is deleted or replaced comes back, and what is overwritten is named', async () => {
    const { sandbox, rig } = start({ 'data/zipped': 'zipped\n', 'data/cut': 'cut\n' }, 'data_copy_mb = 0.001');
    await rig.turn(() => sh(sandbox, 'cd data; rm rows; gzip zipped; sed -i.old s/s/x/ log; rm log.old; : > cut'));
    expect(rig.notices()).toBe('Undo cannot reverse the edit of data/cut: checkpoints hold no copy.');
    await rig.go('undo');
    expect(['data/rows', 'data/zipped', 'data/log'].map(sandbox.read)).toEqual(['rows\n', 'zipped\n', 'started\n']);
  });

  test('a file too large to be copied back survives undo, redo and undo, and a copy that is gone is named', async () => {
    const rows = 'r'.repeat(2000);
    const { sandbox, rig } = start({ 'data/rows': rows }, 'max_file_mb = 0.001');
    await rig.turn(() => sh(sandbox, 'rm -r data'));
    for (const direction of ['undo', 'redo', 'undo'] as const) await rig.go(direction);
    expect(sandbox.read('data/rows')).toBe(rows);
    await rig.go('redo');
    rmSync(rig.history.store.vault.files, { recursive: true });
    expect((await rig.go('undo')).message).toContain('cannot bring back data/log, data/rows');
  });

  test.each(['mv data old', 'rm -r data; mkdir data'])(
    'a private folder is private again after %s',
    async (command) => {
      const { sandbox, rig, at } = start();
      sh(sandbox, 'chmod 700 data');
      await rig.turn(() => sh(sandbox, command));
      await rig.go('undo');
      expect(statSync(at('data')).mode & 0o777).toBe(0o700);
    },
  );

  test('an ignored log that grew stays, also outside a folder of data', async () => {
    const { sandbox, rig } = start({ '.gitignore': 'data/\n*.log\n.env\n', 'dev.log': '1\n', '.env': '1\n' });
    await rig.turn(() => sh(sandbox, 'echo 2 >> dev.log; echo 2 >> .env'));
    await rig.go('undo');
    expect(['dev.log', '.env'].map(sandbox.read)).toEqual(['1\n2\n', '1\n']);
  });

  test('a new hard link changes no file, and removing one moves none', async () => {
    const { sandbox, rig } = start();
    await asUser(() => sh(sandbox, 'ln data/rows data/alias'));
    const { turn } = await rig.turn(() => asUser(() => sh(sandbox, 'ln data/log ../log')));
    expect([turn.undoable, turn.gaps]).toEqual([false, []]);
    await rig.turn(() => sh(sandbox, 'rm data/alias'));
    expect((await rig.go('undo')).paths).toEqual(['data/alias']);
    expect(['data/rows', 'data/alias'].map(sandbox.read)).toEqual(['rows\n', 'rows\n']);
  });

  test('such a write over a file without a copy is named', async () => {
    const { sandbox, rig } = start({ 'data/twin': 'twin\n' }, 'data_copy_mb = 0.001');
    await asUser(() => sh(sandbox, 'touch -d 2026-01-01 data/*'));
    await rig.turn(() => sh(sandbox, 'cp -p data/twin data/rows; echo agent > a'));
    expect((await rig.go('undo')).message).toContain('left as it is: data/rows.');
  });

  test('edits and deletions deep in installed packages are named, and their caches are not', async () => {
    const { sandbox, rig } = start({
      '.gitignore': 'data/\nnode_modules/\n.venv/\n.eslintcache\n',
      'node_modules/p/lib/deep.js': 'old',
      'node_modules/q/lib/gone.js': 'old',
      '.venv/lib/site/mod.py': 'old',
    });
    await asUser(() => {});
    await rig.turn(() => sh(sandbox, 'echo new > node_modules/p/lib/deep.js; mkdir data/new; touch data/new/a'));
    expect(await rig.history.describeNothing('undo')).toBe(
      'Nothing to undo. New ignored files stay: data/new. Changed since, and not covered by checkpoints: node_modules/p/lib/deep.js.',
    );
    await asUser(() => {});
    const script =
      'echo agent > a; touch .eslintcache node_modules/p/a.tsbuildinfo; rm node_modules/q/lib/gone.js; cd .venv/lib/site; mkdir __pycache__; touch __pycache__/x';
    await rig.turn(() => sh(sandbox, script));
    await rig.turn(() => sh(sandbox, 'echo new > .venv/lib/site/mod.py'));
    const { message } = await rig.go('undo');
    expect(message).toContain('by checkpoints: .venv/lib/site/mod.py, node_modules/q/lib.');
    expect(message).not.toContain('.eslintcache');
  });

  test('a later file in the place of a deleted one gives way only to force, and redo brings it back', async () => {
    const { sandbox, rig } = start();
    await rig.turn(() => sh(sandbox, 'rm data/rows'));
    await asUser(() => sh(sandbox, 'echo later > data/rows'));
    await rig.go('undo');
    expect(sandbox.read('data/rows')).toBe('later\n');
    await rig.go('undo', [], true);
    expect(sandbox.read('data/rows')).toBe('rows\n');
    await rig.go('redo');
    expect(sandbox.read('data/rows')).toBe('later\n');
  });

  test('a file that was moved in from outside is never deleted', async () => {
    const { sandbox, rig } = start();
    await asUser(() => sh(sandbox, 'mkdir ../in; echo only > ../in/copy'));
    await rig.turn(() => sh(sandbox, 'mv ../in .; echo agent > a'));
    expect((await rig.go('undo')).message).toMatch(/Left alone: in\/copy \(may be the only copy/);
    expect(['a', 'in/copy'].map(sandbox.read)).toEqual(['a\n', 'only\n']);
  });

  test('a copy or an archive of deleted data that has no other copy stays', async () => {
    const { sandbox, rig } = start({ 'data/rows': 'r'.repeat(2000) }, NO_ROOM);
    await rig.turn(() => sh(sandbox, 'cp data/rows rows; tar cf data.tar data; rm -r data; echo x > other'));
    await rig.go('undo');
    expect(['rows', 'data.tar', 'other'].map(sandbox.exists)).toEqual([true, true, false]);
  });

  test('what a declared build writes is not copied but named; a folder that only has such a name is data', async () => {
    const { sandbox, rig } = start({
      '.gitignore': 'data/\nlib/\ndist/\n',
      'package.json': '{ "scripts": { "build": "tsc" } }',
      'tsconfig.json': '{ "compilerOptions": { "outDir": "lib" } }',
      'lib/a.js': 'old',
      'dist/only': 'only',
    });
    await rig.turn(() => asUser(() => sh(sandbox, 'echo new > lib/a.js; rm -r dist')));
    expect((await rig.go('undo')).message).toContain('Built since, so build again: lib.');
    expect(['lib/a.js', 'dist/only'].map(sandbox.read)).toEqual(['new\n', 'only']);
  });

  test('past the budget a deletion is named, unless the command was judged first; no link lasts', async () => {
    const { sandbox, rig, at } = start({ 'data/third': '3'.repeat(2000), 'data/rows': 'r'.repeat(2000) }, NO_ROOM);
    await rig.turn(async () => {
      await rig.shell(() => rmSync(at('data/third')));
      expect(await rig.history.covers([at('data')])).toBe(true);
      await rig.shell(() => rmSync(at('data/rows')));
    });
    expect(statSync(at('data/log')).nlink).toBe(1);
    expect(rig.notices()).toContain('cannot bring back data/third');
    await rig.go('undo');
    expect(sandbox.read('data/rows')).toBe('r'.repeat(2000));
  });

  /** What the guardrails say to a call, with the checkpoints behind them as in a session. */
  function guardrails({ sandbox, rig }) {
    const policy = new ToolPolicy(sandbox.workspace());
    const situation = {
      mode: 'build',
      undoable: true,
      covers: (paths) => rig.history.covers(paths),
      coversWrite: (paths) => rig.history.coversWrite(paths),
    } as const;
    return async (use) =>
      (await policy.examine({ name: 'tool', paths: [], ...use }, situation)).map(({ reason }) => reason);
  }

  test('a file without a copy is copied just before a tool that names it writes it', async () => {
    const names = ['cut', 'copied', 'edited', 'streamed', 'shredded', 'moved', 'both', 'deep/er/a', 'raw/a'];
    const made = start(
      { ...Object.fromEntries(names.map((name) => [`data/${name}`, name])), 'saved/deep/er/a': 'other' },
      'data_copy_mb = 0.001',
    );
    const [{ sandbox, rig, at }, objections] = [made, guardrails(made)];
    const before = readTree(sandbox.root);
    await rig.turn(async () => {
      for (const command of [
        'echo x > data/rows; truncate -s 0 data/cut; cp a data/copied; sed -i s/s/x/ data/streamed',
        'shred -un1 data/shredded; cp -r saved/deep data; mv data/moved here; mv data/log data/grown',
        'echo x > here; echo y > data/rows; echo z >> data/grown',
        'mv data/both data/two && echo x > data/two',
        'rm -rf data/raw && mkdir data/raw && echo 2 > data/raw/a',
      ]) {
        expect(await objections({ kind: 'shell', command })).toEqual([]);
        await rig.shell(() => sh(sandbox, command), { writes: [at('data/grown')] });
      }
      expect(await objections({ kind: 'edit', paths: [at('data/edited')] })).toEqual([]);
      await rig.edit('data/edited', 'edited, and more');
    });
    await rig.go('undo');
    expect(readTree(sandbox.root)).toEqual(before);
  });

  test("a write is asked about if there is no room for a copy, or the file holds the user's new work", async () => {
    const large = 'r'.repeat(2000);
    const made = start(
      { 'data/rows': large, 'data/a.log': large, 'data/notes': 'n', 'node_modules/p': large },
      NO_ROOM,
    );
    const [{ sandbox, rig, at }, objections] = [made, guardrails(made)];
    const of = (command) => objections({ kind: 'shell', command });
    await rig.turn(async () => {
      await rig.shell(() => sandbox.write({ 'data/made': large }));
      await rig.asUser(() => sandbox.write({ 'data/notes': large, 'data/log': 'mine', a: 'mine' }));
      expect([
        ...(await of('echo x > data/rows; sed -i 1d data/rows; cp a data/notes')),
        ...(await objections({ kind: 'edit', paths: [at('data/rows')] })),
      ]).toEqual([
        '`echo x > data/rows` overwrites data/rows, of which undo can keep no copy',
        '`sed -i 1d data/rows` changes data/rows, of which undo can keep no copy',
        '`cp a data/notes` overwrites data/notes, of which undo can keep no copy',
        'tool changes data/rows, of which undo can keep no copy',
      ]);
      expect(
        await of('mv data/rows data/r; chmod 644 data/rows; tee a data/log data/made data/a.log node_modules/p'),
      ).toEqual([]);
    });
  });

  test.each([
    [': > .gitignore; mv data/deep data/old', 'true'],
    ['mv data/deep lib; rm lib/a', 'git init -q data/deep'],
  ])('no empty folder stays once "%s" is undone', async (command, earlier) => {
    const { sandbox, rig } = start({ 'data/deep/a': 'a', 'data/deep/b': 'b' });
    await asUser(() => sh(sandbox, earlier));
    const before = readTree(sandbox.root);
    await rig.turn(() => sh(sandbox, command));
    await rig.go('undo');
    expect(readTree(sandbox.root)).toEqual(before);
  });

  test("deleting git's own files or a nested repository is always asked about", async () => {
    const { sandbox, rig, at } = start({ 'inner/x': 'x' });
    sandbox.git('init', '-q', 'inner');
    const answers = [];
    for (const path of ['.git', 'inner', '..', 'a']) answers.push(await rig.history.covers([at(path)]));
    expect(answers).toEqual([false, false, false, true]);
  });

  test('its quota drops old copies of data, and no checkpoint', async () => {
    const { sandbox, rig } = start({}, 'data_quota_mb = 0.1');
    for (const letter of 'abcd') await rig.turn(() => sandbox.write({ a: letter, 'data/rows': letter.repeat(60_000) }));
    await rig.dispose();
    expect(rig.notices()).toContain('oldest copies of ignored data');
    const next = openHistory(sandbox);
    expect(next.history.timeline()).toHaveLength(4);
    await next.go('undo');
    expect(sandbox.read('data/rows')).toBe('c'.repeat(60_000));
    for (const _ of 'abc') await next.go('undo');
    expect(sandbox.read('a')).toBe('a\n');
  });
});

describe("a nested repository's history", () => {
  const COMMIT = 'echo 2 > inner/x; git -C inner commit -qam two';
  function startNested(settings = '') {
    const made = start({ 'inner/x': '1\n' }, settings);
    sh(made.sandbox, 'cd inner; git init -q; git add x; git commit -qm one');
    const log = () => sh(made.sandbox, 'git --git-dir=inner/.git fsck; git --git-dir=inner/.git log --format=%s');
    return { ...made, log };
  }

  test.each([
    ['rm -rf inner', 'one\n'],
    ['rm -rf inner/.git; cd inner; git init -q; git add x; git commit -qm fresh', 'one\n'],
    [`${COMMIT}; mv inner data/moved`, 'two\none\n'],
    [`${COMMIT}; git -C inner gc -q; git clone -q inner copy`, 'two\none\n'],
  ])('is whole once "%s" is undone', async (command, history) => {
    const { sandbox, rig, log } = startNested();
    const before = readTree(sandbox.root);
    await asUser(() => {});
    await rig.turn(() => sh(sandbox, command));
    expect((await rig.go('undo')).message).not.toContain('.git/');
    expect([log(), sandbox.read('inner/x'), sandbox.exists('copy')]).toEqual([history, '1\n', false]);
    if (!command.includes('moved')) expect(readTree(sandbox.root)).toEqual(before);
    expect((await rig.go('redo')).done).toBe(true);
  });

  test.each(['git clone -q . inner', 'true'])(
    'is whole though git has touched a pack that it shares with the store, after its deletion and "%s"',
    async (then) => {
      const { sandbox, rig } = start({}, 'data_copy_mb = 0.001');
      sh(sandbox, 'git gc -q; touch -d 2026-01-01 .git/objects/pack/*; git clone -q . inner');
      await asUser(() => sh(sandbox, 'git -C inner commit -q --allow-empty -m unpushed'));
      await rig.turn(() => asUser(() => sh(sandbox, `touch .git/objects/pack/*; rm -rf inner; ${then}`)));
      await rig.go('undo');
      expect(sh(sandbox, 'git --git-dir=inner/.git fsck; git --git-dir=inner/.git log -1 --format=%s')).toBe(
        'unpushed\n',
      );
    },
  );

  test('keeps its files if the user has committed in a clone that the turn made', async () => {
    const { sandbox, rig } = startNested();
    await rig.turn(() => sh(sandbox, 'git clone -q inner copy'));
    await asUser(() => sh(sandbox, 'git -C copy commit -q --allow-empty -m mine'));
    await rig.go('undo');
    expect(sandbox.read('copy/x')).toBe('1\n');
  });

  test('comes back whole or not at all', async () => {
    const { sandbox, rig } = startNested('data_copy_mb = 0.05\ndata_quota_mb = 0.001');
    await rig.turn(() => sh(sandbox, 'rm -rf inner'));
    expect((await rig.go('undo')).message).toContain('cannot bring back inner/.git:');
    expect(['inner/x', 'inner/.git'].map(sandbox.exists)).toEqual([true, false]);
  });
});

describe('a database and its journals', () => {
  const DATABASE = { 'data/dev.db': 'old base', 'data/dev.db-wal': 'old log' };
  const MIGRATE = 'echo agent > a; echo and more >> data/dev.db; rm data/dev.db-wal; echo j > data/dev.db-journal';

  test('go back together', async () => {
    const { sandbox, rig } = start(DATABASE);
    const before = readTree(sandbox.root);
    await rig.turn(() => sh(sandbox, MIGRATE));
    await rig.go('undo');
    expect(readTree(sandbox.root)).toEqual(before);
  });

  test.each([
    ['one has no copy', 'max_file_mb = 0.00001', 'true', []],
    ['one has changed since', '', 'echo later >> data/dev.db', []],
    ['one is left out', '', 'true', ['data/dev.db']],
  ])('all stay if %s', async (_name, settings, later, leaveOut) => {
    const { sandbox, rig } = start({ ...DATABASE, 'data/dev.db': 'a large old base' }, settings);
    await rig.turn(() => sh(sandbox, MIGRATE));
    sh(sandbox, later);
    const data = readTree(join(sandbox.root, 'data'));
    expect((await rig.go('undo', leaveOut)).message).toContain('one database with data/dev.db');
    expect([sandbox.read('a'), readTree(join(sandbox.root, 'data'))]).toEqual(['a\n', data]);
  });

  test('all stay while a process has one open, even by force', async () => {
    const { sandbox, rig, at } = start(DATABASE);
    await rig.turn(() => sh(sandbox, MIGRATE));
    const handle = openSync(at('data/dev.db'), 'r');
    defer(() => closeSync(handle));
    const data = readTree(at('data'));
    expect((await rig.go('undo', [], true)).message).toContain(`process ${process.pid} has open`);
    expect(readTree(at('data'))).toEqual(data);
  });

  test('a folder that is one database is not restored in part', async () => {
    const { sandbox, rig, at } = start({ 'data/db/CURRENT': '1', 'data/db/LOCK': '', 'data/db/1.ldb': 'x' });
    await rig.turn(() => sh(sandbox, 'echo agent > a; cd data/db; rm 1.ldb; echo y > 2.ldb; printf 2 > CURRENT'));
    await rig.go('undo');
    expect([readdirSync(at('data/db')), sandbox.read('data/db/CURRENT')]).toEqual([['2.ldb', 'CURRENT', 'LOCK'], '2']);
  });
});

describe('when the store fails', () => {
  test('a turn that could not be recorded is recorded before the next undo', async () => {
    const { sandbox, rig } = start();
    const timeline = join(rig.history.store.shadow.dir, 'timeline');
    const failing = rig.turn(async () => {
      await asUser(() => sh(sandbox, 'rm data/rows; echo agent > a'));
      writeFileSync(timeline, '');
    });
    await expect(failing).rejects.toThrow();
    await rig.dispose();
    rmSync(timeline);
    await asUser(() => sandbox.write({ mine: 'mine' }));
    await openHistory(sandbox).go('undo');
    expect(['a', 'data/rows', 'mine'].map(sandbox.read)).toEqual(['a\n', 'rows\n', 'mine']);
  });

  test('undo stops at a turn that began without a checkpoint, and says so', async () => {
    const { sandbox, rig } = start();
    await rig.turn(() => sandbox.write({ a: 'good\n' }));
    const lists = rig.history.store.vault.lists;
    sh(sandbox, `rm -r '${lists}'; touch '${lists}'`);
    await expect(rig.turn(() => {})).rejects.toThrow();
    rmSync(lists);
    expect((await rig.go('undo')).message).toContain('No checkpoint could be taken');
    expect(sandbox.read('a')).toBe('good\n');
  });

  test('an object that was cut short is stored again', async () => {
    const { sandbox, rig } = start();
    const { changes } = await rig.turn(() => sandbox.write({ a: 'first\n' }));
    await rig.dispose();
    const { blob } = changes[0].after;
    sh(sandbox, 'chmod -R u+w objects', rig.history.store.shadow.dir);
    truncateSync(join(rig.history.store.shadow.dir, 'objects', blob.slice(0, 2), blob.slice(2)), 12);
    const next = openHistory(sandbox);
    await next.turn(() => sandbox.write({ a: 'second\n' }));
    await next.go('undo');
    expect(sandbox.read('a')).toBe('first\n');
  });
});
