import { expect, test } from 'vitest';
import { reduce } from '../../../src/app/panel/reduce.ts';
import { initialState } from '../../../src/app/panel/state.ts';
import { roomOf, statusOf } from '../../../src/app/panel/status.ts';
import { loadThemes } from '../../../src/app/panel/themes.ts';

const [theme] = loadThemes('no-home', 'themes').themes;
const START = initialState({
  size: { cols: 80, rows: 24 },
  theme,
  showsPane: true,
  verifyEnabled: true,
  guardrails: true,
});

const using = (contextTokens: number) => ({ type: 'usage', usage: { contextTokens, contextWindow: 100 } });
const [BEGIN, END] = [true, false].map((active) => ({ type: 'compaction', active }));
const roomAfter = (...events) => roomOf(events.reduce((state, event) => reduce(state, event, 0), START).usage)?.percent;

test('after a compaction the room is the new figure, or unknown until there is one', () => {
  expect(roomAfter(using(90), BEGIN, END)).toBeUndefined();
  expect(roomAfter(using(90), BEGIN, using(95), END)).toBeUndefined();
  expect(roomAfter(using(90), BEGIN, using(20), END)).toBe(80);
  expect(roomAfter(using(90), END, using(20))).toBe(80);
});

test('the footer drops a message that no longer holds', () => {
  const workspace = {
    cwd: '/p',
    userHome: '/h',
    settings: { keys: { leader: ['f1'], menu: { send: 's', accept: 'a' } } },
  };
  const message = (state) => statusOf(state, 'idle', workspace).message?.text;
  const told = reduce(START, { type: 'notice', message: 'Undid it.' }, 0);
  const switched = { type: 'git', status: { branch: 'other', dirty: [] } };
  expect([100, 60_000].map((now) => message(reduce(told, switched, now)))).toEqual(['Undid it.', undefined]);
  const held = reduce({ ...START, failing: 1 }, { type: 'held', reason: 'typing' }, 0);
  expect(message(held)).toBe('f1 s sends the failures, a accepts them (not sent: you are typing)');
  expect(message(reduce(held, { type: 'outstanding', failures: [], review: [] }, 0))).toBeUndefined();
});

test("what an earlier turn fixed is not counted against another session's failures", () => {
  const verdict = { status: 'failed', introduced: [{}, {}] };
  const shared = reduce({ ...START, mostFailures: 7 }, { type: 'verdict-shared', verdict }, 0);
  expect(shared).toMatchObject({ failing: 2, mostFailures: 2 });
});
