import { expect, test } from 'vitest';
import { KEYS } from '../rig/driver.ts';
import { createShop } from '../rig/scene.ts';
import { startStage } from '../rig/stage.ts';

const RULES = '.reckoner/memory/rules.md';

test('one key drops a preference, and the pane makes a rule of a lesson', async () => {
  const sandbox = await createShop([{ summary: 'Prices are whole cents', fix: '-parseFloat(price)\n+cents(price)' }]);
  const stage = await startStage(sandbox, { cols: 160, rows: 30 });
  const { cockpit } = stage;
  await stage.begin('Never use npm here');
  await cockpit.waitFor(/Kept "Never use npm here".* k refuses `npm`.* x drops it/);
  cockpit.press(KEYS.leader, 'x');
  await cockpit.waitFor('Dropped');
  expect(sandbox.read('.reckoner/memory/preferences.md')).toBe('');

  cockpit.press(KEYS.leader, 'l');
  await cockpit.waitFor('1/1');
  cockpit.press('r');
  await cockpit.waitFor(/Fail a turn that adds this code[\s\S]*parseFloat\(\$\$\$\)/);
  cockpit.press('\t');
  await cockpit.waitFor('Refuse commands');
  cockpit.press(KEYS.enter);
  await cockpit.waitFor('takes the first words');
  cockpit.press('\t');
  await cockpit.waitFor('Refuse to write');
  cockpit.press('\t');
  await cockpit.waitFor('Fail a turn');
  cockpit.press(KEYS.enter);
  await cockpit.waitFor('A rule now rejects');
  await cockpit.waitFor('§');
  expect(sandbox.read(RULES)).toContain('pattern: parseFloat($$$)');
});

test('run prints the command that enforces a correction, and guardrails check knows the rule', async () => {
  const sandbox = await createShop([]);
  const { stdout } = await sandbox.reckoner(
    'run',
    '--prompt',
    'Never use npm here',
    '--',
    'sh',
    '-c',
    'cat >/dev/null',
  );
  expect(stdout).toContain("reckoner rule add --say 'Never use npm here' --command npm");
  await sandbox.reckoner('rule', 'add', '--say', 'Use pnpm.', '--command', 'npm');
  expect((await sandbox.reckoner('guardrails', 'check', 'npx npm ci')).stdout).toMatch(/^deny\n.*Use pnpm/);
});
