import { displayPath } from '../../../engine/checkpoints/paths.ts';
import { CheckpointStore } from '../../../engine/checkpoints/store.ts';
import { count, oneLine } from '../../../engine/platform/text.ts';
import { deliverComments } from '../../../engine/review/deliver.ts';
import { describePlace } from '../../../engine/review/prompt.ts';
import { Review, type ReviewFile } from '../../../engine/review/review.ts';
import { columns } from '../../cli/columns.ts';
import type { CommandResult, Handler } from '../types.ts';
import { findTarget, notesOf } from './target.ts';

function statusOf({ unchanged, before, after, oldPath }: ReviewFile): string {
  if (unchanged) return 'unchanged';
  if (!before || !after) return before ? 'deleted' : 'added';
  return oldPath ? 'renamed' : 'modified';
}

async function summarise(review: Review): Promise<CommandResult> {
  await review.count();
  for (const { bytePath, comments } of review.files) if (comments.length > 0) await review.load(bytePath);
  const files = review.files.map((file) => ({
    path: file.path,
    oldPath: file.oldPath && displayPath(file.oldPath),
    status: statusOf(file),
    ...review.counts?.get(file.bytePath),
    seen: file.seen,
    findings: file.findings.map(({ kind, text, failure }) => ({ kind, line: failure.line, text })),
    comments: file.comments.map((placed) => ({
      place: describePlace(placed),
      text: placed.comment.text,
      sent: placed.comment.sentAt !== undefined,
      changed: placed.place?.changed ?? false,
    })),
  }));
  const rows = files.map(({ status, path, added, removed, seen }) => [
    status,
    oneLine(path),
    added === undefined ? '' : `+${added} -${removed}`,
    seen ? 'seen' : '',
  ]);
  const notes = files.flatMap(({ path, findings, comments }) => [
    ...findings.map(({ kind, line, text }) => `${kind} at ${path}${line ? `:${line}` : ''}: ${text}`),
    ...comments.map(
      ({ place, text, sent, changed }) =>
        `comment at ${place} (${sent ? 'sent' : 'not sent'}${changed ? ', changed since' : ''}): ${text}`,
    ),
  ]);
  const { title } = review.scope;
  const text = [`${title}: ${count(files.length, 'file')}`, columns(rows), ...notes.map(oneLine)]
    .filter(Boolean)
    .join('\n');
  return { text, data: { range: title, files } };
}

/** A review where there is no screen for it: its files, findings and comments as text. That is no look at them. */
export const report: Handler = async ({ workspace, args, options }) => {
  const target = await findTarget(workspace, args);
  const store = new CheckpointStore(target.workspace);
  let review: Review | undefined;
  try {
    review = await Review.open(store, notesOf(target), target.range);
    return await (options.takeComments ? deliverComments(review, async (text) => ({ text })) : summarise(review));
  } finally {
    await review?.scope.comparison.dispose?.();
    await store.dispose();
  }
};
