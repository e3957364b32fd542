import { unifiedDiff } from '../../../engine/checkpoints/compare.ts';
import { Shadow } from '../../../engine/checkpoints/shadow.ts';
import { readTurns } from '../../../engine/checkpoints/turns.ts';
import type { Handler } from '../types.ts';
import { findCheckpoint } from './find.ts';

export const diff: Handler = async ({ workspace, args: [id], withSession }) => {
  const shadow = new Shadow(workspace);
  const turns = readTurns(shadow.dir);
  const turn = id ? findCheckpoint(turns, id) : turns.findLast(({ kind, files }) => kind === 'turn' && files > 0);
  if (!turn) return { text: 'No turn has changed a file yet.', exitCode: 1 };
  // A turn's diff is in the store, so it needs no session, which would take time to load.
  const text = await (turn.kind === 'manual'
    ? withSession((session) => session.diff(turn))
    : unifiedDiff(shadow, turn.before.tree, turn.after.tree));
  return {
    text: text.replace(/\n$/, '') || "No file's content differs.",
    isDiff: text !== '',
    data: { id: turn.id, label: turn.prompt, diff: text },
  };
};
