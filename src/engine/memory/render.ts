import { redact } from '../platform/redact.ts';
import { clip, count, fenced, oneLine, plainText, startOf } from '../platform/text.ts';
import { conventionOf, type Entry, isRecorded } from './entry.ts';
import { fixesOnlyTests } from './fixes.ts';
import type { Injection } from './inject.ts';
import { describeTarget } from './rules/describe.ts';
import { holdsEverywhere } from './worth.ts';

const MAX_TEXT = 700;
const MAX_NAMED_FILES = 3;

interface Rendering {
  /** Leaves out recorded output and diffs, but for a failure that has no advice to stand for it. */
  readonly brief?: boolean;
  /** What the reader should know of it, such as that its files are gone. */
  readonly caveats?: readonly string[];
}

/** An entry as a model should read it. The user may have typed a secret into the file, so it is redacted again. */
export function renderEntry(entry: Entry, { brief = false, caveats = [] }: Rendering = {}): string {
  const { summary, trigger, symptom, rootCause, prevention, fix, repeatCount } = entry;
  const prose = (text: string): string => clip(redact(plainText(text)), MAX_TEXT);
  const quote = (text: string, language = ''): string => fenced(clip(redact(plainText(text)), 2 * MAX_TEXT), language);
  const convention = conventionOf(entry);
  // It is in the stable part, which a count that goes up would change.
  if (convention || holdsEverywhere(entry)) {
    const fallback = convention === 'format' ? 'Format what you change.' : `Follow the lint rule \`${convention}\`.`;
    return `- ${entry.advice ? prose(oneLine(summary)) : fallback}`;
  }
  if (entry.category === 'rules' && entry.target) {
    return `- ${prose(oneLine(summary))} (${entry.proposed ? 'only proposed: ' : ''}${prose(describeTarget(entry.target, entry.files))})`;
  }
  const files = entry.files.filter((file) => !summary.includes(file)).slice(0, MAX_NAMED_FILES);
  const facts = [
    entry.category === 'preferences' && entry.tags.length > 0 && `under "${prose(oneLine(entry.tags.join(', ')))}"`,
    files.length > 0 && `in ${prose(oneLine(files.join(', ')))}`,
    repeatCount > 1 && `happened ${repeatCount} times`,
    entry.resolved === false && 'not fixed',
    ...caveats,
  ].filter(Boolean);
  const aside = facts.length > 0 ? ` (${facts.join('; ')})` : '';
  const failure = entry.source === 'undo' ? 'An undone turn' : 'A check failed';
  const evidence = !brief && !fixesOnlyTests(entry);
  // With its fix at hand, the first line of a failure says enough.
  const failed = fix ? symptom?.split('\n')[0] : symptom;
  const lines = [
    isRecorded(entry) && !entry.advice
      ? `- ${failure}${aside}:\n${quote([prose(summary), evidence && symptom].filter(Boolean).join('\n'))}`
      : `- ${prose(summary).replaceAll('\n', '\n  ')}${aside}`,
    entry.advice && evidence && failed && quote(failed),
    trigger && evidence && !(entry.advice && fix) && `The request was: ${JSON.stringify(prose(trigger))}`,
    rootCause && `Cause: ${prose(oneLine(rootCause))}`,
    prevention && prevention !== summary && `Prevention: ${prose(oneLine(prevention))}`,
    fix && evidence && `The fix was:\n${quote(entry.advice ? tightened(fix) : fix, 'diff')}`,
  ];
  return lines.filter(Boolean).join('\n');
}

/** A diff with one line of context around each change. */
function tightened(diff: string): string {
  const lines = diff.split('\n').filter((line) => !line.startsWith('--- a/'));
  const changes = (line = ''): boolean => /^[-+](?!\+\+ b\/)/.test(line);
  return lines.filter((line, at) => /^[-+@]/.test(line) || changes(lines[at - 1]) || changes(lines[at + 1])).join('\n');
}

export function describeCrowding({ crowdedOut }: Pick<Injection, 'crowdedOut'>): string {
  return `No room for ${count(crowdedOut, 'older preference')}, which only a prompt with the same words will bring. Raise memory.budget, or drop some.`;
}

/** The budget and the trace, entry by entry, for the user. */
export function describeInjection({ trace, budget, size, sections, crowdedOut }: Injection, shown = trace): string {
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
    ...(crowdedOut > 0 ? [describeCrowding({ crowdedOut })] : []),
    ...(choices.length > 0 ? ['', ...choices] : []),
  ].join('\n');
}

export function headline({ summary }: Entry, length = 100): string {
  return clip(redact(oneLine(startOf(summary, 1000))), length);
}
