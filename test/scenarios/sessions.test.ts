import { cpSync, mkdirSync, readdirSync, readlinkSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { numberedIds, takeNumber } from '../../src/app/sessions/numbers.ts';
import { sessionPaths } from '../../src/app/sessions/paths.ts';
import { listSessions, requireRoom } from '../../src/app/sessions/records.ts';
import { tryLock } from '../../src/engine/platform/lock.ts';
import { KEYS, startInTerminal, startReckoner } from '../rig/driver.ts';
import { isRunning } from '../rig/processes.ts';
import { createSandbox, REPOSITORY, type Sandbox } from '../rig/sandbox.ts';
import { startStage } from '../rig/stage.ts';
import { installToldAgent, startToldAgent } from '../rig/told-agent.ts';

const PROJECT = { '.reckoner/toolchain.toml': '[text]\ntest = "! grep -Hn BAD *.txt"\n', 'a.txt': 'good\n' };
const SHELL = ['--', 'sh', '-c', 'echo $$ > ../pid; exec sh -i'];
const WIDE = { cols: 130, rows: 40 };

const named = (sandbox: Sandbox, name: string) => sandbox.sessions().find((each) => each.name === name);

async function startDetached(sandbox: Sandbox, name: string, ...words: string[]) {
  const agent = words.includes('--') ? [] : installToldAgent(sandbox);
  expect(await sandbox.reckoner('new', '--name', name, ...words, ...agent)).toMatchObject({
    code: 0,
    stdout: `${name}\n`,
  });
}

test('closing the window detaches: the turn is finished and checked, and the next terminal is told', async () => {
  const sandbox = createSandbox(PROJECT);
  await sandbox.reckoner('trust');
  const { cockpit } = await startToldAgent(sandbox, '--name', 'one');
  await cockpit.submit('edit a.txt BAD, until ../gate, stop, edit a.txt mended');
  await cockpit.waitFor('ran an edit');
  cockpit.pty.destroy();
  await expect.poll(() => named(sandbox, 'one')).toMatchObject({ attached: false, state: 'working' });
  sandbox.write({ '../gate': '' });
  expect(await sandbox.reckoner('wait', 'one')).toMatchObject({ code: 0, stdout: 'idle: passed\n' });

  const back = startReckoner(sandbox, ['attach'], { cols: 150, rows: 50 });
  await back.waitFor(/turn 1 over[\s\S]*✓ passed[\s\S]*While you were away: 1 turn ended, and the verdict is passed/);
  back.press(KEYS.leader, 'q');
  await back.exited;
  expect(sandbox.sessions()).toEqual([]);
  expect(readdirSync(join(sandbox.home, '.reckoner/run'))).toEqual(['names.lock', 'numbers.json', 'numbers.json.lock']);
});

test('S1, S3, S7: the newest terminal takes over with its size, colours and modes, and the old one is put in order', async () => {
  const sandbox = createSandbox();
  await startDetached(sandbox, 'sh', ...SHELL);
  await sandbox.reckoner('send', 'sh', String.raw`seq 100; stty size; printf '\033[?1h\033[38;2;250;9;9mred%s\n' 1`);
  await expect.poll(async () => (await sandbox.reckoner('peek', 'sh')).stdout).toMatch(/38 120\n.*red1/s);
  const first = startReckoner(sandbox, ['attach', 'sh']);
  await first.waitFor(/red1[\s\S]*KEYS/);
  expect([first.output().includes('38;2;250;9;9'), first.terminal.modes.applicationCursorKeysMode]).toEqual([
    true,
    true,
  ]);

  delete sandbox.env.COLORTERM;
  const second = startReckoner(sandbox, ['attach', 'SH'], { cols: 60, rows: 20 });
  expect(await first.exited).toBe(0);
  expect(first.screen()).toContain('Another terminal has taken the session over');
  expect(first.terminal.modes).toMatchObject({
    applicationCursorKeysMode: false,
    bracketedPasteMode: false,
    mouseTrackingMode: 'none',
  });
  await second.waitFor('red1');
  await second.submit('stty size');
  await second.waitFor('18 60');
  expect([second.output().includes('38;2;'), second.terminal.modes.applicationCursorKeysMode]).toEqual([false, true]);
  second.press(KEYS.leader, '[', 'g');
  await second.waitFor(/^2 *$/m);
  second.press('q', KEYS.leader, 'D');
  expect(await second.exited).toBe(0);
  expect(second.screen()).toContain('Detached. To go back: reckoner attach sh');
});

test('prompts queue, each behind the verdict of the one before, and wait exits as run would', async () => {
  const sandbox = createSandbox(PROJECT);
  await startDetached(sandbox, 'q', '--prompt', 'until ../gate, edit a.txt fine');
  expect((await sandbox.reckoner('send', 'q', 'edit', 'b.txt', 'BAD')).stdout).toMatch(
    /^Queued for q, behind 1 prompt/,
  );
  sandbox.write({ '../gate': '' });
  const { code, stdout } = await sandbox.reckoner('--json', 'wait', 'q');
  expect([code, JSON.parse(stdout)]).toMatchObject([
    1,
    { state: 'idle', verdict: 'failed', branch: 'main', changedFiles: 2, needsYou: true },
  ]);
  expect((await sandbox.reckoner('checkpoints')).stdout).toMatch(/edit b\.txt BAD[\s\S]*until \.\.\/gate/);
  expect(JSON.parse((await sandbox.reckoner('sessions', '--json')).stdout)).toMatchObject([
    { name: 'q', agent: 'demo', path: sandbox.root },
  ]);
});

test('queued prompts outlast a crash and a stop, without their secrets, and are sent once the user says so', async () => {
  const sandbox = createSandbox(PROJECT);
  const key = `ghp_${'a1B2'.repeat(9)}`;
  await startDetached(sandbox, 'q', '--prompt', 'until ../gate');
  await expect.poll(() => named(sandbox, 'q').prompts).toHaveLength(1);
  await sandbox.reckoner('send', 'q', 'edit a.txt later');
  await sandbox.reckoner('send', 'q', `edit b.txt ${key}`);
  const { id, pid } = named(sandbox, 'q');
  process.kill(pid, 'SIGKILL');
  expect((await sandbox.reckoner('stop', 'q')).stdout).toContain('q stays on the list, with 2 queued prompts.');
  expect(sandbox.read(sessionPaths(join(sandbox.home, '.reckoner'), id).queue)).not.toContain(key);

  const cockpit = startReckoner(sandbox, ['attach', 'q'], WIDE);
  await cockpit.waitFor(/2 prompts still queued[\s\S]*a\.txt later[\s\S]*held a secret[\s\S]*y send/);
  expect(sandbox.read('a.txt')).toBe('good\n');
  cockpit.press('y');
  await cockpit.waitFor('turn 2 over');
  expect([sandbox.read('a.txt'), sandbox.read('b.txt')]).toEqual(['later\n', '[redacted]\n']);
  await sandbox.reckoner('stop', 'q');
  expect(sandbox.sessions()).toEqual([]);
});

test('at a usage limit the queue is held, and a hand-over goes on with it', async () => {
  const sandbox = createSandbox();
  const { cockpit, hooks, begin } = await startStage(sandbox);
  await begin('first');
  await sandbox.reckoner('send', 'project', 'second');
  await hooks.call('turnEnd', { outcome: 'error', reply: 'You have hit your usage limit.', canContinue: false });
  await cockpit.waitFor(/1 prompt still queued when the agent reached its limit[\s\S]*1\. second/);
  await sandbox.reckoner('handover', 'project', '--', 'sh', '-c', 'echo up; cat');
  await expect.poll(() => named(sandbox, 'project').prompts).toEqual(['first', 'second']);
});

test('a queued prompt never lands in what the user is typing', async () => {
  const sandbox = createSandbox();
  const cockpit = startReckoner(sandbox, ['--name', 'sh', ...SHELL]);
  await cockpit.waitFor('KEYS');
  cockpit.press('echo mine$((1+1))');
  await cockpit.waitFor('mine');
  await sandbox.reckoner('send', 'sh', 'echo sent$((2+2))');
  expect(await sandbox.reckoner('wait', 'sh')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('not at an empty prompt'),
  });
  cockpit.press(KEYS.enter);
  await cockpit.waitFor(/^mine2[\s\S]*^sent4/m);
});

test('the footer tells of a session that needs you, and the board answers it, prompts it, renames it and stops it', async () => {
  const sandbox = createSandbox(PROJECT);
  await startDetached(sandbox, 'far');
  const { cockpit } = await startToldAgent(sandbox, '--name', 'near');
  await cockpit.waitFor('far works here too');
  await sandbox.reckoner('send', 'far', 'shell git push --force');
  await cockpit.waitFor('● far NEEDS YOU');
  expect(cockpit.output().match(/notify;Reckoner;far needs you/g)).toHaveLength(1);

  cockpit.press(KEYS.leader, 'b');
  await cockpit.waitFor(/▌1 ● far +demo +main +waiting[\s\S]*2 › near[\s\S]*git push --force/);
  cockpit.press('a', 'y');
  await expect.poll(async () => (await sandbox.reckoner('peek', 'far')).stdout).toContain('ran git push');
  cockpit.press('p', 'edit a.txt better', KEYS.enter);
  await cockpit.waitFor(/far .*✓ passed +1 file/);
  cockpit.press('r', 'near', KEYS.enter);
  await cockpit.waitFor('A session is named near already');
  cockpit.press('er', KEYS.enter);
  await cockpit.waitFor(/● nearer[\s\S]*x stop/);
  cockpit.press('x', 'y');
  await expect.poll(() => sandbox.sessions().map(({ name }) => name)).toEqual(['near']);
});

test('keys switch between sessions and start one, and bare reckoner opens the board', async () => {
  const sandbox = createSandbox();
  for (const name of ['a', 'b']) await startDetached(sandbox, name, '--', 'sh', '-c', `echo in-${name}; exec sh -i`);
  const cockpit = startReckoner(sandbox, [], WIDE);
  await cockpit.waitFor(/BOARD[\s\S]*1 +a +sh[\s\S]*2 +b +sh/);
  cockpit.press('j', KEYS.enter);
  await cockpit.waitFor(/in-b[\s\S]*KEYS/);
  cockpit.press(KEYS.leader, '1');
  await cockpit.waitFor(/in-a[\s\S]*KEYS/);
  await sandbox.reckoner('send', 'b', 'true');
  await cockpit.waitFor('b NEEDS YOU');
  cockpit.press(KEYS.leader, '\t');
  await cockpit.waitFor(/in-b[\s\S]*While you were away/);
  cockpit.press(KEYS.leader, 'n', '\x15', 'nothing', KEYS.enter);
  await cockpit.waitFor('Cannot find "nothing"');
  cockpit.press('\x15', 'a: sh', KEYS.enter);
  await cockpit.waitFor('A session is named a already');
  cockpit.press('\x15', 'search: sh -c "echo in-new; read _"', KEYS.enter);
  await cockpit.waitFor(/^in-new/m);
  await expect
    .poll(() => sandbox.sessions().map(({ name, attached }) => [name, attached]))
    .toEqual([
      ['a', false],
      ['b', false],
      ['search', true],
    ]);
  await sandbox.reckoner('stop', 'a');
  cockpit.press(KEYS.leader, '1');
  await cockpit.waitFor('There is no session 1');
  cockpit.press(KEYS.leader, 'b');
  await cockpit.waitFor(/2 +b +sh[\s\S]*3 › search/);
});

test('S5, S6: a crash stops one session alone, which comes back with its verdict and the environment of its new client', async () => {
  const sandbox = createSandbox(PROJECT);
  sandbox.env.PROVIDER = 'first';
  await startDetached(sandbox, 'other', ...SHELL);
  sandbox.env.PROVIDER = 'second';
  await startDetached(sandbox, 'crashes', '--prompt', 'edit a.txt fine');
  await sandbox.reckoner('wait', 'crashes');
  process.kill(named(sandbox, 'crashes').pid, 'SIGKILL');
  await expect.poll(() => sandbox.sessions().map(({ state }) => state)).toEqual(['idle', 'stopped']);
  expect(await sandbox.reckoner('send', 'crashes', 'more')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('reckoner attach crashes'),
  });
  await sandbox.reckoner('send', 'other', 'echo "uses $PROVIDER"');
  await expect.poll(async () => (await sandbox.reckoner('peek', 'other')).stdout).toContain('uses first');
  await startReckoner(sandbox, ['attach', 'crashes'], WIDE).waitFor(/listening[\s\S]*✓ passed/);
});

test('S9: the conversation that is kept is that of the turn, never that of an agent within it', async () => {
  const sandbox = createSandbox();
  const { hooks, end } = await startStage(sandbox);
  await hooks.call('turnStart', { prompt: 'outer', gated: true, conversation: 'ours' });
  await hooks.call('turnStart', { prompt: 'inner', gated: true, conversation: 'nested' });
  await end();
  await expect
    .poll(() => sandbox.sessions())
    .toMatchObject([{ state: 'idle', conversation: 'ours', prompts: ['outer'] }]);
});

test('S11: the SSH agent follows the client', async () => {
  const sandbox = createSandbox();
  sandbox.env.SSH_AUTH_SOCK = '/first/login';
  await startDetached(sandbox, 'sh', '--', 'sh', '-c', 'echo "$SSH_AUTH_SOCK" > ../link; echo up; read _');
  sandbox.env.SSH_AUTH_SOCK = '/second/login';
  await startReckoner(sandbox, ['attach']).waitFor('up');
  expect(readlinkSync(sandbox.read('../link').trim())).toBe('/second/login');
});

test('an agent that exits unseen leaves its last screen and its failure, until the session is stopped', async () => {
  const sandbox = createSandbox();
  await startDetached(sandbox, 'brief', '--', 'sh', '-c', 'echo no key is set; exit 4');
  expect((await sandbox.reckoner('wait', 'brief')).code).toBeLessThan(2);
  await expect.poll(() => named(sandbox, 'brief').state).toBe('stopped');
  expect((await sandbox.reckoner('wait', 'brief')).code).toBe(1);
  expect((await sandbox.reckoner('peek', 'brief')).stdout).toBe('no key is set\n');
  await sandbox.reckoner('stop', 'brief');
  expect(sandbox.sessions()).toEqual([]);
});

test('a hand-over tells the next agent the goal, the failures and the diff, and the terminal follows', async () => {
  const sandbox = createSandbox(PROJECT);
  await startDetached(sandbox, 'work', '--prompt', 'edit a.txt BAD idea, sneak .env TOKEN=hidden');
  await sandbox.reckoner('wait', 'work');
  const cockpit = startReckoner(sandbox, ['attach'], WIDE);
  await cockpit.waitFor('failed');
  cockpit.press(KEYS.leader, '/');
  await cockpit.submit(`handover -- sh -c 'echo next up; head -n 1 > ../told; echo heard$?; read _'`);
  await cockpit.waitFor('heard0');
  expect(sandbox.read('../told')).toMatch(
    /The goal: edit a\.txt BAD idea.*Checks that now fail: - a\.txt:1.*-good \+BAD idea/,
  );
  expect(sandbox.read('../told').split('The diff')[1]).not.toContain('hidden');
  expect(sandbox.sessions()).toMatchObject([{ name: 'work', agent: 'sh' }]);
});

test('names, versions and secrets each get one clear line, and only the owner can get in', async () => {
  const sandbox = createSandbox();
  await startDetached(sandbox, 'one', '--', 'sh', '-c', 'read _', '--api-key', 'hunter2');
  const refusal = async (...words: string[]) => (await sandbox.reckoner(...words)).stderr;
  expect(await refusal('new', '--name', 'ONE', ...SHELL)).toMatch(/^reckoner: A session is named ONE already.*\n$/);
  expect(await refusal('new', '--name', '../x'.repeat(20_000), ...SHELL)).toContain('cannot name a session');
  expect(await refusal('peek', 'two')).toBe('reckoner: There is no session "two". Choose from one.\n');
  const [{ id, pid }, ...others] = sandbox.sessions();
  const { socket, runtime, record } = sessionPaths(join(sandbox.home, '.reckoner'), id);
  expect([others, statSync(runtime).mode & 0o777]).toEqual([[], 0o700]);
  const stranger = connect(socket);
  stranger.write('{"protocol":999,"type":"peek"}\n');
  expect(await readAll(stranger)).toContain('another version of Reckoner');

  await sandbox.reckoner('wait', 'one');
  expect(sandbox.read(record)).not.toContain('hunter2');
  process.kill(pid, 'SIGKILL');
  await expect.poll(() => named(sandbox, 'one').state).toBe('stopped');
  await startReckoner(sandbox, ['attach']).waitFor('held a secret');
});

test('a session outlives the removal of the installation that started it, under a home too deep for a socket', async () => {
  const sandbox = createSandbox();
  const installed = join(sandbox.base, 'installed');
  for (const part of ['package.json', 'bin', 'dist', 'themes'])
    cpSync(join(REPOSITORY, part), join(installed, part), { recursive: true });
  symlinkSync(join(REPOSITORY, 'node_modules'), join(sandbox.base, 'node_modules'));
  sandbox.env.RECKONER_HOME = join(sandbox.home, 'deep'.repeat(30));
  mkdirSync(sandbox.env.RECKONER_HOME);
  await startInTerminal(sandbox, [process.execPath, join(installed, 'bin/reckoner.js'), 'new', ...SHELL]).exited;
  rmSync(installed, { recursive: true });
  const cockpit = startReckoner(sandbox, ['attach']);
  await cockpit.waitFor('KEYS');
  cockpit.press(KEYS.leader, '/');
  await cockpit.submit('metrics');
  await cockpit.waitFor(/turn|session/i);
  await sandbox.reckoner('stop', 'project');
  expect(isRunning(sandbox.read('../pid'))).toBe(false);
  expect(cockpit.output()).not.toContain('FAULT');
});

test('version 1 of a session and of its queue opens, as stopped', async () => {
  const sandbox = createSandbox();
  cpSync(
    join(REPOSITORY, 'test/fixtures/formats/session-1.json'),
    join(sandbox.home, '.reckoner/sessions/k3v9x2qa.json'),
  );
  cpSync(join(REPOSITORY, 'test/fixtures/formats/queue-1.json'), join(sandbox.home, '.reckoner/queues/k3v9x2qa.json'));
  expect((await sandbox.reckoner('sessions')).stdout).toMatch(
    /search +pi +stopped +passed +1 file +\$0\.42 +main +\/shop\/src\s+search: 2 prompts queued. Next: now add a test/,
  );
  expect(sandbox.sessions()).toMatchObject([{ conversation: '/sessions/one.jsonl', prompts: ['add a search box'] }]);
  await sandbox.reckoner('stop', 'search', '--discard');
  expect([sandbox.sessions(), readdirSync(join(sandbox.home, '.reckoner/queues'))]).toEqual([[], []]);
});

test('past 100 running sessions no other starts, nine keep a number, and a record that lacks its id hides none', () => {
  const { home } = createSandbox({}, { git: false });
  mkdirSync(join(home, 'sessions'));
  const releases = Array.from({ length: 100 }, (_, at) => {
    const { record, lock } = sessionPaths(home, `s${at}`);
    const fields = { name: `s${at}`, agent: 'sh', cwd: '/', path: '/', startedAt: at, files: [], prompts: [] };
    writeFileSync(record, JSON.stringify(at > 0 ? { ...fields, id: `s${at}` } : fields));
    return tryLock(lock);
  });
  expect(() => requireRoom(home, 'new')).toThrow('100 sessions are running already');
  expect(listSessions(home)).toHaveLength(99);
  for (let at = 0; at < 10; at++) takeNumber(home, `s${at}`);
  for (const at of [3, 1]) releases.splice(at, 1)[0]();
  for (const id of ['s4', 's50']) takeNumber(home, id);
  expect(numberedIds(home)).toEqual(['s0', 's50', 's2', undefined, 's4', 's5', 's6', 's7', 's8']);
  for (const release of releases) release();
  expect(() => requireRoom(home, 'new')).not.toThrow();
});

test('a failure in a shared folder fails each of its sessions, also after a turn that changes nothing', async () => {
  const sandbox = createSandbox(PROJECT);
  await startDetached(sandbox, 'other', ...SHELL);
  await sandbox.reckoner('send', 'other', '--', '- is no command');
  expect((await sandbox.reckoner('wait', 'other')).code).toBe(0);
  expect(named(sandbox, 'other').prompts).toEqual(['- is no command']);
  await startDetached(sandbox, 'breaks', '--prompt', 'edit a.txt BAD');
  await sandbox.reckoner('wait', 'breaks');
  await expect.poll(() => sandbox.reckoner('wait', 'other')).toMatchObject({ code: 1, stdout: 'idle: failed\n' });
  await sandbox.reckoner('send', 'breaks', 'nothing');
  expect((await sandbox.reckoner('wait', 'breaks')).code).toBe(1);
});

test('a project that is deleted under a session stays deleted', async () => {
  const sandbox = createSandbox(PROJECT);
  await startDetached(sandbox, 'one', '--prompt', 'edit a.txt fine');
  await sandbox.reckoner('wait', 'one');
  rmSync(sandbox.root, { recursive: true });
  process.kill(named(sandbox, 'one').pid, 'SIGTERM');
  await expect.poll(() => named(sandbox, 'one').state).toBe('stopped');
  expect(sandbox.exists('.')).toBe(false);
});

test('wait fails when a fix round ends with the failures unchecked', async () => {
  const sandbox = createSandbox(PROJECT);
  await startDetached(sandbox, 'one', '--prompt', 'edit a.txt BAD, stop');
  expect(await sandbox.reckoner('wait', 'one')).toMatchObject({ code: 1, stdout: 'idle: failed\n' });
});
