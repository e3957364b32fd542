import type { Check } from '../languages/check.ts';
import { digest } from '../platform/digest.ts';

/** Stands for a check as it is defined. */
export function keyOf({ directory, command, definition }: Check): string {
  return digest(JSON.stringify([directory, command, definition]));
}

/** Stands for what a check gives, which differs once its other steps run with it. */
export const resultKeyOf = (check: Check): string => (check.around ? digest(`around ${keyOf(check)}`) : keyOf(check));
