import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { KEYS } from '../rig/driver.ts';
import { createSandbox } from '../rig/sandbox.ts';
import { startStage } from '../rig/stage.ts';

const SUITE = `echo begun; echo 'first half passed'; while [ -e ../hold ]; do sleep 0.05; done; ! grep -Hn BAD a.js\n`;

test('the cockpit shows a slow suite as it runs on, and holds feedback when asked', async () => {
  const toolchain = '[shop]\nlint = "true"\ntest = "sh suite.sh"\n';
  const sandbox = createSandbox({
    '.reckoner/toolchain.toml': toolchain,
    'suite.sh': SUITE,
    'a.js': '',
    '../hold': '',
  });
  sandbox.configure('[verify]\nsuite_budget_seconds = 0.2\nwarm_baseline = false\n');
  await sandbox.reckoner('trust');
  const { cockpit, turn } = await startStage(sandbox, { cols: 150, rows: 20 });
  await turn('Break it', { 'a.js': ' BAD\n' });
  await cockpit.waitFor(/◐ provisional.*shop test/);
  cockpit.press(KEYS.leader, 'v');
  await cockpit.waitFor(/✓ shop lint +passed[\s\S]*● shop test +running[\s\S]*│ begun .*\n.*│ first half passed/);
  rmSync(join(sandbox.base, 'hold'));
  await cockpit.waitFor('the suite ended after the turn');
  cockpit.press('a');
  await cockpit.waitFor('Accepted 1 failure');

  cockpit.press(KEYS.leader, 'h');
  await cockpit.waitFor('failures wait for you');
  expect(cockpit.screen()).not.toContain('Fix round');
});
