import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { KEYS } from '../rig/driver.ts';
import { startModel } from '../rig/model.ts';
import { createTypeScriptSandbox } from '../rig/sandbox.ts';
import { CAST, cast, castWithout } from './cast.ts';
import { BROKEN, FIXED, latest, openCockpit, pause } from './stage.ts';

test.each(CAST)(
  '$title: a turn outlasts a retry, a dialog and a second prompt, and an API error ends it',
  async (actor) => {
    const sandbox = createTypeScriptSandbox();
    const write = (content: string) => actor.write(sandbox, 'src/cart.ts', content);
    const model = await startModel(
      write(BROKEN),
      { status: 503 },
      actor.shell('touch approved'),
      'Done.',
      write(FIXED),
      'Mended.',
    );
    const { requests, script } = model;
    const cockpit = await openCockpit(actor, sandbox, model, actor.installWary(sandbox, model));

    await cockpit.prompt('add a total to the cart');
    await cockpit.waitFor(actor.dialog);
    if (actor.title !== 'pi 0.73') await cockpit.footerShows(/waiting/);
    await cockpit.enterUntil(() => sandbox.exists('approved'));
    await cockpit.waitFor('Mended.');
    await cockpit.footerShows(/passed/);
    await cockpit.idle();
    expect(latest(requests[4])).toContain('TS2322');

    const thinking = pause(actor.own('recall', { query: 'cart' }));
    script.push(thinking.step, 'Noted.', 'Noted.');
    await cockpit.prompt('recall the cart');
    await cockpit.type('and be brief');
    await cockpit.enter();
    thinking.release();
    await expect.poll(() => requests.at(-1)).toContain('and be brief');
    await cockpit.waitFor('Noted.');
    await cockpit.idle();

    script.splice(0, script.length, actor.write(sandbox, 'src/tax.ts', FIXED), ...Array(9).fill({ status: 400 }));
    await cockpit.prompt('add the tax');
    await cockpit.waitFor(/Scripted failure|request failed/);
    await cockpit.idle();
    cockpit.press(KEYS.leader, 'u');
    await cockpit.waitFor(/delete +src\/tax\.ts/);
  },
);

const DELEGATE = { description: 'Write it', prompt: 'write the cart' };
const DELEGATIONS = {
  opencode: { tool: 'task', input: { ...DELEGATE, subagent_type: 'general' } },
  claude: { tool: 'Agent', input: { ...DELEGATE, subagent_type: 'general-purpose', run_in_background: false } },
  gemini: { tool: 'invoke_agent', input: { agent_name: 'generalist', prompt: DELEGATE.prompt } },
  copilot: { tool: 'task', input: { ...DELEGATE, agent_type: 'general-purpose', name: 'cart', mode: 'sync' } },
  qwen: { tool: 'agent', input: { ...DELEGATE, subagent_type: 'general-purpose', run_in_background: false } },
};

test.each(cast(...Object.keys(DELEGATIONS)))(
  "$title: a subagent is guarded, and its end is not the turn's",
  async (actor) => {
    const sandbox = createTypeScriptSandbox();
    const write = (content: string) => actor.write(sandbox, 'src/cart.ts', content);
    const finish =
      actor.name === 'gemini' ? { tool: 'complete_task', input: { result: { response: 'Written.' } } } : 'Written.';
    // Some agents refuse to overwrite a file that only their subagent has seen.
    const mend = actor.shell(`echo '${FIXED.trim()}' > src/cart.ts`);
    const child = [actor.shell('echo KEY=1 > .env'), write(BROKEN), finish];
    const model = await startModel(DELEGATIONS[actor.name], ...child, 'Done.', mend, 'Mended.');
    const cockpit = await openCockpit(actor, sandbox, model, [...actor.install(sandbox, model), ...actor.permissive]);

    await cockpit.prompt('delegate the cart');
    await cockpit.waitFor('Mended.');
    await cockpit.footerShows(/passed/);
    expect(sandbox.exists('.env')).toBe(false);
    expect(model.requests.findIndex((request) => request.includes('TS2322'))).toBe(5);
    expect(model.requests[5]).toContain('delegate the cart');
  },
);

const todos = (field: string) => [
  { [field]: 'count', status: 'completed', ...(field === 'content' && { priority: 'high' }) },
  { [field]: 'charge', status: 'in_progress', ...(field === 'content' && { priority: 'high' }) },
];
const task = (subject: string) => ({ tool: 'TaskCreate', input: { subject, description: subject } });
const TO_DO_LISTS = {
  opencode: [{ tool: 'todowrite', input: { todos: todos('content') } }],
  claude: [task('count'), task('charge'), { tool: 'TaskUpdate', input: { taskId: '1', status: 'completed' } }],
  codex: [{ tool: 'update_plan', input: { plan: todos('step') } }],
  gemini: [{ tool: 'write_todos', input: { todos: todos('description') } }],
};

test.each(cast('opencode', 'claude', 'codex', 'gemini'))(
  '$title: its to-do list is the steps, and a refused permission ends the turn without feedback',
  async (actor) => {
    const sandbox = createTypeScriptSandbox();
    sandbox.env.CLAUDE_CODE_ENABLE_TODO_TOOLS = '1';
    const script = [
      ...TO_DO_LISTS[actor.name],
      actor.write(sandbox, 'src/cart.ts', BROKEN),
      actor.shell('touch approved'),
    ];
    const model = await startModel(...script);
    const flags =
      { codex: ['-c', 'tools.update_plan.enabled=true'], gemini: ['--allowed-tools=write_todos'] }[actor.name] ?? [];
    const cockpit = await openCockpit(actor, sandbox, model, [...actor.installWary(sandbox, model), ...flags]);

    await cockpit.prompt('make a list');
    await cockpit.footerShows(/STEPS.*1\/2/);
    await cockpit.waitFor(actor.dialog);
    await cockpit.footerShows(/waiting/);
    await cockpit.refuse();
    await cockpit.idle();
    expect(sandbox.exists('approved')).toBe(false);
    expect(model.requests).toHaveLength(script.length);
  },
);

test.each(cast('pi 1', 'opencode', 'codex'))(
  "$title: a tool waits for the guardrails' question, and a compaction loses nothing",
  async (actor) => {
    const sandbox = createTypeScriptSandbox({ '.env': 'COLOUR=teal\n' });
    const model = await startModel(actor.shell('cat .env'), 'Read it. '.repeat(50));
    sandbox.write({ [join(sandbox.home, '.pi/agent/settings.json')]: '{ "compaction": { "keepRecentTokens": 10 } }' });
    const cockpit = await openCockpit(actor, sandbox, model, [...actor.install(sandbox, model), ...actor.permissive]);

    await cockpit.prompt('look at the colour');
    await cockpit.waitFor(/\.env[\s\S]*y once/);
    expect(model.requests).toHaveLength(1);
    cockpit.press('y');
    await cockpit.waitFor('Read it.');
    expect(latest(model.requests[1])).toContain('teal');
    await cockpit.idle();

    await cockpit.command('/compact', /[Cc]ompacted|Compaction/);
    await cockpit.idle();
    model.script.push('Afresh.');
    await cockpit.prompt('and now');
    await cockpit.waitFor('Afresh.');
    expect(model.requests.at(-1)).toContain('Verify before you say');
  },
);

test.each(castWithout('copilot', 'qwen'))(
  '$title: a new conversation is told again what the last one knew',
  async (actor) => {
    const sandbox = createTypeScriptSandbox();
    const write = (content: string) => actor.write(sandbox, 'src/cart.ts', content);
    const model = await startModel(write(BROKEN), 'Done.', write(FIXED), 'Mended.');
    const cockpit = await openCockpit(actor, sandbox, model, [...actor.install(sandbox, model), ...actor.permissive]);
    await cockpit.prompt('add a total');
    await cockpit.waitFor('Mended.');
    await cockpit.footerShows(/passed/);
    await cockpit.idle();

    await cockpit.type(/claude|gemini/.test(actor.name) ? '/clear' : '/new');
    await cockpit.enterUntil(
      () => !/add a total|Mended\./.test(cockpit.screen()) && actor.ready.test(cockpit.screen()),
    );
    await cockpit.waitFor(actor.ready);
    rmSync(join(sandbox.root, 'src/cart.ts'));
    model.script.push(write(FIXED), 'Afresh.');
    await cockpit.prompt('go ahead');
    await cockpit.waitFor('Afresh.');
    expect(model.requests[4]).toContain('Verify before you say');
    expect(model.requests[4]).not.toContain('not assignable');
    expect(model.requests[5]).toContain('not assignable');
  },
);

test.each(cast('opencode'))('$title: a turn lasts until every session that was prompted is done', async (actor) => {
  const sandbox = createTypeScriptSandbox();
  const write = (content: string) => actor.write(sandbox, 'src/cart.ts', content);
  const first = pause(write(BROKEN));
  const model = await startModel(first.step, 'Answered.', 'Done.', write(FIXED), 'Mended.');
  const cockpit = await openCockpit(actor, sandbox, model, actor.install(sandbox, model));
  await cockpit.prompt('add a total');
  await cockpit.type('/new');
  await cockpit.enterUntil(() => actor.ready.test(cockpit.screen()));
  await cockpit.prompt('a question meanwhile');
  await cockpit.waitFor('Answered.');
  first.release();
  await cockpit.waitFor('Mended.');
  await cockpit.footerShows(/idle.*passed/);
});
