import { relative } from 'node:path';
import type { Step, ToolCall } from '../agents/events.ts';
import type { TurnContext } from '../agents/host.ts';
import type { GitStatus } from '../platform/git-status.ts';
import { readBranch } from '../platform/head.ts';
import { type Edit, editBetween, linesOf } from './edits.ts';
import { conventionOf, type Entry, identityOf } from './entry.ts';
import { fixesOnlyTests, fixKeysOf } from './fixes.ts';
import { buildInjection, buildNote, type Choice, type Injection, type Situation } from './inject.ts';
import { fadedLessons } from './metrics.ts';
import { type Focus, type Ranked, rankAboutEdit, rankAboutFile } from './rank.ts';
import { describeProject, describeStatus } from './snapshot.ts';
import type { MemoryStore } from './store.ts';

const MAX_IN_PLAY = 20;
const MAX_PER_NOTE = 3;
const MAX_DUE_FILES = 3;
/** What the user said more prompts ago than this is far back in the conversation, and worth saying again. */
const MAX_HEARD = 3;
/** The most that one tool result gains. */
const NOTE_BUDGET = 2000;

/** What this conversation has been told of memory and the workspace, and what it should be told next. */
export class Recall {
  /** The latest injection into a turn. */
  last?: Injection;
  private conversation?: string;
  private inPlay: string[] = [];
  private snapshot?: string;
  private status?: string;
  private statusTold?: string;
  private readonly told = new Set<string>();
  private readonly opened = new Set<string>();
  /** The lines of the files that running tools edit, as they were before. */
  private readonly editing = new Map<string, readonly string[]>();
  /** The entries that have reached the agent since `takeDelivered`. */
  private readonly delivered: Entry[] = [];
  /** What the turn's start told the model beside its prompt. */
  private briefing: { readonly text: string; readonly trace: readonly Choice[] } = { text: '', trace: [] };
  private prompt = '';
  private heard: string[] = [];
  private hooked = false;
  private compacted = false;
  /** No prompt of this conversation has been briefed yet. */
  private first = true;
  private faded?: ReadonlySet<string>;
  /** What is left of this turn's budget. */
  private room = 0;

  constructor(
    private readonly store: MemoryStore,
    private readonly steps: () => readonly Step[],
  ) {}

  /** What to tell the model at the start of a turn. `notices` come first, and count against no budget. */
  forTurn(prompt: string, notices: readonly string[], hooked: boolean): { injection: Injection; context: TurnContext } {
    this.prompt = prompt;
    this.hooked = hooked;
    this.editing.clear();
    this.heard = [...this.heard.slice(1 - MAX_HEARD), prompt];
    if (this.snapshot === undefined) {
      this.snapshot = this.describe();
      this.statusTold = this.status;
    }
    const news = this.status === this.statusTold ? undefined : `Now: ${this.status}`;
    const injection = this.build(prompt, { news, steps: this.steps(), first: this.first, heard: this.heard });
    this.first = false;
    const relevant = [...notices, injection.relevant].filter(Boolean).join('\n\n');
    this.statusTold = this.status;
    this.last = injection;
    this.room = injection.budget - injection.size;
    this.briefing = { text: relevant, trace: injection.trace };
    return { injection, context: { stable: injection.stable, relevant } };
  }

  /** The lessons alone that bear on a draft, for the send key. */
  forDraft(draft: string): Injection {
    return this.build(draft, { steps: [] });
  }

  /** What a prompt would bring in now. It changes nothing. */
  preview(prompt: string, budget: number): Injection {
    const snapshot = this.snapshot ?? this.describe();
    const { first } = this;
    return buildInjection(this.store.index(), {
      ...this.focus(),
      prompt,
      budget,
      snapshot,
      first,
      steps: this.steps(),
    });
  }

  beforeTool({ kind, paths }: ToolCall): void {
    if (kind !== 'edit' || !this.store.entries().some(({ source }) => source === 'auto-verify')) return;
    for (const path of paths.slice(0, MAX_IN_PLAY)) this.editing.set(path, linesOf(path));
  }

  /**
   * The lessons about the files that a tool opened or edited, the first time that it does, and about the code that it
   * wrote. After a compaction, also what the turn's start said. A failed tool's result cannot carry text in every
   * agent, so that waits for the next.
   */
  afterTool({ kind, paths }: ToolCall, failed: boolean): string | undefined {
    const { root } = this.store.workspace.project;
    const files = kind === 'read' || kind === 'edit' ? paths.map((path) => relative(root, path)) : [];
    this.play(files);
    const edits = new Map<string, Edit>();
    for (const path of kind === 'edit' ? paths : []) {
      const before = this.editing.get(path);
      this.editing.delete(path);
      if (before && !failed) edits.set(relative(root, path), editBetween(before, linesOf(path)));
    }
    if (this.compacted && failed) return undefined;
    const repeated = this.compacted ? this.briefing : undefined;
    // It is marked as told first, so that no file's note says any of it again.
    if (repeated) this.tell(repeated.trace);
    const notes = [...new Set([...files, ...this.takeDue()])].map((file) => this.noteOn(file, edits.get(file)));
    return [...notes, repeated?.text].filter(Boolean).join('\n\n') || undefined;
  }

  /** These lessons were learned from the failures that a fix round is about to send. */
  forFailures(lessons: readonly Entry[]): string {
    const fit = lessons.filter((entry) => conventionOf(entry) || !fixesOnlyTests(entry));
    const ranked = fit.map((entry) => ({ entry, score: 1, relevant: true, reason: 'the same failure', caveats: [] }));
    return this.note(this.untold(ranked));
  }

  setStatus(status: GitStatus | undefined): void {
    if (status) this.status = describeStatus(status);
  }

  /** Has the next turn told of the workspace afresh, and returns what it will hear. */
  renewSnapshot(): string {
    this.snapshot = undefined;
    return this.describe();
  }

  /** The agent needs no telling of this entry: it has just seen that failure, and made that fix. */
  knows(entry: Entry): void {
    for (const key of [identityOf(entry), ...fixKeysOf(entry)]) this.told.add(key);
  }

  /** The conversation was compacted, which drops what it had been told. */
  forget(): void {
    this.compacted = true;
    this.room = this.store.workspace.settings.memory.budget;
    this.statusTold = undefined;
    this.heard = [];
    this.told.clear();
    this.opened.clear();
  }

  /** A turn begins in this conversation, which may be a new one that knows nothing. Returns whether it is. */
  enter(conversation: string): boolean {
    const isNew = this.conversation !== undefined && this.conversation !== conversation;
    if (isNew) {
      this.snapshot = undefined;
      this.inPlay = [];
      this.heard = [];
      this.first = true;
      this.faded = undefined;
      this.compacted = false;
      this.told.clear();
      this.opened.clear();
    }
    this.conversation = conversation;
    return isNew;
  }

  /** These files are being worked on. */
  play(files: readonly string[]): void {
    this.inPlay = [...new Set([...files.slice(0, MAX_IN_PLAY), ...this.inPlay])].slice(0, MAX_IN_PLAY);
  }

  takeDelivered(): Entry[] {
    return this.delivered.splice(0);
  }

  private build(prompt: string, extras: Pick<Situation, 'news' | 'first' | 'heard' | 'steps'>): Injection {
    const injection = buildInjection(this.store.index(), {
      ...this.focus(),
      ...extras,
      prompt,
      budget: this.store.workspace.settings.memory.budget,
      snapshot: this.snapshot,
      due: this.takeDue().flatMap((file) => this.about(file)),
    });
    this.tell(injection.trace);
    return injection;
  }

  private noteOn(file: string, edit?: Edit): string {
    if (this.opened.has(file) && !edit) return '';
    const ranked = this.about(file, edit);
    const text = this.note(ranked);
    if (text || ranked.length === 0) this.opened.add(file);
    return text;
  }

  private note(ranked: readonly Ranked[]): string {
    const { text, trace } = buildNote(ranked, Math.min(NOTE_BUDGET, this.room), this.told);
    this.room -= text.length;
    this.tell(trace);
    return text;
  }

  /** After a compaction, the files in play whose lessons it may have dropped. */
  private takeDue(): string[] {
    const files = this.compacted ? this.inPlay.filter((file) => this.about(file).length > 0) : [];
    this.compacted = false;
    return files.slice(0, MAX_DUE_FILES);
  }

  private about(file: string, edit?: Edit): Ranked[] {
    const index = this.store.index();
    const focus = { ...this.focus(), prompt: this.prompt };
    return this.untold([
      ...(edit ? rankAboutEdit(index, file, edit, focus) : []),
      ...(this.opened.has(file) ? [] : rankAboutFile(index, file, focus)),
    ]);
  }

  private untold(ranked: readonly Ranked[]): Ranked[] {
    const distinct = [...new Map(ranked.map((each) => [each.entry, each])).values()];
    return distinct.filter(({ entry }) => !entry.pinned && !this.told.has(identityOf(entry))).slice(0, MAX_PER_NOTE);
  }

  private tell(trace: readonly Choice[]): void {
    const entries = trace.flatMap(({ entry, included }) => (included ? entry : []));
    for (const entry of entries) this.knows(entry);
    this.delivered.push(...entries);
  }

  private focus(): Omit<Focus, 'prompt'> {
    this.faded ??= fadedLessons(this.store);
    const { project } = this.store.workspace;
    const { inPlay, told, faded, hooked } = this;
    return { root: project.root, branch: readBranch(project), inPlay, told, faded, hooked };
  }

  private describe(): string {
    return [describeProject(this.store.workspace.project.root), this.status].filter(Boolean).join(' ');
  }
}
