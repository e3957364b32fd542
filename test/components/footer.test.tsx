import stringWidth from 'string-width';
import { expect, test } from 'vitest';
import { type Activity, FRAMES, fieldFrame } from '../../src/components/braille.ts';
import { Footer } from '../../src/components/footer.tsx';
import { roomTone, well } from '../../src/components/gauges.ts';
import type { Status } from '../../src/components/status.ts';
import { mountView } from '../rig/ink.tsx';

const BUSY: Status = {
  activity: 'editing',
  mode: 'plan',
  verify: { state: 'failed', introduced: 2, fixed: 1 },
  room: { percent: 64, estimated: false },
  steps: { done: 2, total: 5 },
  path: '~/work/clients/shop',
  branch: 'discounts',
  dirty: 3,
  model: 'some-model',
  cost: '$0.42',
  tokens: { input: '12k', output: '840' },
  faults: [],
  leader: 'ctrl+\\',
};

function footer(given: Partial<Status>, cols = 120, variant: 'braille' | 'nerd' = 'braille') {
  return mountView(<Footer status={{ ...BUSY, ...given }} variant={variant} cols={cols} />, cols).rows();
}

test('with room, every instrument shows', () => {
  const [top, bottom] = footer({}).map((row) => row.replace(/ +/g, ' ').trim());
  expect(top).toBe('⡄ editing ⠄ MODE plan ⠄ VERIFY ✗ failed 2 new 1 fixed ⠄ STEPS ⣿⣿⣀⣀⣀ 2/5 CONTEXT ⣾⣿⣶⣶⣀⣀ 64% left');
  expect(bottom).toBe('~/work/clients/shop ⠄ discounts +3 some-model ⠄ $0.42 ⠄ ctrl+\\ KEYS');
});

test.each(['braille', 'nerd'] as const)(
  'the %s footer fits down to 40 columns, and keeps what matters most',
  (variant) => {
    const message = { text: 'memory failed: the disk is full, 磁盘已满, and more than fits', tone: 'error' } as const;
    for (let cols = 40; cols <= 140; cols += 3) {
      const rows = footer({ faults: ['memory'], message }, cols, variant);
      expect(rows).toHaveLength(2);
      for (const row of rows) expect(stringWidth(row)).toBeLessThan(cols);
      for (const kept of [/plan/, /✗/, /64%/, /memory failed/]) expect(rows.join('\n')).toMatch(kept);
    }
  },
);

test('the nerd footer has the path on the left, and gauge, tokens and model on the right', () => {
  expect(footer({}, 140, 'nerd')[0]).toMatch(
    /^ \uf07b ~\/work\/clients\/shop .* {4}\uf0e4 ━{6}── 64%.*12k.*840.*some-model.*plan/,
  );
});

test('an estimate is marked, an unknown looks unknown, and low water warns and lies still', () => {
  expect(footer({ room: { percent: 64, estimated: true } })[0]).toContain('~64%');
  expect(footer({ room: undefined })[0]).toContain('CONTEXT ⠂⠂⠂⠂⠂⠂ ?');
  expect(footer({ room: { percent: 0, estimated: false } })[0]).toContain('CONTEXT ⣀⣀⣀⣀⣀⣀ 0%');
  expect([30, 29, 10, 9].map(roomTone)).toEqual(['accent', 'warning', 'warning', 'error']);
  const crests = (percent: number) =>
    new Set([0, 4, 8].map((at) => JSON.stringify(well({ percent, estimated: false }, at))));
  expect([crests(90).size, crests(29).size]).toEqual([3, 1]);
});

test('beside an agent with modes of its own, the footer names none', () => {
  expect(footer({ agentHasModes: true, mode: 'build' })[0]).not.toMatch(/MODE|build/);
  expect(footer({ agentHasModes: true, mode: 'plan' })[0]).toMatch(/^(?!.*plan).*EDITS blocked/);
});

test('each activity has a motion of its own, and idle has none', () => {
  const moving = 'thinking answering reading searching editing running fetching recalling compacting verifying waiting';
  const film = (activity: string) =>
    Array.from({ length: FRAMES }, (_, frame) => fieldFrame(activity as Activity, frame));
  const films = moving.split(' ').map(film);
  expect(new Set(films.map(String)).size).toBe(11);
  for (const frames of films) expect(new Set(frames).size).toBeGreaterThanOrEqual(4);
  expect(new Set(film('answering')).size).toBe(FRAMES);
  expect(new Set(film('idle'))).toEqual(new Set(['⣀  ']));
});
