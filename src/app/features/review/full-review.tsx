import type { Workspace } from '../../../engine/platform/workspace.ts';
import { FullScreen } from '../../panel/full-screen.tsx';
import type { Surface } from './host.ts';
import { OpenReview } from './open-review.ts';
import { ReviewView } from './review-view.tsx';
import { findTarget } from './target.ts';

/** Shows a review on the whole terminal, outside any session, until the user leaves it. */
export async function showFullReview(
  workspace: Workspace,
  words: readonly string[],
  signal: AbortSignal,
): Promise<void> {
  const screen = new FullScreen(workspace);
  const surface: Surface = {
    lend: (command) => screen.lend(command),
    // Whoever comes back to this window may have changed the files in another.
    onOutdated: screen.focused.subscribe,
    say() {},
  };
  const opening = OpenReview.of(await findTarget(workspace, words), surface);
  const closing: Promise<void>[] = [];
  opening.catch(() => {});
  await screen.show<void>(
    (_, fail) => <ReviewView opening={opening} onError={fail} onClosing={(work) => closing.push(work)} />,
    undefined,
    signal,
  );
  await Promise.all(closing);
}
