export const CATEGORIES = ['mistakes', 'codebase', 'preferences', 'questions', 'journal', 'rules'] as const;
export type Category = (typeof CATEGORIES)[number];

/** `repository` holds what tasks learned. It lies under Reckoner's home, out of the way of their pull requests. */
export type Scope = 'project' | 'repository' | 'global';

/** A mistake that was made this often is promoted, whether or not it was fixed. */
export const PROMOTED_AT = 3;

/** The name of the check that fails a turn for a pattern rule. */
export const RULES_CHECK = 'rules';

export const TARGET_KINDS = ['command', 'path', 'pattern'] as const;

/** What a rule forbids, or the command that a lesson saw fail. */
export interface Target {
  readonly kind: (typeof TARGET_KINDS)[number];
  readonly text: string;
}

/** What an entry says, wherever it is kept. */
export interface Content {
  readonly id: string;
  readonly category: Category;
  /** UTC, as `2026-03-01 09:00`. Empty for a free-form note. */
  readonly timestamp: string;
  /** Such as `auto-verify`, `command`, `user`, `undo`, `reflection` or `manual`, in entries that Reckoner wrote. */
  readonly source: string;
  readonly summary: string;
  /** Set when a recorded lesson's summary is advice, and not the failure: `agent`, or a mark from `draftMark`. */
  readonly advice?: string;
  readonly target?: Target;
  /** A rule that waits for the user's yes. */
  readonly proposed?: boolean;
  /** The request that led to a mistake. */
  readonly trigger?: string;
  /** Recorded output, or the change that was undone. */
  readonly symptom?: string;
  readonly rootCause?: string;
  readonly prevention?: string;
  readonly outcome?: string;
  /** The diff that fixed a mistake. */
  readonly fix?: string;
  readonly files: readonly string[];
  readonly tags: readonly string[];
  readonly branch?: string;
  readonly fingerprint?: string;
  readonly resolved?: boolean;
  readonly repeatCount: number;
  /** A pinned entry is injected into every turn. */
  readonly pinned: boolean;
}

export interface Entry extends Content {
  readonly scope: Scope;
  /** The markdown file that holds it, and its first line there. */
  readonly path: string;
  readonly line: number;
  readonly promoted: boolean;
}

/** One of the markdown files, in one of the memory folders. */
export type MemoryFile = Pick<Entry, 'path' | 'category' | 'scope'>;

export function timestampOf(time: Date): string {
  return time.toISOString().slice(0, 16).replace('T', ' ');
}

/** Tells entries apart even where a user has copied one and kept its id. */
export function identityOf({ id, summary }: Content): string {
  return `${id}\n${summary}`;
}

/** Whether its text was recorded from a tool, and so must reach a model as data. */
export function isRecorded({ source }: Content): boolean {
  return source === 'auto-verify' || source === 'undo' || source === 'command';
}

/** The lint rule or formatter that a lesson is about, once it has fired often enough to be a convention. */
export function conventionOf({ fingerprint = '', repeatCount, resolved }: Content): string | undefined {
  if (repeatCount < 2 || resolved === false) return undefined;
  return /^(?:lint\|([^|]+)|format)\|/.exec(fingerprint)?.[0].split('|').at(-2);
}
