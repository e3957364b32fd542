import { createHash } from 'node:crypto';
import { isAbsolute, join, relative } from 'node:path';
import { SetupError } from '../platform/errors.ts';
import { readBranch } from '../platform/head.ts';
import { isDraft } from './draft-mark.ts';
import { editFile } from './edit-file.ts';
import { CATEGORIES, type Content, type Entry, identityOf, type MemoryFile, timestampOf } from './entry.ts';
import { formatEntry, formatSection, type Splice, setFields, setPinned, setTimestamp, storable } from './format.ts';
import { LINE_BREAK } from './markdown.ts';
import { type Located, parseEntries } from './parse.ts';
import { filesIn } from './places.ts';
import { requireSafeLink } from './read-file.ts';
import type { MemoryStore } from './store.ts';

export interface Draft extends Partial<Omit<Content, 'id' | 'timestamp' | 'pinned'>> {
  readonly category: Content['category'];
  readonly source: string;
  readonly summary: string;
  /** This occurrence of a mistake was counted before, and only its state or fix is new. */
  readonly counted?: boolean;
}

/** The writing half of a store loads on first use, so that commands which only read do not pay for it. */
type Store = Pick<MemoryStore, 'workspace' | 'places' | 'entries'>;

const MAX_NOTE = 8000;
const MAX_FILES = 20;
const ID_PREFIXES: Partial<Record<Content['category'], string>> = { mistakes: 'lesson', rules: 'rule' };

export async function addEntry(store: Store, draft: Draft, now: Date): Promise<Entry> {
  const content = contentOf(store, draft, now);
  const { category, fingerprint, summary } = content;
  const matches = (entry: Entry): boolean =>
    entry.category === category &&
    (fingerprint ? entry.fingerprint === fingerprint : category !== 'journal' && entry.summary === summary);
  const known = store.entries().find((entry) => entry.scope !== 'global' && matches(entry));
  const { own } = store.places;
  // A task never writes into its worktree, so it carries a shared lesson on in its own folder.
  const inPlace = known && (own.scope === 'project' || known.scope === 'repository') ? known : undefined;
  const { path, scope } = inPlace ??
    filesIn(own).find((each) => each.category === category) ?? { ...own, path: join(own.directory, `${category}.md`) };
  const file: MemoryFile = { path, scope, category };

  requireSafeLink(file, store.workspace.project.mainRoot);
  let saved = content;
  await editFile(path, store.workspace.home, (text) => {
    // Most entries are new, and only another process can have added this one since `known` was looked for.
    const there =
      known || text.includes(content.id) ? parseEntries(text, file).findLast(({ entry }) => matches(entry)) : undefined;
    const earlier = there?.entry ?? known;
    saved = earlier ? merged(earlier, content, draft.counted) : content;
    return there ? { splices: changesTo(text.split(LINE_BREAK), there, saved) } : { append: formatEntry(saved) };
  });
  const stored = store.entries().find(({ id, summary }) => id === saved.id && summary === saved.summary);
  return stored ?? { ...saved, ...file, line: 1, promoted: false };
}

export function pinEntry(store: Store, entry: Entry, pinned: boolean): Promise<void> {
  return editEntry(store, entry, (lines, located) => setPinned(lines, located, pinned));
}

/** Says yes to a proposed rule. */
export function enforceEntry(store: Store, entry: Entry): Promise<void> {
  return editEntry(store, entry, (lines, { entry: { line }, end }) =>
    lines.flatMap((text, at) =>
      at >= line && at < end && /^\W*proposed:/i.test(text) ? { start: at, end: at + 1, lines: [] } : [],
    ),
  );
}

export function removeEntry(store: Store, entry: Entry): Promise<void> {
  return editEntry(store, entry, (_lines, { entry: { line }, end }) => [{ start: line - 1, end, lines: [] }]);
}

/** The entry is looked for afresh, since the file may have changed since it was read. */
function editEntry(store: Store, entry: Entry, change: (lines: string[], located: Located) => Splice[]): Promise<void> {
  const { path, category, scope } = entry;
  return editFile(path, store.workspace.home, (text) => {
    const copies = parseEntries(text, { path, category, scope }).filter(
      (each) => identityOf(each.entry) === identityOf(entry),
    );
    if (copies.length === 0) throw new SetupError(`That entry has changed or left ${path}. Look it up again.`);
    const lines = text.split(LINE_BREAK);
    return { splices: copies.flatMap((located) => change(lines, located)) };
  });
}

function contentOf({ workspace }: Store, draft: Draft, now: Date): Content {
  const { category, fingerprint } = draft;
  if (!CATEGORIES.includes(category))
    throw new SetupError(`"${category}" is no category. Use ${CATEGORIES.join(', ')}.`);
  if (draft.summary.length > MAX_NOTE) throw new SetupError(`A note holds at most ${MAX_NOTE} characters. Shorten it.`);
  const summary = storable(draft.summary);
  if (!summary) throw new SetupError('The note is empty. Say what to remember.');
  const { project } = workspace;
  const files = (draft.files ?? []).map((file) => (isAbsolute(file) ? relative(project.root, file) : join(file)));
  const name = [category, fingerprint ?? summary, category === 'journal' && now.getTime()].join('\n');
  return {
    ...draft,
    id: `${ID_PREFIXES[category] ?? 'note'}-${createHash('sha256').update(name).digest('hex').slice(0, 10)}`,
    timestamp: timestampOf(now),
    summary,
    files: [...new Set(files)].slice(0, MAX_FILES),
    tags: draft.tags ?? [],
    // A rule or a preference holds on every branch.
    branch: category === 'rules' || draft.source === 'user' ? undefined : (draft.branch ?? readBranch(project)),
    repeatCount: draft.repeatCount ?? 1,
    pinned: false,
  };
}

/** The earlier entry's words stay, since the user may have improved them, unless they are Reckoner's own draft. */
function merged(earlier: Content, later: Content, counted = false): Content {
  const files = [...new Set([...earlier.files, ...later.files])].slice(0, MAX_FILES);
  if (!later.fingerprint) return { ...earlier, files };
  const { timestamp, branch, resolved } = later;
  const repeatCount = earlier.repeatCount + Number(!counted);
  const improves = isDraft(earlier) && (later.advice === 'agent' || (!earlier.fix && later.fix));
  const { summary, advice } = improves ? later : earlier;
  const added = { fix: earlier.fix ?? later.fix, rootCause: earlier.rootCause ?? later.rootCause };
  return { ...earlier, ...added, summary, advice, files, timestamp, branch, resolved, repeatCount };
}

function changesTo(lines: readonly string[], located: Located, saved: Content): Splice[] {
  const { entry, end, headerEnd } = located;
  if (headerEnd === undefined) return [];
  const names = ['files', 'branch', 'resolved', 'repeatCount', 'advice'] as const;
  const textOf = (content: Content, name: (typeof names)[number]): string => [content[name] ?? []].flat().join(', ');
  const changed = names.filter((name) => textOf(entry, name) !== textOf(saved, name));
  const sections = (['rootCause', 'fix'] as const).flatMap((name) =>
    saved[name] === entry[name] ? [] : formatSection(name, saved[name]),
  );
  const first = saved.summary === entry.summary ? -1 : lines.indexOf(entry.summary, headerEnd);
  const gap = lines[end - 1]?.trim() ? [''] : [];
  return [
    ...(saved.timestamp === entry.timestamp ? [] : [setTimestamp(lines, located, saved.timestamp)]),
    ...setFields(lines, located, Object.fromEntries(changed.map((name) => [name, textOf(saved, name)]))),
    ...(first < 0 || first >= end
      ? []
      : [{ start: first, end: first + 1, lines: formatSection('summary', saved.summary).slice(1, -1) }]),
    ...(sections.length === 0 ? [] : [{ start: end, end, lines: [...gap, ...sections] }]),
  ];
}
