import { Box } from 'ink';
import type { ReactElement, ReactNode } from 'react';
import { useContext } from 'react';
import type { BoardStep, TaskDetail, Totals } from '../engine/factory/observe/board.ts';
import type { TaskView } from '../engine/factory/state/database.ts';
import type { Question } from '../engine/platform/notices.ts';
import { clip, dollars, oneLine } from '../engine/platform/text.ts';
import type { Verdict } from '../engine/verify/types.ts';
import { roomTone, VERIFY_MARKS } from './gauges.ts';
import { ScrollView, ViewportContext } from './scroll-view.tsx';
import { Heading, ListItem, Paragraphs, Styled } from './text.tsx';
import type { Tone } from './theme.ts';

/** A session or a task, as one row. */
export interface BoardRow {
  readonly id: string;
  /** The digit that leads to it. */
  readonly number?: number;
  readonly name: string;
  readonly agent: string;
  readonly branch?: string;
  /** How far its worktree is ahead of its base and behind it, and whether it would conflict with anything. */
  readonly distance?: string;
  readonly conflicts?: boolean;
  readonly state: string;
  readonly verdict?: Verdict['status'];
  readonly size: string;
  /** The percentage of its context window that is left. */
  readonly context?: number;
  readonly costUsd?: number;
  readonly says: string;
  /** It needs the user. */
  readonly calls: boolean;
}

const STATE_TONES: Readonly<Record<string, Tone>> = {
  done: 'success',
  failed: 'error',
  interrupted: 'error',
  waiting: 'warning',
  cancelled: 'muted',
  stopped: 'muted',
  idle: 'text',
};
const STEP_MARKS = { done: ['✓', 'success'], current: ['▸', 'peak'], ahead: ['○', 'muted'] } as const;
const LEVEL_TONES: Readonly<Record<string, Tone>> = { error: 'error', warning: 'warning' };
/** About three rows of them. */
const MAX_STEPS = 9;
const MAX_STEP_LABEL = 32;

export function Figures({
  totals: { tasks, costUsd, fixRounds, repeatedLessons },
}: {
  readonly totals: Totals;
}): ReactElement {
  const values = { TASKS: tasks, COST: dollars(costUsd), 'FIX ROUNDS': fixRounds, 'REPEATED LESSONS': repeatedLessons };
  return (
    <Styled wrap="truncate">
      {Object.entries(values).map(([label, value], at) => (
        <Styled key={label} tone="dim">
          {at > 0 && <Styled tone="rule"> ⠄ </Styled>}
          {`${label} `}
          <Styled tone="peak" bold>
            {String(value)}
          </Styled>
        </Styled>
      ))}
    </Styled>
  );
}

interface Column {
  readonly heading: string;
  readonly width: number;
  /** It shows in a list of at least this many columns. */
  readonly from: number;
  cell(row: BoardRow): readonly [text: string, tone: Tone];
}

const BASE: Column = {
  heading: 'BASE',
  width: 10,
  from: 68,
  cell: ({ distance = '', conflicts }) => [distance, conflicts ? 'warning' : 'text'],
};

const COLUMNS: readonly Column[] = [
  { heading: 'NAME', width: 14, from: 0, cell: ({ name }) => [name, 'peak'] },
  { heading: 'AGENT', width: 8, from: 56, cell: ({ agent }) => [agent, 'muted'] },
  { heading: 'BRANCH', width: 14, from: 110, cell: ({ branch = '' }) => [branch, 'accent'] },
  { heading: 'STATE', width: 11, from: 0, cell: ({ state }) => [state, STATE_TONES[state] ?? 'accent'] },
  {
    heading: 'VERDICT',
    width: 11,
    from: 42,
    cell: ({ verdict }) =>
      verdict ? [`${VERIFY_MARKS[verdict][0]} ${verdict}`, VERIFY_MARKS[verdict][1]] : ['', 'text'],
  },
  { heading: 'CHANGED', width: 9, from: 86, cell: ({ size }) => [size, 'text'] },
  {
    heading: 'LEFT',
    width: 5,
    from: 92,
    cell: ({ context }) => (context === undefined ? ['', 'text'] : [`${context}%`, roomTone(context)]),
  },
  { heading: 'COST', width: 7, from: 92, cell: ({ costUsd }) => [costUsd ? dollars(costUsd) : '', 'text'] },
];

/** Once there is a worktree, how it stands to its base takes the place of the branch, whose name repeats the session's. */
function columnsFor(rows: readonly BoardRow[], cols: number): Column[] {
  const hasWorktree = rows.some(({ distance }) => distance !== undefined);
  const room = hasWorktree && cols >= BASE.from ? cols - BASE.width : cols;
  return COLUMNS.flatMap((column) => {
    if (column.heading === 'BRANCH' && hasWorktree) return cols >= BASE.from ? BASE : [];
    return room >= column.from ? column : [];
  });
}

interface CellsProps {
  readonly columns: readonly Column[];
  readonly row?: BoardRow;
  readonly here?: boolean;
}

/** The heading row if there is no `row`. */
function Cells({ columns, row, here }: CellsProps): ReactElement {
  const { cols } = useContext(ViewportContext);
  return (
    <Box columnGap={1}>
      <Box width={3} flexShrink={0}>
        <Styled tone="dim">
          {String(row?.number ?? ' ')}{' '}
          <Styled tone={row?.calls ? 'warning' : 'accent'}>{row?.calls ? '●' : here ? '›' : ' '}</Styled>
        </Styled>
      </Box>
      {columns.map(({ heading, width, cell }) => {
        const [text, tone] = row ? cell(row) : ([heading, 'dim'] as const);
        return (
          <Box key={heading} width={width} flexShrink={0}>
            <Styled tone={tone} wrap="truncate">
              {text}
            </Styled>
          </Box>
        );
      })}
      <Box flexGrow={1} flexBasis={0} overflowX="hidden">
        <Styled tone={row?.calls ? 'text' : 'muted'} wrap="truncate">
          {oneLine(clip(row?.says ?? '', cols))}
        </Styled>
      </Box>
    </Box>
  );
}

interface SessionDetailProps {
  readonly name: string;
  readonly folder: string;
  readonly branch?: string;
  readonly prompts: readonly string[];
  readonly said?: string;
  readonly question?: Question;
  /** Of its worktree. */
  readonly warnings?: readonly string[];
  readonly notes?: readonly string[];
}

export function SessionDetail({
  name,
  folder,
  branch,
  prompts,
  said,
  question,
  warnings = [],
  notes = [],
}: SessionDetailProps): ReactElement {
  return (
    <Box flexDirection="column" flexShrink={0}>
      <Heading label={name} />
      {question ? (
        <Paragraphs tone="warning" text={[question.title, ...question.lines].join('\n')} />
      ) : (
        <>
          <Styled tone="muted" wrap="truncate">
            {branch ? `${folder} ⠄ ${branch}` : folder}
          </Styled>
          {warnings.length > 0 && <Paragraphs tone="warning" text={warnings.join('\n')} />}
          {notes.length > 0 && <Paragraphs tone="accent" text={notes.join('\n')} />}
          {prompts.length > 0 && <Styled tone="peak" wrap="truncate">{`› ${oneLine(prompts.at(-1) ?? '')}`}</Styled>}
          {said && <Paragraphs text={said} />}
        </>
      )}
    </Box>
  );
}

/** Of a long list, those around the one that is running. */
function Steps({ steps }: { readonly steps: readonly BoardStep[] }): ReactElement {
  const next = steps.findIndex(({ state }) => state !== 'done');
  const from = Math.max(0, Math.min(next < 0 ? steps.length : next - 2, steps.length - MAX_STEPS));
  return (
    <Box flexWrap="wrap" columnGap={2}>
      {steps.slice(from, from + MAX_STEPS).map(({ label, state }, at) => (
        <Styled key={at} tone={STEP_MARKS[state][1]} wrap="truncate">
          {`${STEP_MARKS[state][0]}\u00a0${clip(oneLine(label), MAX_STEP_LABEL)}`}
        </Styled>
      ))}
      {steps.length > MAX_STEPS && <Styled tone="dim">{`of ${steps.length}`}</Styled>}
    </Box>
  );
}

export function TaskProgress({ task, detail }: { readonly task: TaskView; readonly detail: TaskDetail }): ReactElement {
  const { rows } = useContext(ViewportContext);
  const { prUrl, error, branch } = task;
  const lines = detail.log.flatMap(({ time, level, msg }) =>
    msg
      .trimEnd()
      .split('\n')
      .map((text) => ({ time, level, text })),
  );
  return (
    <>
      <Box flexDirection="column" flexShrink={0}>
        <Heading label="pipeline" />
        <Steps steps={detail.pipeline} />
        <Box paddingLeft={2}>
          <Steps steps={detail.plan} />
        </Box>
        <Styled tone={error ? 'error' : 'muted'} wrap="truncate">
          {error ?? prUrl ?? branch}
        </Styled>
        <Heading label="log" />
      </Box>
      <Box flexDirection="column" justifyContent="flex-end" overflowY="hidden">
        {lines.slice(-rows).map(({ time, level, text }, at) => (
          <Box key={at} flexShrink={0}>
            <Styled tone={LEVEL_TONES[level]} wrap="truncate">
              <Styled tone="dim">{`${new Date(time).toTimeString().slice(0, 8)} `}</Styled>
              {text}
            </Styled>
          </Box>
        ))}
      </Box>
    </>
  );
}

interface BoardProps {
  readonly rows: readonly BoardRow[];
  /** The id of the row that the user is in. */
  readonly current?: string;
  readonly selected: number;
  /** Absent while a form has the keyboard. */
  readonly onSelect?: (index: number) => void;
  /** More on the selected row. */
  readonly children?: ReactNode;
}

/** The list takes up to half of the room, and the selected row's detail the rest. */
export function Board({ rows, current, selected, onSelect, children }: BoardProps): ReactElement {
  const viewport = useContext(ViewportContext);
  const listRows = Math.max(1, Math.min(rows.length, Math.floor(viewport.rows / 2)));
  const columns = columnsFor(rows, viewport.cols);
  if (rows.length === 0) return <Styled tone="muted">There is no session or task yet.</Styled>;
  return (
    <Box flexDirection="column" flexGrow={1} flexBasis={0} overflowY="hidden">
      <Box paddingLeft={1} flexShrink={0} flexDirection="column">
        <Cells columns={columns} />
      </Box>
      <Box flexDirection="column" flexShrink={0} height={listRows}>
        <ViewportContext value={{ cols: viewport.cols, rows: listRows }}>
          <ScrollView
            count={rows.length}
            selected={selected}
            onSelect={onSelect}
            obeys={() => onSelect !== undefined}
            item={(at) => (
              <ListItem selected={at === selected}>
                <Cells columns={columns} row={rows[at]} here={rows[at]?.id === current} />
              </ListItem>
            )}
          />
        </ViewportContext>
      </Box>
      {children}
    </Box>
  );
}
