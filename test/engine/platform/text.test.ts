import fc from 'fast-check';
import { expect, test } from 'vitest';
import { wellFormedJson } from '../../../src/engine/platform/json.ts';
import { clip, endOf, startOf } from '../../../src/engine/platform/text.ts';

const texts = fc
  .array(fc.constantFrom('a', ' ', 'é', '漢', '😀', '𝒳', '👨‍👩‍👧'), { maxLength: 30 })
  .map((parts) => parts.join(''));

test('text is never cut through a character', () => {
  fc.assert(
    fc.property(texts, fc.integer({ min: 1, max: 60 }), (text, length) => {
      for (const part of [startOf(text, length), endOf(text, length), clip(text, length)]) {
        expect(part.isWellFormed()).toBe(true);
        expect(part.length).toBeLessThanOrEqual(length);
      }
      expect(text.startsWith(startOf(text, length)) && text.endsWith(endOf(text, length))).toBe(true);
    }),
    { seed: 3, numRuns: 500 },
  );
});

test('half a character from elsewhere never reaches the JSON that an agent reads', () => {
  const json = wellFormedJson({ reason: 'no \ud83d', literal: '\\ud83d', whole: '😀' });
  expect(JSON.parse(json)).toEqual({ reason: 'no \ufffd', literal: '\\ud83d', whole: '😀' });
});
