import { join } from 'node:path';
import type { BytePath } from '../checkpoints/paths.ts';
import type { Snapshot } from '../checkpoints/turns.ts';
import { JsonFile, type JsonFormat } from '../platform/json-file.ts';

/** The lines that a comment is about, by what they say, so that it can find them after later edits. */
export interface Anchor {
  /** The number of the first of them on the new side, or of the line that follows them if all were removed. */
  readonly line: number;
  /** Each with its sign, as in a patch. */
  readonly code: readonly string[];
  /** The lines around them on the new side, nearest first. */
  readonly above: readonly string[];
  readonly below: readonly string[];
  /** The file had them only once. */
  readonly unique: boolean;
}

export interface Comment {
  readonly id: string;
  readonly path: string;
  readonly text: string;
  /** Absent for a comment on the whole file. */
  readonly anchor?: Anchor;
  /** Stands for the file's content when the comment was written. */
  readonly version: string;
  /** When it went to the agent, in milliseconds since the epoch. */
  readonly sentAt?: number;
  /** The key of the finding that it sends back. */
  readonly finding?: string;
}

/** One end of what the user looked at. */
export interface Moment {
  readonly snapshot: Snapshot;
  /** The turns that began from this time on come after it. */
  readonly time: number;
  /** Where HEAD stood. */
  readonly commit?: string;
}

/** What the default range last showed. */
export interface Look {
  readonly from: Moment;
  readonly to: Moment;
  /** The files that never came on screen. They are shown again next time. */
  readonly unread: readonly BytePath[];
}

/** What the user has added to their reviews of one work tree or task. */
export interface Notes {
  comments: Comment[];
  /** Each path with the version that was marked, oldest mark first. */
  seen: [path: string, version: string][];
  /** The keys of the changes to the checks that were accepted one by one, while others still wait. */
  accepted: string[];
  look?: Look;
}

export interface NotesByPath {
  readonly comments: ReadonlyMap<string, readonly Comment[]>;
  readonly marks: ReadonlyMap<string, string>;
}

const FORMAT: JsonFormat<Notes> = {
  version: 1,
  isWhole: ({ comments, seen, accepted }) =>
    [seen, accepted].every(Array.isArray) &&
    Array.isArray(comments) &&
    comments.every((comment) => typeof comment?.path === 'string' && typeof comment.text === 'string'),
};

/** Several times the files of the largest change that anyone reads. */
const MAX_SEEN = 20_000;
/** A comment that was sent is shown for this long, unless the user clears it sooner. One that was not stays for good. */
const SENT_KEPT_MS = 7 * 24 * 60 * 60 * 1000;

const empty = (): Notes => ({ comments: [], seen: [], accepted: [] });

/** Where reviews keep what they know of the work tree or task with this key. */
export const reviewFolder = (home: string, key: string): string => join(home, 'review', key);

export class NotesFile {
  private readonly file: JsonFile<Notes>;

  constructor(home: string, key: string) {
    this.file = new JsonFile(join(reviewFolder(home, key), 'notes.json'), FORMAT);
  }

  read(): Readonly<Notes> {
    return this.file.read() ?? empty();
  }

  byPath(): NotesByPath {
    const { comments, seen } = this.read();
    const grouped = new Map<string, Comment[]>(comments.map(({ path }) => [path, []]));
    for (const comment of comments) grouped.get(comment.path)?.push(comment);
    return { comments: grouped, marks: new Map(seen) };
  }

  change(edit: (notes: Notes) => void): void {
    this.file.update(empty(), (notes) => {
      edit(notes);
      notes.seen = notes.seen.slice(-MAX_SEEN);
      notes.comments = notes.comments.filter(({ sentAt }) => !sentAt || sentAt > Date.now() - SENT_KEPT_MS);
    });
  }
}
