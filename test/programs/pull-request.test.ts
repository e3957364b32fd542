import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startBeads } from '../rig/beads.ts';
import { createFactory } from '../rig/factory.ts';
import { startGitHub } from '../rig/github.ts';
import { expose } from '../rig/programs.ts';

async function withGitHub(files?: Record<string, string>) {
  const factory = createFactory(files);
  expose(factory, 'gh');
  factory.agent(
    'echo "$prompt" | grep -A2 -e "^Carry out" -e unattended | head -3 | tail -1 >> done.txt; echo "Did it. Fixes #1"',
  );
  return { factory, github: await startGitHub(factory) };
}

test('a prompt reaches a pull request, in which its text stays text', async () => {
  const { factory, github } = await withGitHub({ '.reckoner/toolchain.toml': '[shell]\ntest = "test -d ."\n' });
  const prompt = '--help @everyone ``` <img src=x> $(id)';
  const { code, stdout } = await factory.reckoner('task', '.', `--prompt=${prompt}`, '--', 'agent');
  expect(stdout).toMatch(/PR: http:\/\/github\.localhost\/acme\/shop\/pull\/1\n$/);
  expect(code).toBe(0);

  const [{ id }] = await factory.json('status');
  const task = await factory.json('status', id);
  expect(task.transitions.slice(-3).map(({ to }) => to)).toEqual(['publishing', 'pr_open', 'done']);
  expect(github.pulls).toMatchObject([{ title: `reckoner: ${prompt}`, baseRefName: 'main', headRefName: task.branch }]);
  const { body } = github.pulls[0];
  for (const part of [id, 'done.txt | 1 +', 'passed  $ test -d .', 'needs human review']) expect(body).toContain(part);
  expect(body.replace(/^(`{3,})text\n[\s\S]*?\n\1$/gm, '')).not.toMatch(/@everyone|<img|#1/);
});

test('a spec and a pipeline each reach a pull request', async () => {
  const { factory, github } = await withGitHub();
  await factory.task('--spec', factory.file('cart.md', '- [ ] Totals\n- [ ] Tax\n'));
  await factory.task(
    '--pipeline',
    factory.file('gc.dot', 'digraph { label="Tidy up"; a [prompt=Tidy]; start -> a -> exit }'),
  );
  expect(github.pulls.map(({ title }) => title)).toEqual(['reckoner: cart', 'reckoner: Tidy up']);
});

test('an epic runs its open tasks, blockers first, reaches a pull request, and closes them', async () => {
  const { factory, github } = await withGitHub();
  const bd = await startBeads(factory);
  const create = (title: string, ...args: string[]) => bd('create', title, '--silent', ...args);
  const epic = await create('Checkout', '--type', 'epic', '--description', 'Let people pay.');
  const pay = await create('Pay', '--parent', epic, '--priority', '0', '--acceptance', 'Cards work');
  const cart = await create('Cart', '--parent', epic, '--priority', '3');
  const old = await create('Old', '--parent', epic);
  const stuck = await create('Stuck', '--parent', epic);
  await bd('dep', 'add', pay, cart);
  await bd('dep', 'add', stuck, await create('Elsewhere'));
  await bd('close', old);

  const task = await factory.task('--epic', epic);
  expect(task).toMatchObject({
    state: 'done',
    prUrl: github.pulls[0].url,
    stderr: expect.stringContaining(`blocked: ${stuck}`),
  });
  expect(factory.inOrigin('show', `${task.branch}:done.txt`)).toBe(`${cart}: Cart\n${pay}: Pay`);
  expect(factory.prompts()[1]).toMatch(/Cards work[\s\S]*Let people pay/);
  const issues = JSON.parse(await bd('show', pay, cart, stuck, '--json'));
  expect(issues.map(({ status }) => status)).toEqual(['closed', 'closed', 'open']);

  const inverted = await create('Depends on its tasks');
  const only = await create('Only');
  await create('Part of it', '--parent', only);
  await bd('dep', 'add', inverted, only);
  await bd('update', inverted, '--type', 'epic');
  expect(await factory.task('--epic', inverted, '--no-pr')).toMatchObject({ state: 'done', steps: 2 });
  expect(await factory.reckoner('task', '.', '--epic', 'demo-none', '--', 'agent')).toMatchObject({ code: 2 });
});

test('a kill after GitHub has made the pull request, or in pr_open, leads to no second one', async () => {
  const { factory, github } = await withGitHub();
  const first = factory.start('task', '.', '--prompt', 'add it', '--', 'agent');
  github.onCreate = async () => void first.child.kill('SIGKILL');
  await first.exited;
  const [{ id, state }] = await factory.json('status');
  expect(state).toBe('publishing');

  const foundry = '#!/bin/sh\n[ -e "$SCRATCH/held" ] || { touch "$SCRATCH/held"; sleep 600; }\n';
  factory.write({ [join(factory.bin, 'foundry')]: foundry });
  const second = factory.start('resume', id);
  await expect.poll(() => factory.exists('../held')).toBe(true);
  second.child.kill('SIGKILL');
  await second.exited;
  expect(await factory.json('status', id)).toMatchObject({ state: 'pr_open', status: 'interrupted' });

  expect(await factory.json('resume', id)).toMatchObject({ state: 'done', prUrl: github.pulls[0].url });
  expect(github.pulls).toHaveLength(1);
});

test('doctor fails without a login, and a task is refused before its agent runs', async () => {
  const { factory, github } = await withGitHub();
  factory.configure('default_agent = "agent"\n[confinement]\nenabled = false\n');
  expect(await factory.reckoner('doctor')).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/ok +gh .*logged in/),
  });

  factory.env.GH_TOKEN = 'expired';
  expect(await factory.reckoner('doctor')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/FAIL +gh .*gh auth login/),
  });
  expect(await factory.reckoner('task', '.', '--prompt', 'add it')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/401.*gh auth login/),
  });
  expect([factory.prompts(), github.pulls]).toEqual([[], []]);
});
