import { createHash } from 'node:crypto';
import type { Content } from './entry.ts';

/** The `advice` field of a line that Reckoner phrased. It holds a digest, so that a user's edit of the line shows. */
export function draftMark(summary: string): string {
  return `draft-${createHash('sha256').update(summary).digest('hex').slice(0, 6)}`;
}

/** Whether better words may replace an entry's first line. */
export function isDraft({ advice, summary }: Content): boolean {
  return advice === draftMark(summary);
}
