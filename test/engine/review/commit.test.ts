import { expect, test } from 'vitest';
import { commitChosen, planCommit } from '../../../src/engine/review/commit.ts';
import { createReviewed } from '../../rig/review.ts';

test('what a formatting hook changes is committed, and the rest of the index stays as it was', async () => {
  const { sandbox, open, turn } = createReviewed({ a: '1\n', built: '1\n', staged: '1\n' });
  sandbox.write({
    staged: '2\n',
    '.git/hooks/pre-commit': '#!/bin/sh\necho formatted | tee -a a >> built; git add a built\n',
  });
  sandbox.git('add', 'staged');
  await turn('Change a', { a: '2\n', new: '1\n' });
  const { message, chosen } = await planCommit(await open());
  await commitChosen(sandbox.workspace(), message, chosen);
  expect(sandbox.git('show', 'HEAD:a')).toBe('2\nformatted\n');
  expect(sandbox.git('status', '--porcelain')).toBe('M  staged\n');
});
