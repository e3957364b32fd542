import { extname } from 'node:path';
import { explain } from '../../../engine/platform/errors.ts';
import type { Range } from '../../../engine/review/ranges.ts';
import { warmUp } from '../../../engine/review/syntax.ts';
import type { SessionEvent } from '../../../engine/session/events.ts';
import type { Overlay } from '../../panel/overlays.ts';
import type { Panel } from '../../panel/panel.ts';
import type { Surface } from './host.ts';
import { OpenReview } from './open-review.ts';
import { ReviewView } from './review-view.tsx';
import { findTarget, type Target } from './target.ts';

const OUTDATING: readonly SessionEvent['type'][] = ['changed', 'verify-end', 'verdict-shared', 'accepted', 'restored'];

const MAX_WARMED = 3;

function surfaceOf({ session, record, lend, store }: Panel): Surface {
  return {
    cockpit: { session, record },
    lend,
    onOutdated: (listener) => session.on(({ type }) => OUTDATING.includes(type) && listener()),
    say: (text) => store.say(text, 'accent'),
  };
}

function show(panel: Panel, target: Promise<Target>): void {
  const { overlays, store } = panel;
  const opening = target.then((found) => OpenReview.of(found, surfaceOf(panel)));
  function giveUp(error: unknown): void {
    overlays.close(overlay);
    store.say(explain(error), 'error');
  }
  // The view may be closed before it is ever mounted.
  opening.catch(() => {});
  const view = <ReviewView opening={opening} onError={giveUp} onClosing={(work) => void store.attempt(() => work)} />;
  const overlay: Overlay = { cols: 0, stance: 'full', unveiled: true, view };
  overlays.push(overlay);
}

/** Opens a review over whatever overlay asked for it. */
export function showRange(panel: Panel, range: Range): void {
  show(panel, Promise.resolve({ workspace: panel.session.workspace, session: panel.record(), range }));
}

/** The same for what these words name. */
export function showNamed(panel: Panel, words: readonly string[]): void {
  show(panel, findTarget(panel.session.workspace, words, { own: panel.record() }));
}

/** Gets the colours of a turn's languages ready. */
export function warmAfterTurns({ session, store }: Panel): void {
  session.on(({ type }) => {
    if (type !== 'turn-end' || !store.state.attached) return;
    const byExtension = new Map(store.state.files.map((path) => [extname(path), path]));
    for (const path of [...byExtension.values()].slice(0, MAX_WARMED)) void store.attempt(() => warmUp(path));
  });
}
