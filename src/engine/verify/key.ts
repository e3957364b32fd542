import type { Check } from '../languages/check.ts';
import { digest } from '../platform/digest.ts';

/** Stands for a check as it is defined. */
export function keyOf({ directory, command, definition }: Check): string {
  return digest(JSON.stringify([directory, command, definition]));
}
