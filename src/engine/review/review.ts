import { randomUUID } from 'node:crypto';
import { type BytePath, displayPath, toBytePath } from '../checkpoints/paths.ts';
import type { CheckpointStore } from '../checkpoints/store.ts';
import { messageOf, SetupError } from '../platform/errors.ts';
import { redact } from '../platform/redact.ts';
import { anchorAt, locate } from './anchors.ts';
import { type Author, findAuthors } from './authors.ts';
import { type ChangedFile, type Counts, countLines, listFiles, pathsOf } from './comparison.ts';
import { treeOrder } from './file-order.ts';
import { type Finding, findingOfLine, readFindings } from './findings.ts';
import type { Comment, Notes, NotesByPath, NotesFile } from './notes.ts';
import { type Patch, readPatch, readUnchanged } from './patch.ts';
import type { PlacedComment } from './prompt.ts';
import type { Range } from './ranges.ts';
import { followRenames } from './renames.ts';
import { openScope, type Scope } from './scope.ts';
import type { LoadSyntax, Syntax } from './syntax.ts';
import { ChangedWords } from './words.ts';

/** All that is read of a file once it comes near the screen. */
export interface Content {
  readonly patch: Patch;
  readonly syntax?: Syntax;
  readonly words: ChangedWords;
  /** Stands for the new side as it was read. */
  readonly version: string;
  /** Why it could not be read. */
  readonly problem?: string;
}

/** A file of a review. It is replaced, never changed, so a view can tell by identity what to draw again. */
export interface ReviewFile extends ChangedFile {
  /** It is the same on both sides, and is listed only for its comments or findings. */
  readonly unchanged?: boolean;
  readonly findings: readonly Finding[];
  readonly comments: readonly PlacedComment[];
  readonly seen: boolean;
  readonly content?: Content;
  /** For each hunk. */
  readonly authors?: readonly (readonly Author[])[];
}

/** The farthest patches make room past this. Parsed, they take about ten times as much. */
const MAX_KEPT_BYTES = 4 * 1024 * 1024;

/** As many files as a screen can show at once keep theirs, however large. */
const NEAR_FILES = 16;

const NO_PATCH: Patch = { lines: [], hunks: [], extent: 'whole', raw: Buffer.alloc(0) };

/** They go to the agent as one prompt, and each is found anew after every edit. */
const MAX_WAITING = 300;

/** One range under review: its files, what has been read of them, and the user's comments and marks. */
export class Review {
  scope!: Scope;
  /** Those with findings come first. */
  files: readonly ReviewFile[] = [];
  /** Absent until git has read every file. */
  counts?: ReadonlyMap<BytePath, Counts>;
  ignoresSpace = false;
  /** Called when anything above has changed. */
  onChange = (): void => {};
  private indexes = new Map<BytePath, number>();
  private reading = new Map<BytePath, Promise<void>>();
  private unread = new Set<BytePath>();
  private refreshing: Promise<void> = Promise.resolve();
  private isClosed = false;
  private stale = new AbortController();

  private constructor(
    readonly store: CheckpointStore,
    readonly notes: NotesFile,
    readonly range: Range,
    private readonly loadSyntax?: LoadSyntax,
  ) {}

  /** Without `loadSyntax`, no code is coloured. */
  static async open(store: CheckpointStore, notes: NotesFile, range: Range, loadSyntax?: LoadSyntax): Promise<Review> {
    const review = new Review(store, notes, range, loadSyntax);
    await review.refresh();
    return review;
  }

  indexOf(path: BytePath): number | undefined {
    return this.indexes.get(path);
  }

  file(path: BytePath): ReviewFile | undefined {
    return this.files[this.indexes.get(path) ?? -1];
  }

  /** The comments that have not gone to the agent, in the order of the files. Some may be on files of another range. */
  get drafts(): PlacedComment[] {
    const shown = this.files.flatMap(({ comments }) => comments);
    const others = this.notes.read().comments.filter(({ id }) => !shown.some(({ comment }) => comment.id === id));
    return [...shown, ...others.map((comment) => ({ comment }))].filter(({ comment }) => !comment.sentAt);
  }

  /** Takes in the files as they are now. Those `inSight` are read before anything changes, so that nothing flickers. */
  refresh(inSight: readonly BytePath[] = []): Promise<void> {
    const next = this.refreshing.then(() => (this.isClosed ? undefined : this.reopen(inSight)));
    this.refreshing = next.catch(() => {});
    return next;
  }

  /** Counts the lines of every file. */
  async count(): Promise<void> {
    const { scope, stale } = this;
    const counts = await countLines(scope.comparison, stale.signal).catch(() => undefined);
    if (scope !== this.scope || !counts) return;
    this.counts = counts;
    this.onChange();
  }

  /** Reads a file, unless that has been done. It never rejects. */
  load(path: BytePath, force = false): Promise<void> {
    const { scope, reading } = this;
    const file = this.file(path);
    if (!file || (file.content && !force)) return Promise.resolve();
    const work =
      reading.get(path) ??
      this.read(scope, file, force).then((content) => {
        reading.delete(path);
        if (scope !== this.scope) return;
        this.makeRoom(path);
        this.update([path], { content, authors: undefined });
      });
    reading.set(path, work);
    return work;
  }

  /** Finds out which prompt made each hunk of a file that has been read. */
  async attribute(path: BytePath): Promise<void> {
    const { scope } = this;
    const file = this.file(path);
    if (!file?.content || file.authors) return;
    const { patch } = file.content;
    this.replace(path, { ...file, authors: [] });
    const provenance = await scope.provenance().catch(() => undefined);
    if (!provenance?.turns.length || patch.hunks.length === 0) return;
    const authors = await findAuthors(this.store.shadow, provenance, file, patch, scope.between(path)).catch(() => []);
    if (this.file(path)?.content?.patch === patch) this.update([path], { authors });
  }

  /** The file has been on screen, so the next look need not show it again. */
  markShown(file: ReviewFile): void {
    for (const path of pathsOf(file)) this.unread.delete(path);
  }

  /** Marking a file also clears its comments that were sent and have had an effect. */
  setSeen(files: readonly ReviewFile[], seen: boolean): void {
    const paths = new Set(files.map(({ path }) => path));
    const answered = files.flatMap(({ comments }) =>
      comments.filter(({ comment, place }) => comment.sentAt && place?.changed),
    );
    const marks = files.map((file): [string, string] => [file.path, file.content?.version ?? this.versionOf(file)]);
    if (seen) for (const file of files) this.markShown(file);
    this.changeNotes(files, (notes) => {
      notes.seen = [...notes.seen.filter(([path]) => !paths.has(path)), ...(seen ? marks : [])];
      if (seen) notes.comments = notes.comments.filter(({ id }) => !answered.some(({ comment }) => comment.id === id));
    });
  }

  /** A comment on these lines of a file's patch, or without any on the whole file. It is not stored yet. */
  draft(file: ReviewFile, lines: readonly number[]): Comment {
    const { path, content } = file;
    const anchor = content && lines.length > 0 ? anchorAt(content.patch.lines, lines) : undefined;
    return { id: randomUUID(), path, text: '', anchor, version: content?.version ?? this.versionOf(file) };
  }

  /** Call it before the user writes a comment, so that no text of theirs is refused. */
  requireRoomForComment(): void {
    if (this.drafts.length >= MAX_WAITING)
      throw new SetupError(`${MAX_WAITING} comments wait already. Send them with s, or delete some.`);
  }

  /** Stores comments in place of those with their ids. One without text is removed. */
  saveComments(comments: readonly Comment[]): void {
    const ids = new Set(comments.map(({ id }) => id));
    const paths = new Set(comments.map(({ path }) => toBytePath(path)));
    const files = this.files.filter((file) => pathsOf(file).some((path) => paths.has(path)));
    const kept = comments
      .map((comment) => ({ ...comment, text: redact(comment.text.trim()) }))
      .filter(({ text }) => text);
    this.changeNotes(files, (notes) => {
      notes.comments = [...notes.comments.filter(({ id }) => !ids.has(id)), ...kept];
    });
  }

  /** Stores how far the user has looked. */
  async dispose(): Promise<void> {
    const { look } = this.scope;
    this.isClosed = true;
    this.onChange = () => {};
    try {
      if (look) this.notes.change((notes) => Object.assign(notes, { look: { ...look, unread: [...this.unread] } }));
    } finally {
      await this.refreshing;
      this.stale.abort();
      await this.scope.comparison.dispose?.();
    }
  }

  private async reopen(inSight: readonly BytePath[]): Promise<void> {
    const former: Scope | undefined = this.scope;
    const stored = this.notes.read().look;
    // While the review is open, its old side stays where it is.
    const scope = await openScope(this.store, this.range, stored, former?.look?.from);
    const listed = await listFiles(scope.comparison).catch(async (error) => {
      await scope.comparison.dispose?.();
      throw error;
    });
    // If the checkpoints cannot say, such a comment stays with its old name.
    if (scope.isLatest) await followRenames(this.store, scope, this.notes).catch(() => {});
    const notes = this.notes.byPath();
    const files = await Promise.all(
      this.withNotes(scope, listed).map(async (file) => {
        const content = inSight.includes(file.bytePath) ? await this.read(scope, file) : undefined;
        return this.noted({ ...file, content }, notes, scope);
      }),
    );
    const left = scope.look?.unread && new Set(scope.look.unread);
    const isRead = (file: ChangedFile): boolean => {
      const earlier = this.file(file.bytePath);
      if (former)
        return !this.unread.has(file.bytePath) && earlier !== undefined && earlier.after?.blob === file.after?.blob;
      return left?.has(file.bytePath) === false;
    };
    this.unread = new Set(files.filter((file) => !file.seen && !isRead(file)).flatMap(pathsOf));
    this.scope = scope;
    this.files = files;
    this.indexes = new Map(files.map(({ bytePath }, at) => [bytePath, at]));
    this.reading = new Map();
    this.stale.abort();
    this.stale = new AbortController();
    this.onChange();
    await former?.comparison.dispose?.();
  }

  /** The changed files, and those that only have a finding or a comment, in the order in which they are shown. */
  private withNotes(scope: Scope, listed: readonly ChangedFile[]): ReviewFile[] {
    const { comments, accepted } = this.notes.read();
    const task = this.range.kind === 'git' ? this.range.task : undefined;
    const all = task?.review.map(findingOfLine) ?? (scope.isLatest ? readFindings(this.store.workspace) : []);
    const findings = all.filter(({ key }) => !accepted.includes(key));
    const known = new Set(listed.flatMap(pathsOf));
    const noted = new Set([...findings, ...(scope.isLatest ? comments : [])].map(({ path }) => toBytePath(path)));
    const extra = [...noted].flatMap((bytePath) =>
      known.has(bytePath) ? [] : { bytePath, path: displayPath(bytePath), unchanged: true },
    );
    const files = [...listed, ...extra].map((file) => {
      const own = findings.filter(({ path }) => pathsOf(file).includes(toBytePath(path)));
      const order = `${own.length > 0 ? 0 : 1}${treeOrder(file.path)}`;
      return { file: { ...file, findings: own, comments: [], seen: false }, order };
    });
    return files.sort((a, b) => (a.order < b.order ? -1 : 1)).map(({ file }) => file);
  }

  private async read({ comparison }: Scope, file: ReviewFile, force = false): Promise<Content> {
    const { disk } = this.store;
    // Taken first, so that a mark never covers an edit that came after the patch was read.
    const version = this.versionOf(file);
    try {
      const reading = file.unchanged
        ? readUnchanged(comparison, file, disk)
        : readPatch(comparison, file, disk, { force, ignoreSpace: this.ignoresSpace });
      const [patch, syntax] = await Promise.all([reading, this.loadSyntax?.(file.path, reading)]);
      return { patch, syntax, version, words: new ChangedWords(patch.lines) };
    } catch (error) {
      return { patch: NO_PATCH, version, words: new ChangedWords([]), problem: messageOf(error) };
    }
  }

  /** The name of the new side's blob, or for a file too large to read a stamp that changes when it does. */
  private versionOf({ after, bytePath, unchanged }: ReviewFile): string {
    if (after?.blob) return after.blob;
    const { disk } = this.store;
    const present = after || unchanged ? disk.read(bytePath) : undefined;
    if (present !== 'opaque') return present?.version.blob ?? 'absent';
    const stats = disk.find(bytePath);
    return `${stats?.size} ${stats?.mtimeMs}`;
  }

  /** The file with its mark and its comments as they are stored. */
  private noted(file: ReviewFile, notes: NotesByPath, { isLatest } = this.scope): ReviewFile {
    const { comments: all, marks } = notes;
    const { content } = file;
    const mark = marks.get(file.path);
    const placed = pathsOf(file)
      .flatMap((path) => all.get(displayPath(path)) ?? [])
      .map((stored): PlacedComment => {
        const comment = { ...stored, path: file.path };
        if (!content || content.problem) return { comment };
        const place = comment.anchor && locate(comment.anchor, content.patch.lines);
        // A patch that lacks some lines can only tell whether the file is the same.
        const isSame = comment.version === content.version;
        return { comment, place: isSame ? { ...place, changed: false } : (place ?? { changed: true }) };
      });
    // In an earlier state of the files, a comment's lines may be yet to come.
    const comments = placed.filter(({ place }) => isLatest || !place?.changed);
    return { ...file, comments, seen: mark !== undefined && mark === (content?.version ?? this.versionOf(file)) };
  }

  private changeNotes(files: readonly ReviewFile[], edit: (notes: Notes) => void): void {
    this.notes.change(edit);
    this.update(files.map(({ bytePath }) => bytePath));
  }

  private update(paths: readonly BytePath[], fields: Partial<ReviewFile> = {}): void {
    const changed = new Set(paths);
    const notes = this.notes.byPath();
    this.files = this.files.map((file) =>
      changed.has(file.bytePath) ? this.noted({ ...file, ...fields }, notes) : file,
    );
    this.onChange();
  }

  private replace(path: BytePath, file: ReviewFile): void {
    this.files = this.files.with(this.indexes.get(path) ?? 0, file);
  }

  /** Drops the patches that lie farthest from this file. */
  private makeRoom(path: BytePath): void {
    const here = this.indexes.get(path) ?? 0;
    const loaded = [...this.files.keys()].filter((at) => this.files[at]?.content);
    let bytes = 0;
    for (const at of loaded.sort((a, b) => Math.abs(a - here) - Math.abs(b - here))) {
      const file = this.files[at] as ReviewFile;
      bytes += file.content?.patch.raw.length ?? 0;
      if (bytes > MAX_KEPT_BYTES && Math.abs(at - here) > NEAR_FILES)
        this.replace(file.bytePath, { ...file, content: undefined });
    }
  }
}
