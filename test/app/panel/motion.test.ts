import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Motion } from '../../../src/app/panel/motion.ts';
import { reduce } from '../../../src/app/panel/reduce.ts';
import { initialState } from '../../../src/app/panel/state.ts';
import { loadThemes } from '../../../src/app/panel/themes.ts';
import type { SessionEvent } from '../../../src/engine/session/events.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A turn under way, drawn on each event and each tick as the instruments do it. */
function startTurn(reduced = false) {
  const [theme] = loadThemes('no-home', 'themes').themes;
  let state = initialState({
    size: { cols: 80, rows: 24 },
    theme,
    showsPane: true,
    verifyEnabled: true,
    guardrails: true,
  });
  const drawn: ReturnType<Motion['read']>[] = [];
  const motion: Motion = new Motion(reduced, () => drawn.push(motion.read(state, false)));
  function hear(event: SessionEvent) {
    state = reduce(state, event, 0);
    motion.hear(event);
    drawn.push(motion.read(state, false));
  }
  hear({ type: 'turn-start', id: '1', prompt: 'Work' });
  return { hear, drawn };
}

test('the tape advances a frame for each chunk and not with time, and silence is thinking', () => {
  const { hear, drawn } = startTurn();
  for (let chunk = 0; chunk < 3; chunk++) hear({ type: 'token' });
  vi.advanceTimersByTime(500);
  expect(drawn.at(-1)).toMatchObject({ activity: 'answering', phase: { field: 3 } });
  vi.advanceTimersByTime(500);
  expect(drawn.at(-1)?.activity).toBe('thinking');
});

test('idle holds no timer, and neither does a long wait', () => {
  const { hear } = startTurn();
  expect(vi.getTimerCount()).toBe(1);
  hear({ type: 'waiting', waiting: true });
  vi.advanceTimersByTime(10_000);
  expect(vi.getTimerCount()).toBe(0);
  hear({ type: 'waiting', waiting: false });
  hear({ type: 'turn-end', outcome: 'completed', rounds: 0 });
  expect(vi.getTimerCount()).toBe(0);
});

test('with reduced motion the activity changes, and nothing moves', () => {
  const { hear, drawn } = startTurn(true);
  hear({ type: 'token' });
  vi.advanceTimersByTime(2000);
  expect(new Set(drawn.map(({ activity }) => activity))).toEqual(new Set(['thinking', 'answering']));
  expect(new Set(drawn.map(({ phase }) => JSON.stringify(phase))).size).toBe(1);
});
