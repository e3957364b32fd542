import { shortId } from '../../../engine/checkpoints/find.ts';
import { SetupError } from '../../../engine/platform/errors.ts';
import type { Handler } from '../types.ts';

export const mark: Handler = ({ args, withSession }) => {
  const label = args.join(' ');
  if (label === 'on' || label === 'off') {
    throw new SetupError(
      'Checkpoints are always on, since verification compares them. Give another label to take one.',
    );
  }
  return withSession(async (session) => {
    const entry = await session.history.mark(label === 'now' ? '' : label);
    const id = shortId(entry);
    return {
      text: `Checkpoint ${id}. Go back to it with: undo --to ${id}`,
      data: { id: entry.id, label: entry.prompt },
    };
  });
};
