import { Sheet } from '../../../components/sheet.tsx';
import { NARROW } from '../../panel/overlays.ts';
import type { Panel } from '../../panel/panel.ts';
import { numberedIds } from '../../sessions/numbers.ts';
import { listSessions, needsYou } from '../../sessions/records.ts';
import type { Departure } from '../../sessions/wire.ts';
import { NEW_SESSION_HINTS, NewSessionField } from './board-forms.tsx';
import { LiveBoard } from './live-board.tsx';

function depart(panel: Panel, departure: Departure): void {
  panel.overlays.closeAll();
  if (departure.type !== 'switch' || departure.id !== panel.record().id) panel.post({ type: 'depart', departure });
}

export const detach = (panel: Panel): void => depart(panel, { type: 'detach' });

export function showBoard(panel: Panel): void {
  const review = (name: string): Promise<void> =>
    panel.store.attempt(async () => (await import('../review/overlay.tsx')).showNamed(panel, [name]));
  const view = (
    <LiveBoard
      workspace={panel.session.workspace}
      current={panel.record().id}
      onGo={(to) => depart(panel, to)}
      onReview={review}
    />
  );
  panel.overlays.show({ cols: 132, stance: 'tall', view });
}

export function offerNew(panel: Panel): void {
  const { workspace } = panel.session;
  const view = (
    <Sheet label="new session" closeKeys="escape ctrl+c" hints={[...NEW_SESSION_HINTS, ['esc', 'cancel']]}>
      <NewSessionField workspace={workspace} like={panel.record()} onGo={(to) => depart(panel, to)} />
    </Sheet>
  );
  panel.overlays.show({ ...NARROW, stance: 'low', view });
}

/** Goes round the sessions in their order, from this one on. */
export function goToNext(panel: Panel): void {
  const all = listSessions(panel.session.workspace.home);
  const at = all.findIndex(({ id }) => id === panel.record().id);
  const next = [...all.slice(at + 1), ...all.slice(0, at)].find(needsYou);
  if (next) depart(panel, { type: 'switch', id: next.id });
  else panel.store.say('No other session needs you.');
}

export function goToNumber(panel: Panel, number: number): void {
  const id = numberedIds(panel.session.workspace.home)[number - 1];
  if (id) depart(panel, { type: 'switch', id });
  else panel.store.say(`There is no session ${number}.`);
}
