import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { startInTerminal } from '../rig/driver.ts';
import { BINARY, createSandbox } from '../rig/sandbox.ts';

const PRELUDE = `
rk() { node "$BINARY" "$@" 2>&1; }
fill() { cat /dev/zero > "$1/fill" 2> /dev/null; }
turn() { rk run --prompt work -- sh -c "$1"; }
git init -q; seq 9000 > big; echo old > small
`;

/** Runs a script for which the project and the home directory are small disks of their own. */
function onSmallDisks(script: string) {
  const { root, home, env } = createSandbox({}, { git: false });
  const disks = [root, home].flatMap((path) => ['--size', String(2 ** 21), '--tmpfs', path]);
  const args = ['--dev-bind', '/', '/', ...disks, '--chdir', root, 'sh', '-c', PRELUDE + script];
  return execFileSync('bwrap', args, { env: { ...env, BINARY }, encoding: 'utf8' });
}

test("an undo that fills the project's disk changes nothing, and works once there is room", () => {
  const output = onSmallDisks(`
    turn 'rm big; echo new > added' > /dev/null
    fill .git; rk undo; echo files: $(ls -A) $(cat added)
    rm .git/fill; rk undo; echo files: $(ls) $(wc -l < big)`);
  expect(output.trim().split('\n')).toEqual([
    expect.stringMatching(/Nothing was changed: cannot write big \(ENOSPC\)\. Free some space/),
    'files: .git added small new',
    'Undid "work": added, big (author uncertain).',
    'files: big small 9000',
  ]);
});

test('with the home disk full the agent works on, and checkpoints come back with the space', () => {
  const output = onSmallDisks(`
    turn 'echo first > small' > /dev/null
    fill "$HOME"; turn 'echo second > small'; cat small
    rm "$HOME/fill"; turn 'echo third > small' > /dev/null; rk undo; cat small`);
  expect(output).toMatch(/checkpoints failed: .*free some space/i);
  expect(output).toMatch(/\nsecond\nUndid "work": small \(author uncertain\)\.\nsecond\n$/);
});

test('in a read-only project the agent runs, and an undo refuses until it can write', () => {
  const output = onSmallDisks(`
    turn 'echo new > small' > /dev/null
    frozen() { bwrap --dev-bind / / --ro-bind "$PWD" "$PWD" --chdir "$PWD" node "$BINARY" "$@" 2>&1; }
    frozen run --prompt look -- cat small; frozen undo; rk undo; cat small`);
  expect(output).toMatch(/^new\nNothing was changed: small \(its directory is read-only\).*\nUndid "work".*\nold\n$/);
});

test('a cockpit that starts on a full home disk runs the agent, and says what is wrong', async () => {
  const sandbox = createSandbox();
  const script = 'cat /dev/zero > "$HOME/fill" 2> /dev/null; exec node "$0" -- cat';
  const disk = ['--dev-bind', '/', '/', '--size', '65536', '--tmpfs', sandbox.home, '--die-with-parent'];
  const cockpit = startInTerminal(sandbox, ['bwrap', ...disk, 'sh', '-c', script, BINARY], { cols: 250, rows: 20 });
  await cockpit.waitFor(/free some space/i);
  await cockpit.submit('echoed');
  await cockpit.waitFor(/^echoed.*\nechoed/);
  cockpit.press('\x04');
  expect(await cockpit.exited).toBe(0);
});
