import { StringDecoder } from 'node:string_decoder';
import { visible } from '../../../components/visible.ts';
import { CheckpointStore } from '../../../engine/checkpoints/store.ts';
import { streamPatch } from '../../../engine/review/comparison.ts';
import { lastTurn } from '../../../engine/review/ranges.ts';
import { openScope } from '../../../engine/review/scope.ts';
import { findTarget, timelineOf } from '../review/target.ts';
import type { Handler } from '../types.ts';

/** Tabs and line breaks are the patch's own. Any other control character is shown, so that it cannot act. */
const printable = (text: string): string => text.replace(/[^\t\n\r -~]+|\r(?!\n|$)/g, visible);

export const diff: Handler = async ({ workspace, args, options, cockpit }) => {
  if (args.length === 0 && !lastTurn(timelineOf(workspace)))
    return { text: 'No turn has changed a file yet.', exitCode: 1 };
  const target = await findTarget(workspace, args.length > 0 ? args : ['turn'], { asGit: true });
  const { range } = target;
  const store = new CheckpointStore(target.workspace);
  const gathers = options.json || cockpit;
  const decoder = new StringDecoder();
  let text = '';
  let isEmpty = true;
  try {
    const { title, comparison } = await openScope(store, range);
    // A patch may be far larger than is wise to hold, so it is printed as it comes.
    await streamPatch(comparison, (chunk) => {
      isEmpty = false;
      if (gathers) text += decoder.write(chunk);
      else process.stdout.write(printable(decoder.write(chunk)));
    }).finally(comparison.dispose);
    const id = range.kind === 'turns' ? range.first : undefined;
    return { text: isEmpty ? "No file's content differs." : text, data: { id, label: title, diff: text } };
  } finally {
    await store.dispose();
  }
};
