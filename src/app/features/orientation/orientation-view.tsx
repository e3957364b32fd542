import type { BoxProps } from 'ink';
import { Box } from 'ink';
import type { ReactElement, ReactNode } from 'react';
import { Fragment, useContext, useState } from 'react';
import { useKeys } from '../../../components/keys.ts';
import { CardView, NoLessons, Remark } from '../../../components/lesson.tsx';
import { Scrollable, ViewportContext } from '../../../components/scroll-view.tsx';
import type { Hint } from '../../../components/sheet.tsx';
import { CLOSE, FrameContext, Sheet } from '../../../components/sheet.tsx';
import { Hanging, Heading, NO_SIDES, Paragraphs, Prose, Styled, useColors } from '../../../components/text.tsx';
import type { Tone } from '../../../components/theme.ts';
import { profileOf } from '../../../engine/agents/known.ts';
import type { Protection } from '../../../engine/agents/profile.ts';
import { CATEGORIES } from '../../../engine/memory/entry.ts';
import { startOf } from '../../../engine/platform/text.ts';
import { readSteps } from '../../../engine/tools/steps.ts';
import type { Panel } from '../../panel/panel.ts';
import type { State } from '../../panel/state.ts';
import { tokenFigure } from '../../panel/status.ts';
import { usePanel, usePanelState } from '../../panel/use-panel.ts';
import { VerdictDetails } from '../verify/verdict-view.tsx';
import { overview } from './overview.ts';

const LABEL_COLS = 14;
const LESSONS_PER_CATEGORY = 3;

interface FactProps {
  readonly label: ReactNode;
  readonly labelTone?: Tone;
  readonly tone?: Tone;
  readonly children: string;
}

function Fact({ label, labelTone = 'dim', tone, children }: FactProps): ReactElement {
  return (
    <Hanging width={LABEL_COLS} lead={<Styled tone={labelTone}>{label}</Styled>}>
      <Prose tone={tone}>{children || ' '}</Prose>
    </Hanging>
  );
}

const section = (name: string, blocks: readonly ReactNode[]): ReactNode[] =>
  blocks.length > 0 ? [<Heading key={name} label={name} />, ...blocks] : [];

function protectionRows({ session, agent }: Panel, { faults, verifyEnabled, guardrails }: State): ReactNode[] {
  const all: Protection[] = [
    { name: 'undo', holds: !faults.checkpoints, note: faults.checkpoints ?? 'a checkpoint before and after each turn' },
    {
      name: 'verify',
      holds: verifyEnabled,
      note: verifyEnabled ? 'after each turn that changes a file' : 'switched off',
    },
    ...session.terminal
      .protections()
      .map((each) =>
        each.name === 'guardrails' && !guardrails ? { ...each, holds: false, note: 'switched off' } : each,
      ),
  ];
  const row = (mark: string, tone: Tone, name: string, note: string): ReactNode => (
    <Fact
      key={name}
      labelTone="text"
      tone="muted"
      label={
        <>
          <Styled tone={tone}>{`${mark} `}</Styled>
          {name}
        </>
      }
    >
      {note}
    </Fact>
  );
  const unseen = profileOf(agent)?.observed.join(', ');
  return [
    ...all.map(({ name, holds, note }) => (holds ? row('✓', 'success', name, note) : row('–', 'warning', name, note))),
    ...(unseen ? [row('○', 'muted', 'only seen', unseen)] : []),
  ];
}

function OverviewTab(): ReactElement {
  const panel = usePanel();
  const state = usePanelState((all) => all);
  const { workspace, memory } = panel.session;
  const { git, mode, steps, usage, cards, faults, log, prompt } = state;
  const saved = readSteps(workspace);
  const own = steps.length > 0 && steps[0]?.text !== saved.steps[0]?.text;
  const entries = cards.map(({ entry }) => entry);
  const { contextTokens, contextWindow, estimated } = usage;
  const used =
    contextTokens !== undefined && contextWindow
      ? `${estimated ? 'about ' : ''}${tokenFigure(contextTokens)} of ${tokenFigure(contextWindow)} tokens used`
      : '';
  const facts: [string, string][] = [
    ['agent', [panel.agent, usage.model, used].filter(Boolean).join(', ')],
    ['mode', mode === 'plan' ? 'plan: it may read, but not edit' : 'build: it may edit'],
    ...overview(workspace, {
      git,
      plan: own ? { title: prompt, steps } : saved,
      entries,
      memoryDirectory: memory.directory,
    }),
  ];
  const problems = Object.entries(faults).map(([part, text]) => (
    <Fact key={part} label={`✗ ${part}`} labelTone="error">
      {text}
    </Fact>
  ));
  const messages = log.toReversed().map(({ time, text, tone }) => (
    <Fact key={time} label={new Date(time).toTimeString().slice(0, 8)} tone={tone}>
      {text}
    </Fact>
  ));
  const blocks = [
    ...facts.map(([label, value]) => (
      <Fact key={label} label={label.toUpperCase()}>
        {value}
      </Fact>
    )),
    ...section('faults', problems),
    ...section('protections', protectionRows(panel, state)),
    ...section('messages', messages),
  ];
  return <Scrollable blocks={blocks} />;
}

function LessonsTab(): ReactElement {
  const { memory } = usePanel().session;
  // The cards change whenever the files do.
  usePanelState(({ cards }) => cards);
  const entries = memory.entries();
  const groups = CATEGORIES.map((name) => ({ name, members: entries.filter(({ category }) => category === name) }));
  const blocks = groups
    .filter(({ members }) => members.length > 0)
    .flatMap(({ name, members }, at) => [
      <Heading key={name} label={`${name}  ${members.length}`} first={at === 0} />,
      ...members
        .slice(0, LESSONS_PER_CATEGORY)
        .map((entry) => <CardView key={entry.id} card={{ entry, shelf: 'recent' }} />),
    ]);
  return blocks.length > 0 ? <Scrollable blocks={blocks} /> : <NoLessons />;
}

function PromptTab(): ReactElement {
  const injection = usePanelState((state) => state.injection);
  const { cols } = useContext(ViewportContext);
  if (!injection)
    return <Prose tone="muted">Nothing has been injected yet. After a prompt, this shows what went in, and why.</Prose>;
  const { size, budget, sections, trace, stable, relevant } = injection;
  const cells = Math.max(1, Math.min(24, cols - LABEL_COLS - 14));
  function gauge(name: string, amount: number, figure: string): ReactNode {
    const filled = Math.min(cells, Math.ceil((amount / (budget || 1)) * cells));
    return (
      <Styled key={name} wrap="truncate">
        <Styled tone="dim">{name.toUpperCase().padEnd(LABEL_COLS)}</Styled>
        <Styled tone="accent">{'⣿'.repeat(filled)}</Styled>
        <Styled tone="rule">{'⣀'.repeat(cells - filled)}</Styled>
        {` ${figure}`}
      </Styled>
    );
  }
  const choices = trace.map(({ entry, included, reason }) => (
    <Hanging
      key={entry.id}
      width={2}
      lead={included ? <Styled tone="success">✓</Styled> : <Styled tone="muted">–</Styled>}
    >
      <Styled tone={included ? 'text' : 'muted'} wrap="truncate">
        {startOf(entry.summary, 4 * cols).replace(/\s+/g, ' ')}
      </Styled>
      <Remark>{reason}</Remark>
    </Hanging>
  ));
  const given = [stable, relevant].filter(Boolean).join('\n\n').split('\n');
  const blocks = [
    gauge('budget', size, `${size} of ${budget}${cols >= 64 ? ' characters' : ''}`),
    ...sections.map((each) => gauge(each.name, each.size, String(each.size))),
    ...section('lessons considered', choices),
    ...section(
      'what the model was given',
      given.map((line, at) => <Paragraphs key={at} text={line} tone="muted" />),
    ),
  ];
  return <Scrollable blocks={blocks} />;
}

const TABS = [
  ['overview', OverviewTab],
  ['verify', VerdictDetails],
  ['lessons', LessonsTab],
  ['prompt', PromptTab],
] as const;

function TabBar({ current }: { readonly current: number }): ReactElement {
  const { accent, rule } = useColors();
  const space = useContext(FrameContext).cols >= 52 ? 4 : 1;
  const underline = (lit: boolean): BoxProps => ({
    ...NO_SIDES,
    borderBottom: true,
    borderStyle: lit ? 'bold' : 'single',
    borderColor: lit ? accent : rule,
  });
  return (
    <Box>
      {TABS.map(([name], at) => (
        // A box whose border changes has to be made anew, or Ink makes room on all its sides.
        <Fragment key={`${name} ${at === current}`}>
          <Box flexShrink={0} {...underline(at === current)}>
            <Styled tone={at === current ? 'peak' : 'dim'} bold={at === current}>
              {name.toUpperCase()}
            </Styled>
          </Box>
          <Box width={space} flexGrow={at === TABS.length - 1 ? 1 : 0} {...underline(false)} />
        </Fragment>
      ))}
    </Box>
  );
}

/** Where things stand, on four tabs. */
function Orientation(): ReactElement {
  const { store } = usePanel();
  const faulty = usePanelState(({ faults }) => Object.keys(faults).length > 0);
  const [tab, setTab] = useState(0);
  const go = (to: number) => () => setTab((to + TABS.length) % TABS.length);
  useKeys({
    ...Object.fromEntries(TABS.map((_, at) => [at + 1, go(at)])),
    'tab right l': go(tab + 1),
    'shift+tab left h': go(tab - 1),
    x: () => store.set({ faults: {} }),
  });
  const [, Tab] = TABS[tab] ?? TABS[0];
  const clear: Hint[] = faulty ? [['x', 'clear the faults']] : [];
  return (
    <Sheet label="orientation" head={<TabBar current={tab} />} hints={[['tab', 'next'], ...clear, CLOSE]}>
      <Tab />
    </Sheet>
  );
}

export function showOrientation({ overlays }: Panel): void {
  overlays.show({ cols: 92, stance: 'tall', view: <Orientation /> });
}
