import type { ReactElement, ReactNode } from 'react';
import { useContext, useLayoutEffect, useState } from 'react';
import { Tally } from '../../../components/diff.tsx';
import { VERIFY_MARKS } from '../../../components/gauges.ts';
import { useKeys } from '../../../components/keys.ts';
import { RootContext } from '../../../components/root.ts';
import { ScrollView, ViewportContext } from '../../../components/scroll-view.tsx';
import type { Hint } from '../../../components/sheet.tsx';
import { CLOSE, Sheet } from '../../../components/sheet.tsx';
import { ListItem, Prose, Spread, Styled } from '../../../components/text.tsx';
import type { Tone } from '../../../components/theme.ts';
import { shortId } from '../../../engine/checkpoints/find.ts';
import type { TurnRecord } from '../../../engine/checkpoints/turns.ts';
import { gitAt } from '../../../engine/platform/git.ts';
import { clip, count } from '../../../engine/platform/text.ts';
import { findGreen } from '../../../engine/review/outcomes.ts';
import { rangeOfCommit, rangeOfSpan } from '../../../engine/review/ranges.ts';
import { readStory, type StoryEntry, type TurnEntry, withSizes } from '../../../engine/review/timeline.ts';
import { WIDE } from '../../panel/overlays.ts';
import type { Panel } from '../../panel/panel.ts';
import { usePanel } from '../../panel/use-panel.ts';
import { showRange } from '../review/overlay.tsx';
import { previewReturn } from './restore-preview.tsx';

const MARKS = { turn: '●', manual: '◆', restore: '○' };
/** So that the rows stand in columns. */
const AGENT_COLS = 8;
const LINES_COLS = 10;

/** The time of day for today, and the date for any other. */
function when(time: number): string {
  const date = new Date(time);
  const day = date.toDateString();
  return (day === new Date().toDateString() ? date.toTimeString().slice(0, 5) : day.slice(4, 10)).padStart(6);
}

function stateOf({ turn, outcome }: TurnEntry): readonly [mark: string, tone: Tone, word: string] {
  if (turn.undoneAt) return ['○', 'muted', 'undone'];
  if (outcome === 'accepted') return ['✗', 'muted', outcome];
  return outcome ? [...VERIFY_MARKS[outcome], outcome] : [MARKS[turn.kind], 'accent', ''];
}

function TurnRow({ entry, selected }: { readonly entry: TurnEntry; readonly selected: boolean }): ReactElement {
  const { turn, agent, size } = entry;
  const { cols } = useContext(ViewportContext);
  const [mark, tone, word] = stateOf(entry);
  const files = turn.kind === 'manual' ? 'saved' : count(turn.files, 'file');
  const lines = [size?.added, size?.removed].reduce<number>(
    (cells, each) => cells + (each ? String(each).length + 2 : 0),
    0,
  );
  const end = (
    <Styled tone="muted">
      <Styled tone={tone}>{word}</Styled>
      {cols >= 60 && `  ${clip(agent ?? '', AGENT_COLS).padEnd(AGENT_COLS)}${files.padStart(9)}`}
      {cols >= 60 && <Tally {...size} />}
      {cols >= 60 && ' '.repeat(Math.max(0, LINES_COLS - lines))}
      {cols >= 84 && <Styled tone="dim">{` ${shortId(turn)}`}</Styled>}{' '}
    </Styled>
  );
  return (
    <Spread end={end}>
      <Styled tone="muted">{`${when(turn.time)} `}</Styled>
      <Styled tone={tone}>{`${mark} `}</Styled>
      <Styled tone={turn.undoneAt ? 'muted' : selected ? 'peak' : 'text'}>{turn.prompt || '(no prompt)'}</Styled>
    </Spread>
  );
}

function EntryRow({ entry, selected }: { readonly entry: StoryEntry; readonly selected: boolean }): ReactElement {
  if (entry.turn) return <TurnRow entry={entry} selected={selected} />;
  return (
    <Spread end={<Styled tone="dim">{entry.commit ? `commit ${entry.commit.slice(0, 7)} ` : 'git '}</Styled>}>
      <Styled tone="muted">{`${when(entry.time)} ${entry.commit ? '◇' : '⇄'} ${entry.text}`}</Styled>
    </Spread>
  );
}

/** The checkpoints, newest first, with what git did between them. */
function Timeline({ story }: { readonly story: readonly StoryEntry[] }): ReactElement {
  const panel = usePanel();
  const { session, store } = panel;
  const { workspace } = session;
  const [selected, select] = useState(0);
  /** The other end of a span. */
  const [anchor, setAnchor] = useState<number>();
  const entry = story[selected];
  const [from, to] = [Math.min(selected, anchor ?? selected), Math.max(selected, anchor ?? selected)];
  const turnsOf = (entries: readonly StoryEntry[]): TurnRecord[] => entries.flatMap(({ turn }) => turn ?? []);

  async function review(): Promise<void> {
    const [newest, ...older] = turnsOf(story.slice(from, to + 1));
    if (newest) return showRange(panel, rangeOfSpan(turnsOf(story), newest, older.at(-1) ?? newest));
    if (entry && !entry.turn && entry.commit)
      showRange(panel, await rangeOfCommit(gitAt(workspace.project.root, workspace.env), entry.commit));
  }
  const turn = entry?.turn;
  useKeys({
    'enter d': () => store.attempt(review),
    v: () => setAnchor(anchor === undefined ? selected : undefined),
    u: turn && (() => store.attempt(() => previewReturn(panel, turn))),
    U: () => store.attempt(() => previewReturn(panel, findGreen(workspace, turnsOf(story)))),
  });
  if (!entry) {
    return (
      <Sheet label="checkpoints" hints={[CLOSE]}>
        <Prose tone="muted">
          No checkpoints yet. Each turn that changes a file makes one, and so does /checkpoint.
        </Prose>
      </Sheet>
    );
  }
  const hints: Hint[] = [
    ['enter', from < to ? 'review these' : 'review'],
    ['v', anchor === undefined ? 'span' : 'no span'],
    ...(turn ? [['u', turn.kind === 'manual' ? 'go back to it' : 'go back before it'] as const] : []),
    ['U', 'to green'],
    CLOSE,
  ];
  const item = (at: number): ReactNode => (
    <ListItem selected={at >= from && at <= to}>
      <EntryRow entry={story[at] as StoryEntry} selected={at === selected} />
    </ListItem>
  );
  return (
    <Sheet label="checkpoints" aside={`${selected + 1}/${story.length}`} hints={hints}>
      <ScrollView count={story.length} item={item} selected={selected} onSelect={select} />
    </Sheet>
  );
}

/** Keys that come while the story is read wait for it. Its sizes follow, since a large turn takes time to count. */
function LiveTimeline({ turns }: { readonly turns: readonly TurnRecord[] }): ReactElement {
  const { store, session } = usePanel();
  const { holdKeys } = useContext(RootContext);
  const [story, setStory] = useState<StoryEntry[]>();
  async function read(): Promise<void> {
    const entries = await readStory(session.workspace, turns);
    setStory(entries);
    void withSizes(session.history.store.shadow, entries).then(setStory);
  }
  useLayoutEffect(() => holdKeys(store.attempt(read)), []);
  return story ? <Timeline story={story} /> : <Sheet label="checkpoints" hints={[CLOSE]} />;
}

export function showTimeline({ overlays, session }: Panel): void {
  overlays.show({ ...WIDE, view: <LiveTimeline turns={session.history.timeline()} /> });
}
