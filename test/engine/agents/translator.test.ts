import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dialect as copilot } from '../../../src/engine/agents/copilot/dialect.ts';
import { ContextQueue } from '../../../src/engine/agents/hooks/context-queue.ts';
import { HookTranslator } from '../../../src/engine/agents/hooks/translator.ts';
import { dialect as qwen } from '../../../src/engine/agents/qwen/dialect.ts';
import { createSandbox } from '../../rig/sandbox.ts';

function translate(dialect, relevant = '') {
  const seen = { prompts: [], calls: [], ends: [], stops: [] };
  const translator = new HookTranslator(dialect, {
    async turnStart({ prompt }) {
      seen.prompts.push(prompt);
      return { stable: 'Standing.', relevant };
    },
    async toolStart(call) {
      seen.calls.push(call);
      return {};
    },
    async toolEnd(end) {
      seen.ends.push(end);
      return {};
    },
    async turnEnd({ canContinue }) {
      seen.stops.push(canContinue);
      return { feedback: canContinue ? 'Fix it.' : undefined };
    },
    interrupt() {},
    report() {},
  });
  async function hook(hook_event_name: string, fields: object = {}) {
    const input = dialect.adapt({ hook_event_name, session_id: 's', cwd: '/p', ...fields });
    return input && translator.answer(input);
  }
  return { hook, ...seen };
}

test('whatever is queued comes out whole, in order, and in pieces within the limit', () => {
  const text = fc.array(fc.constantFrom('word ', '\n', '\n\n', '😀', 'x'.repeat(300)), { maxLength: 200 });
  const property = fc.property(text, fc.integer({ min: 100, max: 2000 }), (parts, limit) => {
    const queue = new ContextQueue();
    queue.add(parts.join(''));
    let said = '';
    for (let piece = queue.take(limit); piece; piece = queue.take(limit)) {
      expect(piece.length <= limit && piece.isWellFormed()).toBe(true);
      said += piece.replace("Reckoner's notes, continued:", '');
    }
    expect(said.replaceAll('\n', '')).toBe(parts.join('').replaceAll('\n', ''));
  });
  fc.assert(property, { seed: 23, numRuns: 200 });
});

test("a prompt's hooks start one turn and share its context, and the rest goes with the main agent's next tool", async () => {
  const notes = Array.from({ length: 25 }, (_, at) => `note-${at} ${'.'.repeat(90)}`);
  const limited = { ...copilot, promptHooks: 2, contextLimits: { prompt: 1000, tool: 1000 } };
  const { hook, prompts } = translate(limited, notes.join('\n'));
  const answers = await Promise.all([1, 2].map(() => hook('UserPromptSubmit', { prompt: 'go' })));
  expect(await hook('PostToolUse', { tool_name: 'Read', agent_id: 'child' })).toEqual({});
  answers.push(await hook('PostToolUse', { tool_name: 'Read' }));
  expect(prompts).toEqual(['go']);
  expect(answers.flatMap(({ additionalContext }) => additionalContext.match(/^note.*/gm))).toEqual(notes);
  await hook('UserPromptSubmit', { prompt: 'go' });
  expect(prompts).toEqual(['go', 'go']);
});

test('calls without ids that end out of order keep their own results', async () => {
  const { hook, calls, ends } = translate(copilot);
  const bash = (command: string) => ({ tool_name: 'Bash', tool_input: { command } });
  const ran = (text: string, code: number) => ({
    tool_result: { text_result_for_llm: `${text}\n<shellId: 1 completed with exit code ${code}>` },
  });
  await hook('PreToolUse', bash('npm test'));
  await hook('PreToolUse', bash('ls'));
  await hook('PostToolUse', { ...bash('ls'), ...ran('a.txt', 0) });
  await hook('PostToolUse', { ...bash('npm test'), ...ran('1 failed', 1) });
  expect(ends).toMatchObject([
    { id: calls[1].id, failed: false, cleanOutput: 'a.txt' },
    { id: calls[0].id, failed: true, cleanOutput: undefined },
  ]);
});

test('the end of a background command starts a turn that names its call, with a prompt hook or without', async () => {
  const woken = (call: { id: string }, status: string) => `<tool-use-id>${call.id}</tool-use-id><status>${status}<`;
  const first = translate(copilot);
  const bash = { tool_name: 'Bash', tool_input: { command: 'make' } };
  await first.hook('PreToolUse', bash);
  const tool_result = { text_result_for_llm: '<command started in background with shellId: 7>' };
  await first.hook('PostToolUse', { ...bash, tool_result });
  const prompt = '<system_notification>\nShell command "d" (shellId: 7) has completed successfully.';
  await first.hook('UserPromptSubmit', { prompt });
  expect(first.prompts).toEqual([expect.stringContaining(woken(first.calls[0], 'completed'))]);

  const second = translate(qwen);
  const text = '<task-notification>\n<task-id>bg_1</task-id>\n<kind>shell</kind>\n<status>failed</status>';
  const { root } = createSandbox({ 'chat.jsonl': `${JSON.stringify({ text })}\n` }, { git: false });
  const shell = { tool_name: 'run_shell_command', tool_input: { command: 'make' }, tool_use_id: 'c1' };
  await second.hook('PreToolUse', shell);
  await second.hook('PostToolUse', { ...shell, tool_response: { llmContent: 'Background shell started.\nid: bg_1' } });
  for (const _ of [1, 2]) await second.hook('Stop', { transcript_path: `${root}/chat.jsonl` });
  expect(second.prompts).toEqual([expect.stringContaining(woken({ id: 'c1' }, 'failed'))]);
});

test('failures are held once the agent would stop in spite of them', async () => {
  const { hook, stops } = translate({ ...qwen, maxRefusedStops: 2 });
  for (const stop_hook_active of [false, true, true, false]) await hook('Stop', { stop_hook_active });
  expect(stops).toEqual([true, true, false, true]);
});

test("Copilot CLI's patch names its files, and a subagent's stop is not the turn's", async () => {
  const { hook, calls, stops } = translate(copilot);
  await hook('PreToolUse', { tool_name: 'Edit', tool_input: '*** Begin Patch\n*** Add File: .env\n+x\n*** End Patch' });
  await hook('Stop', { agent_id: 'child' });
  expect(calls).toMatchObject([{ kind: 'edit', paths: ['/p/.env'] }]);
  expect(stops).toEqual([]);
});

test("Qwen Code's tool results are no prompts, and its notes on a turn are no work on the project", async () => {
  const { hook, calls, prompts } = translate(qwen);
  const transcript_path = '/h/.qwen/projects/p/chats/s.jsonl';
  await hook('UserPromptSubmit', { prompt: '<system-reminder>Plan mode is on.</system-reminder>go' });
  await hook('UserPromptSubmit', { prompt: '' });
  for (const file_path of ['/h/.qwen/projects/p/memory/a.md', '/h/.qwen/projects/p/memory/../../../../.bashrc']) {
    await hook('PreToolUse', { tool_name: 'write_file', tool_input: { file_path }, transcript_path });
  }
  const tool_input = { command: 'rm x', path: '/h/.qwen/memories/a.md' };
  await hook('PreToolUse', { tool_name: 'run_shell_command', tool_input, transcript_path });
  expect(prompts).toEqual(['go']);
  expect(calls).toMatchObject([{ paths: ['/h/.bashrc'] }, { command: 'rm x' }]);
});
