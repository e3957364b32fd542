import { SetupError } from '../platform/errors.ts';
import { promptFor } from './prompt.ts';
import type { Review } from './review.ts';

/** The comments that wait, as one prompt. They count as sent once `deliver` has resolved. */
export async function deliverComments<T>(review: Review, deliver: (prompt: string) => Promise<T>): Promise<T> {
  const commented = review.files.filter(({ comments }) => comments.some(({ comment }) => !comment.sentAt));
  // Reading a file finds where its comments stand now.
  for (const { bytePath } of commented) await review.load(bytePath);
  const { drafts } = review;
  if (drafts.length === 0) throw new SetupError('No comment waits to be sent. In a review, c writes one.');
  const result = await deliver(promptFor(drafts));
  review.saveComments(drafts.map(({ comment }) => ({ ...comment, sentAt: Date.now() })));
  return result;
}
