import type { ReactElement } from 'react';
import { CLOSE, Sheet } from '../../components/sheet.tsx';
import { Styled } from '../../components/text.tsx';
import type { Overlay } from './overlays.ts';
import { NARROW } from './overlays.ts';
import type { Panel } from './panel.ts';

/**
 * Holds the keyboard while `work` finds out what to show, so that nothing opens later under the user's fingers. The
 * overlay that it gives takes the place of this one, unless the user has left.
 */
export async function afterWaiting(
  { overlays }: Panel,
  label: string,
  doing: string,
  work: () => Promise<Overlay | undefined>,
): Promise<void> {
  const waiting: Overlay = { ...NARROW, view: <Waiting label={label} doing={doing} /> };
  let next: Overlay | undefined;
  overlays.push(waiting);
  try {
    next = await work();
  } finally {
    overlays.close(waiting, next);
  }
}

function Waiting({ label, doing }: { readonly label: string; readonly doing: string }): ReactElement {
  return (
    <Sheet label={label} hints={[CLOSE]}>
      <Styled tone="muted">{`${doing}…`}</Styled>
    </Sheet>
  );
}
