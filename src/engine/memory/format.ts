import { redact } from '../platform/redact.ts';
import { fenced, oneLine, plainText } from '../platform/text.ts';
import type { Content } from './entry.ts';
import { HEADING } from './markdown.ts';
import { type Located, labelOf, PIN_MARK, PINNED, SECTIONS } from './parse.ts';

/** Written into each header. It tells a reader that a leading backslash is an escape. */
const FORMAT = 1;

/** Replaces the lines from index `start` up to `end`. */
export interface Splice {
  readonly start: number;
  readonly end: number;
  readonly lines: readonly string[];
}

/** Text as it will be stored: redacted, and without control characters or spaces at the ends of its lines. */
export function storable(text: string): string {
  const lines = redact(plainText(text).replace(/[\u2028\u2029]/g, '\n')).split('\n');
  return lines
    .map((line) => line.trimEnd())
    .join('\n')
    .trim();
}

export function formatEntry(content: Content): string[] {
  const header = {
    id: content.id,
    format: FORMAT,
    source: content.source,
    category: content.category,
    fingerprint: content.fingerprint,
    advice: content.advice,
    ...(content.target && { [content.target.kind]: targetText(content.target.text) }),
    proposed: content.proposed || undefined,
    files: content.files.join(', '),
    tags: content.tags.join(', '),
    branch: content.branch,
    confidence: content.source === 'auto-verify' ? 'high' : 'medium',
    resolved: content.resolved,
    repeatCount: content.category === 'mistakes' ? content.repeatCount : undefined,
    pinned: content.pinned || undefined,
  };
  const fields = Object.entries(header).filter(([, value]) => value !== undefined && value !== '');
  return [
    `## ${content.timestamp}`,
    ...fields.map(([name, value]) => fieldLine(name, String(value))),
    '',
    ...SECTIONS.flatMap((name) => formatSection(name, content[name])),
  ];
}

/** A field is one line with single spaces, and its outer quotes or backticks are not part of it. */
function targetText(text: string): string {
  return text === oneLine(text) && !/^["`]/.test(text) ? text : JSON.stringify(text).replaceAll('  ', ' \\u0020');
}

export function formatSection(name: (typeof SECTIONS)[number], text: string | undefined): string[] {
  if (!text) return [];
  const escaped = storable(text)
    .split('\n')
    .map((line) => (line.startsWith('\\') || /^\s*#/.test(line) || labelOf(line) ? `\\${line}` : line))
    .join('\n');
  const body = name === 'fix' ? fenced(escaped, 'diff') : name === 'symptom' ? fenced(escaped) : escaped;
  return [`${name}:`, ...body.split('\n'), ''];
}

/** Sets header fields of an entry that has a header, and leaves its other lines alone. */
export function setFields(lines: readonly string[], located: Located, values: Record<string, string>): Splice[] {
  const { entry, headerEnd = entry.line } = located;
  const header = lines.slice(entry.line, headerEnd).map((line) => line.trim().toLowerCase());
  return Object.entries(values).flatMap(([name, value]) => {
    const at = header.findLastIndex((line) => line.startsWith(`${name.toLowerCase()}:`));
    const [start, end] = at < 0 ? [headerEnd, headerEnd] : [entry.line + at, entry.line + at + 1];
    return { start, end, lines: value ? [fieldLine(name, value)] : [] };
  });
}

export function setPinned(lines: readonly string[], located: Located, pinned: boolean): Splice[] {
  const { entry, headerEnd } = located;
  if (entry.pinned === pinned) return [];
  if (headerEnd !== undefined) return setFields(lines, located, { pinned: pinned ? 'true' : '' });
  const first = entry.line - 1;
  const at = pinned ? first : first + lines.slice(first, located.end).findIndex((line) => PINNED.test(line));
  const line = lines[at] ?? '';
  const changed = pinned ? `${line} ${PIN_MARK}` : line.replace(PINNED, '');
  return [{ start: at, end: at + 1, lines: [changed] }];
}

/** Moves an entry's date, and keeps any title after it. */
export function setTimestamp(lines: readonly string[], { entry }: Located, timestamp: string): Splice {
  const heading = lines[entry.line - 1] ?? '';
  const moved = HEADING.test(heading) ? heading.replace(/\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d)?/, timestamp) : heading;
  return { start: entry.line - 1, end: entry.line, lines: [moved] };
}

function fieldLine(name: string, value: string): string {
  return `${name}: ${redact(oneLine(value))}`;
}
