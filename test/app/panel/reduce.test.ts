import { expect, test } from 'vitest';
import { reduce } from '../../../src/app/panel/reduce.ts';
import { initialState } from '../../../src/app/panel/state.ts';
import { roomOf } from '../../../src/app/panel/status.ts';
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
