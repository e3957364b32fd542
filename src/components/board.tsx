import { Box } from 'ink';
import type { ReactElement } from 'react';
import type { TaskDetail, Totals } from '../engine/factory/observe/board.ts';
import type { TaskView } from '../engine/factory/state/database.ts';
import { clip, dollars } from '../engine/platform/text.ts';
import type { Size } from '../engine/terminal/geometry.ts';
import { useKeys } from './keys.ts';
import { ScrollView, ViewportContext } from './scroll-view.tsx';
import { Hints } from './sheet.tsx';
import { Heading, Styled, useColors } from './text.tsx';
import type { Tone } from './theme.ts';

export interface BoardProps {
  readonly totals: Totals;
  readonly tasks: readonly TaskView[];
  readonly selected: number;
  /** Of the selected task. */
  readonly detail?: TaskDetail;
  readonly size: Size;
  onSelect(index: number): void;
  onQuit(): void;
}

const STATUS_TONES: Readonly<Record<string, Tone>> = {
  done: 'success',
  failed: 'error',
  interrupted: 'error',
  waiting: 'warning',
  cancelled: 'muted',
};
const STEP_MARKS = { done: ['✓', 'success'], current: ['▸', 'peak'], ahead: ['○', 'muted'] } as const;
const LEVEL_TONES: Readonly<Record<string, Tone>> = { error: 'error', warning: 'warning' };
/** About three rows of them. */
const MAX_STEPS = 24;

function Figures({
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

function TaskRow({ task, chosen }: { readonly task: TaskView; readonly chosen: boolean }): ReactElement {
  const { id, status, repo, costUsd, label } = task;
  return (
    <Styled wrap="truncate">
      <Styled tone="accent">{chosen ? '▸ ' : '  '}</Styled>
      <Styled tone="muted">{`${id}  `}</Styled>
      <Styled tone={STATUS_TONES[status] ?? 'accent'}>{status.padEnd(13)}</Styled>
      <Styled tone="muted">{clip(repo, 12).padEnd(12)}</Styled>
      {`${(costUsd === null ? '' : dollars(costUsd)).padStart(8)}  ${label}`}
    </Styled>
  );
}

function Detail({
  task,
  detail,
  rows,
}: {
  readonly task: TaskView;
  readonly detail: TaskDetail;
  readonly rows: number;
}): ReactElement {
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
        <Box flexWrap="wrap" columnGap={2}>
          {detail.pipeline.slice(0, MAX_STEPS).map(({ id, state }) => (
            <Styled key={id} tone={STEP_MARKS[state][1]} wrap="truncate">{`${STEP_MARKS[state][0]}\u00a0${id}`}</Styled>
          ))}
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

/** All tasks, with the pipeline and the live log of the selected one. It fills its size exactly. */
export function Board({ totals, tasks, selected, detail, size, onSelect, onQuit }: BoardProps): ReactElement {
  const { raised } = useColors();
  const listRows = Math.max(1, Math.min(tasks.length, Math.floor((size.rows - 8) / 2)));
  const task = tasks[selected];
  useKeys({ 'q escape ctrl+c': onQuit });
  return (
    <Box flexDirection="column" height={size.rows}>
      <Box paddingX={1} flexShrink={0} backgroundColor={raised}>
        <Figures totals={totals} />
      </Box>
      <Box flexDirection="column" flexGrow={1} paddingX={1} overflowY="hidden">
        <Box flexDirection="column" flexShrink={0} height={listRows + 2}>
          <Heading label="tasks" />
          {tasks.length === 0 && <Styled tone="muted">None yet. Start one: reckoner task . --prompt "…"</Styled>}
          <ViewportContext value={{ cols: size.cols - 2, rows: listRows }}>
            <ScrollView
              count={tasks.length}
              selected={selected}
              onSelect={onSelect}
              item={(at) => <TaskRow task={tasks[at] as TaskView} chosen={at === selected} />}
            />
          </ViewportContext>
        </Box>
        {task && detail && <Detail task={task} detail={detail} rows={size.rows} />}
      </Box>
      <Box flexShrink={0} backgroundColor={raised}>
        <Hints
          hints={[
            ['↑↓', 'task'],
            ['q', 'quit'],
          ]}
        />
      </Box>
    </Box>
  );
}
