import { Box } from 'ink';
import type { ReactElement } from 'react';
import { useContext } from 'react';
import { Scrollable } from '../../components/scroll-view.tsx';
import type { Hint } from '../../components/sheet.tsx';
import { CLOSE, FrameContext, Sheet } from '../../components/sheet.tsx';
import { Styled } from '../../components/text.tsx';
import { leaderKeysOf } from '../features/catalog.ts';
import type { Overlay } from './overlays.ts';
import { usePanel } from './use-panel.ts';

const COLUMN = 13;

/** What the leader opens. It only lists the keys, since the next one may be the agent's, in any encoding. */
function KeyMenu(): ReactElement {
  const { session, features } = usePanel();
  const { keys } = session.workspace.settings;
  const { cols } = useContext(FrameContext);
  const all = leaderKeysOf(features);
  const groups = [...new Set(all.map(({ group }) => group))];
  const again: Hint[] = cols >= 58 ? [[keys.leader[0] ?? '', 'again sends it to the agent']] : [];
  const grid = (
    <Box flexWrap="wrap">
      {groups.map((group) => (
        <Box key={group} flexDirection="column" minWidth={COLUMN} flexGrow={1} paddingRight={1}>
          <Styled tone="dim">{group.toUpperCase()}</Styled>
          {all
            .filter((each) => each.group === group)
            .map(({ name, label }) => (
              <Styled key={name} wrap="truncate">
                <Styled tone="accent" bold>
                  {keys.menu[name]}
                </Styled>
                {`  ${label}`}
              </Styled>
            ))}
        </Box>
      ))}
    </Box>
  );
  return (
    <Sheet label="keys" hints={[CLOSE, ...again]}>
      <Scrollable blocks={[grid]} />
    </Sheet>
  );
}

export const KEY_MENU: Overlay = { cols: 80, stance: 'low', view: <KeyMenu /> };
