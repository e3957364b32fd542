import { timestampOf } from '../../../engine/memory/entry.ts';
import {
  fadedLessons,
  type MetricRow,
  readMetrics,
  recurrences,
  ruleStops,
  spendOf,
} from '../../../engine/memory/metrics.ts';
import { headline } from '../../../engine/memory/render.ts';
import { describeTarget } from '../../../engine/memory/rules/describe.ts';
import { rulesOf } from '../../../engine/memory/rules/rules.ts';
import { MemoryStore } from '../../../engine/memory/store.ts';
import { count, plainText } from '../../../engine/platform/text.ts';
import { actionOf } from '../../cli/actions.ts';
import type { CommandResult, Handler } from '../types.ts';
import { sparkline } from './sparkline.ts';
import { describeSpend } from './store.ts';

const LISTED = 10;

export const metrics: Handler = async ({ workspace, cockpit, args }) => {
  const view = actionOf('metrics', args, ['recent', 'repeated']);
  const store = cockpit?.memory ?? new MemoryStore(workspace);
  const rows = readMetrics(store);
  return view === 'recent' ? recent(rows) : view === 'repeated' ? repeated(store, rows) : totals(store, rows);
};

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);
const share = (part: number, whole: number): string =>
  `${part} of ${whole}${whole ? ` (${Math.round((100 * part) / whole)}%)` : ''}`;

function totals(store: MemoryStore, rows: readonly MetricRow[]): CommandResult {
  const turns = rows.flatMap((row) => (row.type === 'turn' ? row.payload : []));
  const checked = turns.filter(({ firstTry }) => firstTry !== undefined);
  const firstTries = checked.map(({ firstTry }) => Number(firstTry));
  const rounds = checked.map((turn) => turn.rounds);
  const returns = checked.flatMap(({ injected, recurred }) => injected.map((id) => Number(recurred.includes(id))));
  const lessons = rows.flatMap((row) => (row.type === 'lesson' ? row.payload : []));
  const stops = ruleStops(rows);
  const rules = rulesOf(store).filter(({ proposed }) => !proposed);
  const data = {
    turns: turns.length,
    checked: checked.length,
    firstTry: sum(firstTries),
    fixRounds: sum(rounds),
    injected: returns.length,
    recurred: sum(returns),
    mistakes: lessons.length,
    repeats: lessons.filter(({ repeatCount }) => repeatCount > 1).length,
    undone: rows.reduce((open, { type }) => Math.max(0, open + Number(type === 'undo') - Number(type === 'redo')), 0),
    rules: rules.map(({ id }) => ({ id, stopped: stops.get(id) ?? 0 })),
    faded: [...fadedLessons(store)].filter((id) => store.entries().some((entry) => entry.id === id)).length,
    spend: spendOf(rows),
  };
  if (rows.length === 0) return { text: 'No turns are recorded for this repository yet.', data };
  const table = [
    ['Turns', `${data.turns}: ${data.checked} checked, ${data.undone} undone`],
    ['Passed at the first try', share(data.firstTry, data.checked), sparkline(firstTries, 1)],
    ['Fix rounds', `${data.fixRounds} in ${count(data.checked, 'turn')}`, sparkline(rounds, 3)],
    ['Injected, yet came back', share(data.recurred, data.injected), sparkline(returns, 1)],
    ['Mistakes recorded', `${data.mistakes}, with ${count(data.repeats, 'repeat')}`],
    ['Lessons that faded', String(data.faded)],
    ['Reflections and retros', describeSpend(data.spend)],
  ];
  const lines = table.map(([name = '', figure = '', line = '']) =>
    `${name.padEnd(25)}${figure.padEnd(22)}${line}`.trimEnd(),
  );
  const held = rules.map(
    ({ id, target, files }) =>
      `${count(stops.get(id) ?? 0, 'stop').padStart(10)}  ${plainText(describeTarget(target, files))}`,
  );
  return {
    text: [
      ...lines,
      ...(held.length > 0 ? ['', 'Rules', ...held] : []),
      '',
      'These are counts. They do not show what would have happened without the lessons.',
    ].join('\n'),
    data,
  };
}

function recent(rows: readonly MetricRow[]): CommandResult {
  const turns = rows
    .flatMap((row) => (row.type === 'turn' ? { timestamp: row.timestamp, ...row.payload } : []))
    .slice(-LISTED)
    .reverse();
  const lines = turns.map(({ timestamp, agent = '', passed, rounds, injected, recurred }) => {
    const verdict = passed === undefined ? 'unchecked' : passed ? 'passed' : 'failed';
    const lessons =
      injected.length > 0 ? `, ${count(injected.length, 'lesson')} injected, ${recurred.length} came back` : '';
    return `${timestampOf(new Date(timestamp))}  ${agent.padEnd(8)}  ${verdict.padEnd(9)}  ${count(rounds, 'fix round')}${lessons}`;
  });
  return { text: lines.join('\n') || 'No turns are recorded for this repository yet.', data: turns };
}

function repeated(store: MemoryStore, rows: readonly MetricRow[]): CommandResult {
  const byLesson = recurrences(rows);
  const entries = store
    .entries()
    .filter(({ repeatCount }) => repeatCount > 1)
    .sort((a, b) => b.repeatCount - a.repeatCount);
  const data = entries.slice(0, LISTED).map((entry) => ({
    id: entry.id,
    summary: headline(entry),
    repeatCount: entry.repeatCount,
    ...(byLesson.get(entry.id) ?? { injected: 0, recurred: 0, flagged: false }),
  }));
  const lines = data.map(
    ({ summary, repeatCount, injected, recurred, flagged }) =>
      `${summary}\n  made ${repeatCount} times; came back in ${recurred} of the ${count(injected, 'turn')} that had the lesson${flagged ? '; flagged for the retro' : ''}`,
  );
  return { text: lines.join('\n') || 'No mistake has been repeated.', data };
}
