import { chmodSync, cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { directoryKey } from '../../../src/engine/platform/project.ts';
import { recentDecisions } from '../../../src/engine/policy/decisions.ts';
import { openHistory, readTree } from '../../rig/history.ts';
import { createSandbox, REPOSITORY } from '../../rig/sandbox.ts';

const FORMATS = join(REPOSITORY, 'test/fixtures/formats');

test('a store of version 1 opens whole: its journal, news, turns and manual checkpoint', async () => {
  const sandbox = createSandbox({ a: 'agent\n', b: 'mine\n' }, { git: false });
  chmodSync(join(sandbox.root, 'a'), 0o600);
  const rig = openHistory(sandbox);
  const { store } = rig.history;
  await store.open();
  cpSync(join(FORMATS, 'checkpoints-1'), store.shadow.dir, { recursive: true });
  await store.shadow.git(['unpack-objects', '-q'], { input: readFileSync(join(store.shadow.dir, 'objects.pack')) });

  expect(rig.history.takeNews()).toContain('undid the changes of "second"');
  expect(await rig.history.recover()).toContain('Finished a restore');
  expect(sandbox.read('c')).toBe('agent\n');
  await rig.go('undo');
  await rig.go('undo');
  expect(readTree(sandbox.root)).toEqual({ a: '600 old\n', b: '644 mine\n' });
  await rig.history.apply(await rig.previewReturn(rig.history.timeline().at(-1)));
  expect(readTree(sandbox.root)).toEqual({ a: '600 old\n', b: '644 old\n', 'empty/': '755' });
});

test.each([
  [2, 'rows'],
  [3, 'rows'],
  [4, 'saved'],
])("a store of version %d opens whole: ignored data comes back, and git's move stays", async (version, rows) => {
  const sandbox = createSandbox({ '.gitignore': 'data/\n', a: 'agent\n', pulled: 'pulled\n' }, { git: false });
  const rig = openHistory(sandbox);
  const { store } = rig.history;
  await store.open();
  cpSync(join(FORMATS, `checkpoints-${version}`), store.shadow.dir, { recursive: true });
  await store.shadow.git(['unpack-objects', '-q'], { input: readFileSync(join(store.shadow.dir, 'objects.pack')) });
  await rig.go('undo');
  expect(['a', 'pulled', 'data/rows'].map(sandbox.read)).toEqual(['old\n', 'pulled\n', `${rows}\n`]);
});

test('a log of decisions of version 1 opens, also after a line that was cut short', () => {
  const sandbox = createSandbox();
  const log = readFileSync(join(FORMATS, 'guardrail-decisions-1.jsonl'), 'utf8');
  sandbox.write({
    [join(sandbox.home, `.reckoner/logs/guardrails/${directoryKey(sandbox.root)}.jsonl`)]: log.slice(0, 30) + log,
  });
  expect(recentDecisions(sandbox.workspace(), 5)).toMatchObject([
    { outcome: 'unanswered', rule: 'root', call: 'sudo ls' },
  ]);
});
