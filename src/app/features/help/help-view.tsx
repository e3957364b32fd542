import type { ReactElement } from 'react';
import { Scrollable } from '../../../components/scroll-view.tsx';
import { CLOSE, Sheet } from '../../../components/sheet.tsx';
import { Hanging, Heading, Prose, Styled } from '../../../components/text.tsx';
import type { Panel } from '../../panel/panel.ts';
import { usePanel } from '../../panel/use-panel.ts';
import { chordFor, commandsFor, directKeys, leaderKeysOf, viewKeysOf } from '../catalog.ts';
import type { KeyRows } from '../types.ts';

const KEY_COLS = 15;

/** The keys as they are configured, and the commands as they are registered. */
function Help(): ReactElement {
  const { session, features } = usePanel();
  const { keys } = session.workspace.settings;
  const leaderKeys = leaderKeysOf(features);
  const sections: Record<string, KeyRows> = {
    Anywhere: [
      [keys.leader.join(' or '), "The leader. After it, any key of Reckoner's goes to the agent"],
      ...leaderKeys.flatMap((each): KeyRows => directKeys(keys, each).map((key) => [key, each.description])),
    ],
    'After the leader': leaderKeys.map(({ name, description }) => [chordFor(name, keys), description]),
    ...viewKeysOf(features),
    Commands: commandsFor(features, 'cockpit').map(({ name, summary }) => [`/${name}`, summary]),
  };
  const blocks = Object.entries(sections).flatMap(([name, rows], at) => [
    <Heading key={name} label={name} first={at === 0} />,
    ...rows.map(([key, text]) => (
      <Hanging key={key} width={Math.max(KEY_COLS, key.length + 2)} lead={<Styled tone="accent">{key}</Styled>}>
        <Prose>{text}</Prose>
      </Hanging>
    )),
  ]);
  return (
    <Sheet label="help" title="Every other key is the agent's" hints={[['j k', 'scroll'], CLOSE]}>
      <Scrollable blocks={blocks} />
    </Sheet>
  );
}

export function showHelp({ overlays }: Panel): void {
  overlays.show({ cols: 88, view: <Help /> });
}
