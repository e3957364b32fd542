import { messageOf } from '../platform/errors.ts';
import type { Workspace } from '../platform/workspace.ts';
import { type Category, type Entry, identityOf } from './entry.ts';
import { filesIn, type MemoryFolders, placesOf } from './places.ts';
import { readEntries, stampOf } from './read-file.ts';
import { searchEntries } from './search.ts';
import { WordIndex } from './word-index.ts';
import type { Draft } from './write.ts';

interface Loaded {
  readonly stamp: string;
  readonly entries: readonly Entry[];
  readonly problem?: string;
}

/** Of the copies of an entry, the latest stays. Times are in minutes, so within one the repeats decide. */
function newestFirst(entries: Entry[]): Entry[] {
  const kept = new Map<string, Entry>();
  for (const entry of entries.sort((a, b) => Number(a.timestamp < b.timestamp) - Number(a.timestamp > b.timestamp))) {
    const identity = identityOf(entry);
    const other = kept.get(identity);
    if (!other || (other.timestamp === entry.timestamp && other.repeatCount < entry.repeatCount))
      kept.set(identity, entry);
  }
  return [...kept.values()];
}

/** The markdown files of a project, of its repository's tasks and of the user. The files are the only truth. */
export class MemoryStore {
  readonly places: MemoryFolders;
  private loaded = new Map<string, Loaded>();
  private merged: readonly Entry[] = [];
  private readonly words = new WordIndex();

  /** `changed` is called after each write through this store. */
  constructor(
    readonly workspace: Workspace,
    private readonly changed: () => void = () => {},
  ) {
    this.places = placesOf(workspace);
  }

  /** Where new entries go. */
  get directory(): string {
    return this.places.own.directory;
  }

  /** Every entry, newest first. The same array is returned until a file changes. */
  entries(): readonly Entry[] {
    const before = this.loaded;
    const files = this.places.folders.flatMap(filesIn);
    this.loaded = new Map(
      files.map((file): [string, Loaded] => {
        const [stamp, known] = [stampOf(file.path), before.get(file.path)];
        if (known?.stamp === stamp) return [file.path, known];
        try {
          const { entries, problem } = readEntries(file, this.workspace.project.mainRoot);
          // V8 keeps a whole text alive for one slice of it, so a remembered id would pin each version of the file.
          return [file.path, { stamp, entries: known ? structuredClone(entries) : entries, problem }];
        } catch (error) {
          return [file.path, { stamp, entries: [], problem: messageOf(error) }];
        }
      }),
    );
    if (before.size !== this.loaded.size || files.some(({ path }) => before.get(path) !== this.loaded.get(path))) {
      this.merged = newestFirst([...this.loaded.values()].flatMap(({ entries }) => entries));
    }
    return this.merged;
  }

  /** Why a file or a rule was left out of the last `entries()`. The others are read all the same. */
  problems(): string[] {
    return [...this.loaded.values()].flatMap(({ problem }) => problem ?? []);
  }

  index(): WordIndex {
    return this.words.update(this.entries());
  }

  /** The best matches first. Unlike injection, it also returns weak ones, since somebody asked. */
  search(query: string, category?: Category, limit = 8): Entry[] {
    return searchEntries(this.index(), query, category, limit);
  }

  /** Saves a note. One that is there already, word for word, is returned and not saved again. */
  remember(category: Category, note: string, files: readonly string[] = []): Promise<Entry> {
    return this.add({ category, summary: note, files, source: 'manual' });
  }

  /** Saves an entry. A mistake whose fingerprint is known counts as a repeat of the entry that has it. */
  async add(draft: Draft, now = new Date()): Promise<Entry> {
    return this.written((await import('./write.ts')).addEntry(this, draft, now));
  }

  async pin(entry: Entry, pinned: boolean): Promise<void> {
    return this.written((await import('./write.ts')).pinEntry(this, entry, pinned));
  }

  async enforce(entry: Entry): Promise<void> {
    return this.written((await import('./write.ts')).enforceEntry(this, entry));
  }

  async remove(entry: Entry): Promise<void> {
    return this.written((await import('./write.ts')).removeEntry(this, entry));
  }

  private async written<T>(write: Promise<T>): Promise<T> {
    const result = await write;
    this.changed();
    return result;
  }
}
