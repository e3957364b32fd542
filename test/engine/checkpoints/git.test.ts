import { cpSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openHistory, readTree, sh } from '../../rig/history.ts';
import { createSandbox } from '../../rig/sandbox.ts';

const LINES = '1\n2\n3\n4\n5\n6\n7\n8\n9\n';
const COMMIT = 'git add -A; git commit -qm work';
const line = (at, text) => `sed 's/^${at}/${text}/' a > t; mv t a`;

/** Beside main is a branch that changes the first line of a, adds new/file and deletes old/file. */
function start(given = 'true') {
  const sandbox = createSandbox({ a: LINES, b: 'b\n', 'old/file': 'old\n' });
  const side = `${line(1, 'side')}; mkdir new; echo side > new/file; rm -r old; git add -A; git commit -qm side --date=2020-01-01`;
  sh(sandbox, `git checkout -qb side; ${side}; git checkout -q main; ${given}`);
  return { sandbox, rig: openHistory(sandbox) };
}

const DIVERGED = `echo main > b; ${COMMIT}`;
const CLASHING = `${line(1, 'main')}; ${COMMIT}`;
const RESOLVE = `printf 'resolved\\n2\\n3\\n4\\n5\\n6\\n7\\n8\\n9\\n' > a; git add a`;

/** What is given, what the agent runs, the paths that are its work, and what a holds after the undo. */
const MOVES = {
  checkout: ['true', 'git checkout -q side', []],
  'checkout with uncommitted work': ['echo mine > b', 'git checkout -q side', []],
  pull: ['true', 'git pull -q --ff-only . side', []],
  merge: [DIVERGED, 'git merge -q side -m merge', []],
  rebase: [DIVERGED, 'git rebase -q side', []],
  'cherry-pick': [DIVERGED, 'git cherry-pick side', []],
  'merge that is not committed': [DIVERGED, 'git merge -q --no-commit side', []],
  'aborted merge': [`${DIVERGED}; git merge -q --no-commit side`, 'git merge --abort', []],
  'stash pop': ['echo mine > b; echo u > u; git stash -qu', 'git stash pop -q', []],
  'stash apply': ['echo mine > b; git stash -q', 'git stash apply -q', []],
  'pull around a stash': [line(9, 'mine'), 'git stash -q; git merge -q side; git stash pop -q', []],
  'pull with CRLF': ['git config core.autocrlf true; rm a; git checkout -q a', 'git merge -q side', []],
  'pull through a filter': [
    `git config filter.up.smudge 'tr a-z A-Z'; git config filter.up.clean 'tr A-Z a-z'
     echo 'a filter=up' > .git/info/attributes; echo 'file filter=up' >> .git/info/attributes`,
    'git merge -q side',
    [],
  ],
  'pull without a reflog': ['git config core.logAllRefUpdates false; rm -r .git/logs', 'git checkout -q side', []],
  'pull, then an edit': ['true', `git merge -q side; ${line(9, 'agent')}`, ['a'], LINES.replace('1', 'side')],
  'commit, then a rebase': [
    'true',
    `${line(9, 'agent')}; ${COMMIT}; git rebase -q side`,
    ['a'],
    LINES.replace('1', 'side'),
  ],
  'commit, then a merge': [
    'true',
    `${line(9, 'agent')}; ${COMMIT}; git merge -q side -m m`,
    ['a'],
    LINES.replace('1', 'side'),
  ],
  'commit, away and back': [
    'true',
    `${line(9, 'agent')}; ${COMMIT}; git checkout -q side; git checkout -q main`,
    ['a'],
    LINES,
  ],
  'commit with my uncommitted work': [
    line(5, 'mine'),
    `${line(9, 'agent')}; ${COMMIT}`,
    ['a'],
    LINES.replace('5', 'mine'),
  ],
  amend: [CLASHING, `${line(9, 'agent')}; git commit -qa --amend -m again`, ['a'], LINES.replace('1', 'main')],
  squash: [CLASHING, `git reset -q --soft HEAD~; ${line(9, 'agent')}; ${COMMIT}`, ['a'], LINES.replace('1', 'main')],
  'resolved merge': [
    CLASHING,
    `git merge side || true; ${RESOLVE}; git commit -qm m`,
    ['a'],
    LINES.replace('1', 'main'),
  ],
  'resolved cherry-pick': [
    CLASHING,
    `git cherry-pick side || true; ${RESOLVE}; GIT_EDITOR=true git cherry-pick --continue`,
    ['a'],
    LINES.replace('1', 'main'),
  ],
  'resolved rebase': [
    `${line(1, 'main')}; git commit -qam mine`,
    `git rebase side || true; ${RESOLVE}; GIT_EDITOR=true git rebase --continue`,
    ['a'],
    LINES.replace('1', 'main'),
  ],
  'reset that drops my commit': [
    `${line(5, 'mine')}; ${COMMIT}`,
    'git reset -q --hard side',
    ['a'],
    LINES.replace('1', 'side').replace('5', 'mine'),
  ],
  'reset onto a rewritten remote': [
    `${line(5, 'old')}; ${COMMIT}; for at in main side; do git update-ref --create-reflog refs/remotes/o/main $at; done`,
    'git reset -q --hard o/main',
    [],
  ],
  'first checkout of a submodule': [
    'git clone -q . ../sub; git -c protocol.file.allow=always submodule add -q "$PWD/../sub"; git commit -qm sub; git submodule deinit -q sub; rm -rf .git/modules',
    'git -c protocol.file.allow=always submodule update -q --init',
    [],
  ],
  'stash of my work': [line(5, 'mine'), 'git stash -q', ['a'], LINES.replace('5', 'mine')],
  'reset over my work': [
    line(5, 'mine'),
    'git reset -q --hard side',
    ['a'],
    LINES.replace('1', 'side').replace('5', 'mine'),
  ],
};

describe("git's moves are nobody's edits", () => {
  test.each(Object.entries(MOVES))('%s', async (_name, [given, agent, own, undone]) => {
    const { sandbox, rig } = start(given);
    const { changes, base, after } = await rig.turn(() => sh(sandbox, agent));
    expect(changes.map(({ path }) => path)).toEqual(own);
    expect((await rig.history.store.changes(base.tree, after.tree)).map(({ path }) => path)).toEqual(own);

    const left = readTree(sandbox.root);
    expect((await rig.go('undo')).done).toBe(own.length > 0);
    expect(readTree(sandbox.root)).toEqual(undone ? { ...left, a: `644 ${undone}` } : left);
  });
});

describe('after the turn', () => {
  test('on another branch undo refuses and says what to do, and a return names the commits', async () => {
    const { sandbox, rig } = start();
    const mark = await rig.history.mark('good');
    await rig.turn(() => sandbox.write({ b: 'agent\n' }));
    sh(sandbox, `${COMMIT}; git checkout -q side`);
    const files = readTree(sandbox.root);
    expect((await rig.go('undo')).message).toMatch(/^Nothing.*of branch main.*on branch side.*git switch main/);
    expect((await rig.history.apply({ direction: 'return', turn: mark })).message).toMatch(/git switch main.*1 commit/);
    expect(readTree(sandbox.root)).toEqual(files);

    sh(sandbox, 'git checkout -q main; echo mine > c; git add c; git commit -qm unrelated');
    expect((await rig.previewReturn(mark)).warnings.join()).toMatch(/2 commits.*unrelated.*work/);
    expect((await rig.go('undo')).done).toBe(true);
    expect(['b', 'c'].map(sandbox.read)).toEqual(['b\n', 'mine\n']);
  });

  test('an undo while the changes are stashed does not use up the turn', async () => {
    const { sandbox, rig } = start();
    await rig.turn(() => sandbox.write({ b: 'agent\n' }));
    sh(sandbox, 'git stash -q');
    expect((await rig.go('undo')).done).toBe(false);
    sh(sandbox, 'git stash pop -q');
    expect((await rig.go('undo')).done).toBe(true);
    expect(sandbox.read('b')).toBe('b\n');
  });

  test('nor does one while its new files are stashed, or while a merge that it began is unfinished', async () => {
    const { sandbox, rig } = start(CLASHING);
    await rig.turn(() => sh(sandbox, 'echo agent > added; mkdir empty'));
    sh(sandbox, 'git stash -qu; mkdir -p empty');
    expect((await rig.go('undo')).message).toContain('added are in a stash');
    await rig.turn(() => sh(sandbox, 'git merge side || true'));
    expect((await rig.go('undo')).message).toContain('in the middle of a merge');
  });

  test('a stash that was dropped, and a repository that was deleted, are named', async () => {
    const { sandbox, rig } = start('echo mine > b; git stash -q');
    await rig.turn(() => sh(sandbox, 'git stash drop -q'));
    sh(sandbox, /git stash apply \w+/.exec(rig.notices())?.[0] ?? 'false');
    expect(sandbox.read('b')).toBe('mine\n');
    await rig.turn(() => sh(sandbox, 'rm -rf .git'));
    expect(rig.notices()).toContain('which the repository no longer has');
  });

  test('a turn of which a part is stashed is not undone by halves, and a renamed branch is still its own', async () => {
    const { sandbox, rig } = start();
    await rig.turn(() => sandbox.write({ b: 'agent\n', added: 'agent\n' }));
    sh(sandbox, 'git stash -q; git branch -m trunk');
    expect((await rig.go('undo')).message).toContain('its changes to b are in a stash');
    sh(sandbox, 'git stash pop -q');
    expect((await rig.go('undo')).paths).toEqual(['added', 'b']);
  });

  test("the user's later edit of a file that the turn renamed goes back with it", async () => {
    const { sandbox, rig } = start();
    await rig.turn(() => sh(sandbox, `${line(1, 'x')}; git mv a c`));
    sandbox.write({ c: sandbox.read('c').replace('9', 'mine') });
    const before = readTree(sandbox.root);
    await rig.go('undo');
    expect([sandbox.read('a'), sandbox.exists('c')]).toEqual([LINES.replace('9', 'mine'), false]);
    await rig.go('redo');
    expect(readTree(sandbox.root)).toEqual(before);
  });

  test.each(['inner', 'data/inner'])("what a pull brings into a clone at %s is nobody's edit", async (inner) => {
    const { sandbox, rig } = start(`echo data > .gitignore; git clone -q . ${inner}`);
    await rig.turn(() => sh(sandbox, `cd ${inner}; git pull -q --ff-only origin side; echo agent > b`));
    expect((await rig.go('undo')).paths?.filter((path) => !path.endsWith('/'))).toEqual([`${inner}/b`]);
    expect(sh(sandbox, `git -C ${inner} status -s`)).toBe('');
  });

  test('a turn after the folder was renamed under its session is not passed over', async () => {
    const { sandbox, rig } = start();
    await rig.turn(() => sandbox.write({ b: 'first\n' }));
    const renamed = join(sandbox.base, 'renamed');
    renameSync(sandbox.root, renamed);
    const other = openHistory(sandbox, { cwd: renamed });
    await expect(rig.turn(() => {})).rejects.toThrow('no longer at');
    expect((await other.go('undo')).message).toContain('No checkpoint could be taken');
    expect(sandbox.read('../renamed/b')).toBe('first\n');
  });

  test.each([true, false])('the store follows a renamed project, and serves no other (git: %s)', async (git) => {
    const sandbox = createSandbox({ a: 'mine\n' }, { git });
    const first = openHistory(sandbox);
    await first.turn(() => sandbox.write({ a: 'agent\n' }));
    await first.dispose();
    const renamed = join(sandbox.base, 'renamed');
    renameSync(sandbox.root, renamed);
    mkdirSync(sandbox.root);
    cpSync(renamed, sandbox.root, { recursive: true });

    const other = openHistory(sandbox);
    await other.history.prepare();
    expect(other.history.timeline()).toEqual([]);
    await other.dispose();
    rmSync(sandbox.root, { recursive: true });
    expect((await openHistory(sandbox, { cwd: renamed }).go('undo')).done).toBe(true);
    expect(sandbox.read('../renamed/a')).toBe('mine\n');
  });
});

test('a rebase over two turns leaves what --autostash brought back, and is undone on its branch', async () => {
  const { sandbox, rig } = start(`${CLASHING}; echo mine > b`);
  await rig.turn(() => sh(sandbox, 'echo agent > c; git rebase -q --autostash side || true'));
  await rig.turn(() => sh(sandbox, `${RESOLVE}; GIT_EDITOR=true git rebase --continue`));
  expect(rig.notices()).not.toContain('stash');
  expect(await rig.go('undo')).toMatchObject({ paths: ['a'], message: expect.stringContaining('conflict markers') });
  expect((await rig.go('undo')).done).toBe(true);
  expect([sandbox.read('a').split('\n')[0], sandbox.read('b'), sandbox.exists('c')]).toEqual(['main', 'mine\n', false]);
});
