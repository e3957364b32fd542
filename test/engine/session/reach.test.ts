import { expect, test } from 'vitest';
import { Session } from '../../../src/engine/session/session.ts';
import { POLICIES } from '../../../src/engine/session/turn-policy.ts';
import { createLintedSandbox, openSession, YES } from '../../rig/checked.ts';
import { defer } from '../../rig/cleanup.ts';
import { asUser, readTree, sh } from '../../rig/history.ts';
import { createSandbox } from '../../rig/sandbox.ts';

const scripts = { test: 'node --test', lint: 'eslint --fix .', generate: 'node generate.js' };

function start() {
  const sandbox = createSandbox({
    '.gitignore': 'data\n',
    'package.json': JSON.stringify({ scripts }),
    'a.js': 'a\n',
    'a.test.js': '',
    'src/b.js': 'b\n',
    'data/rows': '1\n',
  });
  const session = new Session(sandbox.workspace(), POLICIES.cockpit);
  session.checking.setVerifies(false);
  defer(() => session.dispose());
  const { host } = session;
  return {
    sandbox,
    host,
    /** One turn, in which `work` happens while the call runs. Gives what undo then says. */
    async undoAfter(call, work, prompt = 'go') {
      await host.turnStart({ prompt, gated: true });
      await host.toolStart({ id: 'call', name: 'bash', kind: 'shell', paths: [], cwd: sandbox.root, ...call });
      await work();
      await host.toolEnd({ id: 'call', failed: false });
      await host.turnEnd({ outcome: 'completed', canContinue: false });
      await session.turnOver();
      const request = session.history.nextRestore('undo');
      return request && (await session.history.restore(request)).message.replace(/ If a command made .*/, '');
    },
  };
}

const SAVES = 'echo mine > src/b.js; echo mine > notes.md';
const KEPT = ' Left alone: notes.md, src/b.js.';

test.each([
  ['sleep 5; git log | head', 'true', undefined],
  [
    'sed -i.bak s/a/x/ a.js; mkdir -p x/y; sleep 5',
    'sed -i.bak s/a/x/ a.js',
    `a.js; a.js.bak (author uncertain).${KEPT}`,
  ],
  ['echo 2 >> data/rows; sleep 5', 'echo 2 >> data/rows', `data/rows.${KEPT}`],
  ['npm test 2>&1 | tail', 'echo x > a.snap; rm data/rows', `a.snap, data/rows (author uncertain).${KEPT}`],
  ['npm install left-pad', 'echo {} > package.json', `package.json (author uncertain).${KEPT}`],
  ['UPDATE_GOLDEN=1 npm test', 'true', 'notes.md, src/b.js (author uncertain).'],
  ['npm run lint', 'true', 'notes.md, src/b.js (author uncertain).'],
  ['npm run generate', 'true', 'notes.md, src/b.js (author uncertain).'],
  ["git grep -l b | xargs sed -i 's/b/x/'", 'true', 'notes.md, src/b.js (author uncertain).'],
])("what is saved during `%s` is the agent's only if that can have written it", async (command, own, undone) => {
  const { sandbox, undoAfter } = start();
  const before = readTree(sandbox.root);
  expect(await undoAfter({ command }, () => sh(sandbox, `${own}; ${SAVES}`))).toBe(undone && `Undid "go": ${undone}`);
  const saved = { 'notes.md': '644 mine\n', 'src/b.js': '644 mine\n' };
  expect(readTree(sandbox.root)).toMatchObject(!undone || undone.endsWith(KEPT) ? { ...before, ...saved } : before);
});

test("a save between a subagent's tools is the user's", async () => {
  const { sandbox, host, undoAfter } = start();
  const said = await undoAfter({ name: 'Task', kind: 'other' }, async () => {
    await host.toolStart({ id: 'inner', name: 'Write', kind: 'edit', paths: [`${sandbox.root}/a.js`] });
    sandbox.write({ 'a.js': 'agent\n' });
    await host.toolEnd({ id: 'inner', failed: false });
    await asUser(() => sh(sandbox, SAVES));
  });
  expect(said).toBe(`Undid "go": a.js.${KEPT}`);
});

test("a save as the tests finish in the background is the user's, and their redirected output is not", async () => {
  const { sandbox, undoAfter } = start();
  await undoAfter({ command: 'npm test > result' }, () => {});
  await asUser(() => sh(sandbox, `echo ok > result; ${SAVES}`));
  const prompt = '<task-notification><tool-use-id>call</tool-use-id><status>completed</status>';
  expect(await undoAfter({ kind: 'read' }, () => {}, prompt)).toMatch(/": result \(author uncertain\)\.$/);
});

test('a file that was moved in is not deleted, even if an edit has hidden its age', async () => {
  const { sandbox, undoAfter } = start();
  await asUser(() => sandbox.write({ '../only': 'only\n' }));
  const command = 'mv ../only c && sed -i.old s/$/!/ c && rm c.old';
  const said = await undoAfter({ command }, () => sh(sandbox, command));
  expect([said, sandbox.read('c')]).toEqual([expect.stringContaining('c (may be the only copy'), 'only!\n']);
});

test('a file that undo leaves in doubt is checked all the same, and its failure waits for the user', async () => {
  const sandbox = createLintedSandbox();
  const { session, start: prompt, round } = openSession(sandbox, YES);
  await prompt();
  await session.host.toolStart({ id: 'call', name: 'bash', kind: 'shell', paths: [], command: 'sh lint.sh' });
  sandbox.write({ 'src/made.py': 'BADmade\n' });
  await asUser(() => session.host.toolEnd({ id: 'call', failed: false }));
  expect(await round()).toMatchObject({ status: 'failed', held: 'contested', feedback: undefined });
  expect(session.history.nextRestore('undo')).toBeUndefined();
});

test.each([
  ['sed -i.old s/9/agent/ a.js; rm a.js.old'],
  ['echo agent >> a.js; echo agent >> notes.md'],
  ['mv a.js moved.js; gzip src/b.js'],
  ['git stash -q'],
  ['for each in *.md a.j?; do echo x > "$each"; done'],
])('saves from before `%s` outlast its undo', async (command) => {
  const { sandbox, host, undoAfter } = start();
  sandbox.write({ 'a.js': '1\n2\n3\n4\n9\n' });
  let saved = {};
  await undoAfter({ kind: 'read' }, async () => {
    await host.checkpointed();
    await asUser(() => sandbox.write({ 'a.js': 'mine\n2\n3\n4\n9\n', 'notes.md': 'mine\n' }));
    saved = readTree(sandbox.root);
    await host.toolStart({ id: 'next', name: 'bash', kind: 'shell', paths: [], command, cwd: sandbox.root });
    sh(sandbox, command);
    await host.toolEnd({ id: 'next', failed: false });
  });
  expect(readTree(sandbox.root)).toEqual(saved);
});
