import { execSync } from 'node:child_process';
import { realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { profileOf } from '../../../src/engine/agents/known.ts';
import { needsKeychain } from '../../../src/engine/agents/registry.ts';
import { inContainer } from '../../../src/engine/factory/confine/container.ts';
import { inSeatbelt } from '../../../src/engine/platform/confine/seatbelt.ts';
import { createFactory } from '../../rig/factory.ts';
import { createSandbox } from '../../rig/sandbox.ts';

const ODD = '/work tree/a,"b") (allow default';
const enclosure = {
  command: ['agent', '--flag'] as const,
  cwd: ODD,
  env: { PATH: `${ODD}/bin:/usr/bin`, MODEL_KEY: 'dummy-key' },
  scratch: '/scratch',
  readable: [],
  writable: [ODD],
  protected: [`${ODD}/.git`],
  hidden: ['/home/.ssh'],
  agentState: ['/home/.claude'],
};

test('a Seatbelt profile denies last, and takes its paths as parameters', () => {
  const [, , profile, ...rest] = inSeatbelt(enclosure);
  expect(profile).not.toContain('work tree');
  const hidden = /\(deny file-read\* file-write\* \(subpath \(param "(\w+)"\)\)\)$/.exec(profile)?.[1];
  expect(rest.slice(-4)).toEqual([`${hidden}=/home/.ssh`, '--', 'agent', '--flag']);
});

test('a Seatbelt profile refuses every socket but the resolver and those in the places that the task may write', () => {
  const [, , profile, ...rest] = inSeatbelt(enclosure);
  const paths = Object.fromEntries(rest.filter((word) => word.startsWith('PATH_')).map((word) => word.split('=')));
  const rules = profile.replace(/\(param "(\w+)"\)/g, (_, name) => paths[name]).split('\n');
  expect(
    rules
      .filter((rule) => rule.includes('unix-socket'))
      .map((rule) => rule.replace(' network-outbound (remote unix-socket', '')),
  ).toEqual([
    '(deny))',
    '(allow (path-literal "/private/var/run/mDNSResponder")))',
    `(allow (subpath ${realpathSync(tmpdir())})))`,
    expect.stringMatching(/^\(deny \(path-regex .*ssh-.*launchd/),
    `(allow (subpath ${ODD})))`,
    '(deny (subpath /home/.ssh)))',
  ]);
  expect(rules).toContain('(allow file-write* (prefix /home/.claude.))');
});

test.each([
  ['claude', {}, 'darwin', true],
  ['claude', { CLAUDE_CODE_OAUTH_TOKEN: 'dummy' }, 'darwin', false],
  ['claude', {}, 'linux', false],
  ['codex', {}, 'darwin', false],
] as const)('%s with %j on %s needs the Keychain: %s', (name, env, platform, needed) => {
  expect(needsKeychain(profileOf(name), env, platform)).toBe(needed);
});

test('a container has every limit, is not root, and gets keys by name alone', () => {
  const sandbox = createSandbox();
  sandbox.configure('[container]\nruntime = "podman"\ndefault_cpus = 1\n');
  const { container } = sandbox.workspace().settings;
  const line = container ? inContainer(enclosure, container) : [];
  const limits = ['--cap-drop=ALL', '--security-opt=no-new-privileges', '--memory=4g', '--cpus=1', '--pids-limit=512'];
  expect(line).toEqual(expect.arrayContaining([...limits, '--env=MODEL_KEY', expect.stringMatching(/^--user=[1-9]/)]));
  expect(line.join(' ')).not.toContain('dummy-key');
  expect(line.join(' ')).toContain('"source=/work tree/a,""b"") (allow default"');
});

test('where no sandbox starts, a task stops, and the line that it offers opts out for good', async () => {
  const factory = createFactory();
  factory.configure('[container]\nruntime = "podman"\n');
  factory.write({ [join(factory.bin, 'podman')]: '#!/bin/sh\necho no engine >&2; exit 125\n' });
  factory.agent('echo x > x.txt');
  const refused = await factory.reckoner('task', '.', '--prompt', 'x', '--no-pr', '--', 'agent');
  expect([refused.code, refused.stderr, factory.prompts()]).toEqual([2, expect.stringContaining('no engine'), []]);

  execSync(refused.stderr.split('for good: ')[1], { env: factory.env });
  expect(await factory.task('--prompt', 'x', '--no-pr')).toMatchObject({ state: 'done' });
});
