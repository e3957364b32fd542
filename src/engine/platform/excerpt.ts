import { redact } from './redact.ts';
import { clip, oneLine, startOf } from './text.ts';

/**
 * The start of a text, fit to be stored, on one line unless `shape` says otherwise. It redacts first, since a secret that
 * is cut in two is no longer recognised.
 */
export function excerpt(text: string, length: number, shape: (text: string) => string = oneLine): string {
  return clip(shape(redact(startOf(text, 4 * length + 1000))), length);
}
