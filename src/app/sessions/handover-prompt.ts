import type { Step } from '../../engine/agents/events.ts';
import { mayQuote } from '../../engine/memory/evidence.ts';
import { formatHunk, parseDiff } from '../../engine/platform/diff.ts';
import { OPENINGS } from '../../engine/platform/prompts.ts';
import { redact } from '../../engine/platform/redact.ts';
import { clip, fenced, firstFew, oneLine, startOf } from '../../engine/platform/text.ts';
import { describeFailure } from '../../engine/verify/describe.ts';
import type { Failure } from '../../engine/verify/types.ts';
import type { SessionRecord } from './records.ts';

export interface WorkSoFar extends Pick<SessionRecord, 'prompts' | 'said'> {
  readonly diff: string;
  readonly steps: readonly Step[];
  readonly failures: readonly Failure[];
}

/** Below this the goal itself would not fit. */
const MIN_BUDGET = 1500;
const MAX_LISTED = 20;

/** What the next agent is told, in at most `budget` characters. Each part has a share, and the diff gets the rest. */
export function handoverPrompt({ prompts, said, diff, steps, failures }: WorkSoFar, wanted: number): string {
  const budget = Math.max(wanted, MIN_BUDGET);
  const files = parseDiff(diff);
  const [goal = '', ...later] = prompts;
  const list = (items: readonly string[]): string =>
    firstFew(items, MAX_LISTED, (item) => `- ${oneLine(item)}`).join('\n');
  const parts: (readonly [heading: string, text: string, share: number])[] = [
    ['The goal', goal, 0.2],
    ['Later prompts, newest first', list(later.toReversed()), 0.2],
    ['Checks that now fail', list(failures.map(describeFailure)), 0.12],
    ['Open steps', list(steps.flatMap(({ text, done }) => (done ? [] : text))), 0.08],
    ['Changed files', list(files.map(({ path, newPath }) => (newPath ? path : `${path} (deleted)`))), 0.08],
    ['Its last message', said ?? '', 0.05],
  ];
  const told = parts.flatMap(([heading, text, share]) =>
    text ? `${heading}:\n${clip(redact(text), Math.floor(share * budget))}` : [],
  );
  const opening = [`${OPENINGS.handover} Carry on from where it stopped.`, ...told].join('\n\n');
  const room = budget - opening.length - 60;
  const shown = files.filter(({ path }) => mayQuote(path));
  const patch = shown.map(({ path, hunks }) => `+++ ${path}\n${hunks.map(formatHunk).join('')}`).join('');
  if (!patch || room < 200) return opening;
  return `${opening}\n\nThe diff so far:\n${fenced(clip(redact(startOf(patch, 4 * room)), room), 'diff')}`;
}
