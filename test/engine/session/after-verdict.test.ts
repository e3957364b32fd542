import { expect, test } from 'vitest';
import { afterVerdict, gaveUp, type Situation } from '../../../src/engine/session/after-verdict.ts';

const FAILED: Situation = {
  status: 'failed',
  attended: true,
  idle: false,
  onlyNewTests: false,
  repeated: false,
  fixRoundsLeft: 2,
  reply: 'Done.',
  userIsTyping: false,
  canContinue: true,
};

test.each<[Partial<Situation>, string]>([
  [{}, 'fix'],
  [{ status: 'passed' }, 'finish'],
  [{ status: 'unknown', repeated: true }, 'finish'],
  [{ status: 'unchecked', fixRoundsLeft: 0 }, 'finish'],
  [{ idle: true, fixRoundsLeft: 0 }, 'earlier'],
  [{ onlyNewTests: true }, 'new-tests'],
  [{ repeated: true, fixRoundsLeft: 0 }, 'stuck'],
  [{ fixRoundsLeft: 0, userIsTyping: true }, 'rounds-used-up'],
  [{ reply: 'Which one do you want?\n1. this\n2. that\n' }, 'question'],
  [{ reply: 'Why did it fail? It was a typo.' }, 'fix'],
  [{ userIsTyping: true }, 'typing'],
  [{ canContinue: false }, 'no-way-in'],
  [{ attended: false, onlyNewTests: true, reply: 'Shall I?', userIsTyping: true }, 'fix'],
])('%j leads to %s', (situation, expected) => {
  const next = afterVerdict({ ...FAILED, ...situation });
  expect(next.type === 'hold' ? next.reason : next.type).toBe(expected);
});

test('the agent has given up only if it had its chance', () => {
  expect((['stuck', 'rounds-used-up', 'typing', 'earlier', undefined] as const).filter(gaveUp)).toEqual([
    'stuck',
    'rounds-used-up',
  ]);
});
