import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MemoryStore } from '../../src/engine/memory/store.ts';
import { startReckoner } from '../rig/driver.ts';
import { createCheckedSandbox, retroChange, storedFixture } from '../rig/memory.ts';
import { createSandbox, type Sandbox } from '../rig/sandbox.ts';

const REFLECTION = storedFixture('reflection.md');
const sh = (script: string) => ['--', 'sh', '-c', script];
const SLIPS = sh('case "$(cat)" in *introduced*) echo good > src/cart.ts ;; *) echo BAD > src/cart.ts ;; esac');

function filesUnder(directory: string) {
  const files = readdirSync(directory, { recursive: true, withFileTypes: true }).filter((each) => each.isFile());
  return files.map(({ parentPath, name }) => join(parentPath, name));
}
const reflections = ({ root, exists }: Sandbox) =>
  (exists('.reckoner/reflections') ? filesUnder(join(root, '.reckoner/reflections')) : [])
    .filter((path) => path.endsWith('.md'))
    .map((path) => readFileSync(path, 'utf8'));
const out = async (sandbox: Sandbox, ...args: string[]) => (await sandbox.reckoner(...args)).stdout;
const modelCalls = async (sandbox: Sandbox) => JSON.parse(await out(sandbox, 'reinforce', 'status', '--json')).spend;

test('memory, lessons, inject, snapshot and metrics report on stored files', async () => {
  const sandbox = createSandbox({ 'package.json': '{"name":"shop","scripts":{"test":"x"}}', 'src/total.ts': '' });
  const { key } = new MemoryStore(sandbox.workspace()).places;
  sandbox.write({
    '.reckoner/memory/mistakes.md': storedFixture('mistakes.md'),
    [`../home/.reckoner/metrics/${key}.jsonl`]: storedFixture('metrics.jsonl'),
  });
  expect(await out(sandbox, 'memory')).toMatch(/mistakes +6/);
  expect(await out(sandbox, 'memory', 'recent')).toMatch(/^2026-05-06 08:00 +mistakes +src\/total/);
  expect(await out(sandbox, 'lessons', 'promoted')).toMatch(
    /undefined name.*3 times · unresolved · promoted.*\(gone\).*1 promoted lesson/s,
  );
  expect(await out(sandbox, 'lessons', 'file', './src/total.ts')).toMatch(/TS2322.*\n.*mistakes.md:\d+\n1 lesson/);
  expect(await out(sandbox, 'snapshot')).toMatch(/^Project shop. Package scripts: test. Branch main/);
  expect(await out(sandbox, 'inject', '--prompt', 'edit total.ts', '--trace')).toMatch(
    /Project shop.*The fix was.*of 5000 characters.*\+ mistakes.*about total.ts/s,
  );
  expect(await out(sandbox, 'metrics')).toMatch(
    /first try +1 of 2 \(50%\) +⣸\n.*1 in 2 turns.*came back +1 of 2.*1 model call, \$0.04/s,
  );
  expect(await sandbox.reckoner('lessons', 'often')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('repeated, unresolved'),
  });
});

test('an undo is a lesson until it is redone, and memory is private until it is shared', async () => {
  const sandbox = createSandbox();
  await sandbox.reckoner('run', '--prompt', 'rewrite the greeting', ...sh('echo howdy > greeting.txt'));
  await sandbox.reckoner('undo');
  expect(await out(sandbox, 'inject', '--prompt', 'change the greeting')).toMatch(
    /undid a change to greeting.txt.*\+howdy/s,
  );
  expect(sandbox.git('status', '--porcelain')).toBe('');
  expect(await out(sandbox, 'metrics')).toContain('1 undone');
  await sandbox.reckoner('redo');
  expect(await out(sandbox, 'metrics')).toContain('0 undone');
  expect(await out(sandbox, 'lessons')).toBe('0 lessons.\n');
  await sandbox.reckoner('memory', 'share');
  expect(sandbox.git('status', '--porcelain', '-uall')).toContain('.reckoner/memory/mistakes.md');
});

test('a lesson quotes no file that is ignored or protected', async () => {
  const sandbox = createSandbox({ '.gitignore': 'local.json\n', 'local.json': 'walrus\n', 'vault/a.txt': 'walrus\n' });
  sandbox.configure('[guardrails]\nprotect = ["vault/"]');
  await sandbox.reckoner(
    'run',
    '--prompt',
    'tidy',
    ...sh('rm local.json; echo otter > vault/a.txt; echo heron > b.txt'),
  );
  await sandbox.reckoner('undo');
  expect(sandbox.read('.reckoner/memory/mistakes.md').match(/walrus|otter|heron/g)).toEqual(['heron']);
});

test('without a model the reflection holds the facts, and in CI there is none', async () => {
  const [sandbox, ci] = [createCheckedSandbox(), createCheckedSandbox()];
  ci.env.CI = 'true';
  for (const each of [sandbox, ci]) await each.reckoner('run', '--prompt', 'add a cart', ...SLIPS);
  expect(reflections(sandbox)).toEqual([
    expect.stringMatching(/add a cart.*ACCOMPLISHED.*TS2304.*Lesson learned\nNone/s),
  ]);
  expect([
    reflections(ci),
    ci.exists('../home/.reckoner/transcripts'),
    ci.exists('.reckoner/memory/mistakes.md'),
  ]).toEqual([[], false, true]);
});

test("the user's command reflects after the exit, and planted secrets reach nothing that is stored", async () => {
  const sandbox = createCheckedSandbox();
  const secrets = [`ghp_${'a1B2'.repeat(9)}`, 'swordfish99', 'shapeless-words-here'];
  const leak = `${secrets[0]} DB_PASSWORD=${secrets[1]} ${secrets[2]}`;
  sandbox.write({ '../answer.md': REFLECTION.replace('Reading', leak).replace('a quoted zero', leak) });
  sandbox.env.SERVICE_TOKEN = secrets[2] as string;
  sandbox.env.REINFORCE_OPENCODE_REFLECT_COMMAND =
    'cat > ../stdin; env | grep ^REINFORCE > ../env; for n in $(seq 600); do [ -e ../go ] && break; sleep 0.1; done; cat ../answer.md';
  const agent = sh(`case "$(cat)" in *introduced*) echo '${leak}' ;; *) echo 'BAD ${leak}' ;; esac | tee src/cart.ts`);
  expect((await sandbox.reckoner('run', '--prompt', `add a cart with ${leak}`, ...agent)).code).toBe(0);
  expect(reflections(sandbox)).toEqual([expect.stringContaining('facts alone')]);

  sandbox.write({ '../go': '' });
  await expect.poll(() => modelCalls(sandbox), { interval: 300 }).toMatchObject({ calls: 1 });
  expect(reflections(sandbox)).toEqual([expect.stringContaining('**Written by:** your command')]);
  expect(sandbox.read('.reckoner/memory/mistakes.md')).toMatch(
    /source: reflection.*files: src\/cart.ts.*WHEN adding amounts/s,
  );
  expect(sandbox.read('../stdin')).toMatch(/"turn-start".*"verdict".*"turn-end"/s);
  for (const name of ['DISABLED=1', 'REFLECT_PROMPT=Write', 'TRANSCRIPT_PATH=/', 'REPO_ROOT=/', 'OUTPUT_FILE=/'])
    expect(sandbox.read('../env')).toContain(`REINFORCE_${name}`);
  const stored = [
    join(sandbox.root, '.reckoner'),
    join(sandbox.home, '.reckoner/transcripts'),
    join(sandbox.home, '.reckoner/metrics'),
  ].flatMap(filesUnder);
  for (const path of stored)
    for (const secret of secrets) expect(readFileSync(path, 'utf8'), path).not.toContain(secret);
});

test.each([
  ['echo Sure thing', 'not a reflection'],
  ['sleep 60', 'ran out of time'],
])('when the backend is "%s", the facts stay and the status says why', async (command, why) => {
  const sandbox = createCheckedSandbox();
  sandbox.configure(
    `[memory]\nreflect_command = "${command}"\nreflect_timeout_sec = ${command.startsWith('sleep') ? 1 : 60}\n`,
  );
  await sandbox.reckoner('run', '--prompt', 'add a cart', ...SLIPS);
  await expect.poll(() => out(sandbox, 'reinforce', 'status'), { interval: 300 }).toContain(why);
  expect(reflections(sandbox)).toEqual([expect.stringContaining('facts alone')]);
});

test("a project's reflection command runs only after its own yes", async () => {
  const sandbox = createSandbox({ '.uplift/reinforce/config': 'opencode_reflect_command=echo SKIP\n' });
  expect(await out(sandbox, 'reinforce', 'allow')).toMatch(/agent's model.*runs only after/s);
  expect(await out(sandbox, 'reinforce', 'allow', 'command')).toContain('written by: echo SKIP');
  sandbox.write({ '.uplift/reinforce/config': 'opencode_reflect_command=echo other\n' });
  expect(await out(sandbox, 'reinforce', 'status')).toContain('runs only after');
});

test('a session that was killed is reflected on at the next start', async () => {
  const sandbox = createCheckedSandbox();
  const crashes = sh('case "$(cat)" in *introduced*) kill -9 $PPID ;; *) echo BAD > src/cart.ts ;; esac');
  expect((await sandbox.reckoner('run', '--prompt', 'add a cart', ...crashes)).code).toBeNull();
  expect(reflections(sandbox)).toEqual([]);
  await sandbox.reckoner('run', '--prompt', 'hello', ...sh('true'));
  expect(reflections(sandbox)).toEqual([expect.stringMatching(/FAILED.*never ended/)]);
});

test("reinforce's reflections bring a reminder, and the retro applies only what is approved", async () => {
  const names = [1, 2, 3, 4, 5].map((day) => `2026-05-0${day}-080000-opencode-s-1`);
  const sandbox = createSandbox({
    'AGENTS.md': '# Rules\n',
    ...Object.fromEntries(names.map((name) => [`.uplift/reinforce/reflections/${name}.md`, REFLECTION])),
  });
  expect(await out(sandbox, 'run', '--prompt', 'hello', ...sh('cat > ../told'))).toContain('5 reflections are pending');
  expect(sandbox.read('../told')).not.toContain('reinforce');
  const cockpit = startReckoner(sandbox, ['--', 'cat']);
  await cockpit.waitFor('5 reflections are pending');

  const changes = [retroChange(names, { replace: '- Unwanted.' }), retroChange(names), retroChange(names.slice(0, 1))];
  sandbox.write({ '../answer': JSON.stringify({ findings: 'Amounts get quoted.', changes }) });
  expect(await out(sandbox, 'reinforce', ...sh('cat ../answer'))).toMatch(
    /Repeats in 5 \(strong\).*\+- Unwanted.*\+- Keep amounts.*Not offered/s,
  );
  expect(sandbox.git('status', '--porcelain')).toBe('');
  expect((await sandbox.reckoner('reinforce', 'apply', '3')).code).toBe(2);
  expect(await out(sandbox, 'reinforce', 'apply', '2')).toContain('Cleared 5 reflections');
  expect(sandbox.read('AGENTS.md')).toBe('# Rules\n- Keep amounts numeric.\n');
  expect(sandbox.read('.reckoner/memory/journal.md')).toMatch(new RegExp(`Declined.*\n- Applied.*${names[0]}`));
  expect(filesUnder(join(sandbox.home, '.reckoner/retros'))).toHaveLength(5);
  expect(await out(sandbox, 'reinforce')).toContain('No reflections are pending');
});

test("a command's reflection is kept whatever its headings, and the retro is due only when something repeats", async () => {
  const sandbox = createCheckedSandbox();
  sandbox.env.REINFORCE_OPENCODE_REFLECT_COMMAND =
    'printf "# Notes\\n\\n## Takeaway\\nQuote the cart totals in cents.\\n"';
  sandbox.env.REINFORCE_REMINDER_THRESHOLD = '1';
  const reminders = [];
  for (const at of [1, 2, 3]) {
    const { stdout, stderr } = await sandbox.reckoner('run', '--prompt', 'work', '--', 'sh', '-c', `echo > ${at}.txt`);
    reminders.push(/are pending/.test(stdout + stderr));
    await expect.poll(() => reflections(sandbox).filter((text) => text.includes('## Takeaway'))).toHaveLength(at);
  }
  expect(reminders).toEqual([false, false, true]);
});
