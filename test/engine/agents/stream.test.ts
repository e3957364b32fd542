import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { readScreen } from '../../../src/engine/agents/screen/reading.ts';
import { rulesFor } from '../../../src/engine/agents/screen/rules.ts';
import { type HookReach, type ScreenSample, ScreenSource } from '../../../src/engine/agents/screen/source.ts';
import { Typist } from '../../../src/engine/agents/screen/typist.ts';
import { createSandbox } from '../../rig/sandbox.ts';

const RULES = `[screens.mine]
prompt = '^mine> '
busy = '^thinking'
waiting = 'Allow\\?'
edit = '^wrote (\\S+)'
error = '^ERROR'
`;

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A screen from its text, in which `|` is the cursor. */
function screenOf(text: string, more: Partial<ScreenSample> = {}): ScreenSample {
  const rows = text.split('\n');
  const y = Math.max(
    0,
    rows.findIndex((row) => row.includes('|')),
  );
  const lines = rows.map((row) => row.replace('|', '').trimEnd());
  return { lines, cursor: { x: Math.max(0, rows[y].indexOf('|')), y }, title: '', bytes: text.length, ...more };
}

function follow(program: string, reach: HookReach = 'none', feedback: string[] = []) {
  const sandbox = createSandbox({}, { git: false });
  sandbox.configure(RULES);
  const log: string[] = [];
  const events: { type: string }[] = [];
  let current = screenOf('|');
  const host = {
    busy: false,
    async turnStart({ prompt, gated }) {
      host.busy = true;
      log.push(`start ${prompt}${gated ? ' (gated)' : ''}`);
      return { stable: '', relevant: '' };
    },
    async turnEnd({ outcome, canContinue }) {
      const text = canContinue ? feedback.shift() : undefined;
      host.busy = text !== undefined;
      log.push(`end ${outcome}`);
      return { feedback: text };
    },
    toolStart: async () => ({}),
    toolEnd: async () => ({}),
    interrupt() {},
    report: (event) => void events.push(event),
  };
  const stream = new ScreenSource(host, rulesFor(sandbox.workspace().settings, ['python', `bin/${program}`]), reach, {
    paste: (text) => log.push(`paste ${text}`),
    enter: () => log.push('enter'),
    sample: () => stream.sampled(current),
  });
  async function show(text: string, ms = 100, more: Partial<ScreenSample> = {}) {
    current = screenOf(text, more);
    stream.sampled(current);
    await vi.advanceTimersByTimeAsync(ms);
  }
  async function prompt() {
    await show('mine> fix it|');
    await stream.held();
    stream.typed(['enter']);
    await show('thinking\n|', 60_000);
  }
  return { stream, log, events, show, prompt };
}

test("a user's rules give turns, edits, waiting and an estimate, and feedback is entered once it shows", async () => {
  const { log, events, show, prompt } = follow('mine', 'none', ['it failed']);
  await prompt();
  await show('wrote a.ts\nAllow? |', 60_000);
  expect(log).toEqual(['start fix it (gated)']);
  await show('wrote a.ts\nmine> |', 1500);
  expect(log.slice(1)).toEqual(['end completed', 'paste it failed']);
  await show('mine> it failed|', 400);
  expect(log.at(-1)).toBe('enter');
  expect(events).toContainEqual({ type: 'edit', path: 'a.ts' });
  expect(events).toContainEqual({ type: 'waiting', waiting: true });
  expect(events.findLast(({ type }) => type === 'usage')).toMatchObject({ usage: { estimated: true } });
});

test.each([
  ['a dialog opens', 'it failed\nAllow? |', []],
  ['the user types', 'mine> it failed|', ['x']],
  ['other text shows', 'mine> rm -rf x it failed|', []],
])('no Enter follows the paste when %s', async (_what, screen, keys) => {
  const { stream, log, show, prompt } = follow('mine', 'none', ['it failed']);
  await prompt();
  await show('mine> |', 550);
  if (keys.length > 0) stream.typed(keys);
  await show(screen, 10_000);
  expect(log.slice(1)).toEqual(['end completed', 'paste it failed', 'end completed']);
});

test('a prompt that wraps starts a turn, and feedback that pushes the prompt off the screen is entered', async () => {
  const { stream, log, show } = follow('mine', 'none', ['first line\nsecond line\nlast line']);
  await show('mine> |');
  stream.typed(['paste']);
  await show('mine> a long\nprompt|');
  await stream.held();
  stream.typed(['enter']);
  await show('mine> a long\nprompt\nsome output|', 60_000);
  expect(log).toEqual(['start a long\nprompt (gated)']);
  await show('mine> |', 550);
  await show('second line\nlast line|', 400);
  expect(log.at(-1)).toBe('enter');
  await show('last line\nmore output|', 60_000);
  expect(log.at(-1)).toBe('enter');
});

test('a draft gets no paste, and a screen that matches no rule never ends the turn', async () => {
  const { log, show, prompt } = follow('mine', 'none', ['it failed']);
  await prompt();
  await show('a new kind of spinner|', 600_000);
  expect(log).toHaveLength(1);
  await show('mine> |my draft', 10_000);
  expect(log.slice(1)).toEqual(['end completed']);
});

test('without rules, silence ends a turn, a question holds it, and late output takes it up again', async () => {
  const { stream, log, show } = follow('other', 'none', ['never typed']);
  await show('> go|');
  stream.typed(['enter']);
  await show('> go\nOverwrite? [y/N] |', 60_000);
  expect(log).toEqual(['start > go']);
  stream.typed(['y', 'enter']);
  await show('> go\nOverwrite? [y/N] y\n|', 2000);
  await show('> go\nOverwrite? [y/N] y\ndone\n> |', 2000);
  expect(log.slice(1)).toEqual(['end completed', 'start > go', 'end completed']);
});

test('hooks that never speak are reported, and the stream takes the turn', async () => {
  const { log, events, show, prompt } = follow('mine', 'partial');
  await prompt();
  await show('mine> |', 1000);
  expect(events).toContainEqual({ type: 'hooks', state: 'lost' });
  expect(log).toEqual(['start fix it', 'end completed']);
});

test('with hooks, the stream ends only a turn that they leave open', async () => {
  const { stream, log, show } = follow('mine', 'partial');
  await show('mine> go|');
  stream.typed(['enter']);
  stream.hookHost.report({ type: 'hooks', state: 'connected' });
  await stream.hookHost.turnStart({ prompt: 'go', gated: true });
  await show('thinking\n|', 60_000);
  await show('mine> |', 3000);
  expect(log).toEqual(['start go (gated)']);
  stream.typed(['escape']);
  await show('mine> |', 1000);
  expect(log.slice(1)).toEqual(['end aborted']);
});

test('a prompt that no hook tells of hands the turn to the screen, until a hook speaks again', async () => {
  const { stream, log, events, show } = follow('mine', 'partial');
  const states = () => events.filter(({ type }) => type === 'hooks').map(({ state }) => state);
  stream.hookHost.report({ type: 'hooks', state: 'connected' });
  for (const draft of ['/help', '@fi']) {
    await show(`mine> ${draft}|`);
    stream.typed(['enter']);
    await show(draft === '/help' ? 'mine> |' : 'mine> @file|', 60_000);
  }
  expect(states()).toEqual(['connected']);

  stream.typed(['enter']);
  await show('thinking\n|', 6000);
  expect(states()).toEqual(['connected', 'lost']);
  await show('mine> |', 1000);
  expect(log).toEqual(['start @file', 'end completed']);
  stream.hookHost.report({ type: 'hooks', state: 'connected' });
  expect(states().at(-1)).toBe('connected');
});

test.each([
  ['in silence, the hooks are lost', 'done', 'end completed', 1],
  ['with an error on the screen, they are not', 'ERROR 400', 'end error', 0],
])('when a turn that a hook began ends %s', async (_how, row, end, lost) => {
  const { stream, log, events, show } = follow('mine', 'partial');
  stream.hookHost.report({ type: 'hooks', state: 'connected' });
  await show('mine> go|');
  await stream.hookHost.turnStart({ prompt: 'go', gated: true });
  await show('thinking\n|');
  await show(`${row}\nmine> |`, 20_000);
  expect(log).toEqual(['start go (gated)', end]);
  expect(events.filter(({ state }) => state === 'lost')).toHaveLength(lost);
});

test('a rule that is no regular expression names its place', () => {
  const sandbox = createSandbox({}, { git: false });
  sandbox.configure("[screens.mine]\nbusy = '('\n");
  expect(() => sandbox.workspace()).toThrow('screens.mine.busy: this is not a regular expression');
});

test('no draft reads as an empty box, wherever the cursor is in it', () => {
  const { settings } = createSandbox({}, { git: false }).workspace();
  const rule = '─'.repeat(20);
  const boxes = {
    pi: { top: [rule], first: '', next: '', bottom: [rule] },
    claude: { top: [rule], first: '❯ ', next: '  ', bottom: [rule] },
    codex: { top: [rule], first: '› ', next: '  ', bottom: [rule] },
    gemini: { top: ['▄'.repeat(20)], first: ' > ', next: '   ', bottom: ['▀'.repeat(20)] },
    opencode: { top: ['', '  ┃'], first: '  ┃  ', next: '  ┃  ', bottom: ['  ┃', '  ┃  Build · m1', '  ╹▀▀▀▀'] },
  };
  const rows = fc.array(fc.constantFrom('', 'word', '  two words', '?'), { minLength: 1, maxLength: 5 });
  const property = fc.property(fc.constantFrom(...Object.entries(boxes)), rows, fc.nat(), ([name, box], draft, at) => {
    const typed = draft.map((row, y) => `${y === 0 ? box.first : box.next}${y === at % draft.length ? '|' : ''}${row}`);
    const screen = screenOf(['a reply', ...box.top, ...typed, ...box.bottom].join('\n'));
    const reading = readScreen(rulesFor(settings, [name], name), screen);
    expect(reading.state).toBe('idle');
    expect(reading.draft?.replace(/\s/g, '')).toBe(draft.join('').replace(/\s/g, ''));
  });
  fc.assert(property, { seed: 6, numRuns: 400 });
});

test.each([
  ['goes away before the paste', { state: 'unknown' }, []],
  ['drops the paste', { state: 'idle', draft: '' }, ['go on']],
])('a prompt is tried again later if the box %s', async (_how, screen, expected) => {
  const pasted = [];
  const typist = new Typist({ paste: (text) => pasted.push(text), enter() {}, look: async () => screen });
  const result = typist.submit('go on');
  await vi.advanceTimersByTimeAsync(10_000);
  expect([await result, pasted]).toEqual(['later', expected]);
});

test.each([
  ['none', 'Allow?'],
  ['partial', 'Trust this folder?\n› 1. Trust and continue\n  2. Back'],
  ['partial', '│ Connect a provider │\n│ › Custom │'],
  ['complete', 'Logged in. Press Enter to continue'],
] as const)('with %s hooks, a dialog at the start waits for the user: %j', async (reach, dialog) => {
  const { stream, events, show } = follow('mine', reach);
  const told = () => events.filter(({ type }) => type === 'waiting').map(({ waiting }) => waiting);
  if (reach !== 'none') stream.hookHost.report({ type: 'hooks', state: 'connected' });
  await show(dialog, 100);
  await show('Loading…', 5000);
  expect(told()).toEqual([]);
  await show(dialog, 1000);
  expect(told()).toEqual([true]);
  stream.typed(['enter']);
  await show('mine> |');
  expect(told()).toEqual([true, false]);
  // A menu that the user opens does not wait for them.
  stream.typed(['/']);
  await show(dialog, 5000);
  expect([told(), stream.watching]).toEqual([[true, false], reach === 'none']);
});
