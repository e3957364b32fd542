import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { startReckoner } from '../rig/driver.ts';
import { startModel } from '../rig/model.ts';
import { createSandbox, type Sandbox } from '../rig/sandbox.ts';
import { cast } from './cast.ts';
import { latest } from './stage.ts';

const PROJECT = { '.reckoner/toolchain.toml': '[text]\ntest = "! grep -Hn BAD *.txt"\n', 'a.txt': 'good\n' };
const [pi, opencode, claude, codex, gemini] = cast('pi 1', 'opencode', 'claude', 'codex', 'gemini');

const worktreesOf = (sandbox: Sandbox) =>
  [...sandbox.git('worktree', 'list', '--porcelain').matchAll(/^worktree (.*)/gm)].slice(1).map(([, path]) => path);

function allowGeminisWorktrees(sandbox: Sandbox) {
  const file = join(sandbox.home, '.gemini/settings.json');
  sandbox.write({ [file]: JSON.stringify({ ...JSON.parse(sandbox.read(file)), experimental: { worktrees: true } }) });
}

describe("an agent's own worktree", () => {
  test.each([
    { how: 'claude --worktree NAME', actor: claude, flags: ['--worktree', 'feature'] },
    { how: 'claude -w', actor: claude, flags: ['-w'] },
    { how: 'EnterWorktree', actor: claude, first: [{ tool: 'EnterWorktree', input: { name: 'feature' } }] },
    { how: 'codex --worktree', actor: codex, flags: ['--worktree'] },
    { how: 'gemini --worktree', actor: gemini, flags: ['--worktree'] },
    { how: 'git worktree add', actor: pi, first: [pi.shell('git worktree add -q ../other')], lead: 'cd ../other && ' },
  ])('is checked, fixed and undone where it is, after $how', async ({ actor, flags = [], first = [], lead = '' }) => {
    const sandbox = createSandbox(PROJECT);
    const write = (text: string) => actor.shell(`${lead}echo ${text} > a.txt`);
    const model = await startModel(...first, write('BAD'), 'Done.', write('mended'), 'Fixed.');
    const command = actor.install(sandbox, model);
    if (actor === gemini) allowGeminisWorktrees(sandbox);
    const run = await sandbox.reckoner('run', '--unattended', '--prompt', 'work', '--', ...command, ...flags);
    expect(run).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/verify: failed[\s\S]*fix round 1[\s\S]*verify: passed/),
    });
    const [worktree, ...others] = worktreesOf(sandbox);
    expect([sandbox.read('a.txt'), sandbox.read(`${worktree}/a.txt`), others]).toEqual(['good\n', 'mended\n', []]);
    const undo = startReckoner({ ...sandbox, root: worktree }, ['undo']);
    expect([await undo.exited, sandbox.read(`${worktree}/a.txt`)]).toEqual([0, 'good\n']);
  });

  test.each([claude, codex, gemini])('is guarded, resumed and landed from a session of $title', async (actor) => {
    const sandbox = createSandbox(PROJECT);
    await sandbox.reckoner('rule', 'add', '--say', 'Leave it', '--path', 'kept.txt');
    const model = await startModel(actor.shell('echo no > kept.txt'), actor.shell('echo one > a.txt'), 'Done.');
    const command = [...actor.install(sandbox, model), ...actor.permissive, '--worktree'];
    if (actor === gemini) allowGeminisWorktrees(sandbox);
    await sandbox.reckoner('new', '--name', 'one', '--prompt', 'work', '--', ...command);
    expect(await sandbox.reckoner('wait', 'one'), (await sandbox.reckoner('peek', 'one')).stdout).toMatchObject({
      code: 0,
      stdout: 'idle: passed\n',
    });
    expect([latest(model.requests[1]), sandbox.sessions()[0].path]).toEqual([
      expect.stringContaining('Leave it'),
      worktreesOf(sandbox)[0],
    ]);

    process.kill(sandbox.sessions()[0].pid, 'SIGKILL');
    await expect.poll(() => sandbox.sessions()[0].state).toBe('stopped');
    model.script.push(actor.shell('echo two >> a.txt'), 'Added.');
    const cockpit = startReckoner(sandbox, ['attach', 'one'], { cols: 130, rows: 44 });
    await cockpit.waitFor('KEYS');
    await sandbox.reckoner('send', 'one', 'go on');
    await cockpit.waitFor('Added.');
    expect(model.requests.at(-1)).toMatch(/Done\..*go on/);
    expect(await sandbox.reckoner('land', 'one')).toMatchObject({ code: 0 });
    expect([sandbox.read('a.txt'), worktreesOf(sandbox).length]).toEqual(['one\ntwo\n', 1]);
  });
});

test('four agents work at once and land in turn: one conflicts, one breaks a test, and each mends that', async () => {
  const test =
    'for name in $(cat uses*.txt); do grep -qx $name names.txt || { echo uses.txt:1: no $name; exit 1; }; done';
  const sandbox = createSandbox({
    '.reckoner/toolchain.toml': `[text]\ntest = "${test}"\n`,
    'names.txt': 'old\n',
    'uses.txt': 'old\n',
  });
  const parts = [
    [pi, 'echo new | tee names.txt > uses.txt'],
    [claude, 'echo more >> names.txt', 'printf "new\\nmore\\n" > names.txt'],
    [codex, 'echo old > uses-too.txt', 'echo new > uses-too.txt'],
    [opencode, 'echo notes > notes.txt'],
  ] as const;
  for (const [actor, ...steps] of parts) {
    const model = await startModel(...steps.flatMap((step) => [actor.shell(step), 'Done.']));
    await sandbox.reckoner(
      'new',
      '--name',
      actor.name,
      '--worktree',
      '--prompt',
      `do the work of ${actor.name}`,
      '--',
      ...actor.install(sandbox, model),
      ...actor.permissive,
    );
  }
  const rounds = [];
  for (const [{ name }] of parts) {
    const { code, stdout } = await sandbox.reckoner('land', name, '--json');
    expect([code, JSON.parse(stdout).verdict?.status], stdout + (await sandbox.reckoner('peek', name)).stdout).toEqual([
      0,
      'passed',
    ]);
    rounds.push(JSON.parse(stdout).rounds);
    await sandbox.reckoner('stop', name);
  }
  expect([rounds, sandbox.read('names.txt'), sandbox.read('uses-too.txt')]).toEqual([
    [0, 1, 1, 0],
    'new\nmore\n',
    'new\n',
  ]);
  expect([sandbox.sessions(), worktreesOf(sandbox)]).toEqual([[], []]);
});
