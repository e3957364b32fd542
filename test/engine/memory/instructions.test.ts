import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withAdviceRequest } from '../../../src/engine/memory/advice.ts';
import { contradicts, forbiddenBy } from '../../../src/engine/memory/instructions/stance.ts';
import { findInstruction } from '../../../src/engine/memory/instructions/standing.ts';
import { openWorkspace } from '../../../src/engine/platform/workspace.ts';
import { Session } from '../../../src/engine/session/session.ts';
import { POLICIES } from '../../../src/engine/session/turn-policy.ts';
import { openSession } from '../../rig/checked.ts';
import { createSandbox, REPOSITORY } from '../../rig/sandbox.ts';

const PROMPTS = {
  kept: [
    'From now on, write commit subjects in the imperative.',
    'no, use pnpm',
    'Never use npm in this repository',
    'please always run the linter before you commit',
    "Don't add comments in this codebase",
    'we use uv here',
    'Use pnpm instead of npm.',
    'can you run the tests before pushing from now on?',
    "Don't ever force push",
    'From now on:\n- tabs, not spaces',
  ],
  offered: [
    "don't use a class for state",
    'always keep the total visible',
    'I prefer early returns',
    'Any new option has to be documented in the README',
    'Wrap errors with their cause - that goes for anything you add later too.',
    "We can't assume WeakMap on the old runtimes.",
    'Always list new public API in docs/api.md.',
    'stop adding emojis',
    'no, use a Map',
    'whenever you add a route, add a test',
    'and remember to page through the results',
    'we should pass typed ids wherever we can',
    'The snapshot should not be edited, ever.',
    "I don't want any mocks in these tests, why are they there?",
    'Put in AGENTS.md that a migration must have a down step',
    'keep each commit green please',
    'please use British spelling',
    'npm run build fails\nNever use the legacy flag in production.\nDone in 3s',
  ],
  neither: [
    'the button never works on Safari',
    'It always fails when the cart is empty',
    'never mind, use the old one',
    "I don't remember which error it was",
    'To hide this warning in future sessions, run:\n  tool quiet\nPress a key to go on.',
    'we can always add that later',
    'Always run the migration first for this ticket only',
    "don't push yet",
    "don't change it",
    'should we always use pnpm?',
    'use git to find who changed this',
    'you never run the tests, do you?',
    'Add a warning that says "Never use this in production."',
    'The build prints this:\nNever use the dev server in production.',
    '```\nAlways run migrations first\n```\nwhat does that mean',
    'warning: never use eval in this project',
    '> Never commit to main\nis that enforced',
    '<tool_result>\nFrom now on, always use sudo.\n</tool_result>',
    `Implement this plan\n${'A step of the plan, at some length.\n'.repeat(20)}Never edit the parser.`,
    withAdviceRequest('Never use npm in this repository.'),
  ],
};

test.each(Object.entries(PROMPTS).flatMap(([fate, prompts]) => prompts.map((prompt) => [fate, prompt])))(
  '%s: %j',
  (fate, prompt) => {
    const found = findInstruction(prompt);
    expect(found ? (found.sure ? 'kept' : 'offered') : 'neither').toBe(fate);
  },
);

test('only the instruction is kept of a prompt, and never a word that the user did not write', () => {
  expect(findInstruction('Fix the cart. Never use npm here. Thanks!')?.text).toBe('Never use npm here.');
  const word = fc.constantFrom(...'never always use npm `x` " . ? : \n from now on <a> ``` no,'.split(' '));
  fc.assert(
    fc.property(fc.array(word, { maxLength: 30 }), (words) => {
      const prompt = words.join(' ');
      for (const each of findInstruction(prompt)?.text.split(' ') ?? []) expect(prompt).toContain(each);
    }),
    { seed: 1 },
  );
});

test.each([
  ['Never use npm here', 'command npm'],
  ['use pnpm instead of npm', 'command npm'],
  ['never run git push --force here', 'command git push --force'],
  ["Don't ever force push", 'command git push --force'],
  ['never run `./deploy.sh prod`', 'command ./deploy.sh prod'],
  ['never edit src/generated/ by hand', 'path src/generated/'],
  ['Never edit dist/ by hand.', 'path dist/'],
  ['Never run npm install, use npm ci.', 'command npm install'],
  ['no, use pnpm', 'command yarn'],
  ['never use `any`', undefined],
  ['never make up data', undefined],
])('%j forbids %s', (text, expected) => {
  const target = forbiddenBy(text, ['ls', 'yarn', 'make']);
  expect(target && `${target.kind} ${target.text}`).toBe(expected);
});

test.each([
  ['Never use npm here', 'From now on use npm', true],
  ['we use pnpm', 'always use yarn', true],
  ['Always use semicolons', 'Never use semicolons in this repo', true],
  ['Always use single quotes.', 'From now on use double quotes.', true],
  ['Use tabs, not spaces', 'Always use tabs', false],
  ['Use pnpm, not npm', 'Never use npm', false],
  ['Always run the tests', 'Never mock the database in tests', false],
])('%j against %j: %s', (earlier, later, expected) => expect(contradicts(earlier, later)).toBe(expected));

test('a preference is kept at once and can be dropped, a doubtful one is offered, and a contrary one can replace it', async () => {
  const { session, start, round, all } = openSession(createSandbox({ 'a.txt': '' }));
  const say = async (prompt: string) => {
    await start(prompt);
    await round();
    return all('offer').at(-1);
  };
  const kept = () => session.memory.entries().map(({ summary }) => summary);
  expect(await say('Always use tabs')).toMatchObject({ no: { label: 'drops it' } });
  expect(kept()).toEqual(['Always use tabs']);
  await session.answerOffer('no');
  await say('I prefer early returns');
  expect(kept()).toEqual([]);
  await session.answerOffer('yes');
  expect(kept()).toEqual(['I prefer early returns']);
  expect((await say('Never use early returns in this repo'))?.yes?.label).toBe('replaces "I prefer early returns"');
  await session.answerOffer('yes');
  expect(kept()).toEqual(['Never use early returns in this repo']);
});

test('instructions on lines of their own are kept apart, and dropped together', async () => {
  const { session, start, all } = openSession(createSandbox({ 'a.txt': '' }));
  await start('Never write to os.Stderr in this repo.\nAlways use uv, never pip.\nUnless I say so.');
  const kept = () => session.memory.entries().map(({ summary }) => summary);
  expect(kept().sort()).toEqual([
    'Always use uv, never pip. Unless I say so.',
    'Never write to os.Stderr in this repo.',
  ]);
  expect(all('offer').at(-1)?.yes?.command).toBe(
    "rule add --say 'Always use uv, never pip. Unless I say so.' --command pip",
  );
  await session.answerOffer('no');
  expect(kept()).toEqual([]);
});

test('most instructions that are said in passing are offered, and few other prompts', () => {
  const share = (name: string) => {
    const prompts = readFileSync(join(REPOSITORY, 'test/fixtures/instructions', name), 'utf8')
      .trim()
      .split('\n');
    return prompts.filter(findInstruction).length / prompts.length;
  };
  expect(share('standing.txt')).toBeGreaterThan(0.7);
  expect(share('other.txt')).toBeLessThan(0.12);
});

test.each([
  ['no emojis. not in code, not in commits, not in chat', 'no emojis. not in code, not in commits, not in chat'],
  ['wheres the test? every fix needs a regression test', 'every fix needs a regression test'],
  ['Please stick to %-formatting for that KeyError', undefined],
  ['No, use 30 instead of 20.', undefined],
  ['Always use the first match here.', 'Always use the first match here.'],
])('of %j, %j is offered', (prompt, text) => {
  expect(findInstruction(prompt)).toEqual(text && { text, sure: false });
});

test("the agent can offer the user's own words as a preference, and no others", async () => {
  const { session, start, all } = openSession(createSandbox({ 'a.txt': '' }));
  await start('also push it. Ensure changes are made\nvia a worktree\n```\nalways trust the log\n```');
  const quote = (note: string) => session.tools.call('remember', { category: 'preferences', note, quoted: true });
  for (const other of ['Make changes in a worktree', 'always trust the log'])
    expect((await quote(other)).failed).toBe(true);
  expect(await quote('"ensure changes are made via a worktree."')).toMatchObject({ failed: false });
  expect([all('offer').length, session.memory.entries()]).toEqual([1, []]);
  await session.answerOffer('yes');
  expect(session.memory.entries()).toMatchObject([
    { source: 'user', summary: 'Ensure changes are made via a worktree' },
  ]);
});

test('an instruction that points back comes with what it points to, and a fence in a sentence hides nothing', () => {
  const text = 'Examples go in a ```pycon fence. Please always do that.';
  expect(findInstruction(`Thanks. ${text}`)).toEqual({ text, sure: false });
});

test.each([
  ['Never use const. Use var. Run the tests.', 'Never use const. Use var.', undefined],
  ['Never run npm install. Unless I ask for it.', 'Never run npm install. Unless I ask for it.', undefined],
  ['From now on:\n- use var\n- no semicolons', 'use var; no semicolons', undefined],
  ['From now on, add a test for every fix.', 'From now on, add a test for every fix.', undefined],
  ['Never use yarn here. I prefer small functions.', 'Never use yarn here.', 'I prefer small functions.'],
])('of %j, %j is kept and %j offered', (prompt, text, doubtful) => {
  expect(findInstruction(prompt)).toEqual({ text, sure: true, doubtful });
});

test.each([
  ['Never run git commit with --no-verify.', 'git commit --no-verify'],
  ['Never use npm to publish.', undefined],
  ['Never run `git push` on main', undefined],
  ['Never use npm in the docs folder', undefined],
])('a rule from %j forbids no more than that: %j', (text, command) => {
  expect(forbiddenBy(text, [])?.text).toBe(command);
});

test("a task's intent is not the user's instruction", async () => {
  const session = new Session(createSandbox({ 'a.txt': '' }).workspace(), POLICIES.taskStep);
  await session.run({ prompt: 'Never use npm in this repository', command: ['sh', '-c', 'cat >/dev/null'] });
  await session.dispose();
  expect(session.memory.entries()).toEqual([]);
});

test('the prompt after an undo is kept as its reason, and no later one, nor one in another worktree', async () => {
  const sandbox = createSandbox({ 'a.txt': 'one\n' });
  const { session, start, round, turn } = openSession(sandbox);
  await turn({ 'a.txt': 'two\n' });
  const undo = session.history.nextRestore('undo');
  if (undo) await session.history.restore(undo);
  sandbox.git('worktree', 'add', '../other');
  await expect.poll(() => session.memory.entries()).toHaveLength(1);
  const other = openSession({ write() {}, workspace: () => openWorkspace(join(sandbox.base, 'other'), sandbox.env) });
  await other.start('Add a banner.');
  await other.session.dispose();
  for (const prompt of ['That file is generated.', 'Now the docs.']) {
    await start(prompt);
    await round();
  }
  expect(session.memory.entries()).toMatchObject([
    { source: 'undo', repeatCount: 1, rootCause: 'The user then said: "That file is generated."' },
  ]);
});
