import type { ReactElement, ReactNode } from 'react';
import { Colors } from '../../components/text.tsx';
import type { Panel } from './panel.ts';
import { PanelContext, usePanelState } from './use-panel.ts';

function Themed({ children }: { readonly children: ReactNode }): ReactElement {
  return <Colors value={usePanelState(({ theme }) => theme.colors)}>{children}</Colors>;
}

/** A view with what every root of the cockpit provides. */
export function inPanel(panel: Panel, view: ReactNode): ReactElement {
  return (
    <PanelContext value={panel}>
      <Themed>{view}</Themed>
    </PanelContext>
  );
}
