import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BINARY, createSandbox, REPOSITORY } from '../rig/sandbox.ts';

const [COMPOSED, DECOMPOSED] = ['NFC', 'NFD'].map((form) => 'café.txt'.normalize(form));

const PRELUDE = `
/usr/bin/python3 "$DISK" "$BACKING" "$PWD" && cd "$PWD" || exit
rk() { node "$BINARY" "$@" 2>&1; }
# GNU mv will not rename a file to another spelling of itself.
RENAME='rename() { node -e "fs.renameSync(process.argv[1], process.argv[2])" "$@"; }'
turn() { rk run --prompt work -- sh -c "$RENAME; $1"; }
files() { echo $(find . -name '.?*' -prune -o -type f -print | LC_ALL=C sort | xargs grep -H .); }
git init -q --template=
`;

/** Runs a script in a project whose disk ignores case and composition. The mount ends with its namespaces. */
function onFoldingDisk(script: string) {
  const { base, root, env } = createSandbox({}, { git: false });
  const BACKING = join(base, 'backing');
  mkdirSync(BACKING);
  const namespaces = ['--map-root-user', '--mount', '--pid', '--fork', '--kill-child', '--mount-proc'];
  const DISK = join(REPOSITORY, 'test/rig/folding-disk.py');
  const options = { cwd: root, env: { ...env, BINARY, DISK, BACKING }, encoding: 'utf8' } as const;
  return execFileSync('unshare', [...namespaces, 'sh', '-c', PRELUDE + script], options)
    .trim()
    .split('\n');
}

test('a rename that changes only case fails its check, and is undone and redone', () => {
  const output = onFoldingDisk(String.raw`
    mkdir src .reckoner; echo one > src/button.ts
    printf '[x]\ntest = "ls src | grep -qx button.ts"\n' > .reckoner/toolchain.toml; git add -A; git commit -qm start
    rk trust > /dev/null
    turn 'rename src/button.ts src/Button.ts' | grep -o '^verify: [a-z]*' | tail -1
    rk undo > /dev/null; files
    rk redo > /dev/null; files`);
  expect(output).toEqual(['verify: failed', './src/button.ts:one', './src/Button.ts:one']);
});

test('a renamed folder, a name with other accents, and an edit under another spelling are each undone', () => {
  const turns = [
    'rename src Src; echo two > Src/a.ts',
    `rename ${COMPOSED} ${DECOMPOSED}`,
    `echo changed > ${DECOMPOSED}; echo changed > SRC/A.TS`,
    'rm src/a.ts; echo other > src/A.ts',
  ];
  const output = onFoldingDisk(`
    mkdir src; echo one > src/a.ts; echo cup > ${COMPOSED}; git add -A; git commit -qm start
    ${turns.map((turn) => `turn '${turn}' > /dev/null; files; rk undo > /dev/null; files`).join('\n')}`);
  const start = `./${COMPOSED}:cup ./src/a.ts:one`;
  expect(output).toEqual([
    ...[`./Src/a.ts:two ./${COMPOSED}:cup`, start],
    ...[`./${DECOMPOSED}:cup ./src/a.ts:one`, start],
    ...[`./${COMPOSED}:changed ./src/a.ts:changed`, start],
    ...[`./${COMPOSED}:cup ./src/A.ts:other`, start],
  ]);
});
