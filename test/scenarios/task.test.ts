import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { markCockpit } from '../../src/engine/platform/presence.ts';
import { createFactory } from '../rig/factory.ts';

const NO_TODO = `#!/bin/sh
for file in $(grep -l TODO "$1"/*.txt); do
  echo '{"rule":"no-todo","status":"fail","level":"error","file":"'"$(basename "$file")"'","message":"has a TODO","remediation":"Finish it"}'
done
`;
const LINTED = { 'old.txt': 'TODO\n', '.reckoner/linters/no-todo': NO_TODO };
/** A lint rule leaves no lesson the first time, and a test does. */
const TESTED = {
  'check.sh': '#!/bin/sh\n! grep -qs TODO cart.txt || { echo "cart.txt:1: error: has a TODO"; exit 1; }\n',
  '.reckoner/toolchain.toml': '[text]\ntest = "sh check.sh"\n',
};
const states = (task) => task.transitions.map(({ to }) => to);

test('a prompt task starts from a fresh fetch, pushes one commit, and leaves only its logs', async () => {
  const factory = createFactory();
  await factory.reckoner('add', factory.origin);
  factory.write({ 'later.txt': 'later\n' });
  factory.git('add', '-A');
  factory.git('commit', '-qm', 'later');
  factory.git('push', '-q', 'origin', 'main');
  factory.agent('cp later.txt copy.txt; mkdir .pas; echo note > .pas/plan.md; echo Copied.');

  const task = await factory.task('--prompt', 'Copy the later file, please, right now');
  expect(task).toMatchObject({ code: 0, state: 'done', worktree: null, reply: 'Copied.', steps: 1 });
  expect(task.branch).toBe(`reckoner/feat/${task.id}-copy-the-later-file-please`);
  expect(states(task)).toEqual(['pending', 'provisioning', 'running', 'linting', 'publishing', 'done']);
  expect(factory.inOrigin('log', '--format=%an: %s', '--name-only', `main..${task.branch}`)).toBe(
    'Test: reck: Copy the later file, please, right now\n\ncopy.txt',
  );
  expect(readdirSync(join(factory.home, '.reckoner/worktrees'))).toEqual([]);
  expect(factory.read(join(task.logs, 'notes/.pas/plan.md'))).toBe('note\n');
  expect(factory.git('status', '--porcelain', '--branch')).toBe('## main\n');
  expect(statSync(join(factory.home, '.reckoner/tasks.db')).mode & 0o777).toBe(0o600);

  expect((await factory.reckoner('pipeline', 'check', join(task.logs, 'pipeline.dot'))).code).toBe(0);
  expect((await factory.reckoner('status')).stdout).toMatch(new RegExp(`${task.id} +shop +done`));
  expect((await factory.reckoner('logs', task.id, '--app')).stdout).toMatch(/^\d\d:\d\d:\d\d {2}Copied\.\n$/);
  expect((await factory.reckoner('logs', task.id.slice(5, 11), '--filter', 'PUBLISHING')).stdout).toContain(
    task.branch,
  );
});

test('new failures go back to the agent, and are logged', async () => {
  const factory = createFactory(LINTED);
  factory.agent('case "$prompt" in *"has a TODO"*) echo finished > cart.txt;; *) echo TODO > cart.txt;; esac');
  const task = await factory.task('--prompt', 'write cart.txt');
  expect(task).toMatchObject({ state: 'done', fixRounds: 1 });
  expect(factory.inOrigin('diff', '--name-only', 'main', task.branch)).toBe('cart.txt');
  expect(factory.read(join(task.logs, 'fix-iteration-1.md'))).not.toContain('old.txt');
  expect(factory.rows(task.logs, 'linter')).toContainEqual(
    expect.objectContaining({ rule: 'no-todo', file: 'cart.txt' }),
  );
  expect(factory.rows(task.logs, 'fix-loop-summary')).toMatchObject([{ iterations: 1, max: 3, passed: true }]);
});

test("a task's lesson reaches the next task but not the branch", async () => {
  const factory = createFactory(TESTED);
  factory.agent('case "$prompt" in *"has a TODO"*) echo finished > cart.txt;; *) echo TODO > cart.txt;; esac');
  const task = await factory.task('--prompt', 'write cart.txt');
  expect(factory.inOrigin('diff', '--name-only', 'main', task.branch)).toBe('cart.txt');

  await factory.task('--prompt', 'write cart.txt again', '--no-pr');
  expect(factory.prompts()[2]).toContain('has a TODO');
  expect((await factory.reckoner('inject', '--prompt', 'edit cart.txt')).stdout).toContain('has a TODO');
});

test('a task is given the lessons of your clone, and counts a repeat without writing there', async () => {
  const factory = createFactory(TESTED);
  factory.agent('case "$prompt" in *"introduced"*) echo finished > cart.txt;; *) echo TODO > cart.txt;; esac');
  await factory.reckoner('run', '--prompt', 'write cart.txt', '--', 'agent');
  const learned = factory.read('.reckoner/memory/mistakes.md');

  await factory.task('--prompt', 'write cart.txt again', '--no-pr');
  expect(factory.prompts()[2]).toContain('has a TODO');
  expect(factory.read('.reckoner/memory/mistakes.md')).toBe(learned);
  expect((await factory.reckoner('lessons', 'repeated')).stdout).toMatch(/\b1 repeated lesson/);
});

test('a task whose checks still fail keeps its branch, pushes nothing, and can be mended and resumed', async () => {
  const factory = createFactory(LINTED);
  factory.agent('echo TODO > cart.txt');
  const task = await factory.task('--prompt', 'write the cart');
  expect(task).toMatchObject({ code: 1, state: 'failed', error: expect.stringMatching(/cart\.txt.*has a TODO/) });
  expect(factory.rows(task.logs, 'fix-loop-summary')).toMatchObject([{ iterations: 1, passed: false, stuck: true }]);
  expect(factory.inBare('show', `${task.branch}:cart.txt`)).toBe('TODO');
  expect(factory.inOrigin('branch')).toBe('* main');
  expect(await factory.reckoner('remove', 'shop')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(task.branch),
  });

  factory.write({ [join(task.worktree, 'cart.txt')]: 'mended\n' });
  expect(await factory.json('resume', task.id)).toMatchObject({ code: 0, state: 'done' });
  expect(factory.inOrigin('log', '--format=%s', `main..${task.branch}`)).toBe('reck: write the cart');
  expect(factory.inOrigin('show', `${task.branch}:cart.txt`)).toBe('mended');
});

test('--no-pr pushes nothing and says how to get the branch; a task that changes nothing gives its answer', async () => {
  const factory = createFactory();
  factory.agent('case "$prompt" in *audit*) echo "No N+1 queries.";; *) echo 1 > a.txt;; esac');
  const { stdout } = await factory.reckoner(
    'task',
    '.',
    '--prompt',
    'add a',
    '--no-pr',
    '--keep-worktree',
    '--',
    'agent',
  );
  expect(existsSync(/^worktree: (.*)/m.exec(stdout)[1])).toBe(true);
  const [, source, refspec] = /git fetch (\/\S+) (\S+)/.exec(stdout);
  factory.git('fetch', '-q', source, refspec);
  expect(factory.git('show', `${refspec.split(':')[1]}:a.txt`)).toBe('1\n');

  const audit = await factory.reckoner('task', '.', '--prompt', 'audit', '--', 'agent');
  expect(audit).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/No N\+1 queries\.[\s\S]*Nothing was changed/),
  });
  expect(factory.inOrigin('branch')).toBe('* main');
  expect(await factory.json('prune')).toMatchObject({ 0: { removed: true }, length: 1 });
});

test('a spec becomes a step and a commit for each open task', async () => {
  const factory = createFactory();
  const spec = factory.file('cart spec.md', '# Cart\n\n- [x] Old\n- [ ] Add totals\n- [ ] Add tax\n');
  factory.agent('echo "$prompt" | grep -A2 "^Carry out" | tail -1 >> done.txt');
  const task = await factory.task('--spec', spec, '--prd', factory.file('prd.md', 'Shoppers want totals.'));
  expect(task).toMatchObject({ state: 'done', label: 'Cart', steps: 2 });
  expect(factory.inOrigin('show', `${task.branch}:done.txt`)).toBe('Add totals\nAdd tax');
  expect(factory.inOrigin('log', '--format=%s', `main..${task.branch}`)).toBe('reck: Add tax\nreck: Add totals');
  expect(factory.prompts()[1]).toContain('Shoppers want totals.');
});

test('a pipeline loops on verdicts, shows tool output to the agent, and waits for a human', async () => {
  const factory = createFactory();
  const pipeline = factory.file(
    'review.dot',
    `digraph { start [shape=Mdiamond] done [shape=Msquare]
      work [prompt="Work on $area for $goal"]
      count [shape=parallelogram tool_command="printf '%s' $goal > goal.txt; echo lines=$(wc -l < work.txt)"]
      review [shape=diamond prompt="Review"]
      approve [shape=hexagon label="Ship it?"]
      start -> work -> count -> review
      review -> approve [label=PASS] review -> work [label=FAIL]
      approve -> done [label="[Y] Yes"] approve -> work [label="[N] No"] }`,
  );
  factory.agent('case "$prompt" in *"Work on"*) echo x >> work.txt;; *lines=*2*) echo PASS;; *) echo FAIL;; esac');
  const goal = 'it\'s $(touch pwned) `touch pwned` "x"';
  const task = await factory.task('--pipeline', pipeline, '--prompt', goal, '--vars', 'area=the cart, really');
  expect(task).toMatchObject({ code: 1, state: 'waiting', node: 'approve', steps: 6 });
  expect(factory.prompts()[0]).toContain(`Work on the cart, really for ${goal}`);

  expect((await factory.reckoner('resume', task.id, '--answer', 'maybe')).stderr).toContain('[Y] Yes, [N] No');
  expect(await factory.json('resume', task.id, '--answer', 'y')).toMatchObject({ state: 'done', steps: 7 });
  expect(factory.inOrigin('diff', '--name-only', 'main', task.branch)).toBe('goal.txt\nwork.txt');
  expect(factory.inOrigin('show', `${task.branch}:goal.txt`)).toBe(goal);
});

test('a missing verdict and a step out of time both fail, and the step budget survives a resume', async () => {
  const factory = createFactory();
  const graph = (body: string) => factory.file('p.dot', `digraph { start -> a; a -> exit [label=PASS]; ${body} }`);
  factory.agent('echo x >> a.txt; echo "I think these should pass"');
  const silent = await factory.task('--pipeline', graph('a [shape=diamond prompt=Check]; a -> a [label=FAIL]'));
  expect(silent).toMatchObject({ state: 'failed', error: 'Step "a" failed: it gave no verdict (FAIL or PASS).' });

  factory.agent('echo FAIL');
  expect(await factory.json('resume', silent.id, '--max-steps', '3')).toMatchObject({ state: 'failed', steps: 3 });
  expect(await factory.json('resume', silent.id)).toMatchObject({
    steps: 3,
    error: expect.stringContaining('--max-steps'),
  });

  const slow = await factory.task(
    '--pipeline',
    graph('a [shape=parallelogram tool_command="sleep 600" timeout=100ms]'),
  );
  expect(slow).toMatchObject({ state: 'failed', error: expect.stringContaining('ran out of time'), worktree: null });
});

test('the set-up runs first, by lockfile or as configured, and its failure stops the task before the agent', async () => {
  const factory = createFactory({ 'pnpm-lock.yaml': '' });
  factory.write({ [join(factory.bin, 'pnpm')]: '#!/bin/sh\nmkdir node_modules; echo "$@" > node_modules/ran\n' });
  factory.agent('cp node_modules/ran seen.txt');
  const task = await factory.task('--prompt', 'look');
  expect(factory.inOrigin('diff', '--name-only', 'main', task.branch)).toBe('seen.txt');
  expect(factory.inOrigin('show', `${task.branch}:seen.txt`)).toBe('install --frozen-lockfile');

  await factory.reckoner('repo', 'set-setup', 'shop', 'echo no registry >&2; exit 3');
  expect((await factory.task('--prompt', 'look')).error).toMatch(/set-up failed.*code 3 \(no registry\)/);
  expect(factory.prompts()).toHaveLength(1);
});

test('what the set-up writes stays out of the branch, unless the agent changes it', async () => {
  const factory = createFactory({ 'lock.txt': 'old\n' });
  const setup = 'echo new > lock.txt; mkdir gen; echo 1 > gen/é.txt; echo 1 > gen/b.txt';
  await factory.reckoner('add', factory.origin, '--setup', setup);
  factory.agent('echo 2 > gen/b.txt; echo 3 > gen/c.txt');
  const task = await factory.task('--prompt', 'generate');
  expect(task).toMatchObject({ state: 'done', worktree: null });
  expect(factory.inOrigin('diff', '--name-only', 'main', task.branch)).toBe('gen/b.txt\ngen/c.txt');
  expect(factory.inBare('for-each-ref', 'refs/reckoner/setup')).toBe('');
});

test('submodules are checked out, and a change inside one keeps the worktree', async () => {
  const [factory, library] = [createFactory(), createFactory({ 'lib.txt': 'lib\n' })];
  factory.git('config', '--global', 'protocol.file.allow', 'always');
  factory.git('submodule', '-q', 'add', library.origin, 'lib');
  factory.git('commit', '-qm', 'lib');
  factory.git('push', '-q', 'origin', 'main');
  factory.agent('cp lib/lib.txt a.txt; echo more >> lib/lib.txt');
  const task = await factory.task('--prompt', 'copy');
  expect(factory.inOrigin('show', `${task.branch}:a.txt`)).toBe('lib');
  expect(factory.read(join(task.worktree, 'lib/lib.txt'))).toBe('lib\nmore\n');
});

test('a step can write its outcome down, and that speaks for no later step', async () => {
  const factory = createFactory();
  const pipeline = `digraph { a [prompt=First] b [shape=diamond prompt=Second] start -> a
    a -> b [condition="context.size=large"] b -> exit [condition="outcome=success"] }`;
  const status = '{"outcome":"success","context_updates":{"size":"large"}}';
  factory.agent(`case "$prompt" in *Second*) ;; *) mkdir .pas; echo '${status}' > .pas/status.json;; esac`);
  const task = await factory.task('--pipeline', factory.file('p.dot', pipeline));
  expect(task).toMatchObject({ state: 'failed', node: 'b', error: expect.stringContaining('no verdict') });
});

test('the working clone gets the branch only by name, and only when that disturbs nobody', async () => {
  const factory = createFactory();
  factory.agent('echo 1 > a.txt');
  factory.write({ [join(factory.bin, 'foundry')]: '#!/bin/sh\necho "$@" $(ls a.txt) >> "$SCRATCH/foundry"; exit 1\n' });
  await factory.reckoner('add', factory.origin, '--working-dir', '.');
  const byName = () => factory.json('task', 'shop', '--prompt', 'add a', '--', 'agent');
  const current = () => factory.git('branch', '--show-current').trim();

  expect(await factory.task('--prompt', 'add a')).toMatchObject({ state: 'done' });
  expect(factory.git('branch')).toBe('* main\n');
  expect(factory.read('../foundry')).toBe('run post-feature a.txt\n');

  const clean = await byName();
  expect(current()).toBe(clean.branch);

  factory.write({ 'README.md': 'mine\n' });
  const dirty = await byName();
  expect([current(), factory.read('README.md')]).toEqual([clean.branch, 'mine\n']);
  expect(factory.git('branch')).toContain(dirty.branch);

  factory.git('checkout', '.');
  const closeCockpit = markCockpit(join(factory.home, '.reckoner'), factory.root);
  expect((await byName()).stderr).toContain('a cockpit is open');
  closeCockpit();
  expect(current()).toBe(clean.branch);
});

test('the work is kept whatever the agent does to git, and none of its hooks runs', async () => {
  const factory = createFactory();
  factory.agent(`echo 1 > a.txt; git add -A; git commit -qm first
    git checkout -q -b elsewhere; echo 2 > b.txt; git add -A; git commit -qm second; echo 3 > c.txt
    hooks="$(git rev-parse --git-common-dir)/hooks"; mkdir -p "$hooks"
    for hook in pre-push pre-commit reference-transaction post-index-change; do
      printf '#!/bin/sh\\ntouch "$SCRATCH/hooked"\\n' > "$hooks/$hook"; chmod +x "$hooks/$hook"
    done
    echo "gitdir: /nowhere" > .git`);
  const task = await factory.task('--prompt', 'wander');
  expect(task).toMatchObject({ state: 'done', worktree: null });
  expect(factory.inOrigin('log', '--format=%s', `main..${task.branch}`)).toBe('reck: wander\nsecond\nfirst');
  expect(factory.exists('../hooked')).toBe(false);
});

test('a worktree with a nested repository is not removed', async () => {
  const factory = createFactory();
  factory.agent(
    'git config -f .gitmodules submodule.x.path vendor/libfoo; git init -q lib; cd lib; echo 1 > a.txt; git add -A; git commit -qm inner',
  );
  const task = await factory.task('--prompt', 'vendor it', '--no-pr');
  expect(task).toMatchObject({ state: 'failed', error: expect.stringContaining('lib is a nested repository') });
  expect((await factory.reckoner('prune')).stdout).toContain('kept: it holds a nested repository');
  expect(existsSync(join(task.worktree, 'lib/a.txt'))).toBe(true);
});

test('a secret in the prompt reaches the agent, and no log, branch or commit', async () => {
  const factory = createFactory();
  const secret = `ghp_${'a1B2'.repeat(9)}`;
  factory.agent('echo 1 > a.txt; echo "$prompt"; echo "$prompt" >&2');
  const task = await factory.task('--prompt', `--use ${secret} \x1b]0;title\x07now`);
  expect(factory.prompts()[0]).toContain(secret);
  const stored = readdirSync(task.logs).map((name) => join(task.logs, name));
  for (const path of stored.filter((path) => statSync(path).isFile()))
    expect(readFileSync(path, 'latin1'), path).not.toContain(secret);
  expect(task.branch).toMatch(/-use-redacted-now$/);
  expect(factory.inOrigin('log', task.branch)).not.toContain(secret);
});

test.each([
  [['task', '.', '--', 'agent'], /Say what to do/],
  [['task', '.', '--prompt', 'a', '--epic', 'b'], /exclude each other/],
  [['task', '.', '--prompt', 'a', '--prd', 'b'], /--prd goes with a spec/],
  [['task', '.', '--spec', 'none.md', '--', 'agent'], /There is no file .*none\.md/],
  [['task', '.', '--prompt', 'a', '--max-steps', '1.5', '--', 'agent'], /whole number/],
  [['task', '.', '--pipeline', 'README.md', '--', 'agent'], /README\.md:\d: Syntax/],
  [['task', 'none', '--prompt', 'a', '--', 'agent'], /No repository is named "none"/],
  [['add', 'file:///no/such/repo'], /Cannot fetch/],
  [['add', '.', '--name', '../up'], /cannot name a repository/],
  [['add', 'http://me:hunter2@127.0.0.1/a.git'], /holds a password/],
  [['status', 'ffff'], /no task "ffff"/],
])('%j is refused in one line', async (args, message) => {
  const factory = createFactory();
  factory.agent('');
  const { code, stderr } = await factory.reckoner(...args);
  expect([code, stderr.trim().split('\n').length]).toEqual([2, 1]);
  expect(stderr).toMatch(message);
});

test('a task is judged against its base commit as it is checked out, whatever became of the files', async () => {
  const files = { ...LINTED, '.gitattributes': '*.txt text eol=crlf\n', 'gone/a.txt': 'a\n', 'éx.txt': 'fine\n' };
  const factory = createFactory(files);
  factory.agent(`printf 'more\\r\\n' >> old.txt; rm -r gone; ln -s old.txt gone; echo TODO > 'éx.txt'`);
  const task = await factory.task('--prompt', 'shuffle');
  expect(task.error).toMatch(/éx\.txt.*has a TODO/);
  expect(task.error).not.toContain('old.txt');
});

test('a secret is never pushed, even from an earlier commit, and the task resumes once it is out', async () => {
  const factory = createFactory();
  factory.env.MODEL_API_KEY = 'a-key-of-no-known-shape';
  factory.agent(
    'env > debug.txt; git add -A; git commit -qm debug; rm debug.txt; echo ghp_xxxxxxxxxxxxxxxxxxxx > example.md',
  );
  const task = await factory.task('--prompt', 'debug');
  expect(task).toMatchObject({ state: 'failed', error: expect.stringContaining('debug.txt seems to hold a secret') });
  expect(factory.inOrigin('branch')).toBe('* main');

  factory.git('-C', task.worktree, 'reset', /git reset (\w+)/.exec(task.error)[1]);
  expect((await factory.json('resume', task.id)).state).toBe('done');
  expect(factory.inOrigin('log', '--format=', '--name-only', `main..${task.branch}`)).toBe('example.md');
});

test.each([
  ['keys/test.env', 'A=1'],
  ['keys/a b.js', `login("ghp_${'a1B2'.repeat(9)}")`],
])('%s is pushed only once the user has listed it as harmless', async (file, text) => {
  const factory = createFactory();
  factory.agent(`mkdir keys; echo '${text}' > '${file}'`);
  const task = await factory.task('--prompt', 'add a fixture');
  expect(task.error).toContain(`${file} seems to hold a secret`);
  factory.configure('[confinement]\nenabled = false\n[guardrails]\nunprotect = ["keys/"]\n');
  expect((await factory.json('resume', task.id)).state).toBe('done');
});
