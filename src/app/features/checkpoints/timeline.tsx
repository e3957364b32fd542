import type { ReactElement, ReactNode } from 'react';
import { useContext, useState } from 'react';
import { useKeys } from '../../../components/keys.ts';
import { ScrollView, ViewportContext } from '../../../components/scroll-view.tsx';
import { CLOSE, Sheet } from '../../../components/sheet.tsx';
import { ListItem, Prose, Spread, Styled } from '../../../components/text.tsx';
import type { TurnRecord } from '../../../engine/checkpoints/turns.ts';
import { count } from '../../../engine/platform/text.ts';
import { WIDE } from '../../panel/overlays.ts';
import type { Panel } from '../../panel/panel.ts';
import { usePanel } from '../../panel/use-panel.ts';
import { previewReturn } from './restore-preview.tsx';
import { showDiff } from './show-diff.tsx';

const MARKS = { turn: '●', manual: '◆', restore: '○' };

/** The time of day for today, and the date for any other. */
function when(time: number): string {
  const date = new Date(time);
  const day = date.toDateString();
  return day === new Date().toDateString() ? date.toTimeString().slice(0, 5) : day.slice(4, 10);
}

function TurnRow({ turn, selected }: { readonly turn: TurnRecord; readonly selected: boolean }): ReactElement {
  const { id, kind, time, prompt, files, undoneAt } = turn;
  const roomy = useContext(ViewportContext).cols >= 60;
  const end = (
    <>
      {undoneAt && <Styled tone="warning">{'undone  '}</Styled>}
      {roomy && <Styled tone="muted">{`${kind === 'manual' ? 'saved by you' : count(files, 'file')}  `}</Styled>}
      {roomy && <Styled tone="dim">{`${id.slice(0, 6)} `}</Styled>}
    </>
  );
  return (
    <ListItem selected={selected}>
      <Spread end={end}>
        <Styled tone="muted">{`${when(time).padStart(6)} `}</Styled>
        <Styled tone={undoneAt ? 'muted' : 'accent'}>{`${undoneAt ? '○' : MARKS[kind]} `}</Styled>
        <Styled tone={undoneAt ? 'muted' : selected ? 'peak' : 'text'}>{prompt || '(no prompt)'}</Styled>
      </Spread>
    </ListItem>
  );
}

/** The checkpoints, newest first. */
function Timeline({ turns }: { readonly turns: readonly TurnRecord[] }): ReactElement {
  const panel = usePanel();
  const [selected, select] = useState(0);
  const turn = turns[selected];
  useKeys({
    'enter d': turn && (() => panel.store.attempt(() => showDiff(panel, turn))),
    u: turn && (() => panel.store.attempt(() => previewReturn(panel, turn))),
  });
  if (!turn) {
    return (
      <Sheet label="checkpoints" hints={[CLOSE]}>
        <Prose tone="muted">
          No checkpoints yet. Each turn that changes a file makes one, and so does /checkpoint.
        </Prose>
      </Sheet>
    );
  }
  const back = turn.kind === 'manual' ? 'go back to it' : 'go back to before it';
  const item = (at: number): ReactNode => (
    <>
      {at > 0 && <Styled tone="rule">{'│'.padStart(9)}</Styled>}
      <TurnRow turn={turns[at] as TurnRecord} selected={at === selected} />
    </>
  );
  return (
    <Sheet
      label="checkpoints"
      aside={`${selected + 1}/${turns.length}`}
      hints={[['enter', 'diff'], ['u', back], CLOSE]}
    >
      <ScrollView count={turns.length} item={item} selected={selected} onSelect={select} />
    </Sheet>
  );
}

export function showTimeline({ overlays, session }: Panel): void {
  overlays.show({ ...WIDE, view: <Timeline turns={session.timeline()} /> });
}
