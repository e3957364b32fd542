import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseDiff } from '../../../src/engine/platform/diff.ts';
import { createSandbox } from '../../rig/sandbox.ts';

const LINES = ['a', 'b', '', '-- a/x', '++ b/x', '@@ -1 +1 @@', 'diff --git a/x b/x', '\\ no', 'crlf\r', 'é\u2028😀'];
const files = fc.array(fc.constantFrom(...LINES), { minLength: 1, maxLength: 12 });
const names = fc.constantFrom('plain.txt', 'with space.txt', 'é "quoted".txt', 'a b/b c.txt');

test("every line of git's diff is read with its file and its number", () => {
  const sandbox = createSandbox();
  fc.assert(
    fc.property(names, files, files, (name, before, after) => {
      sandbox.write({ [name]: `${before.join('\n')}\n` });
      sandbox.git('add', '-A');
      sandbox.write({ [name]: `${after.join('\n')}\nend\n` });
      const [file, ...others] = parseDiff(sandbox.git('diff', '--unified=99'));
      const lines = file.hunks.flatMap((hunk) => hunk.lines);
      expect([file.path, others]).toEqual([name, []]);
      expect(lines.filter(({ kind }) => kind !== 'added').map(({ oldLine, text }) => [oldLine, text])).toEqual(
        before.map((text, at) => [at + 1, text]),
      );
      expect(lines.filter(({ kind }) => kind !== 'removed').map(({ newLine, text }) => [newLine, text])).toEqual(
        [...after, 'end'].map((text, at) => [at + 1, text]),
      );
    }),
    { seed: 5, numRuns: 40 },
  );
});
