import { expect, test } from 'vitest';
import { SessionCost } from '../../../src/app/panel/cost.ts';

test.each([
  ['a new conversation', 0, false, [1, 3, 0, 2], [1, 3, 3, 5]],
  ['an agent that starts again from nothing', 5, false, [1, 2], [6, 7]],
  ['a resumed conversation', 5, true, [5, 6], [5, 6]],
  ['a conversation that was killed before it saved its cost', 5, true, [0, 1], [5, 6]],
])('the cost of a session goes on through %s', (_what, earlier, included, reported, shown) => {
  const cost = new SessionCost(earlier, included);
  expect(reported.map((total) => cost.count(total))).toEqual(shown);
});
