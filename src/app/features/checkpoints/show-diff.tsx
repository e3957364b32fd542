import type { TurnRecord } from '../../../engine/checkpoints/turns.ts';
import { diffViewer } from '../../panel/diff-viewer.tsx';
import type { Panel } from '../../panel/panel.ts';
import { afterWaiting } from '../../panel/waiting.tsx';

export function showDiff(panel: Panel, turn: TurnRecord): Promise<void> {
  return afterWaiting(panel, 'diff', 'Comparing the checkpoints', async () => {
    const diff = await panel.session.diff(turn);
    if (!diff) panel.store.say('No file changed there.');
    return diff ? diffViewer(turn.prompt, diff) : undefined;
  });
}

export async function showLastDiff(panel: Panel): Promise<void> {
  const turn = (await panel.session.timeline()).find(({ kind, files }) => kind === 'turn' && files > 0);
  panel.overlays.closeAll();
  if (turn) await showDiff(panel, turn);
  else panel.store.say('No turn has changed a file yet.');
}
