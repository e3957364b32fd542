import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runDeferred } from '../../rig/cleanup.ts';
import { asUser, openHistory, readTree, sh } from '../../rig/history.ts';
import { createSandbox } from '../../rig/sandbox.ts';

/** `data` is ignored, and `node_modules` is not even listed. */
const file = fc.constantFrom('a', 'b', 'src/c', 'data/x', 'data/y', 'data/deep/z', 'moved/x', 'node_modules/p');
const folder = fc.constantFrom('data', 'data/deep', 'moved', 'src', 'node_modules');

/** Each write is one line that no other write has. `#` stands for it. */
const command = fc.oneof(
  { weight: 4, arbitrary: file.map((path) => `mkdir -p $(dirname ${path}); echo '#' > ${path}`) },
  file.map((path) => `echo '#' >> ${path}`),
  { weight: 2, arbitrary: fc.oneof(file, folder).map((path) => `rm -r ${path}`) },
  { weight: 2, arbitrary: fc.tuple(file, file).map(([from, to]) => `mv ${from} ${to}`) },
  fc.tuple(folder, folder).map(([from, to]) => `mv ${from} ${to}`),
  {
    weight: 2,
    arbitrary: fc.constantFrom(
      'git add -A; git commit -qm work',
      'git checkout -q side',
      'git checkout -q main',
      'git merge -q side -m merge || git merge --abort',
      'git rebase -q side || git rebase --abort',
      'git cherry-pick side || git cherry-pick --abort',
      'git clean -qfdx -e node_modules',
      'git stash -q',
      'git stash -qu',
      'git stash pop -q',
      'git reset -q --hard',
    ),
  },
);
const script = fc.array(command, { minLength: 1, maxLength: 4 });
const session = fc.constantFrom(0, 1);
const action = fc.oneof(
  {
    weight: 4,
    arbitrary: fc.record({
      agent: script,
      session,
      hooked: fc.boolean(),
      beside: fc.option(script, { freq: 2 }),
      saves: fc.option(script, { freq: 2 }),
    }),
  },
  { weight: 2, arbitrary: fc.record({ user: script }) },
  { weight: 5, arbitrary: fc.record({ go: fc.constantFrom('undo', 'undo', 'redo'), session, force: fc.boolean() }) },
);

const linesIn = (tree) => new Set(Object.values(tree).flatMap((entry) => entry.match(/line-\d+/g) ?? []));

test('no undo or redo puts content out of reach, among turns, edits, git, moved data and two sessions', async () => {
  const property = fc.asyncProperty(
    fc.array(action, { minLength: 8, maxLength: 12 }),
    fc.boolean(),
    async (actions, copies) => {
      const sandbox = createSandbox({ '.gitignore': 'data/\nnode_modules/\n', a: 'line-1\n', 'src/c': 'line-2\n' });
      sh(sandbox, 'git checkout -qb side; echo line-3 > b; git add b; git commit -qm side; git checkout -q main');
      sandbox.write({ 'data/x': 'line-4\n'.repeat(200), 'data/deep/z': 'line-5\n', 'node_modules/p': 'line-6\n' });
      if (!copies) sandbox.configure('[checkpoints]\ndata_copy_mb = 0.001\nmax_file_mb = 0.001');
      const rigs = [openHistory(sandbox), openHistory(sandbox)];
      let serial = 10;
      const forced = new Set();
      const run = (commands) =>
        asUser(() =>
          sh(sandbox, commands.map((each) => `(${each.replace('#', `line-${++serial}`)}) || true`).join('\n')),
        );

      for (const step of actions) {
        const [rig, other] = step.session ? rigs : rigs.toReversed();
        if (step.user) await run(step.user);
        else if (step.agent) {
          const work = async () => {
            if (step.beside) await other.turn(() => run(step.beside));
            await run(step.agent);
          };
          await rig.turn(async () => {
            if (step.saves) await run(step.saves);
            await (step.hooked ? rig.shell(work) : work());
          });
        } else {
          const request = await rig.preview(step.go);
          if (!request) continue;
          const before = readTree(sandbox.root);
          const { paths, message } = await rig.history.apply(request, [], { force: step.force });
          const after = readTree(sandbox.root);
          if (!paths) expect(after, message).toEqual(before);
          if (!paths) continue;

          // Whatever it took off the disk, the opposite step brings back; and that step can be reversed in its turn.
          const turn = rig.history.timeline().find(({ id }) => id === request.turn.id);
          const opposite = step.go === 'undo' ? 'redo' : 'undo';
          // A redo brings back what a forced undo overwrote, so only force can undo that again.
          if (step.go === 'undo' && step.force) forced.add(turn.id);
          else if (step.go === 'undo') forced.delete(turn.id);
          const force = step.force || forced.has(turn.id);
          const back = await rig.history.apply({ direction: opposite, turn }, [], { force });
          const again = readTree(sandbox.root);
          const lost = [...linesIn(before)].filter((line) => !linesIn(after).has(line) && !linesIn(again).has(line));
          expect(lost, `${message} ${back.message}`).toEqual([]);
          if (step.go === 'undo') expect(again, `${message} ${back.message}`).toEqual(before);
          if (!back.paths) continue;
          const repeated = await rig.history.apply({ direction: step.go, turn }, [], { force: step.force });
          const left = linesIn(readTree(sandbox.root));
          if (step.go === 'undo')
            expect(
              [...linesIn(after)].filter((line) => !left.has(line)),
              repeated.message,
            ).toEqual([]);
        }
      }
    },
  );
  const { FC_RUNS = 6, FC_SEED = 7 } = process.env;
  await fc.assert(property.afterEach(runDeferred), {
    numRuns: Number(FC_RUNS),
    seed: Number(FC_SEED),
    endOnFailure: true,
  });
});
