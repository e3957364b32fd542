import { count, firstFew } from '../../platform/text.ts';
import type { Proof, ReviewItem } from '../types.ts';

const MAX_LISTED = 20;
const MAX_NAMED = 3;

export function describeReview(items: readonly ReviewItem[]): string[] {
  return firstFew(items, MAX_LISTED, ({ summary }) => summary);
}

export function describeProof(proof: Proof | undefined): string[] {
  if (!proof) return [];
  const { proving, unloadable } = proof;
  const named = (names: readonly string[]): string => firstFew(names, MAX_NAMED, (name) => name).join(', ');
  if (proving.length + unloadable.length === 0) return ['no new or changed test tells the new code from the old'];
  return [
    proving.length > 0 && `proved by ${count(proving.length, 'test')} that the old code fails: ${named(proving)}`,
    unloadable.length > 0 && `on the old code, these only fail to load: ${named(unloadable)}`,
  ].filter((line) => line !== false);
}
