import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createFactory } from '../rig/factory.ts';

test('in the sandbox the set-up switches hooks on and the agent commits and stashes, and the signing happens outside it', async () => {
  const hook = '#!/bin/sh\nls ~/.ssh/key 2>/dev/null || echo "Hooked: without the key" >> "$1"\n';
  // As lint-staged does.
  const backsUp = '#!/bin/sh -e\ngit stash store -qm backup $(git stash create); git stash drop -q\n';
  const factory = createFactory({ '.githooks/commit-msg': hook, '.githooks/pre-commit': backsUp });
  factory.configure('');
  const key = join(factory.home, '.ssh/key');
  mkdirSync(join(factory.home, '.ssh'));
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  for (const [name, value] of Object.entries({ 'gpg.format': 'ssh', 'user.signingkey': key, 'commit.gpgsign': 'true' }))
    factory.git('config', '--global', name, value);
  await factory.reckoner('add', factory.origin, '--setup', 'git config --local core.hooksPath .githooks');

  const agent = 'cat >/dev/null; echo 1 > a; git add a; git commit -qm own && echo 0 > a && git stash -q && echo 2 > b';
  const task = await factory.json('task', '.', '--prompt', 'add both', '--', 'sh', '-c', agent);
  expect(task).toMatchObject({ state: 'done', error: null });
  expect(factory.inBare('show', `${/stash was left.* as (\w+)/.exec(task.stderr)?.[1]}:a`)).toBe('0');
  for (const commit of [task.branch, `${task.branch}^`])
    expect(factory.inOrigin('cat-file', 'commit', commit)).toMatch(/^gpgsig [\s\S]*Hooked: without the key/m);
  expect(factory.read(join(factory.bare, 'config'))).not.toMatch(/hooksPath/i);
});
