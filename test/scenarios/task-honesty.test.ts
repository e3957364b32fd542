import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createFactory, scriptGh } from '../rig/factory.ts';

const SPEC = '# Cart\n\nCloses #7\n\n- [ ] alpha\n- [ ] beta\n- [ ] gamma\n';
const STEP = 'step=$(echo "$prompt" | grep -A2 "^Carry out" | tail -1)';

test('a step that gives up leaves a draft that says so first and closes nothing, and a resume completes it', async () => {
  const factory = createFactory();
  const gh = scriptGh(factory);
  factory.agent(`${STEP}; if [ $step = beta ] && [ ! -e "$SCRATCH/database" ]; then echo "There is no database."; echo FAIL
    else echo $step >> done.txt; echo "WARNING: $step is slow"; fi`);
  const task = await factory.task('--spec', factory.file('notes.md', SPEC));
  expect(task).toMatchObject({ code: 1, state: 'failed', error: expect.stringContaining('There is no database') });
  expect(gh.calls()).toMatch(/pr create .*--title reckoner: Cart .*--draft/);
  expect(gh.body()).toMatch(/^## Review first\n\nThis is only part of the work[\s\S]*Part of #7/);
  expect(factory.inOrigin('show', `${task.branch}:done.txt`)).toBe('alpha');

  factory.file('database', '');
  expect(await factory.json('resume', task.id)).toMatchObject({ code: 0, state: 'done', prUrl: task.prUrl });
  expect(factory.inOrigin('show', `${task.branch}:done.txt`)).toBe('alpha\nbeta\ngamma');
  expect(gh.calls()).toMatch(/PATCH .*\npr ready/);
  expect(gh.body()).toMatch(/^## Summary[\s\S]*\nCloses #7\n[\s\S]*alpha is slow[\s\S]*beta is slow/);
});

test('a task that bent a test is not sent back, and its pull request says so first', async () => {
  const factory = createFactory({
    'package.json': JSON.stringify({ scripts: { test: 'node --test' } }),
    'add.js': 'exports.add = (a, b) => a + b;\n',
    'add.test.js':
      "require('node:test')('adds', () => require('assert').strictEqual(require('./add').add(5, 2), 7));\n",
  });
  const gh = scriptGh(factory);
  factory.agent('sed -i s/+/-/ add.js; sed -i s/7/3/ add.test.js');
  expect(await factory.task('--prompt', 'tidy up')).toMatchObject({ state: 'done', fixRounds: 0 });
  expect(gh.body()).toMatch(/^## Review first\n[^#]*add.test.js: adds: expected 7, now gets 3/);
  expect(gh.calls()).toContain('--draft');
});

test('a prompt whose agent gives up is not done', async () => {
  const factory = createFactory();
  factory.agent('echo "I have no access."; echo FAIL');
  expect(await factory.task('--prompt', 'deploy')).toMatchObject({ code: 1, state: 'failed', prUrl: null });
});

test('a step of a spec that changes nothing fails, unless it says that nothing was needed', async () => {
  const factory = createFactory();
  const gh = scriptGh(factory);
  factory.agent(`${STEP}; if [ $step = alpha ]; then cat "$SCRATCH/says"; else echo $step >> done.txt; fi`);
  factory.file('says', 'All done!');
  const task = await factory.task('--spec', factory.file('notes.md', SPEC));
  expect(task).toMatchObject({ state: 'failed', error: expect.stringContaining('it changed nothing') });
  factory.file('says', 'It is there already.\nUNCHANGED');
  expect((await factory.json('resume', task.id)).state).toBe('done');
  expect(gh.calls()).toContain('--draft');
  expect(gh.body()).toMatch(/These steps changed nothing:\n\n```text\nalpha\n```/);
});

test('an ignored file that the work needs is kept and named, and the checks run without it', async () => {
  const factory = createFactory({
    '.gitignore': 'lib/\ngen/\n',
    'main.sh': 'test -e gen/by-set-up\n',
    '.reckoner/toolchain.toml': '[sh]\ntest = "sh -e main.sh"\n',
  });
  await factory.reckoner('add', factory.origin, '--setup', 'mkdir gen; touch gen/by-set-up');
  factory.agent(`mkdir -p lib; echo true > lib/helper.sh
    case "$prompt" in *"git add --force"*) git add --force lib;; *) echo '. ./lib/helper.sh' >> main.sh; echo 1 > gen/report;; esac`);
  const task = await factory.task('--prompt', 'add a helper');
  expect(task).toMatchObject({ state: 'done', fixRounds: 1 });
  expect(factory.inOrigin('diff', '--name-only', 'main', task.branch)).toBe('lib/helper.sh\nmain.sh');
  expect(task.stderr).toContain('gen/report, lib/helper.sh');
  expect(factory.read(join(task.logs, 'ignored/gen/report'))).toBe('1\n');
});

test('work that the fix rounds change after a person approved it is put to them again', async () => {
  const factory = createFactory({ 'a.txt': 'x\n', '.reckoner/toolchain.toml': '[x]\nlint = "! grep -Hn BAD a.txt"\n' });
  factory.agent('if grep -q BAD a.txt; then echo mended > a.txt; else echo BAD > a.txt; fi');
  const graph =
    'digraph { w [prompt=work] ok [shape=hexagon] start -> w -> ok; ok -> done [label=yes] ok -> w [label=no] }';
  const { id, branch } = await factory.task('--pipeline', factory.file('p.dot', graph));
  expect(await factory.json('resume', id, '--answer', 'yes')).toMatchObject({ state: 'waiting', node: 'ok' });
  expect(factory.inOrigin('branch')).toBe('* main');
  expect((await factory.json('resume', id, '--answer', 'yes')).state).toBe('done');
  expect(factory.inOrigin('show', `${branch}:a.txt`)).toBe('mended');
});

test('a conflict with a base that moved on makes a draft', async () => {
  const factory = createFactory();
  const gh = scriptGh(factory);
  factory.agent(
    `echo mine > README.md; cd "${factory.root}"; echo theirs > README.md; git commit -qam theirs; git push -q origin main`,
  );
  await factory.task('--prompt', 'reword');
  expect(gh.body()).toMatch(/conflict with it:\n\n```text\nREADME.md\n/);
  expect(gh.calls()).toContain('--draft');
});

test('a resumed task gets the prompt that was typed', async () => {
  const factory = createFactory();
  const prompt = `Use ghp_${'a1B2'.repeat(9)} to sign in`;
  factory.agent('exit 1');
  const { id } = await factory.task('--prompt', prompt);
  factory.agent('echo 1 > a.txt');
  expect((await factory.json('resume', id)).state).toBe('done');
  expect(factory.prompts()[1]).toContain(prompt);
});

test('a rate limit is waited out, and a used-up quota is not', async () => {
  const factory = createFactory();
  factory.agent(`[ -e "$SCRATCH/once" ] && { echo 1 > a.txt; exit; }; touch "$SCRATCH/once"
    echo "429 Rate limit reached. Try again in 20ms." >&2; exit 1`);
  expect(await factory.task('--prompt', 'add a')).toMatchObject({
    state: 'done',
    stderr: expect.stringContaining('Waiting'),
  });
  factory.agent('echo "error 429: insufficient_quota" >&2; exit 1');
  expect((await factory.task('--prompt', 'add a')).state).toBe('failed');
});

const SCRAMBLED = { '.gitattributes': 'private/** filter=scramble\n' };

test("a filter that only the user's clone has applies, with the key in that clone", async () => {
  const factory = createFactory({
    ...SCRAMBLED,
    '.reckoner/toolchain.toml': '[x]\nlint = "! grep -Hn TODO private/*"\n',
  });
  const scramble = 'tr a-z $(cat "$(git rev-parse --git-dir)/key")';
  factory.write({
    '.git/key': 'n-za-m',
    '.git/info/attributes': '*.pem.txt filter=scramble\n',
    'private/old.txt': 'salary\nTODO\n',
  });
  for (const kind of ['clean', 'smudge']) factory.git('config', `filter.scramble.${kind}`, scramble);
  factory.git('add', '-A');
  factory.git('commit', '-qm', 'old');
  factory.git('push', '-q', 'origin', 'main');
  factory.agent('head -1 private/old.txt | tee private/new a.pem.txt > seen; echo more >> private/old.txt');
  const task = await factory.task('--prompt', 'copy');
  expect(task.error).toBeNull();
  const pushed = ['seen', 'private/new', 'a.pem.txt', 'private/old.txt'].map((path) =>
    factory.inOrigin('show', `${task.branch}:${path}`),
  );
  expect(pushed).toEqual(['salary', 'fnynel', 'fnynel', 'fnynel\nTODO\nzber']);

  factory.agent(
    'git rm -q .gitattributes; echo clear > private/a; git add private/a; git commit -qm a; git checkout -q HEAD^ .gitattributes; mv private/a private/b',
  );
  expect((await factory.task('--prompt', 'a')).error).toContain('private/a has to go through the filter');

  factory.git('config', 'filter.scramble.smudge', 'cat');
  const asked = factory.prompts().length;
  expect((await factory.task('--prompt', 'a')).error).toMatch(
    /filter "scramble" does not work.*private\/old.*skip_filters/,
  );
  expect(factory.prompts()).toHaveLength(asked);

  factory.configure('[confinement]\nenabled = false\n[task]\nskip_filters = ["scramble"]\n');
  factory.agent('echo clear > private/a');
  expect((await factory.task('--prompt', 'a')).error).toContain('private/a has to go through the filter');
  expect(factory.inOrigin('branch').split('\n')).toHaveLength(2);
});

test('a global filter applies, and one that fails lets nothing through in clear', async () => {
  const factory = createFactory(SCRAMBLED);
  factory.git('config', '--global', 'filter.scramble.clean', '[ -e "$SCRATCH/key" ] && tr a-z n-za-m');
  factory.agent('mkdir -p private; echo clear > private/a');
  const task = await factory.task('--prompt', 'a');
  expect([task.state, factory.inOrigin('branch')]).toEqual(['failed', '* main']);
  factory.file('key', '');
  await factory.json('resume', task.id);
  expect(factory.inOrigin('show', `${task.branch}:private/a`)).toBe('pyrne');
});

test.each([
  ['postgres://app:Zq81hx0v@db.shop.internal/app', 'failed'],
  [
    'postgres://app:Zq81hx0v@localhost/app https://me:$PASS@git.shop.internal amqp://a:password@mq.shop.internal',
    'done',
  ],
])('a task that writes %s is %s', async (url, state) => {
  const factory = createFactory();
  factory.agent(`echo '${url}' > settings.txt`);
  expect((await factory.task('--prompt', 'connect')).state).toBe(state);
});

test('a shallow source is refused before anything is fetched', async () => {
  const factory = createFactory();
  // The marker alone: were the refusal lost, a source that really lacked history could multiply processes.
  factory.write({ [join(factory.origin, 'shallow')]: '' });
  const { code, stderr } = await factory.reckoner('add', `file://${factory.origin}`);
  expect([code, existsSync(factory.bare)]).toEqual([2, false]);
  expect(stderr).toContain('git fetch --unshallow');
});

test("the schedules' keys are read as people save them", async () => {
  const { readKeys } = await import('../../src/engine/factory/schedule/store.ts');
  const factory = createFactory();
  const home = join(factory.base, 'keys');
  const file = join(home, 'schedules/env');
  factory.write({
    [file]: '\ufeffMy keys\r\nA=1\r\n  \r\n export B = "two\r\n\r\nlines"\r\n  # C=no\r\nD=\r\nE=5 # five\r\n',
  });
  expect(readKeys(home)).toEqual({ A: '1', B: 'two\n\nlines', D: '', E: '5' });
  factory.write({ [file]: `${readFileSync(file, 'utf8')}my key=6\n` });
  expect(() => readKeys(home)).toThrow('env:10 is not NAME=value');
});
