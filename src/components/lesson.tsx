import { Box } from 'ink';
import type { ReactElement, ReactNode } from 'react';
import { memo, useContext } from 'react';
import type { Entry } from '../engine/memory/entry.ts';
import { clip, oneLine, startOf } from '../engine/platform/text.ts';
import { PatchLine } from './diff.tsx';
import { Scrollable, ScrollView, ViewportContext } from './scroll-view.tsx';
import { Hanging, Heading, ListItem, Paragraphs, Prose, Styled } from './text.tsx';
import type { Tone } from './theme.ts';
export type Shelf = 'just learned' | 'this turn' | 'pinned' | 'repeats' | 'recent';

/** A lesson in the pane. */
export interface Card {
  readonly entry: Entry;
  readonly shelf: Shelf;
  /** Why it was injected. */
  readonly reason?: string;
}

/** A summary, its facts, and the blank row or the heading above them. */
const CARD_ROWS = 3;
/** About four rows, with the room that wrapping at words leaves unused. */
const SUMMARY_ROWS = 3.5;

function Mark({ entry: { pinned, resolved, category, proposed } }: { readonly entry: Entry }): ReactElement {
  if (pinned) return <Styled tone="accent">◆</Styled>;
  if (category === 'rules') return <Styled tone={proposed ? 'muted' : 'accent'}>§</Styled>;
  if (resolved === undefined) return <Styled tone="muted">○</Styled>;
  return resolved ? <Styled tone="success">✓</Styled> : <Styled tone="muted">✗</Styled>;
}

function kindOf({ category, resolved, target, proposed }: Entry): string {
  if (category === 'rules' && target) return `${proposed ? 'proposed' : 'rule'}: no ${clip(oneLine(target.text), 40)}`;
  return resolved === undefined ? category : resolved ? 'fixed' : 'unresolved';
}

/** A recorded failure without advice shows its first line, and keeps its stack for the reader. */
function titleOf({ summary, source }: Entry): string {
  return source === 'auto-verify' ? (summary.split(/\n|\s+at \S+ \(/, 1)[0] ?? '') : summary;
}

function Facts({ entry, extra }: { readonly entry: Entry; readonly extra: readonly string[] }): ReactElement {
  const { repeatCount, promoted } = entry;
  const dot = <Styled tone="rule"> ⠄ </Styled>;
  return (
    <Prose tone="muted">
      {kindOf(entry)}
      {repeatCount > 1 && dot}
      {repeatCount > 1 && <Styled tone={promoted ? 'accent' : 'muted'}>{`${repeatCount} times`}</Styled>}
      {extra.filter(Boolean).map((text) => (
        <Styled key={text} tone="muted">
          {dot}
          {text}
        </Styled>
      ))}
    </Prose>
  );
}

/** Why something is there. */
export function Remark({ children }: { readonly children: string }): ReactElement {
  return (
    <Hanging width={2} lead={<Styled tone="dim">↳</Styled>}>
      <Prose tone="muted">{children}</Prose>
    </Hanging>
  );
}

export const CardView = memo(function CardView({
  card,
  selected = false,
}: {
  readonly card: Card;
  readonly selected?: boolean;
}): ReactElement {
  const { entry, shelf, reason } = card;
  const room = useContext(ViewportContext).cols - 3;
  const summary = clip(startOf(titleOf(entry), room * 8).replace(/\s+/g, ' '), Math.floor(room * SUMMARY_ROWS));
  return (
    <ListItem selected={selected}>
      <Hanging width={2} lead={<Mark entry={entry} />}>
        <Prose tone={shelf === 'just learned' || selected ? 'peak' : 'text'}>{summary}</Prose>
        {reason ? (
          <Remark>{clip(reason, Math.floor(room * 1.7))}</Remark>
        ) : (
          <Facts entry={entry} extra={[entry.timestamp.slice(0, 10)]} />
        )}
      </Hanging>
    </ListItem>
  );
});

export function NoLessons(): ReactElement {
  return (
    <Box flexDirection="column" gap={1}>
      <Styled>Nothing learned yet.</Styled>
      <Prose tone="muted">
        What the agent had to fix, and what you tell it to always do, is kept here and given to the next session.
      </Prose>
    </Box>
  );
}

interface ShelvesProps {
  readonly cards: readonly Card[];
  readonly selected?: number;
  readonly onSelect?: (index: number) => void;
  readonly obeys?: (name: string) => boolean;
}

/** The cards, each shelf under its label. */
export function Shelves({ cards, ...selection }: ShelvesProps): ReactElement {
  if (cards.length === 0) return <NoLessons />;
  function item(at: number): ReactNode {
    const card = cards[at] as Card;
    const { shelf } = card;
    return (
      <Box flexDirection="column" marginTop={at === 0 ? 0 : 1}>
        {cards[at - 1]?.shelf !== shelf && (
          <Heading first label={shelf} tone={shelf === 'just learned' ? 'accent' : 'dim'} />
        )}
        <CardView card={card} selected={at === selection.selected} />
      </Box>
    );
  }
  return <ScrollView count={cards.length} item={item} itemRows={CARD_ROWS} {...selection} />;
}

/** A whole lesson, with its fix. `place` says where it is kept. */
export function LessonView({ entry, place }: { readonly entry: Entry; readonly place: string }): ReactElement {
  const prose = (text: string, tone?: Tone): ReactNode[] =>
    text.split(/\r?\n/).map((line, at) => <Paragraphs key={at} text={line} tone={tone} />);
  const patch = (text: string): ReactNode[] =>
    text.split(/\r?\n/).map((line, at) => <PatchLine key={at} line={line} />);
  const sections: [string, string | undefined, (text: string) => ReactNode[]][] = [
    ['request', entry.trigger, prose],
    ['symptom', entry.symptom, (text) => prose(text, 'muted')],
    ['cause', entry.rootCause, prose],
    ['fix', entry.fix?.replace(/^--- (a\/|\/dev\/null).*\n|^\+\+\+ \/dev\/null.*\n/gm, ''), patch],
    ['prevention', entry.prevention, prose],
    ['outcome', entry.outcome, prose],
    ['files', entry.files.join(', '), prose],
    ['kept in', place, (text) => prose(text, 'muted')],
  ];
  const blocks = [
    ...prose(entry.summary, 'peak'),
    <Hanging key="facts" width={2} lead={<Mark entry={entry} />}>
      <Facts entry={entry} extra={[entry.pinned ? 'pinned' : '', entry.timestamp && `${entry.timestamp} UTC`]} />
    </Hanging>,
    ...sections.flatMap(([label, text, draw]) => (text ? [<Heading key={label} label={label} />, ...draw(text)] : [])),
  ];
  return <Scrollable blocks={blocks} />;
}
