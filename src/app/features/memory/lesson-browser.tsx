import { Box, useFocus } from 'ink';
import type { ReactElement } from 'react';
import { useMemo, useState } from 'react';
import { useKeys } from '../../../components/keys.ts';
import { LessonView, Shelves } from '../../../components/lesson.tsx';
import { isArrowOrPage, Scrollable } from '../../../components/scroll-view.tsx';
import type { Hint } from '../../../components/sheet.tsx';
import { CLOSE, Sheet } from '../../../components/sheet.tsx';
import { Paragraphs, Styled } from '../../../components/text.tsx';
import { TextField } from '../../../components/text-field.tsx';
import type { Entry } from '../../../engine/memory/entry.ts';
import { dropEntry } from '../../../engine/memory/instructions/preferences.ts';
import { startOf } from '../../../engine/platform/text.ts';
import { filterCards } from '../../panel/cards.ts';
import { NARROW } from '../../panel/overlays.ts';
import type { Panel } from '../../panel/panel.ts';
import { useClose, usePanel, usePanelState } from '../../panel/use-panel.ts';
import { shortPath } from '../orientation/overview.ts';
import { enforce } from '../rules/enforce-view.tsx';
import { editFile } from './edit-file.ts';

const entryHints = ({ pinned }: Entry): Hint[] => [
  ['p', pinned ? 'unpin' : 'pin'],
  ['r', 'rule'],
  ['e', 'edit'],
  ['x', 'delete'],
];

function entryKeys(panel: Panel, entry: Entry): Record<string, () => unknown> {
  const { store, session, overlays } = panel;
  async function pin(): Promise<void> {
    await session.memory.pin(entry, !entry.pinned);
    store.say(entry.pinned ? 'Unpinned.' : 'Pinned: it goes into every turn.');
  }
  return {
    p: () => store.attempt(pin),
    r: () => store.attempt(() => enforce(panel, entry)),
    e: () => editFile(panel, entry.path, entry.line),
    x: () => overlays.push({ ...NARROW, view: <ConfirmDeletion entry={entry} /> }),
  };
}

function ConfirmDeletion({ entry }: { readonly entry: Entry }): ReactElement {
  const { session, store } = usePanel();
  const close = useClose();
  async function remove(): Promise<void> {
    close();
    await dropEntry(session.memory, entry);
    store.say('Deleted the lesson.');
  }
  useKeys({ y: () => store.attempt(remove), n: close });
  return (
    <Sheet
      label="confirm"
      title="Delete this lesson?"
      tone="warning"
      hints={[
        ['y', 'delete'],
        ['n', 'keep'],
      ]}
    >
      <Scrollable blocks={[<Paragraphs key="summary" text={entry.summary} />]} />
    </Sheet>
  );
}

function LessonReader({ entry }: { readonly entry: Entry }): ReactElement {
  const panel = usePanel();
  const close = useClose();
  const leaving = Object.entries(entryKeys(panel, entry)).map(([key, action]) => [
    key,
    () => {
      close();
      action();
    },
  ]);
  useKeys(Object.fromEntries(leaving));
  return (
    <Sheet label="lesson" title={entry.category} hints={[...entryHints(entry), ['esc', 'back']]}>
      <LessonView entry={entry} place={`${shortPath(entry.path, panel.session.workspace)}:${entry.line}`} />
    </Sheet>
  );
}

const LIST = 'list';
const FILTER = 'filter';

/** The lessons with the keyboard. The filter takes the focus on `/`, and gives it back to the list on Enter or Esc. */
function LessonBrowser(): ReactElement {
  const panel = usePanel();
  const all = usePanelState((state) => state.cards);
  const [filter, setFilter] = useState('');
  const cards = useMemo(() => filterCards(all, filter), [all, filter]);
  // When the files change, the selection stays with its lesson, or else at its place.
  const [chosen, choose] = useState<{ id?: string; at: number }>({ at: 0 });
  const found = cards.findIndex(({ entry }) => entry.id === chosen.id);
  const selected = found >= 0 ? found : Math.max(0, Math.min(chosen.at, cards.length - 1));
  const entry = cards[selected]?.entry;
  const stay = (at: number): void => choose({ id: cards[at]?.entry.id, at });

  const { isFocused: filtering, focus } = useFocus({ id: FILTER });
  useFocus({ id: LIST });
  useKeys({ escape: () => setFilter('') });
  useKeys(
    {
      '/': () => focus(FILTER),
      enter: entry && (() => panel.overlays.push({ cols: 88, view: <LessonReader entry={entry} /> })),
      ...(entry && entryKeys(panel, entry)),
    },
    !filtering,
  );
  useKeys({ 'p r e x enter': () => stay(selected) }, !filtering);

  const leave: Hint = filter ? ['esc', 'clear'] : CLOSE;
  const browsing: Hint[] = entry ? [['enter', 'read'], ['/', 'filter'], ...entryHints(entry), leave] : [leave];
  const kept = filter && !filtering && <Styled tone="accent">{`/${startOf(filter, 12)}  `}</Styled>;
  const place = entry && `${selected + 1}/${cards.length}`;
  const field = filtering && (
    <TextField
      prompt="/"
      value={filter}
      onSubmit={() => focus(LIST)}
      onChange={(text) => {
        setFilter(text);
        choose({ at: 0 });
      }}
    />
  );
  return (
    <Sheet
      label="lessons"
      aside={
        (kept || place) && (
          <>
            {kept}
            {place}
          </>
        )
      }
      foot={field}
      hints={
        filtering
          ? [
              ['enter', 'keep'],
              ['esc', 'clear'],
            ]
          : browsing
      }
      closeKeys={filtering ? 'ctrl+c' : filter ? 'q ctrl+c' : undefined}
    >
      <Box flexDirection="column" flexGrow={1}>
        {cards.length === 0 && filter ? (
          <Styled tone="muted">No lesson matches.</Styled>
        ) : (
          <Shelves cards={cards} selected={selected} onSelect={stay} obeys={filtering ? isArrowOrPage : undefined} />
        )}
      </Box>
    </Sheet>
  );
}

/** In the pane if that is docked, and else over the agent. */
export function browseLessons({ overlays }: Panel): void {
  overlays.show({ ...NARROW, stance: 'pane', view: <LessonBrowser /> });
}
