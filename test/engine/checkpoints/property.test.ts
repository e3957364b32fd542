import { chmodSync, lstatSync, mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runDeferred } from '../../rig/cleanup.ts';
import { openHistory, readTree } from '../../rig/history.ts';
import { createSandbox } from '../../rig/sandbox.ts';

/** Few names, so that files, links and directories keep taking each other's place. */
const path = fc.array(fc.constantFrom('a', 'b', 'é *'), { minLength: 1, maxLength: 3 }).map((parts) => parts.join('/'));

const edit = fc.record({
  kind: fc.constantFrom('write', 'write', 'write', 'remove', 'mkdir', 'link', 'move', 'chmod'),
  path,
  other: path,
  data: fc.uint8Array({ maxLength: 6 }),
  access: fc.constantFrom(0o644, 0o600, 0o755, 0o640),
});

const action = fc.oneof(
  { weight: 4, arbitrary: fc.record({ edits: fc.array(edit, { minLength: 1, maxLength: 5 }), hooked: fc.boolean() }) },
  { weight: 5, arbitrary: fc.constantFrom('undo', 'undo', 'undo', 'redo', 'redo', 'restart', 'mine') },
  { weight: 1, arbitrary: fc.nat() },
);

const statOf = (file) => {
  try {
    return lstatSync(file);
  } catch {
    return undefined;
  }
};

function clearWay(root, name) {
  const parts = name.split('/');
  for (let depth = 1; depth < parts.length; depth++) {
    const parent = join(root, ...parts.slice(0, depth));
    if (statOf(parent)?.isDirectory() === false) rmSync(parent);
  }
  mkdirSync(dirname(join(root, name)), { recursive: true });
  rmSync(join(root, name), { recursive: true, force: true });
}

function perform(root, { kind, path, other, data, access }) {
  const [file, source] = [join(root, path), join(root, other)];
  if (kind === 'chmod') return statOf(file)?.isFile() && chmodSync(file, access);
  clearWay(root, path);
  if (kind === 'write') writeFileSync(file, data, { mode: access });
  else if (kind === 'mkdir') mkdirSync(file);
  else if (kind === 'link') symlinkSync('nowhere', file);
  else if (kind === 'move' && statOf(source) && !path.startsWith(other)) renameSync(source, file);
}

test('any run of turns, undos, redos, returns and restarts gives the trees that a stack of copies would', async () => {
  const property = fc.asyncProperty(fc.array(action, { minLength: 8, maxLength: 16 }), async (actions) => {
    const sandbox = createSandbox({ 'p/a': 'a', 'p/b/a': 'b', mine: '' }, { git: false });
    const root = join(sandbox.root, 'p');
    let rig = openHistory(sandbox);
    let mine = '';
    const [done, undone] = [[], []];
    const starts = new Map();
    const push = (before) => {
      done.push({ before, after: readTree(root) });
      undone.length = 0;
    };

    for (const step of actions) {
      const present = readTree(root);
      if (step === 'mine') {
        mine += 'x';
        sandbox.write({ mine });
      } else if (step === 'restart') {
        await rig.dispose();
        rig = openHistory(sandbox);
      } else if (step === 'undo' || step === 'redo') {
        const [from, to] = step === 'undo' ? [done, undone] : [undone, done];
        // A redo after a new turn is a merge, which a stack cannot predict.
        if (step === 'redo' && from.length === 0) continue;
        const entry = from.pop();
        expect((await rig.go(step)).done).toBe(Boolean(entry));
        expect(readTree(root)).toEqual(entry?.[step === 'undo' ? 'before' : 'after'] ?? present);
        if (entry) to.push(entry);
      } else if (typeof step === 'number') {
        const turns = rig.history
          .timeline()
          .reverse()
          .filter(({ kind }) => kind === 'turn');
        const turn = turns[step % turns.length];
        if (!turn) continue;
        const { done: changed } = await rig.history.apply(await rig.previewReturn(turn), ['mine']);
        expect(readTree(root)).toEqual(starts.get(turn.id));
        if (changed) push(present);
      } else {
        const work = () => step.edits.map((each) => perform(root, each));
        const { turn } = await rig.turn(step.hooked ? () => rig.shell(work) : work);
        starts.set(turn.id, present);
        if (turn.files > 0) push(present);
        else expect(readTree(root)).toEqual(present);
      }
      expect(sandbox.read('mine')).toBe(mine);
    }
  });
  const { FC_RUNS = 15, FC_SEED = 5 } = process.env;
  await fc.assert(property.afterEach(runDeferred), {
    numRuns: Number(FC_RUNS),
    seed: Number(FC_SEED),
    endOnFailure: true,
  });
});
