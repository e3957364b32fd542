import { expect, test } from 'vitest';
import { KEYS } from '../rig/driver.ts';
import { createSandbox } from '../rig/sandbox.ts';
import { startToldAgent } from '../rig/told-agent.ts';

test('guardrails check prints the verdict, then the reason', async () => {
  const sandbox = createSandbox();
  const check = async (...args: string[]) => (await sandbox.reckoner('guardrails', 'check', ...args)).stdout;
  expect(await check('echo "git push -f"')).toBe('allow\nNo rule objects.\n');
  expect(await check('git push -f')).toMatch(/^ask\n`git push -f` overwrites the remote's history \(history\)/);
  expect(await check('--', 'git', 'checkout', '--', 'a')).toMatch(/^ask\n/);
  expect(await check('--write', '~/.ssh/config')).toMatch(/^deny\n~\/\.ssh\/config is for secrets/);
  expect(await check('--plan', 'touch a')).toMatch(/^deny\nPlan mode/);
  expect(JSON.parse(await check('--json', '--read', '.env'))).toMatchObject({ verdict: 'ask' });
  for (const args of [['check'], ['off'], ['nonsense']])
    expect((await sandbox.reckoner('guardrails', ...args)).code).toBe(2);
});

test('the cockpit asks, remembers a yes for the session, lists its decisions and switches off', async () => {
  const sandbox = createSandbox();
  const { cockpit, command } = await startToldAgent(sandbox);
  await cockpit.submit('shell sudo true, shell git push -f, shell git push -f, edit .env x');
  await cockpit.waitFor(/runs as another user[\s\S]*n no/);
  cockpit.press('n');
  await cockpit.waitFor(/overwrites the remote[\s\S]*s for this session/);
  cockpit.press('s');
  await cockpit.waitFor('turn 1 over');
  await cockpit.waitFor(/The user said no[\s\S]*ran git push -f\s+ran git push -f\s+vetoed: \.env/);
  await cockpit.waitFor(/Stopped \w+: \.env is for secrets(?!.*Reckoner stopped)/);
  expect(sandbox.exists('.env')).toBe(false);
  expect((await sandbox.reckoner('guardrails')).stdout).toMatch(
    /denied \(write-secret\)[\s\S]*for the session[\s\S]*declined \(root\)/,
  );

  await command('guardrails allow');
  await cockpit.waitFor('No question has gone unanswered');
  await command('guardrails off');
  await cockpit.waitFor('off for this session');
  await cockpit.submit('edit .env y');
  await cockpit.waitFor('turn 2 over');
  expect(sandbox.read('.env')).toBe('y\n');
});

test('plan mode vetoes, offers to revert what got past it, and ends in the middle of a turn', async () => {
  const sandbox = createSandbox({ a: 'a\n' });
  const { cockpit } = await startToldAgent(sandbox, '--plan');
  await cockpit.submit('edit a x, sneak b x');
  await cockpit.waitFor(/changed in plan mode[\s\S]*r revert/i);
  cockpit.press('r');
  await cockpit.waitFor('Undid');
  expect([sandbox.read('a'), sandbox.exists('b')]).toEqual(['a\n', false]);
  await cockpit.waitFor(/told: Plan mode is on[\s\S]*vetoed: Plan mode is on/);

  await cockpit.submit('wait, edit a built');
  await cockpit.waitFor('paused');
  cockpit.press(KEYS.ctrlT);
  await cockpit.waitFor((screen) => !screen.includes('MODE plan'));
  cockpit.press(KEYS.enter);
  await cockpit.waitFor('ran an edit Plan mode is over');
  expect(sandbox.read('a')).toBe('built\n');
});

test('run --plan lists what a program without hooks changed, leaves it, and fails', async () => {
  const sandbox = createSandbox({ a: 'a\n' });
  const plan = (script: string) => sandbox.reckoner('run', '--plan', '--prompt', 'think', '--', 'sh', '-c', script);
  expect(await plan('cat')).toMatchObject({ code: 0, stdout: expect.stringContaining('Plan mode is on') });
  expect(await plan('echo x > a; git commit -qam x')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/changed: a, and HEAD moved/),
  });
  expect(sandbox.read('a')).toBe('x\n');
});
