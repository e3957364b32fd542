import { parseJson } from '../platform/json.ts';
import { type Content, type Entry, type MemoryFile, PROMOTED_AT, TARGET_KINDS, type Target } from './entry.ts';
import { readNotes } from './free-form.ts';
import { afterFence, HEADING, LINE_BREAK, skipBlank } from './markdown.ts';

/** An entry, and where it lies among the file's lines. Each end is the index of the line after. */
export interface Located {
  readonly entry: Entry;
  readonly end: number;
  /** Absent when the entry has no `key: value` header. */
  readonly headerEnd?: number;
}

export const SECTIONS = ['summary', 'trigger', 'symptom', 'rootCause', 'prevention', 'outcome', 'fix'] as const;
type Section = (typeof SECTIONS)[number];
type Sections = Partial<Record<Section, string>>;
type Facts = Omit<Content, 'category'>;

/** Pins an entry that has no header to say so in. */
export const PIN_MARK = '<!-- pinned -->';
/** The mark as people type it, with the space before it. */
export const PINNED = / ?<!--\s*pinned\s*-->/i;

const DATED = /^ {0,3}##\s+(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d)[\d:.]*(?:Z| UTC)?)?[\s:—–-]*(.*)/;
const FIELD = /^\s*([A-Za-z][\w-]*):(?:\s+(.*)|$)/;
const KNOWN_FIELD =
  /^\s*(?:id|format|source|category|kind|fingerprint|files|tags|branch|confidence|resolved|repeatCount|pinned):/i;
const RULE_FIELD = /^[\s*+-]*(command|path|pattern|files|proposed):\s+(.*)/i;
const LABELS = new Map(SECTIONS.map((name) => [`${name.toLowerCase()}:`, name]));
const VERIFY_LINE = /^\[auto-verify\] (?:.*? in (.+?) — )?.*\((fixed|unresolved)\)$/;

export function labelOf(line: string): Section | undefined {
  return line.length < 20 && line.includes(':') ? LABELS.get(line.trim().toLowerCase()) : undefined;
}

/** Every entry of a file, in the file's order. Any text is valid: what is not a dated entry is a free-form note. */
export function parseEntries(text: string, file: MemoryFile): Located[] {
  const lines = text.split(LINE_BREAK);
  const found: Located[] = [];
  for (let at = 0; at < lines.length; ) {
    let next = at + 1;
    while (next < lines.length && !DATED.test(lines[next] ?? '')) next++;
    const dated = readDated(lines, at, next, file);
    if (dated?.entry.summary) found.push(dated);
    for (const { text: note, topic, start, end } of readNotes(lines, dated?.end ?? at, next)) {
      found.push({ entry: entryOf(file, start, { ...unstructured(note, ''), tags: topic ? [topic] : [] }), end });
    }
    at = next;
  }
  return found;
}

function readDated(lines: readonly string[], start: number, limit: number, file: MemoryFile): Located | undefined {
  const [, date, time, title = ''] = DATED.exec(lines[start] ?? '') ?? [];
  if (!date) return undefined;
  const timestamp = time ? `${date} ${time}` : date;
  const { fields, headerEnd } = readHeader(lines, start + 1, limit);
  if (!fields.has('id')) {
    const { sections, end } = readBody(lines, start + 1, limit, 'plain');
    const text = [title, sections.summary].filter(Boolean).join('\n');
    return { entry: entryOf(file, start, unstructured(text, timestamp)), end };
  }
  const { sections, end } = readBody(lines, headerEnd, limit, fields.has('format') ? 'escaped' : 'labelled');
  const list = (name: string): string[] => fields.get(name)?.split(/,\s+/).filter(Boolean) ?? [];
  const flag = (name: string): boolean | undefined =>
    fields.has(name) ? /^(true|yes)$/i.test(fields.get(name) ?? '') : undefined;
  const facts: Facts = {
    id: fields.get('id') ?? '',
    timestamp,
    source: fields.get('source')?.toLowerCase() ?? 'manual',
    summary: sections.summary || title || sections.prevention || sections.symptom || sections.rootCause || '',
    files: list('files'),
    tags: list('tags'),
    branch: fields.get('branch'),
    fingerprint: fields.get('fingerprint'),
    resolved: flag('resolved'),
    repeatCount: Math.max(1, Number.parseInt(fields.get('repeatcount') ?? '', 10) || 1),
    pinned: flag('pinned') ?? false,
    advice: fields.get('advice'),
    target: targetOf(fields),
    proposed: flag('proposed'),
  };
  return { entry: entryOf(file, start, facts, sections), end, headerEnd };
}

function readHeader(
  lines: readonly string[],
  from: number,
  limit: number,
): { fields: Map<string, string>; headerEnd: number } {
  const fields = new Map<string, string>();
  for (let headerEnd = from; ; ) {
    const at = skipBlank(lines, headerEnd, limit);
    const line = at < limit ? (lines[at] ?? '') : '';
    const field = FIELD.exec(line);
    const name = field?.[1];
    const value = field?.[2] ?? '';
    const adjoins = at === headerEnd && value !== '';
    if (!name || !(adjoins || KNOWN_FIELD.test(line))) return { fields, headerEnd };
    fields.set(name.toLowerCase(), value.trim());
    headerEnd = at + 1;
  }
}

/**
 * A title ends any entry, and a subheading belongs to it. Reckoner escapes the headings in what it writes, so in an
 * `escaped` entry a subheading is the start of something of the user's, as is text after the closing fence of a fix.
 */
function readBody(
  lines: readonly string[],
  from: number,
  limit: number,
  style: 'plain' | 'labelled' | 'escaped',
): { sections: Sections; end: number } {
  const sections: Sections = {};
  let [name, start, at]: [Section, number, number] = ['summary', from, from];
  const close = (): void => {
    const text = textOf(lines, start, at, name, style === 'escaped');
    if (text) sections[name] = sections[name] ? `${sections[name]}\n${text}` : text;
  };
  for (let afterFix = false; at < limit; ) {
    const line = lines[at] ?? '';
    const label = style === 'plain' ? undefined : labelOf(line);
    if (label) {
      close();
      [name, start, afterFix] = [label, ++at, false];
    } else if (!line.trim()) at++;
    else {
      const level = HEADING.exec(line)?.[1];
      if (afterFix || level === '#' || (level && style === 'escaped')) break;
      const fenced = name === 'fix' || style !== 'escaped' ? afterFence(lines, at, limit) : undefined;
      afterFix = name === 'fix' && fenced !== undefined;
      at = fenced ?? at + 1;
    }
  }
  close();
  return { sections, end: at };
}

function textOf(lines: readonly string[], from: number, end: number, name: Section, escaped: boolean): string {
  let [first, last] = [skipBlank(lines, from, end), end];
  while (last > first && !lines[last - 1]?.trim()) last--;
  if ((name === 'fix' || name === 'symptom') && afterFence(lines, first, last) === last)
    [first, last] = [first + 1, last - 1];
  const kept = lines.slice(first, last).map((line) => line.trimEnd());
  return (escaped ? kept.map((line) => (line.startsWith('\\') ? line.slice(1) : line)) : kept).join('\n');
}

/** A plain note, or the one-line record of a failure. */
function unstructured(text: string, timestamp: string): Facts {
  const summary = text.replace(PINNED, '').trim();
  const [, files, state] = summary.length < 2000 ? (VERIFY_LINE.exec(summary) ?? []) : [];
  return {
    id: `legacy-${digest(timestamp + summary)}`,
    timestamp,
    source: state ? 'auto-verify' : 'manual',
    summary,
    files: files?.split(', ') ?? [],
    tags: [],
    resolved: state ? state === 'fixed' : undefined,
    repeatCount: 1,
    pinned: PINNED.test(text),
  };
}

/** A target that spans lines is stored as a JSON string. Backticks around one are Markdown's. */
function targetOf(fields: ReadonlyMap<string, string>): Target | undefined {
  const kind = TARGET_KINDS.find((name) => fields.get(name));
  if (!kind) return undefined;
  const given = fields.get(kind) ?? '';
  const text = kind === 'pattern' || given.startsWith('"') ? given : given.replace(/\s+# .*/, '');
  const quoted = text.startsWith('"') ? parseJson(text) : undefined;
  return { kind, text: typeof quoted === 'string' ? quoted : text.replace(/^`(.+)`$/, '$1') };
}

/** A rule that was written or rearranged by hand may have its fields anywhere among its words. */
function withRuleFields(facts: Facts): Facts {
  const fields = new Map<string, string>();
  const words = facts.summary.split('\n').filter((line) => {
    const [, name, value = ''] = RULE_FIELD.exec(line) ?? [];
    if (name) fields.set(name.toLowerCase(), value.trim());
    return !name && !labelOf(line);
  });
  const target = facts.target ?? targetOf(fields);
  return {
    ...facts,
    target,
    summary: words.join('\n').trim() || facts.tags[0] || `Do not use ${target?.text}.`,
    files: fields.get('files')?.split(/,\s+/) ?? facts.files,
    proposed: facts.proposed ?? /^(true|yes)$/i.test(fields.get('proposed') ?? ''),
  };
}

/** Every entry gets every field, in one order. Objects of one shape are many times quicker to rank. */
function entryOf({ path, category, scope }: MemoryFile, start: number, given: Facts, sections: Sections = {}): Entry {
  const facts = category === 'rules' ? withRuleFields(given) : given;
  const { advice, target, proposed } = facts;
  const { id, timestamp, source, summary, files, tags, branch, fingerprint, resolved, repeatCount, pinned } = facts;
  const { trigger, symptom, rootCause, prevention, outcome, fix } = sections;
  const promoted = category === 'mistakes' && repeatCount >= PROMOTED_AT;
  // biome-ignore format: one field a line would hide that this only copies
  return {
    id, category, timestamp, source, summary, trigger, symptom, rootCause, prevention, outcome, fix,
    advice, target, proposed,
    files, tags, branch, fingerprint, resolved, repeatCount, pinned, promoted, scope, path, line: start + 1,
  };
}

/** FNV-1a, which costs a fraction of a call into node:crypto. A collision does no harm: see `identityOf`. */
function digest(text: string): string {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(36);
}
