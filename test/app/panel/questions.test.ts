import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { QuestionQueue } from '../../../src/app/panel/questions.ts';
import { Questions } from '../../../src/engine/session/questions.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const key = (name: string) => ({ name, raw: name, text: name.length === 1 ? name : undefined });

function start() {
  const queue = new QuestionQueue();
  const questions = new Questions((event) => queue.hear(event), new AbortController().signal);
  return {
    queue,
    ask: (title: string, signal = new AbortController().signal) =>
      questions.ask({ title, lines: [], choices: [{ key: 'y', label: 'yes' }] }, signal),
    answer: (given?: string) => questions.answer(queue.current, given),
    shown: () => queue.asking.value.queue[0]?.question.title,
  };
}

test('no key answers until the user has stopped typing', async () => {
  const { queue, ask, answer } = start();
  const answered = ask('First?');
  for (let typed = 0; typed < 5; typed++) {
    vi.advanceTimersByTime(500);
    expect(queue.takes(key('y'))).toBe(false);
    queue.disarm();
  }
  vi.advanceTimersByTime(600);
  expect(['h', 'enter', 'y'].map((name) => queue.takes(key(name)))).toEqual([false, true, true]);
  answer('y');
  expect(await answered).toBe('y');
  expect(vi.getTimerCount()).toBe(0);
});

test('questions wait their turn, a double press answers only one, and any can be withdrawn', async () => {
  const { queue, ask, answer, shown } = start();
  const [second, third] = [new AbortController(), new AbortController()];
  const answers = [
    ask('First?'),
    ask('Second?', second.signal),
    ask('Third?', third.signal),
    ask('Never?', AbortSignal.abort()),
    ask('Last?'),
  ];
  vi.advanceTimersByTime(600);
  second.abort();
  expect(queue.takes(key('y'))).toBe(true);
  answer('y');
  expect([shown(), queue.takes(key('y'))]).toEqual(['Third?', false]);
  vi.advanceTimersByTime(600);
  third.abort();
  expect([shown(), queue.takes(key('y'))]).toEqual(['Last?', false]);
  answer();
  expect(await Promise.all(answers)).toEqual(['y', undefined, undefined, undefined, undefined]);
});
