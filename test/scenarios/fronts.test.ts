import { expect, test } from 'vitest';
import { createFactory } from '../rig/factory.ts';
import { startToldAgent } from '../rig/told-agent.ts';

const PROJECT = {
  '.reckoner/toolchain.toml': '[text]\nlint = "! grep -Hn BAD *.txt"\n',
  'old.txt': 'BAD from the start\n',
};

type Factory = ReturnType<typeof createFactory>;

/** Each front runs an agent that breaks a.txt and then mends it. It gives back what the agent was sent, and its work. */
const FRONTS: Record<string, (factory: Factory) => Promise<[feedback: string, work: string]>> = {
  async cockpit(factory) {
    await factory.reckoner('verify');
    const { cockpit } = await startToldAgent(factory);
    await cockpit.submit('edit a.txt BAD new, stop, edit a.txt mended');
    await cockpit.waitFor('turn 1 over');
    await cockpit.waitFor('✓ passed');
    return [
      /sent back: [\s\S]*?ran an edit/.exec(cockpit.screen())?.[0].replace(/│.*/g, '') ?? '',
      factory.read('a.txt').trim(),
    ];
  },
  async run(factory) {
    expect((await factory.reckoner('run', '--prompt', 'Write a.txt', '--', 'agent')).code).toBe(0);
    return [factory.prompts()[1], factory.read('a.txt').trim()];
  },
  async task(factory) {
    const { code, branch } = await factory.task('--prompt', 'Write a.txt', '--no-pr');
    expect(code).toBe(0);
    return [factory.prompts()[1], factory.inBare('show', `${branch}:a.txt`)];
  },
};

test.each(Object.keys(FRONTS))('%s: only the new failure goes back, and its fix becomes a lesson', async (front) => {
  const factory = createFactory(PROJECT);
  factory.agent('if [ -e a.txt ]; then echo mended > a.txt; else echo "BAD new" > a.txt; fi');
  const [feedback, work] = await FRONTS[front](factory);
  expect(feedback).toMatch(/a\.txt:1: ?BAD new/);
  expect(feedback).not.toContain('from the start');
  expect(work).toBe('mended');
  expect((await factory.reckoner('lessons')).stdout).toMatch(/BAD new/);
});

test.each([
  ['run', '--prompt', 'work'],
  ['task', '.', '--no-pr', '--prompt', 'work'],
])('%s: a later fix round says nothing of what an earlier one fixed', async (...args) => {
  const factory = createFactory(PROJECT);
  factory.agent(`if [ -e b.txt ]; then echo fine > b.txt
elif [ -e a.txt ]; then echo fine > a.txt; echo BADsecond > b.txt
else echo BADfirst > a.txt; fi`);
  expect((await factory.reckoner(...args, '--', 'agent')).code).toBe(0);
  expect(factory.prompts().map((prompt) => [...new Set(prompt.match(/BAD(first|second)/g))])).toEqual([
    [],
    ['BADfirst'],
    ['BADsecond'],
  ]);
});

test('`verify last` exits as the `verify` that it describes did, and knows of edits by hand', async () => {
  const factory = createFactory(PROJECT);
  const codes = async () => [(await factory.reckoner('verify')).code, (await factory.reckoner('verify', 'last')).code];
  expect(await codes()).toEqual([1, 1]);
  factory.write({ 'old.txt': 'mended\n' });
  expect((await factory.reckoner('verify', 'last')).stdout).toContain('The files have changed since');
  expect(await codes()).toEqual([0, 0]);
  factory.write({ 'debug.log': 'no check reads this\n' });
  expect(await factory.json('verify', 'last')).toMatchObject({ outdated: false });
});
