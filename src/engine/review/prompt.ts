import { COMMENTS_OPENING } from '../platform/prompts.ts';
import { fenced, firstFew } from '../platform/text.ts';
import type { Place } from './anchors.ts';
import type { Comment } from './notes.ts';

/** A comment on a long stretch needs only its start, since the agent can read the rest. */
const MAX_QUOTED_LINES = 30;

export interface PlacedComment {
  readonly comment: Comment;
  /** Absent where its file has not been read. */
  readonly place?: Place;
}

/** As in `src/cart.ts:4-6`. */
export function describePlace({ comment: { path, anchor }, place }: PlacedComment): string {
  if (!anchor) return path;
  const kept = anchor.code.filter((line) => !line.startsWith('-')).length;
  const first = place?.first ?? anchor.line;
  const last = place?.last ?? first + kept - 1;
  return `${path}:${first}${last > first ? `-${last}` : ''}`;
}

function describe(placed: PlacedComment, at: number): string {
  const { anchor, text } = placed.comment;
  const remark = !anchor ? '' : placed.place?.changed ? ' (as it was when I commented; it has changed since)' : '';
  const code = anchor && fenced(firstFew(anchor.code, MAX_QUOTED_LINES, (line) => line).join('\n'), 'diff');
  return [`${at + 1}. ${describePlace(placed)}${remark}`, code, text].filter(Boolean).join('\n');
}

/** The one prompt that takes comments to the agent. */
export function promptFor(comments: readonly PlacedComment[]): string {
  return [
    COMMENTS_OPENING,
    ...comments.map(describe),
    'Deal with each one, then answer by number: what you changed, or why you left it as it is.',
  ].join('\n\n');
}
