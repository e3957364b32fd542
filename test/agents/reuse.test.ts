import { expect, test } from 'vitest';
import { startModel } from '../rig/model.ts';
import { createSandbox } from '../rig/sandbox.ts';
import { CAST } from './cast.ts';

const TELLS_EXIT_STATUS = ['pi', 'opencode', 'claude', 'copilot', 'qwen'];

test.each(CAST)('a check that $title has run is reused only if it is known to have passed', async (actor) => {
  const sandbox = createSandbox({ '.reckoner/toolchain.toml': '[x]\ntest = "sh suite.sh"\n' });
  sandbox.write({ 'suite.sh': `echo ran >> ${sandbox.base}/runs; ! grep -sq bad b.txt\n` });
  sandbox.configure('[verify]\nmax_fix_rounds = 0\n');
  const model = await startModel();
  const command = [...actor.install(sandbox, model), ...(actor.name === 'codex' ? actor.permissive : [])];
  async function turn(file: string, text: string) {
    model.script.push(actor.write(sandbox, file, text), actor.shell('sh suite.sh'), 'Done.');
    const { stdout } = await sandbox.reckoner('run', '--json', '--unattended', '--prompt', 'work', '--', ...command);
    return JSON.parse(stdout).verdict.status;
  }
  expect(await turn('a.txt', 'good\n')).toBe('passed');
  expect(sandbox.read('../runs')).toBe('ran\n'.repeat(TELLS_EXIT_STATUS.includes(actor.name) ? 1 : 2));
  expect(await turn('b.txt', 'bad\n')).toBe('failed');
});
