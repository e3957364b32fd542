import type { ReactElement } from 'react';
import { useContext } from 'react';
import { useKeys } from '../../../components/keys.ts';
import { FrameContext, Sheet } from '../../../components/sheet.tsx';
import { Prose } from '../../../components/text.tsx';
import { NARROW } from '../../panel/overlays.ts';
import { usePanel } from '../../panel/use-panel.ts';
import { detach } from '../sessions/keys.tsx';
import type { Action } from '../types.ts';

function QuitView(): ReactElement {
  const panel = usePanel();
  const { close } = useContext(FrameContext);
  useKeys({ y: () => panel.post({ type: 'quit' }), 'd D': () => detach(panel), n: close });
  return (
    <Sheet
      label="quit"
      tone="warning"
      hints={[
        ['y', 'end it'],
        ['d', 'detach, and let it work'],
        ['esc', 'stay'],
      ]}
    >
      <Prose tone="peak">{`${panel.agent} is in the middle of a turn. End it?`}</Prose>
    </Sheet>
  );
}

/** The same key closes every overlay, so it is easily pressed once too often. That must not cut a turn short. */
export const quit: Action = ({ store, overlays, post }) =>
  store.state.working ? overlays.show({ ...NARROW, view: <QuitView /> }) : post({ type: 'quit' });
