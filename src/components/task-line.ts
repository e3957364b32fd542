import chalk from 'chalk';
import { clip } from '../engine/platform/text.ts';
import { type Activity, fieldFrame } from './braille.ts';
import { trail } from './gauges.ts';
import type { Phrase } from './phrase.ts';
import { gap, span, widthOf } from './phrase.ts';
import { ALWAYS, type Readout, squeeze } from './readout.ts';
import type { Palette } from './theme.ts';
import { visible } from './visible.ts';

export interface TaskProgress {
  readonly id: string;
  readonly state: string;
  readonly activity: Activity;
  readonly step?: { readonly label: string; readonly done: number; readonly total: number };
  readonly cost?: string;
  readonly elapsed?: string;
}

const MAX_LABEL_COLS = 40;

const reading = (survives: number, form: Phrase | undefined | '' | false): Readout => (form ? [[survives, form]] : []);

/** A running task in one row of the footer's ink. It is drawn without Ink, which would delay the agent's start. */
export function taskLine(
  { id, state, activity, step, cost, elapsed }: TaskProgress,
  frame: number,
  cols: number,
  colors: Palette,
): string {
  const verb = state === 'running' || state === 'linting' ? activity : state;
  const steps = step &&
    step.total > 1 && [span('STEPS ', 'dim'), ...trail(step), gap(1), span(`${step.done}/${step.total}`)];
  const left = [
    reading(ALWAYS, [span(fieldFrame(activity, frame), 'accent'), span(` ${verb.padEnd(12)}`, 'peak')]),
    reading(4, step && [span(clip(step.label, MAX_LABEL_COLS))]),
    reading(6, steps),
  ];
  const right = [
    reading(2, [span(id, 'muted')]),
    reading(8, cost && [span(cost)]),
    reading(7, elapsed && [span(elapsed, 'muted')]),
  ];
  const { start, end } = squeeze(left, right, span(' ⠄ ', 'rule'), cols);
  const line = [...start, gap(cols - widthOf([...start, ...end])), ...end];
  return line.map(({ text, tone }) => chalk.hex(colors[tone])(visible(text))).join('');
}
