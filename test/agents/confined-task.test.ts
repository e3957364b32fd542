import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installPi } from '../rig/agents.ts';
import { createFactory } from '../rig/factory.ts';
import { startModel } from '../rig/model.ts';
import { cast } from './cast.ts';

test('confined by default, pi cannot write outside its worktree, nor can its checks, and the task succeeds', async () => {
  const test = 'echo x > "$HOME/from-check"; test -f "$PWD/inside.txt"';
  const factory = createFactory({ '.reckoner/toolchain.toml': `[shell]\ntest = '${test}'\n` });
  factory.configure('');
  const outside = join(factory.home, 'scratch.txt');
  const model = await startModel(
    { tool: 'bash', input: { command: `echo x > ${outside}` } },
    { tool: 'write', input: { path: 'inside.txt', content: 'inside\n' } },
    'Done.',
  );
  const task = await factory.json(
    'task',
    '.',
    '--prompt',
    'write a file',
    '--no-pr',
    '--',
    ...installPi(factory, model),
  );

  expect(task).toMatchObject({ state: 'done', code: 0 });
  expect(model.requests[1]).toMatch(/Read-only file system|Operation not permitted/);
  expect([factory.exists(outside), factory.exists(join(factory.home, 'from-check'))]).toEqual([false, false]);
  expect(factory.inBare('show', `${task.branch}:inside.txt`)).toBe('inside');
});

test.each(cast('opencode', 'claude', 'codex', 'gemini', 'copilot', 'qwen'))(
  '$title works confined: its tools, and a fix round that leaves an old failure alone',
  async (actor) => {
    const factory = createFactory({
      '.reckoner/toolchain.toml': '[text]\nlint = "! grep -Hn TODO *.txt"\n',
      'old.txt': 'TODO long ago\n',
    });
    factory.configure('');
    const outside = join(factory.home, 'scratch.txt');
    const model = await startModel(
      actor.shell(`echo x > ${outside}`),
      actor.shell('echo TODO soon > cart.txt'),
      actor.own('remember', { category: 'codebase', note: 'Carts are text files.' }),
      'Filled the cart.',
      actor.shell('echo full > cart.txt'),
      'Mended.',
    );
    const agent = actor.install(factory, model);
    const task = await factory.json('task', '.', '--prompt', 'fill the cart', '--no-pr', '--', ...agent);

    expect(task, task.stderr).toMatchObject({ state: 'done', code: 0, fixRounds: 1 });
    expect(factory.exists(outside)).toBe(false);
    expect(model.requests[4]).toContain('TODO soon');
    expect(model.requests[4]).not.toContain('long ago');
    expect(factory.inBare('diff', '--name-only', 'origin/main', task.branch)).toBe('cart.txt');
    expect(factory.inBare('show', `${task.branch}:cart.txt`)).toBe('full');
    expect((await factory.reckoner('memory', 'recent')).stdout).toContain('Carts are text files.');
  },
);
