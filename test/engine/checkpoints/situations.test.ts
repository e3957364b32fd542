import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openHistory, readTree, sh } from '../../rig/history.ts';
import { createSandbox, type Sandbox } from '../../rig/sandbox.ts';

const FILES = { 'a.txt': '1\n2\n3\n4\n5\n6\n7\n8\n9\n', 'src/b.txt': 'b\n', 'src/deep/c.txt': 'c\n' };
const COMMIT = 'git add -A && git commit -qm more';
const EDIT = 'echo agent >> a.txt';
const DATA = 'echo data/ > .gitignore; mkdir data; echo one > data/a; echo second > data/b';
const HOOKS = `mkdir -p $H; for h in pre-commit post-commit post-checkout post-index-change reference-transaction; do
  printf '#!/bin/sh\\necho called >> %s/hook-calls\\n' "$HOME" > $H/$h; chmod +x $H/$h; done`;

/** The index, refs, stash, merge state and hook calls. Objects are left out, since packs are shared. */
function gitState(sandbox: Sandbox) {
  const files = existsSync(join(sandbox.root, '.git')) ? Object.entries(readTree(join(sandbox.root, '.git'))) : [];
  const calls = join(sandbox.home, 'hook-calls');
  return [
    files.filter(([path]) => !path.startsWith('objects/pack/')),
    existsSync(calls) && readFileSync(calls, 'utf8'),
  ];
}

interface Situation {
  given?: string;
  agent: string;
  /** What happens between the turn and the undo. It must leave the files alone. */
  later?: string;
  git?: false;
  /** Where Reckoner starts, and the project that it should find from there. */
  cwd?: string;
  root?: string;
}

const SITUATIONS: Record<string, Situation> = {
  'plain edit': { agent: EDIT },
  'exec bit': { agent: 'chmod +x a.txt' },
  'spaces, unicode, dash, colon and globs in names': {
    given: `for f in 'a b' é漢 -rf '*' '[a].txt' ':(top)x' '"q"' __proto__; do echo old > "./$f"; done; ${COMMIT}`,
    agent: `for f in 'a b' é漢 -rf '*' __proto__; do echo new > "./$f"; done; rm './[a].txt' './:(top)x'; echo n > ':!new'`,
  },
  'linked worktree': { given: 'git worktree add -q ../linked', cwd: '../linked', root: '../linked', agent: EDIT },
  "same-size edit within the checkpoint's second": { given: 'echo x > src/b.txt', agent: 'echo y > src/b.txt' },
  'same-size edit that keeps the old time': {
    given: 'echo x > src/b.txt; touch -t 202001010000 src/b.txt',
    agent: 'echo y > src/b.txt; touch -t 202001010000 src/b.txt',
  },
  "same-size edit within the second of the user's commit": {
    given: `echo x > src/b.txt; ${COMMIT}; echo y > src/b.txt`,
    agent: 'echo z > src/b.txt',
  },
  'untracked files': { given: 'echo mine > u1; echo mine > u2', agent: 'echo theirs > u1; rm u2; echo new > u3' },
  'directory renamed': { agent: 'mv src lib' },
  'directory deleted': { given: 'chmod 700 src/deep', agent: 'rm -r src' },
  'file and directory swapped': { agent: 'rm a.txt; mkdir a.txt; echo x > a.txt/x; rm -r src; echo file > src' },
  'ignored .env': { given: 'echo .env > .gitignore; echo KEY=1 > .env', agent: 'rm .env' },
  'files that are named like a cache': {
    given: `echo '.env*' > .gitignore; echo KEY=1 > .env.coverage; echo kept > coverage.xml`,
    agent: 'rm .env.coverage coverage.xml',
  },
  'mode 0600': { given: 'chmod 600 a.txt src/b.txt', agent: 'rm a.txt; chmod 644 src/b.txt; chmod 640 src/deep/c.txt' },
  'empty directories': {
    given: 'mkdir -p empty/inner kept filled',
    agent: 'rm -r empty; mkdir -p made/inner src/made; echo x > filled/x; rm src/deep/c.txt',
  },
  'ignored folder deleted': {
    given: `echo out/ > .gitignore; mkdir -p out/empty out/é; echo only > out/é/a; chmod 600 out/é/a; ln -s é/a out/link`,
    agent: 'rm -r out',
  },
  'ignored file overwritten': { given: DATA, agent: 'echo other > data/a; echo b > t; mv t data/b' },
  'ignored folder moved into the tree': { given: DATA, agent: 'mv data data_old' },
  'ignored files swapped and moved': { given: DATA, agent: 'cd data; mv a t; mv b a; mkdir -p x/y; mv t x/y/b' },
  'large ignored file renamed': {
    given: 'echo a.db > .gitignore; yes | head -c 1100000 > a.db',
    agent: 'mv a.db a.bak',
  },
  'source moved into an ignored folder': { given: DATA, agent: 'mv a.txt src data' },
  'data moved over a source file': { given: DATA, agent: 'mv data/a a.txt' },
  'ignored folder replaced by a file': { given: DATA, agent: 'rm -r data; echo file > data' },
  'packages moved': { given: 'mkdir -p node_modules/p; echo p > node_modules/p/i', agent: 'mv node_modules old' },
  'agent empties .gitignore': {
    given: `printf 'build/\\n*.bin\\n.env\\n' > .gitignore; mkdir build; echo o > build/out; echo k > .env
      head -c 1100000 /dev/zero > big.bin; ${COMMIT}`,
    agent: ': > .gitignore',
  },
  'agent ignores an existing file': { given: 'echo mine > notes', agent: 'echo notes > .gitignore; echo x >> notes' },
  'deleted executable with core.filemode off': {
    given: `git config core.filemode false; chmod +x a.txt; ${COMMIT} || true`,
    agent: 'rm a.txt',
  },
  'symlink replacing a directory': {
    given: 'mkdir -p ../outside/deep; echo theirs > ../outside/b.txt; ln -s a.txt link',
    agent: 'rm -r src; ln -s ../outside src; rm link; ln -s nowhere link',
  },
  'newline in a name': { given: `echo old > 'a\nb'`, agent: `echo new > 'a\nb'; echo new > 'c\nd'` },
  ...(process.platform === 'linux' && {
    'name that is not UTF-8': {
      given: `echo old > "$(printf 'caf\\351')"`,
      agent: `rm "$(printf 'caf\\351')"; mkdir "$(printf '\\377')"; echo x > "$(printf '\\377/\\376')"`,
    },
  }),
  'core.autocrlf': { given: `git config core.autocrlf true; printf 'a\\r\\nb\\n' > a.txt; ${COMMIT}`, agent: EDIT },
  'assume-unchanged and skip-worktree': {
    given: `git update-index --assume-unchanged a.txt; git update-index --skip-worktree src/b.txt
      echo mine | tee -a a.txt src/b.txt`,
    agent: 'echo agent | tee a.txt src/b.txt',
  },
  'text=auto': { given: `echo '* text=auto' > .gitattributes; printf 'a\\r\\n' > a.txt; ${COMMIT}`, agent: EDIT },
  'submodule contents': {
    given: `git clone -q . ../library; git -c protocol.file.allow=always submodule add -q ../library sub; ${COMMIT}`,
    agent: 'echo agent >> sub/a.txt; echo new > sub/new; rm sub/src/b.txt',
  },
  'clean and smudge filter': {
    given: `git config filter.up.clean 'tr a-z A-Z'; git config filter.up.smudge cat
      echo '*.txt filter=up' > .gitattributes; echo lower > a.txt; ${COMMIT}`,
    agent: EDIT,
  },
  'staged and unstaged split': { given: 'echo staged >> a.txt; git add a.txt; echo unstaged >> a.txt', agent: EDIT },
  'merge conflict': {
    given: `git checkout -qb side; echo side > a.txt; ${COMMIT}; git checkout -q main; echo main > a.txt; ${COMMIT}
      git merge side || true`,
    agent: 'echo resolved > a.txt',
  },
  'unborn HEAD': { git: false, given: 'git init -q', agent: EDIT },
  'not a repository': { git: false, agent: `${EDIT}; rm -r src` },
  'started in a subdirectory, edit above it': { cwd: 'src/deep', agent: EDIT },
  'nested repository': {
    given: `mkdir inner; cd inner; git init -q; echo i > i; ${COMMIT}`,
    agent: 'echo agent > inner/i; echo new > inner/new',
  },
  'nested repository without commits': { given: 'git init -q inner; echo i > inner/i', agent: 'rm inner/i' },
  'sparse checkout': { given: 'git sparse-checkout set other', agent: `${EDIT}; mkdir -p src; echo x > src/b.txt` },
  'tracked but ignored file': {
    given: `echo dist/ > .gitignore; mkdir dist; echo old > dist/kept; git add -f dist/kept; ${COMMIT}`,
    agent: 'echo new > dist/kept',
  },
  'yarn.lock and .sql': { given: 'echo old | tee yarn.lock s.sql', agent: 'echo new | tee yarn.lock s.sql' },
  'agent commits': { agent: `${EDIT}; ${COMMIT}` },
  "user's stale index.lock": { given: 'touch .git/index.lock', agent: EDIT },
  'untracked 3 MB file deleted': { given: 'yes data | head -c 3000000 > big', agent: 'rm big' },
  'history rewritten, then gc --prune=now': {
    given: 'git gc -q',
    agent: 'echo other > a.txt; rm src/b.txt',
    later: 'git commit -qa --amend -m other; git reflog expire --expire=now --all; git gc -q --prune=now',
  },
  "Reckoner's own stale lock": {
    agent: EDIT,
    later: 'for f in "$HOME"/.reckoner/checkpoints/*/live/*.index; do touch "$f.lock"; done',
  },
  'repository hooks': { given: `H=.git/hooks; ${HOOKS}`, agent: EDIT },
  'global core.hooksPath': { given: `H=$HOME/hooks; ${HOOKS}; git config --global core.hooksPath $H`, agent: EDIT },
  'SHA-256 repository': { git: false, given: `git init -q --object-format=sha256; ${COMMIT}; git gc -q`, agent: EDIT },
};

describe('undo restores the files and redo brings the turn back, leaving git alone', () => {
  test.each(Object.entries(SITUATIONS))('%s', async (_name, { given, agent, later, git, cwd = '.', root = '.' }) => {
    const sandbox = createSandbox(FILES, { git: git ?? true });
    const project = join(sandbox.root, root);
    if (given) sh(sandbox, given);
    const rig = openHistory(sandbox, { cwd: join(sandbox.root, cwd) });
    const [before, untouched] = [readTree(project), gitState(sandbox)];
    await rig.turn(() => {
      expect(gitState(sandbox)).toEqual(untouched);
      sh(sandbox, agent, project);
    });
    if (later) sh(sandbox, later);
    const [after, state] = [readTree(project), gitState(sandbox)];
    expect(after).not.toEqual(before);

    expect(await rig.go('undo')).toMatchObject({ done: true });
    expect(readTree(project)).toEqual(before);
    expect(await rig.go('redo')).toMatchObject({ done: true });
    expect(readTree(project)).toEqual(after);
    expect(gitState(sandbox)).toEqual(state);
    if (sandbox.exists('../outside')) expect(sandbox.read('../outside/b.txt')).toBe('theirs\n');
  });
});

describe('after the turn, the user', () => {
  async function afterTurn(agent: string, user: string) {
    const sandbox = createSandbox(FILES);
    const rig = openHistory(sandbox);
    await rig.turn(() => sh(sandbox, agent));
    sh(sandbox, user);
    return { sandbox, rig, edited: readTree(sandbox.root) };
  }

  test('edits another file, and adds one to a directory that the agent made', async () => {
    const { sandbox, rig } = await afterTurn(
      `${EDIT}; mkdir new; echo x > new/x`,
      'echo mine | tee src/b.txt new/mine',
    );
    expect((await rig.go('undo')).done).toBe(true);
    expect(['a.txt', 'src/b.txt', 'new/mine'].map(sandbox.read)).toEqual([FILES['a.txt'], 'mine\n', 'mine\n']);
    expect(sandbox.exists('new/x')).toBe(false);
  });

  test('edits the same file elsewhere, and changes its permissions', async () => {
    const { sandbox, rig, edited } = await afterTurn(EDIT, '(echo mine; cat a.txt) > t; mv t a.txt; chmod 600 a.txt');
    expect((await rig.preview('undo'))?.steps).toMatchObject([{ path: 'a.txt', action: 'merge' }]);
    await rig.go('undo');
    expect(readTree(sandbox.root)['a.txt']).toBe(`600 mine\n${FILES['a.txt']}`);
    await rig.go('redo');
    expect(readTree(sandbox.root)).toEqual(edited);
  });

  test.each([
    ['edits the same lines', `${EDIT}; echo x > src/b.txt`, 'echo mine >> a.txt', 'a.txt'],
    ['edits a file that the agent made', `${EDIT}; echo x > new`, 'echo mine >> new', 'new'],
    ['puts a directory where a deleted file was', 'rm a.txt src/b.txt', 'mkdir a.txt; echo mine > a.txt/x', 'a.txt'],
    ['puts a link where a deleted directory was', `${EDIT}; rm -r src/deep`, 'ln -s .. src/deep', 'src/deep/c.txt'],
  ])('%s: nothing is written until that path is left out', async (_name, agent, user, path) => {
    const { sandbox, rig, edited } = await afterTurn(agent, user);
    expect(await rig.go('undo')).toMatchObject({ done: false, message: expect.stringContaining(path) });
    expect(readTree(sandbox.root)).toEqual(edited);
    expect((await rig.go('undo', [path])).done).toBe(true);
    await rig.go('redo');
    expect(readTree(sandbox.root)).toEqual(edited);
  });

  test('forces an undo over their own edit, and redo gives it back', async () => {
    const { sandbox, rig, edited } = await afterTurn(EDIT, 'echo mine >> a.txt');
    await rig.go('undo', [], true);
    expect(sandbox.read('a.txt')).toBe(FILES['a.txt']);
    await rig.go('redo');
    expect(readTree(sandbox.root)).toEqual(edited);
  });

  test('forces a redo over their own edit, and undo gives it back', async () => {
    const { sandbox, rig } = await afterTurn(EDIT, 'true');
    await rig.go('undo');
    sh(sandbox, 'echo mine >> a.txt');
    await rig.go('redo', [], true);
    await rig.go('undo');
    expect(sandbox.read('a.txt')).toBe(`${FILES['a.txt']}mine\n`);
  });

  test('has an ignored log that moved on: it stays, and blocks nothing', async () => {
    const { sandbox, rig } = await afterTurn(`echo log > .gitignore; echo 1 > log; ${EDIT}`, 'echo 2 > log');
    expect(await rig.go('undo')).toMatchObject({ done: true, message: expect.stringContaining('Left alone: log') });
    expect(['a.txt', 'log'].map(sandbox.read)).toEqual([FILES['a.txt'], '2\n']);
  });
});

test('two cockpits take right checkpoints of one project at the same time', async () => {
  const sandbox = createSandbox(FILES);
  const stores = [openHistory(sandbox), openHistory(sandbox)].map(({ history }) => history);
  for (let round = 0; round < 20; round++) {
    sandbox.write({ 'a.txt': `round ${round}\n`, [`new/${round}`]: 'x' });
    const [one, other] = await Promise.all(stores.map((history) => history.snapshot()));
    expect(one).toEqual(other);
    expect(String(await stores[0].store.readFile(one.tree, 'a.txt'))).toBe(`round ${round}\n`);
  }
});
