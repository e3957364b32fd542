import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createSandbox } from '../rig/sandbox.ts';
import { confinedWorktree } from '../rig/worktree.ts';

test('in bubblewrap a task commits in its worktree, and writes nowhere else', async () => {
  const sandbox = createSandbox({ 'a.txt': 'a' });
  sandbox.write({ [join(sandbox.home, '.agent/state')]: '' });
  const { bare, sh } = await confinedWorktree(sandbox, ['.agent']);

  expect(await sh('echo b > b.txt && git add -A && git commit -qm work')).toEqual({ ok: true, output: '' });
  expect(sandbox.git('-C', bare, 'log', '-1', '--format=%s', 'reckoner/feat/t')).toBe('work\n');
  expect(await sh('echo x > ~/.agent/state && echo x > ~/.cache/x && echo x > ~/.npm/x')).toMatchObject({ ok: true });

  const outside = [sandbox.base, sandbox.root, sandbox.home, join(bare, 'hooks')].map((place) =>
    join(place, 'scratch'),
  );
  const steering = ['config', 'refs/heads/main', 'worktrees/t/commondir', 'objects/info/alternates'].map((name) =>
    join(bare, name),
  );
  for (const path of [...outside, ...steering, '.git', '~/.reckoner/config.toml']) {
    expect(await sh(`echo x >> ${path}`), path).toMatchObject({ ok: false });
  }
  expect(outside.filter((path) => existsSync(path))).toEqual([]);
});

test("temporary space is the task's own, and lasts from one command to the next", async () => {
  const { sh } = await confinedWorktree(createSandbox());
  const file = `/tmp/kept-${process.pid}`;
  await sh(`echo kept > ${file}`);
  expect(await sh(`cat ${file}`)).toEqual({ ok: true, output: 'kept\n' });
  expect(existsSync(file)).toBe(false);
});

test("credentials are out of sight, and the model's key is not", async () => {
  const sandbox = createSandbox();
  const planted = [
    '.ssh/id_ed25519',
    '.config/gh/hosts.yml',
    '.aws/credentials',
    '.bash_history',
    '.mozilla/firefox/cookies.sqlite',
    '.netrc',
    'moved/hosts.yml',
    '.reckoner/schedules/env',
    '.reckoner/infra/login.env',
  ];
  sandbox.write(Object.fromEntries(planted.map((path) => [join(sandbox.home, path), 'planted-value'])));
  Object.assign(sandbox.env, { GH_TOKEN: 'planted-value', AWS_SECRET_ACCESS_KEY: 'planted-value' });
  Object.assign(sandbox.env, { GH_CONFIG_DIR: join(sandbox.home, 'moved'), OPENAI_API_KEY: 'dummy-key' });
  const { sh } = await confinedWorktree(sandbox);
  const { output } = await sh(`cd; cat ${planted.join(' ')} /proc/[0-9]*/environ; env`);
  expect(output).not.toContain('planted-value');
  expect(output).toContain('OPENAI_API_KEY=dummy-key');
});

test('the user can open one path and one variable', async () => {
  const sandbox = createSandbox();
  sandbox.configure('[confinement]\nallow_read = ["~/.aws"]\nallow_env = ["AWS_SESSION_TOKEN"]\n');
  sandbox.write({ [join(sandbox.home, '.aws/config')]: 'region ' });
  sandbox.env.AWS_SESSION_TOKEN = 'dummy';
  const { sh } = await confinedWorktree(sandbox);
  expect((await sh('cat ~/.aws/config; echo $AWS_SESSION_TOKEN')).output).toBe('region dummy\n');
});
