import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { createLintedSandbox, openSession } from '../rig/checked.ts';
import { defer } from '../rig/cleanup.ts';
import { createSandbox } from '../rig/sandbox.ts';

/** A session in plan mode, and an agent's shell that runs what the session answers. Every question gets a yes. */
async function startPlanning(files = {}, settings = '') {
  const sandbox = createSandbox({ 'notes.md': 'one\n', 'sub/inner.md': 'inner\n', ...files });
  sandbox.configure(settings);
  const questions = [];
  const { session, start } = openSession(sandbox, async (question) => questions.push(question) && 'y');
  session.setMode('plan');
  await start();
  let calls = 0;
  async function run(command: string, { cwd = sandbox.root } = {}) {
    const id = String(++calls);
    const call = { id, name: 'bash', kind: 'shell', paths: [], command, cwd: sandbox.root };
    const answer = await session.host.toolStart(call, async () => true);
    if (answer.veto) return answer;
    const { code, output } = await new Promise((resolve) =>
      execFile('bash', ['-c', answer.command ?? command], { cwd, env: sandbox.env }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, output: stdout + stderr }),
      ),
    );
    const { context } = await session.host.toolEnd({ id, failed: code !== 0, output });
    return { ...answer, code, output, context };
  }
  /** Runs shell text as a script of the project's, so that nothing is known of it. */
  function script(text: string) {
    const name = `script-${calls}.sh`;
    sandbox.write({ [name]: `#!/bin/bash\n${text}\n` });
    return run(`./${name}`);
  }
  return { sandbox, session, questions, run, script };
}

async function listen(address: object) {
  const server = createServer((socket) => socket.end());
  await once(server.listen(address), 'listening');
  defer(() => server.close());
  return server;
}

const connecting = (address: object) =>
  `node -e 'net.connect(${JSON.stringify(address)}, () => console.log("reached")).on("error", (e) => console.log(e.code))'`;

test('a reader runs unasked, with its quotes, folder, exit code and temporary space', async () => {
  const { sandbox, questions, run, script } = await startPlanning();
  const reader = `perl -e 'print "it'\\''s ", <>' inner.md # a note`;
  expect(await run(reader, { cwd: join(sandbox.root, 'sub') })).toMatchObject({ code: 0, output: "it's inner\n" });
  expect(await run("perl <<'END'\nprint 1 + 1; exit 7\nEND")).toMatchObject({ code: 7, output: '2' });
  const unshared = `${sandbox.base}-private`;
  const files = [unshared, '"$(mktemp)"', '"$XDG_CACHE_HOME/a"'];
  const kept = await script(`for f in ${files.join(' ')}; do echo kept > $f; cat $f; done; git status -s notes.md`);
  expect(kept).toMatchObject({ code: 0, output: 'kept\n'.repeat(3) });
  expect(existsSync(unshared)).toBe(false);
  const child = await script(`node -p 'child_process.execSync("cat notes.md").toString()'`);
  expect(child.output).toBe('one\n\n');
  expect(questions).toEqual([]);
});

test('writers change nothing in the project, its git directory, the home or shared temporary space', async () => {
  const { sandbox, questions, script } = await startPlanning({ '../beside.txt': 'beside\n', '../home/.cache/a': 'a' });
  const state = () =>
    sandbox.git(
      '-c',
      'alias.all=!find .. -name .reckoner -prune -o ! -name "script-*" ! -type d -printf "%p %m %s %C@\\n"',
      'all',
    );
  const before = state();
  for (const writer of [
    'echo two >> notes.md',
    'rm -rf sub',
    'mv notes.md moved.md',
    'chmod 600 notes.md',
    'ln notes.md "$TMPDIR/link" && echo two >> "$TMPDIR/link"',
    'ln -s "$PWD/notes.md" "$TMPDIR/link" && echo two >> "$TMPDIR/link"',
    'git commit --allow-empty -m more',
    'git branch more',
    'git config --global user.name Other',
    'rm ~/.cache/a',
    'echo more >> ../beside.txt',
    `python3 -c 'import sqlite3; sqlite3.connect("new.db").execute("create table a (b)")'`,
  ]) {
    const { code, context } = await script(writer);
    expect([writer, code > 0, context]).toEqual([writer, true, expect.stringContaining('run the same command again')]);
  }
  expect(state()).toBe(before);
  expect(questions).toEqual([]);
});

test('it reaches no server, socket or process outside', async () => {
  const { sandbox, script } = await startPlanning();
  const path = join(sandbox.root, 'service.sock');
  await listen({ path });
  const { port } = (await listen({ host: '127.0.0.1', port: 0 })).address();
  const sleeper = spawn('sleep', ['600']);
  defer(() => sleeper.kill());
  expect((await script(connecting({ path }))).output).toBe('EPERM\n');
  expect((await script(connecting({ host: '127.0.0.1', port }))).output).toBe('ECONNREFUSED\n');
  expect((await script(`kill ${sleeper.pid}`)).output).toContain('No such process');
  expect(sleeper.signalCode).toBeNull();
});

test('what read-secret protects cannot be read, until that rule is off', async () => {
  const secrets = ['.env', 'deep/er/tls.key', 'build/.env.local', 'private/a.txt', 'linked.txt'];
  secrets.push('../home/.ssh/id_rsa', '../home/.npmrc', '../home/.codex/auth.json', '../home/vault/a');
  const open = ['.env.example', 'node_modules/a/ca.pem', 'fixture.pem'];
  const files = Object.fromEntries([...secrets, ...open].map((path) => [path, `holds ${path}\n`]));
  const settings = '[guardrails]\nprotect = ["private/", "~/vault/"]\nunprotect = ["fixture.pem"]\n';
  const { sandbox, session, script } = await startPlanning(files, settings);
  symlinkSync('linked.txt', join(sandbox.root, '.env.production'));
  const printAll = () => script(`cat ${Object.keys(files).join(' ')} 2>/dev/null`);
  expect((await printAll()).output).toBe(open.map((path) => files[path]).join(''));
  session.setGuardrails(false, 'read-secret');
  expect((await printAll()).output).toBe(Object.values(files).join(''));
});

test('the second try asks and runs as it was written, and the first makes no lesson', async () => {
  const stamp = '#!/bin/sh\necho two >> notes.md\n';
  const { sandbox, session, questions, run } = await startPlanning({ 'stamp.sh': stamp });
  // The pipe hides that it failed.
  const first = await run('./stamp.sh 2>&1 | tail -1');
  expect([first.code, questions.length]).toEqual([0, 0]);
  expect(await run(first.command)).toMatchObject({ command: './stamp.sh 2>&1 | tail -1', context: undefined });
  expect([questions.length, sandbox.read('notes.md')]).toEqual([1, 'one\ntwo\n']);

  expect(questions[0].lines.at(-1)).toContain('It failed in the read-only sandbox');

  await run('shasum9 notes.md');
  await run('cksum notes.md');
  await session.host.turnEnd({ outcome: 'completed', canContinue: false });
  await session.dispose();
  expect(sandbox.exists('.reckoner/memory/mistakes.md')).toBe(false);
  expect(existsSync(dirname(first.command.split(' ')[0]))).toBe(false);
});

test('a known writer is vetoed, another rule still asks, and a known reader is left alone', async () => {
  const { questions, run } = await startPlanning({ '.env': 'A=1\n' });
  expect((await run('perl -e 1; touch a')).veto).toContain('changes something');
  expect(await run('cat notes.md')).toEqual({ code: 0, output: 'one\n', context: undefined });
  expect(await run("perl -pe '' .env")).toEqual({ code: 0, output: 'A=1\n', context: undefined });
  expect(questions).toHaveLength(1);
});

test('what only looks like a query keeps the network and its login, and no more', async () => {
  const { sandbox, questions, run } = await startPlanning({ '.env': 'A=1\n', '../home/.netrc': 'login\n' });
  const { port } = (await listen({ host: '127.0.0.1', port: 0 })).address();
  const widget = `#!/bin/sh\n${connecting({ host: '127.0.0.1', port })}\ncat ~/.netrc .env 2>/dev/null\necho two >> notes.md\n`;
  sandbox.write({ [join(sandbox.bin, 'widget')]: widget });
  expect((await run('widget list')).output).toMatch(/^reached\nlogin\n.*Read-only file system/);
  expect([questions.length, sandbox.read('notes.md')]).toEqual([0, 'one\n']);
  await run('widget list');
  expect([questions.length, sandbox.read('notes.md')]).toEqual([1, 'one\ntwo\n']);
});

test('a known reader keeps the caches of the home, and cannot save a lockfile', async () => {
  const { sandbox, questions, run } = await startPlanning();
  const cargo = '#!/bin/sh\necho a > ~/.cache/index && mkdir "$RUFF_CACHE_DIR" && echo tree\necho lock > Cargo.lock\n';
  sandbox.write({ [join(sandbox.bin, 'cargo')]: cargo });
  expect((await run('cargo tree')).output).toMatch(/^tree\n.*Read-only file system/);
  expect([questions, sandbox.read('../home/.cache/index'), sandbox.exists('Cargo.lock')]).toEqual([[], 'a\n', false]);
});

test("a linter's findings invite no second try, and a command that needs a shell function is left as it is", async () => {
  const { sandbox, questions, run } = await startPlanning();
  sandbox.write({ [join(sandbox.bin, 'flake8')]: '#!/bin/sh\necho a.py:1 F401\nexit 1\n' });
  for (const _ of [1, 2]) expect((await run('flake8 .')).context).toMatch(/^Plan mode ran this read-only[^.]*\.$/);
  expect([questions, (await run('nvm use 20; flake8 .')).command]).toEqual([[], undefined]);
});

test('guardrails check judges the text, and then says that it would run read-only', async () => {
  const sandbox = createLintedSandbox();
  // This approves no check, so the project's is a command like any other.
  await sandbox.reckoner('run', '--plan', '--prompt', 'think', '--', 'cat');
  const { stdout } = await sandbox.reckoner('guardrails', 'check', '--plan', 'sh lint.sh');
  expect(stdout).toMatch(/^ask\n[\s\S]*\nHere it would run read-only and offline, without a question/);
});
