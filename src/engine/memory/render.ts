import { redact } from '../platform/redact.ts';
import { clip, count, fenced, oneLine, plainText, startOf } from '../platform/text.ts';
import { type Entry, isRecorded } from './entry.ts';
import type { Injection } from './inject.ts';

const MAX_TEXT = 700;
const MAX_NAMED_FILES = 3;

interface Rendering {
  /** Leaves out recorded output and diffs, but for the failure itself. */
  readonly brief?: boolean;
  /** What the reader should know of it, such as that its files are gone. */
  readonly caveats?: readonly string[];
}

/** An entry as a model should read it. The user may have typed a secret into the file, so it is redacted again. */
export function renderEntry(entry: Entry, { brief = false, caveats = [] }: Rendering = {}): string {
  const { summary, trigger, symptom, rootCause, prevention, fix, repeatCount } = entry;
  const prose = (text: string): string => clip(redact(plainText(text)), MAX_TEXT);
  const quote = (text: string, language = ''): string => fenced(clip(redact(plainText(text)), 2 * MAX_TEXT), language);
  const files = entry.files.filter((file) => !summary.includes(file)).slice(0, MAX_NAMED_FILES);
  const facts = [
    files.length > 0 && `in ${prose(oneLine(files.join(', ')))}`,
    repeatCount > 1 && `happened ${repeatCount} times`,
    entry.resolved === false && 'not fixed',
    ...caveats,
  ].filter(Boolean);
  const aside = facts.length > 0 ? ` (${facts.join('; ')})` : '';
  const failure = entry.source === 'undo' ? 'An undone turn' : 'A check failed';
  const lines = [
    isRecorded(entry)
      ? `- ${failure}${aside}:\n${quote([prose(summary), !brief && symptom].filter(Boolean).join('\n'))}`
      : `- ${prose(summary).replaceAll('\n', '\n  ')}${aside}`,
    trigger && !brief && `The request was: ${JSON.stringify(prose(trigger))}`,
    rootCause && `Cause: ${prose(oneLine(rootCause))}`,
    prevention && prevention !== summary && `Prevention: ${prose(oneLine(prevention))}`,
    fix && !brief && `The fix was:\n${quote(fix, 'diff')}`,
  ];
  return lines.filter(Boolean).join('\n');
}

/** The budget and the trace, entry by entry, for the user. */
export function describeInjection({ trace, budget, size, sections }: Injection, shown = trace): string {
  const included = trace.filter((choice) => choice.included).length;
  const choices = shown
    .toSorted((a, b) => Number(b.included) - Number(a.included))
    .map(({ entry, reason, included, size }) =>
      [
        `${included ? '+' : '-'} ${entry.category}: ${headline(entry)}`,
        `    ${oneLine(reason)}${included ? ` (${size})` : ''}`,
      ].join('\n'),
    );
  return [
    `${size} of ${count(budget, 'character')}; entries: ${included} in, ${trace.length - included} left out`,
    ...sections.map(({ name, size }) => `${String(size).padStart(6)}  ${name}`),
    ...(choices.length > 0 ? ['', ...choices] : []),
  ].join('\n');
}

export function headline({ summary }: Entry, length = 100): string {
  return clip(redact(oneLine(startOf(summary, 1000))), length);
}
