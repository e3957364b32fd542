import type { Workspace } from '../../../engine/platform/workspace.ts';
import { FullScreen } from '../../panel/full-screen.tsx';
import type { Departure } from '../../sessions/wire.ts';
import { LiveBoard } from './live-board.tsx';

export type BoardChoice = Departure | { readonly type: 'review'; readonly name: string };

/** Shows the board on the whole terminal, outside any session. Resolves to where the user wants to go from it. */
export function showFullBoard(workspace: Workspace, signal: AbortSignal): Promise<BoardChoice> {
  const screen = new FullScreen(workspace);
  return screen.show<BoardChoice>(
    (go) => <LiveBoard workspace={workspace} onGo={go} onReview={(name) => go({ type: 'review', name })} />,
    { type: 'detach' },
    signal,
  );
}
