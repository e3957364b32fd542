import { expect, test } from 'vitest';
import { withDatabase } from '../../src/engine/factory/state/database.ts';
import { installOpencode, installPi } from '../rig/agents.ts';
import { createFactory } from '../rig/factory.ts';
import { startGitHub } from '../rig/github.ts';
import { startModel } from '../rig/model.ts';
import { expose } from '../rig/programs.ts';
import { cast } from './cast.ts';

const CHECKED = { '.reckoner/toolchain.toml': '[text]\nlint = "! grep -Hn TODO cart.txt"\n', 'cart.txt': 'empty\n' };

test.each([
  ['pi', installPi, 'path'],
  ['opencode', installOpencode, 'filePath'],
] as const)('%s takes a prompt through a fix round to a pull request', async (_name, install, key) => {
  const factory = createFactory(CHECKED);
  expose(factory, 'gh');
  const github = await startGitHub(factory);
  const write = (content: string) => ({ tool: 'write', input: { [key]: 'cart.txt', content } });
  const model = await startModel(write('TODO\n'), 'Filled the cart.', write('full\n'), 'Mended.');

  const task = await factory.json('task', '.', '--prompt', 'fill the cart', '--', ...install(factory, model));
  expect(task).toMatchObject({ state: 'done', fixRounds: 1, costUsd: 4, prUrl: github.pulls[0]?.url });
  expect(factory.inOrigin('diff', '--name-only', 'main', task.branch)).toBe('cart.txt');
  expect(factory.inOrigin('show', `${task.branch}:cart.txt`)).toBe('full');
  expect(github.pulls[0].body).toContain('Filled the cart.');
});

test("a stylesheet's model reaches the agent, and a name of Claude Code's does not", async () => {
  const factory = createFactory();
  const model = await startModel('One.', 'Two.');
  const pipeline = `digraph { model=sonnet model_stylesheet="#b { llm_provider: mock; llm_model: m2 }"
    a [prompt=Go] b [prompt=Go] start -> a -> b -> exit }`;
  const file = factory.file('p.dot', pipeline);
  await factory.json('task', '.', '--pipeline', file, '--', ...installPi(factory, model));
  expect(model.offers.map((offer) => offer.model)).toEqual(['m1', 'm2']);
});

test('doctor says what is enforced for an agent, and what is only observed', async () => {
  const factory = createFactory();
  installPi(factory, await startModel());
  const { stdout } = await factory.reckoner('doctor');
  expect(stdout).toMatch(/ok +pi +[\d.]+, as tested\n +enforced: guardrails.*\n +only observed: /);
});

test('the cost budget stops a task, and what it has spent survives a resume', async () => {
  const factory = createFactory();
  const model = await startModel('One. UNCHANGED', 'Two. UNCHANGED', 'Three. UNCHANGED');
  const spec = factory.file('spec.md', '- [ ] A\n- [ ] B\n- [ ] C\n');
  const task = await factory.json(
    'task',
    '.',
    '--spec',
    spec,
    '--max-budget-usd',
    '2',
    '--',
    ...installPi(factory, model),
  );
  expect(task).toMatchObject({ state: 'failed', costUsd: 2, error: expect.stringContaining('budget of $2.00') });
  expect(await factory.json('resume', task.id)).toMatchObject({ state: 'failed', costUsd: 2 });
  expect(await factory.json('resume', task.id, '--max-budget-usd', '5')).toMatchObject({ state: 'done', costUsd: 3 });
});

test.each(cast('pi 1', 'pi 0.73', 'opencode', 'claude', 'codex', 'gemini'))(
  '$title goes on with its conversation in a later round, confined, or else starts a new one',
  async (actor) => {
    const factory = createFactory();
    factory.configure('');
    const model = await startModel(
      ...[actor.shell('echo first-call > a.txt'), 'One.'],
      ...[actor.shell('echo 2 > b.txt'), 'Two.'],
      ...[actor.shell('echo 3 > c.txt'), 'Three.'],
    );
    const task = await factory.json(
      'task',
      '.',
      '--prompt',
      'add a',
      '--no-pr',
      '--',
      ...actor.install(factory, model),
    );
    const round = await factory.json('resume', task.id, '--prompt', 'add b');
    expect(round, round.stderr).toMatchObject({ state: 'done', rounds: [{ said: 'Two.' }] });
    expect(model.requests[2]).toContain('first-call');
    expect(round.costUsd ?? 0).toBeCloseTo(2 * (task.costUsd ?? 0));

    await withDatabase(factory.workspace(), (database) => {
      const conversation = database.stored(task.id, 'conversation');
      database.store(task.id, 'conversation', { ...conversation, id: '0199aaaa-0000-7000-8000-000000000000' });
    });
    const last = await factory.json('resume', task.id, '--prompt', 'add c');
    expect(last.state, last.stderr).toBe('done');
    expect(factory.inBare('diff', '--name-only', 'origin/main', task.branch)).toBe('a.txt\nb.txt\nc.txt');
  },
);
