import { createHash } from 'node:crypto';
import type { Content } from './entry.ts';

/** The `advice` field of a line that Reckoner phrased. It holds a digest, so that a user's edit of the line shows. */
export function draftMark(summary: string): string {
  return `draft-${createHash('sha256').update(summary).digest('hex').slice(0, 6)}`;
}

/** A lesson that only says how one place in the code should read, and so bears on little else. */
export function isLocal(content: Content): boolean {
  return content.repeatCount === 1 && content.fix !== undefined && isDraft(content);
}

/** A lesson from one fix, in anybody's words. It has yet to show that it matters beyond the code that it is about. */
export function isUnproven(content: Content): boolean {
  return isLocal(content) || (content.repeatCount === 1 && content.advice === 'agent');
}

/** Whether better words may replace an entry's first line. */
export function isDraft({ advice, summary }: Content): boolean {
  return advice === draftMark(summary);
}
