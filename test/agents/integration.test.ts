import { lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { askAgent } from '../../src/engine/agents/run-once.ts';
import type { Argv } from '../../src/engine/platform/process.ts';
import { installGemini, installOpencode } from '../rig/agents.ts';
import { startInTerminal } from '../rig/driver.ts';
import { startModel } from '../rig/model.ts';
import { BINARY, createSandbox } from '../rig/sandbox.ts';
import { CAST, cast } from './cast.ts';
import { openCockpit } from './stage.ts';

const [[claude], [gemini]] = [cast('claude'), cast('gemini')];

test.each(CAST)('$title answers one question read-only, on the routed model, with Reckoner off', async (actor) => {
  const sandbox = createSandbox();
  const small = { pi: 'mock/m2', opencode: 'mock/m2', gemini: 'gemini-2.5-flash-lite' }[actor.name] ?? 'small-model';
  sandbox.configure(`[routing]\nsummarise = "other"\n[routing.agents.${actor.name}]\nsummarise = "${small}"\n`);
  const model = await startModel(actor.write(sandbox, 'made.txt', 'x\n'), 'A "summary".');
  const command = [...actor.install(sandbox, model), ...actor.permissive, '--continue'] as unknown as Argv;
  const answer = await askAgent(sandbox.workspace(), { command, prompt: 'sum it up' });
  expect(answer).toMatchObject({ reply: 'A "summary".', error: undefined });
  expect(sandbox.exists('made.txt')).toBe(false);
  expect(model.offers[0].model).toBe(small.replace('mock/', ''));
  expect(JSON.stringify(model.offers[0].tools)).not.toContain('repo_map');
});

test.each(cast('pi 1', 'opencode'))('$title: slash commands, and the plan model on a mode switch', async (actor) => {
  const sandbox = createSandbox();
  sandbox.configure('[routing]\nplan = "mock/m2"\n');
  const model = await startModel('Planned.', actor.write(sandbox, 'made.txt', 'x\n'), 'Built.');
  const cockpit = await openCockpit(actor, sandbox, model, actor.install(sandbox, model));

  if (actor.name === 'pi') await cockpit.command('/new', /New session started/);
  if (actor.name === 'pi') await cockpit.command('/theme dusk', /theme dusk: Violet/);
  await cockpit.command('/plan', /MODE plan|EDITS blocked/);
  // A first command takes opencode from its home screen to a new session, and it drops keys on the way.
  if (actor.name === 'opencode') await cockpit.waitFor('New session');
  await cockpit.prompt('think about it');
  await cockpit.waitFor('Planned.');
  await cockpit.idle();
  await cockpit.command('/build', /^(?![\s\S]*(MODE plan|EDITS blocked))/);
  await cockpit.prompt('make the file');
  await cockpit.waitFor('Built.');
  await cockpit.idle();
  expect(model.offers.map((offer) => offer.model)).toEqual(['m2', 'm1', 'm1']);

  await cockpit.command(actor.name === 'opencode' ? '/rk-undo' : '/undo', /made\.txt[\s\S]*enter confirm|Undid/);
  expect(model.requests).toHaveLength(3);
  expect(cockpit.screen()).not.toContain('%/100k');
});

test("Claude Code keeps the user's hooks, status line and --settings, and a compaction brings the context back", async () => {
  const sandbox = createSandbox();
  const hook = (name: string) => ({ Stop: [{ hooks: [{ type: 'command', command: `touch "$HOME/${name}"` }] }] });
  const statusLine = { type: 'command', command: `grep -q cost && echo 'my own status'` };
  sandbox.write({
    [join(sandbox.home, '.claude/settings.json')]: JSON.stringify({ hooks: hook('first'), statusLine }),
  });
  const model = await startModel('Hello.', 'Again.', '<summary>Greetings.</summary>', 'Afresh.');
  const settings = ['--settings', JSON.stringify({ hooks: hook('second') })];
  const cockpit = await openCockpit(claude, sandbox, model, [
    ...claude.install(sandbox, model),
    ...claude.permissive,
    ...settings,
  ]);
  const mentions = (request: string) => request.split('Verify before you say').length - 1;

  await cockpit.prompt('greet me');
  await cockpit.waitFor('my own status');
  await cockpit.footerShows(/\$0\.\d/);
  await expect.poll(() => ['first', 'second'].every((name) => sandbox.exists(join(sandbox.home, name)))).toBe(true);
  await cockpit.idle();
  await cockpit.prompt('once more');
  await cockpit.waitFor('Again.');
  await cockpit.idle();
  await cockpit.command('/compact', /Compacted/);
  await cockpit.prompt('and now');
  await cockpit.waitFor('Afresh.');
  expect([0, 1, 3].map((at) => mentions(model.requests[at]))).toEqual([1, 1, 1]);
});

test("Gemini CLI keeps the user's hooks, and a setting saved in the session reaches the real file", async () => {
  const sandbox = createSandbox();
  const model = await startModel('Hello.');
  const hooks = { AfterAgent: [{ hooks: [{ type: 'command', command: 'touch "$HOME/ran"' }] }] };
  const cockpit = await openCockpit(gemini, sandbox, model, installGemini(sandbox, model, { hooks }));
  const settings = join(sandbox.home, '.gemini/settings.json');

  await cockpit.prompt('greet me');
  await expect.poll(() => sandbox.exists(join(sandbox.home, 'ran'))).toBe(true);
  await cockpit.idle();
  await cockpit.command('/vim', /INSERT|NORMAL|vim mode/i);
  await expect.poll(() => JSON.parse(sandbox.read(settings)).general.vimMode).toBe(true);
  await cockpit.quit();
  expect(lstatSync(settings).isFile()).toBe(true);
  expect(sandbox.exists(join(sandbox.home, '.gemini/extensions/reckoner'))).toBe(false);
});

test.each(cast('opencode', 'gemini', 'qwen'))('$title started by the agent stays out of the session', async (actor) => {
  const sandbox = createSandbox();
  const inner = {
    opencode: 'opencode run inner </dev/null',
    gemini: 'gemini -m gemini-2.5-pro -p inner </dev/null',
    qwen: 'qwen -p inner </dev/null',
  };
  const model = await startModel(actor.shell(inner[actor.name]), 'From inside.', 'From outside.');
  const run = await sandbox.reckoner(
    'run',
    '--unattended',
    '--prompt',
    'outer',
    '--',
    ...actor.install(sandbox, model),
  );
  expect(run.stdout).toContain('From outside.');
  expect(model.requests.map((request) => request.includes('Verify before you say'))).toEqual([true, false, true]);
});

test("without --unattended, Claude Code's own permissions hold, and run says what they refused", async () => {
  const sandbox = createSandbox();
  const model = await startModel(claude.write(sandbox, 'made.txt', 'x\n'), 'I could not.');
  const command = [...claude.install(sandbox, model), '--permission-mode=manual'];
  const run = await sandbox.reckoner('run', '--prompt', 'make it', '--', ...command);
  expect(run.stdout + run.stderr).toContain('refused Write');
  expect(run.code).toBe(1);
  expect(sandbox.exists('made.txt')).toBe(false);
});

test.each(cast('claude', 'qwen'))(
  "$title: a veto of Reckoner's is not put down to the agent's permissions",
  async (actor) => {
    const sandbox = createSandbox();
    const model = await startModel(actor.shell('echo KEY=1 > .env'), 'Refused.');
    const run = await sandbox.reckoner('run', '--unattended', '--prompt', 'go', '--', ...actor.install(sandbox, model));
    expect([run.code, sandbox.exists('.env')], run.stdout + run.stderr).toEqual([0, false]);
  },
);

test("Gemini CLI keeps the user's policies, extensions and instructions", async () => {
  const sandbox = createSandbox();
  const inHome = (path: string) => join(sandbox.home, '.gemini', path);
  sandbox.write({
    [inHome('policies/mine.toml')]:
      '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch"\ndecision = "deny"\npriority = 900\n',
    [inHome('extensions/mine/gemini-extension.json')]: '{ "name": "mine", "version": "1.0.0" }',
    [inHome('extensions/mine/GEMINI.md')]: 'From my extension.',
    [inHome('GEMINI.md')]: 'From my home.',
  });
  const model = await startModel(gemini.shell('touch made'), 'Denied.');
  await sandbox.reckoner('run', '--unattended', '--prompt', 'go', '--', ...gemini.install(sandbox, model));
  expect(model.requests).toHaveLength(2);
  expect(model.requests[0]).toContain('From my extension.');
  expect(model.requests[0]).toContain('From my home.');
  expect(sandbox.exists('made')).toBe(false);
});

test("a path inside opencode's patch is guarded", async () => {
  const sandbox = createSandbox();
  const patchText = '*** Begin Patch\n*** Add File: fine.txt\n+x\n*** Add File: .env\n+KEY=1\n*** End Patch';
  const model = await startModel({ tool: 'apply_patch', input: { patchText } }, 'Refused.');
  const run = await sandbox.reckoner(
    'run',
    '--prompt',
    'go',
    '--',
    ...installOpencode(sandbox, model),
    '-m',
    'mock/gpt-5',
  );
  expect(run.stdout + run.stderr).toContain('vetoed apply_patch');
  expect([sandbox.exists('fine.txt'), sandbox.exists('.env')]).toEqual([false, false]);
});

test.each(cast('claude', 'codex'))('$title is told all of a large memory budget with the prompt', async (actor) => {
  const notes = Array.from(
    { length: 40 },
    (_, at) => `- Invoice note-${at}: ${'round half to even, '.repeat(25)}${at}`,
  );
  const sandbox = createSandbox({ '.reckoner/memory/preferences.md': `# Preferences\n\n${notes.join('\n')}\n` });
  sandbox.configure('[memory]\nbudget = 60000\n');
  const model = await startModel('Done.');
  await sandbox.reckoner('run', '--prompt', 'round the invoice', '--', ...actor.install(sandbox, model));
  expect(new Set(model.requests[0].match(/note-\d+/g)).size).toBe(notes.length);
});

test.each([
  ['pi 1', '--continue'],
  ['codex', '--sandbox=danger-full-access resume --last'],
])('%s: a run in the last conversation stays in it for its fix round', async (title, flags) => {
  const [actor] = cast(title);
  const sandbox = createSandbox({
    '.reckoner/toolchain.toml': '[text]\ntest = "! grep -Hn BAD a.txt"\n',
    'a.txt': '\n',
  });
  const model = await startModel(
    'Hello.',
    actor.shell('echo BAD > a.txt'),
    'Done.',
    actor.shell('echo > a.txt'),
    'Mended.',
  );
  const agent = actor.install(sandbox, model);
  const first = startInTerminal(sandbox, ['env', ...agent, title === 'codex' ? 'exec' : '-p', 'the first prompt']);
  await first.exited;
  const run = await sandbox.reckoner('run', '--unattended', '--prompt', 'go on', '--', ...agent, ...flags.split(' '));
  expect(run.code, run.stdout + run.stderr).toBe(0);
  expect(model.requests[3]).toMatch(/the first prompt.*go on.*a\.txt:1/);
});

test("unattended, Claude Code uses skills, workflows and the user's MCP tools, but for those that they deny", async () => {
  const sandbox = createSandbox({
    '.claude/skills/mine/SKILL.md': '---\nname: mine\ndescription: Mine\nallowed-tools: Read\n---\nFrom my skill.\n',
    'cart.py': 'def total_price(items): pass\n',
  });
  const mine = { command: process.execPath, args: [BINARY, 'mcp'] };
  const model = await startModel(
    { tool: 'Skill', input: { skill: 'mine' } },
    { tool: 'mcp__mine__repo_map', input: { mode: 'symbols' } },
    { tool: 'mcp__mine__remember', input: { category: 'codebase', note: 'Never stored.' } },
    { tool: 'Workflow', input: { script: 'export const meta = { name: "w", description: "d" }; return 1' } },
    'Done.',
  );
  const flags = [`--mcp-config=${JSON.stringify({ mcpServers: { mine } })}`, '--disallowedTools=mcp__mine__remember'];
  const agent = [...claude.install(sandbox, model), ...flags];
  const run = await sandbox.reckoner('run', '--unattended', '--prompt', 'go', '--', ...agent);
  expect(run.code, run.stdout + run.stderr).toBe(0);
  expect(model.requests[2]).toMatch(/From my skill.*def total_price/);
  expect((await sandbox.reckoner('memory', 'recent')).stdout).not.toContain('Never stored.');
});

test('when the user switches Claude Code’s hooks off, the footer says so and the screen takes the turn', async () => {
  const sandbox = createSandbox({
    '.reckoner/toolchain.toml': '[text]\ntest = "! grep -Hn BAD a.txt"\n',
    'a.txt': '\n',
  });
  const settings = join(sandbox.home, '.claude/settings.json');
  sandbox.write({ [settings]: '{}' });
  const model = await startModel(claude.shell('cat .env'), 'Hello.');
  const cockpit = await openCockpit(claude, sandbox, model, [...claude.install(sandbox, model), ...claude.permissive]);

  // Deleted files are mended without a word.
  const runtime = join(sandbox.home, '.reckoner/run', sandbox.sessions()[0].id);
  await expect.poll(() => sandbox.exists(join(runtime, 'hooks.ready'))).toBe(true);
  rmSync(join(runtime, '..'), { recursive: true, maxRetries: 5 });
  await cockpit.prompt('show the key');
  await cockpit.waitFor(/\.env[\s\S]*y once/);
  cockpit.press('n');
  await cockpit.waitFor('Hello.');
  await cockpit.idle();

  sandbox.write({ [settings]: '{ "disableAllHooks": true }' });
  // Claude Code gives no sign of having read its settings again.
  model.script.push(claude.shell('echo BAD > a.txt; sleep 3'), 'Broke it.', claude.shell('echo > a.txt'), 'Mended.');
  await cockpit.prompt('break it');
  await cockpit.footerShows(/hooks.*not connected/);
  await cockpit.waitFor('Mended.');
  await cockpit.footerShows(/passed/);
});
