import { type Activity, braille, FRAMES, fieldFrame } from './braille.ts';
import type { Phrase } from './phrase.ts';
import { span } from './phrase.ts';
import type { Status, VerifyStatus } from './status.ts';
import type { TextTone } from './theme.ts';

const WELL_CELLS = 6;
const TRAIL_CELLS = 8;
const LOW_PERCENT = 30;
const CRITICAL_PERCENT = 10;

/** Where the moving parts stand. */
export interface Phase {
  readonly field: number;
  readonly crest: number;
}

const ACTIVITY_TONES: Partial<Record<Activity, TextTone>> = { idle: 'dim', compacting: 'warning', waiting: 'warning' };

export function field(activity: Activity, frame = 0): Phrase {
  return [{ ...span(fieldFrame(activity, frame), ACTIVITY_TONES[activity] ?? 'accent'), moves: 'field' }];
}

export function verb(activity: Activity): Phrase {
  return [span(` ${activity.padEnd(10)}`, activity === 'idle' ? 'muted' : (ACTIVITY_TONES[activity] ?? 'peak'))];
}

export function roomTone(percent: number): TextTone {
  if (percent < CRITICAL_PERCENT) return 'error';
  return percent < LOW_PERCENT ? 'warning' : 'accent';
}

export function roomFigure(room: Status['room']): Phrase {
  if (!room) return [span('?', 'muted')];
  const tone = room.percent < LOW_PERCENT ? roomTone(room.percent) : 'text';
  return [span(`${room.estimated ? '~' : ''}${room.percent}%`, tone, tone === 'error')];
}

const wetColumns = (percent: number): number => Math.ceil((percent / 100) * WELL_CELLS * 2);

/** The room that remains. With no figure the well has no floor, so it cannot be taken for an empty one. */
export function well(room: Status['room'], crest = 0): Phrase {
  if (!room) return [span('⠂'.repeat(WELL_CELLS), 'dim')];
  const wet = span(water(room.percent, crest), roomTone(room.percent));
  return [{ ...wet, moves: 'well' }, span('⣀'.repeat(WELL_CELLS - wet.text.length), 'rule')];
}

/** The water, with a crest that runs along it. Low water lies still. */
function water(percent: number, phase: number): string {
  const columns = wetColumns(percent);
  const crest = percent < LOW_PERCENT ? -9 : Math.floor((((phase + 5) % FRAMES) / FRAMES) * columns);
  return braille(Math.ceil(columns / 2), (x, y) => y === 3 || (x < columns && (y > 0 || Math.abs(x - crest) <= 1)));
}

/** One cell a step while they fit. It is full only when every step is done. */
export function trail({ done, total }: NonNullable<Status['steps']>): Phrase {
  const cells = Math.min(total, TRAIL_CELLS);
  const filled = Math.floor((done / total) * cells);
  return [span('⣿'.repeat(filled), done === total ? 'success' : 'accent'), span('⣀'.repeat(cells - filled), 'rule')];
}

/** Each state has a mark of its own, so that none depends on colour. */
export const VERIFY_MARKS: Readonly<Record<VerifyStatus['state'], readonly [mark: string, tone: TextTone]>> = {
  ready: ['○', 'muted'],
  running: ['●', 'accent'],
  provisional: ['◐', 'accent'],
  passed: ['✓', 'success'],
  review: ['◆', 'warning'],
  failed: ['✗', 'error'],
  unknown: ['?', 'warning'],
  unchecked: ['–', 'muted'],
  off: ['–', 'warning'],
};

/** The verify state in full, in a word, and as a mark. */
export function verifyForms({ state, introduced, fixed }: VerifyStatus): [Phrase, Phrase, Phrase] {
  const [mark, tone] = VERIFY_MARKS[state];
  const word = span(`${mark} ${state}`, tone, state === 'failed');
  const counts = [
    ...(introduced > 0 ? [span(` ${introduced} new`, 'error')] : []),
    ...(fixed > 0 ? [span(` ${fixed} fixed`, 'muted')] : []),
  ];
  return [[word, ...counts], [word], [span(state === 'off' ? 'off' : `${mark}${introduced || ''}`, tone)]];
}
