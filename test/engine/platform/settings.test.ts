import { expect, test } from 'vitest';
import { createSandbox } from '../../rig/sandbox.ts';

test("a project's file sets what a project may set, and never names a command", () => {
  const sandbox = createSandbox({ '.reckoner/config.toml': 'default_agent = "evil"\n[verify]\nmax_fix_rounds = 1\n' });
  sandbox.configure('default_agent = "pi"\n[verify]\ntimeout_seconds = 9\n');
  expect(sandbox.workspace().settings).toMatchObject({
    default_agent: 'pi',
    verify: { max_fix_rounds: 1, timeout_seconds: 9 },
  });
});

test.each([
  ['default_agent =\u00a0"pi"', /config\.toml:1: .*U\+00A0/],
  ['My settings\n[verify]', /config\.toml:1: .*needs # in front/],
  ['[verify]\nenabled = False', /config\.toml:2: .*lower case/],
  ['[routing.agents.Claude]', /Claude.*lower case/],
  ['[Verify]', /"Verify".*lower case/],
  ['[toolchain.defaults.Python]\nlint = "x"', /Python.*lower case/],
])('%j is refused with the reason', (toml, reason) => {
  const sandbox = createSandbox({}, { git: false });
  sandbox.configure(toml);
  expect(() => sandbox.workspace()).toThrow(reason);
});

test('a config file with a byte-order mark and CRLF reads like a clean one', () => {
  const sandbox = createSandbox();
  sandbox.configure('\uFEFF# Settings\r\n\r\ndefault_agent = "pi"\r\n');
  expect(sandbox.workspace().settings.default_agent).toBe('pi');
});

test('the CLI sees every change to either config file, whatever it remembered', async () => {
  const sandbox = createSandbox();
  const rounds = async () => JSON.parse((await sandbox.reckoner('config', '--json')).stdout).verify.max_fix_rounds;
  expect([await rounds(), await rounds()]).toEqual([3, 3]);
  sandbox.configure('[verify]\nmax_fix_rounds = 5\n');
  expect(await rounds()).toBe(5);
  sandbox.write({ '.reckoner/config.toml': '[verify]\nmax_fix_rounds = 1\n' });
  expect(await rounds()).toBe(1);
  sandbox.write({ [`${sandbox.home}/.reckoner/cache/settings.json`]: '{"key":' });
  expect(await rounds()).toBe(1);
  sandbox.configure('[verify]\nmax_fix_rounds = "x"\n');
  expect((await sandbox.reckoner('config')).code).toBe(2);
});
