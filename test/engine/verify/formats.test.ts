import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { directoryKey } from '../../../src/engine/platform/project.ts';
import { readLast } from '../../../src/engine/verify/last.ts';
import { Ledger } from '../../../src/engine/verify/ledger.ts';
import { WaitingReview } from '../../../src/engine/verify/review/waiting.ts';
import { stateDirectory } from '../../../src/engine/verify/state.ts';
import { readTrust } from '../../../src/engine/verify/trust.ts';
import { createLintedSandbox, described, openSession } from '../../rig/checked.ts';
import { createSandbox, REPOSITORY } from '../../rig/sandbox.ts';

const FIXTURES = join(REPOSITORY, 'test/fixtures/formats');

test('version 1 of the ledger and of the last verdict opens', () => {
  const workspace = createSandbox().workspace();
  cpSync(join(FIXTURES, 'verify-1'), stateDirectory(workspace), { recursive: true });
  const ledger = new Ledger(workspace);
  expect(described(ledger.unfixed)).toEqual(['src/a.py:1: BADa']);
  expect(ledger.unchecked).toMatchObject({ due: true });
  expect(described(readLast(workspace).verdict.preexisting)).toEqual(['src/old.py:1: BADold']);
});

test('version 1 of a waiting review opens', () => {
  const workspace = createSandbox().workspace();
  cpSync(join(FIXTURES, 'review-1.json'), join(stateDirectory(workspace), 'review.json'));
  expect(new WaitingReview(workspace).items.map(({ summary }) => summary)).toEqual([
    'add.test.js: adds: expected 7, now gets 3',
  ]);
});

test('version 1 of the approvals opens', () => {
  const workspace = createSandbox().workspace();
  cpSync(join(FIXTURES, 'trust-1.json'), join(workspace.home, 'trust', `${directoryKey(workspace.project.root)}.json`));
  const checks = [
    { name: 'lint', kind: 'lint', command: 'make lint' },
    { name: 'tests', kind: 'test', command: 'pytest' },
    { name: 'other', kind: 'lint', command: 'other' },
  ] as const;
  expect(checks.map(readTrust(workspace))).toEqual([true, false, undefined]);
});

test('a failure whose checkpoints are gone is still outstanding, and a damaged file starts afresh', async () => {
  const sandbox = createLintedSandbox({ 'src/a.py': 'BADa\n' });
  const directory = stateDirectory(sandbox.workspace());
  cpSync(join(FIXTURES, 'verify-1'), directory, { recursive: true });
  sandbox.write({ [join(directory, 'results.json')]: '{"version":1,"res' });
  const { turn } = openSession(sandbox);
  expect((await turn({ 'src/b.py': 'fine\n' })).introduced).toEqual(['src/a.py:1: BADa']);
});
